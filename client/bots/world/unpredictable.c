/* Scans a level's reactions and scripts for commands that make triggers unpredictable. Most changes
 * are announced to every player, and the oracle follows those as they arrive. This scan covers the
 * changes that a snapshot omits, and those that are never announced to a bot. */
#include "base/each.h"
#include "bots/world/model.h"

#include <ctype.h>

typedef enum effect { CHANGES_TARGET, CHANGES_PLAYERS } effect;

static const struct {
    const char *op;
    effect effect;
    bool follows_audience; /* Players see its event, unless their audience is `backend`. */
} risky_ops[] = {
    {"despawn", CHANGES_TARGET, false},   {"configure", CHANGES_TARGET, false},
    {"reset", CHANGES_TARGET, false},     {"attach", CHANGES_PLAYERS, false},
    {"tag", CHANGES_PLAYERS, true},       {"untag", CHANGES_PLAYERS, true},
    {"enable", CHANGES_PLAYERS, true},    {"disable", CHANGES_PLAYERS, true},
    {"configure", CHANGES_PLAYERS, true},
};

typedef struct scanner {
    bot_world *world;
    bool hidden_from_players;
    bot_entity *owner;  /* the entity being scanned; NULL in prefabs and graphs */
    bool in_interactor; /* In its reactions, `entity` defaults to the interactable. */
    bot_entity everything, interactables; /* flags to apply to each group after the scan */
} scanner;

static void mark_target(bot_entity *target)
{
    if (target)
        target->may_change = true;
}

static void mark_entity(scanner *scan, const tl_value *entity, effect op_effect)
{
    const char *name = tl_as_text(entity);
    if (op_effect == CHANGES_PLAYERS || (entity && !name))
        mark_target(&scan->everything);
    else if (name && name[0] != '$')
        mark_target(bot_world_find(scan->world, name));
    else if (scan->in_interactor)
        mark_target(&scan->interactables);
    else
        mark_target(scan->owner);
}

/* Matches only a whole Lua string literal, so that `object.tags` and `reset_gate` do not count. */
static bool has_string_literal(const char *source, const char *word)
{
    for (const char *at = source; (at = strstr(at, word)); at++) {
        if (at > source && strchr("\"'[", at[-1]) && ispunct((unsigned char)at[strlen(word)]) &&
            at[strlen(word)] != '_')
            return true;
    }
    return false;
}

static bool may_run(const char *op, const char *lua, const char *wanted)
{
    return (op && strcmp(op, wanted) == 0) || (lua && has_string_literal(lua, wanted));
}

static void scan_map(scanner *scan, const tl_value *map)
{
    bot_world *world = scan->world;
    static const tl_value anything = {.kind = TL_MAP};
    const char *op = tl_get_text(map, "op");
    const char *script = tl_get_text(map, "script");
    const char *lua = script ? script : tl_get_text(map, "lua");
    world->may_attach |= may_run(op, lua, "attach");
    world->reconfigured |= world->may_attach || may_run(op, lua, "configure");
    world->interactors_announce |= tl_get(tl_get(map, "interactor"), "audience") != NULL;
    for (size_t i = 0; i < TL_COUNT(risky_ops); i++) {
        if (risky_ops[i].follows_audience && !scan->hidden_from_players)
            continue;
        if (op && strcmp(op, risky_ops[i].op) == 0)
            mark_entity(scan, tl_get(map, "entity"), risky_ops[i].effect);
        if (lua && has_string_literal(lua, risky_ops[i].op))
            mark_entity(scan, &anything, risky_ops[i].effect);
    }
}

static void scan_value(scanner *scan, const tl_value *value)
{
    EACH_ITEM (item, value)
        scan_value(scan, item);
    if (value->kind != TL_MAP)
        return;
    scan_map(scan, value);
    bool was_in_interactor = scan->in_interactor;
    EACH_MEMBER (member, value) {
        /* Children have their own blueprints, and are scanned separately. */
        if (scan->owner && strcmp(member->key.text, "children") == 0)
            continue;
        scan->in_interactor = was_in_interactor || strcmp(member->key.text, "interactor") == 0;
        scan_value(scan, &member->value);
    }
    scan->in_interactor = was_in_interactor;
}

static bool carries_trigger(const tl_value *prefabs, const tl_value *keys, int depth)
{
    if (!keys || depth > 64)
        return false;
    const char *prefab = tl_get_text(keys, "prefab");
    EACH_ITEM (child, tl_get(keys, "children")) {
        if (carries_trigger(prefabs, child, depth + 1))
            return true;
    }
    return tl_get(keys, "trigger") ||
           (prefab && carries_trigger(prefabs, tl_get(prefabs, prefab), depth + 1));
}

static bool players_carry_triggers(const tl_value *prefabs)
{
    EACH_MEMBER (prefab, prefabs) {
        bool joinable = tl_get(&prefab->value, "joinable") || !strcmp(prefab->key.text, "player");
        if (joinable && carries_trigger(prefabs, &prefab->value, 0))
            return true;
    }
    return false;
}

void bot_world_mark_unpredictable(bot_world *world, const tl_level *level)
{
    scanner scan = {.world = world,
                    .hidden_from_players = world->player.audience == TL_AUDIENCE_BACKEND};
    scan_value(&scan, &level->prefabs);
    scan_value(&scan, &level->graphs);
    for (uint32_t i = 0; i < world->entity_count; i++) {
        scan.owner = &world->entities[i];
        scan_value(&scan, &level->entities.items[i].keys);
    }
    for (uint32_t i = 0; i < world->entity_count; i++) {
        bot_entity *entity = &world->entities[i];
        entity->may_change |= scan.everything.may_change ||
                              (entity->is_interactable && scan.interactables.may_change);
    }
    world->players_carry_triggers = players_carry_triggers(&level->prefabs);
}
