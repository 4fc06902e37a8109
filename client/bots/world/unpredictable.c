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
    {"despawn", CHANGES_TARGET, false}, {"configure", CHANGES_TARGET, false},
    {"reset", CHANGES_TARGET, false},   {"tag", CHANGES_PLAYERS, true},
    {"untag", CHANGES_PLAYERS, true},   {"enable", CHANGES_PLAYERS, true},
    {"disable", CHANGES_PLAYERS, true}, {"configure", CHANGES_PLAYERS, true},
};

typedef struct scanner {
    bot_world *world;
    bool hidden_from_players;
    bot_entity *owner;      /* the entity being scanned; NULL in prefabs and graphs */
    bool in_interactor;     /* In its reactions, `entity` defaults to the interactable. */
    bool in_action, in_hit; /* In `on_hit`, `entity` defaults to the object that was hit. */
    /* Flags to apply to each group after the scan. */
    bot_entity everything, interactables, colliders;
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
    else if (scan->in_hit && (!name || !strcmp(name, "$target") || !strcmp(name, "$collider")))
        mark_target(&scan->colliders);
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

/* Bots perform actions, and are not told when one of them moves a player, as a dash does. */
static void scan_action(scanner *scan, const tl_value *map, const char *op, const char *lua)
{
    const char *entity = op ? tl_get_text(map, "entity") : NULL;
    if (may_run(op, lua, "move") && (!entity || entity[0] == '$')) {
        scan->world->may_move_players = true;
        mark_target(&scan->everything);
    }
}

/* A `configure` can set even a static solid in motion, out of every bot's sight. */
static bool may_move_solid(const scanner *scan, const tl_value *map, const char *op,
                           const char *lua)
{
    if (!may_run(op, lua, "configure") ||
        !(tl_get(map, "motion") || (lua && strstr(lua, "motion"))))
        return false;
    const char *name = op ? tl_get_text(map, "entity") : NULL;
    const bot_entity *target =
        name && strcmp(name, "$self") == 0 ? scan->owner : bot_world_find(scan->world, name);
    return target ? target->contains_solid : scan->world->solids.count > 0;
}

static void scan_map(scanner *scan, const tl_value *map)
{
    bot_world *world = scan->world;
    static const tl_value anything = {.kind = TL_MAP};
    const char *op = tl_get_text(map, "op");
    const char *script = tl_get_text(map, "script");
    const char *lua = script ? script : tl_get_text(map, "lua");
    world->reconfigured |= may_run(op, lua, "attach") || may_run(op, lua, "configure");
    world->solids_may_move |= may_move_solid(scan, map, op, lua);
    if (scan->in_action)
        scan_action(scan, map, op, lua);
    EACH_MEMBER (action, tl_get(map, "actions"))
        world->actions_announce |= tl_get(&action->value, "audience") != NULL;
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
    const scanner outer = *scan;
    EACH_MEMBER (member, value) {
        /* Children have their own blueprints, and are scanned separately. */
        if (scan->owner && strcmp(member->key.text, "children") == 0)
            continue;
        scan->in_interactor = outer.in_interactor || strcmp(member->key.text, "interactor") == 0;
        scan->in_action = outer.in_action || strcmp(member->key.text, "actions") == 0;
        scan->in_hit = outer.in_hit || strcmp(member->key.text, "on_hit") == 0;
        scan_value(scan, &member->value);
    }
    scan->in_interactor = outer.in_interactor;
    scan->in_action = outer.in_action;
    scan->in_hit = outer.in_hit;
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

/* A trigger is not hit, unless its `area` leaves its shape free to be a collider. */
static void mark_object_if_hittable(bot_entity *entity)
{
    const tl_value *trigger = entity->node->def.components[TL_TRIGGER];
    if (trigger && !tl_get(trigger, "area") && !entity->is_solid)
        return;
    if (entity->node->def.shape.kind == TL_SHAPE_NONE && entity->node->blueprint->has_children)
        return;
    while (entity->parent && !entity->node->def.root)
        entity = entity->parent;
    mark_target(entity);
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
        if (scan.colliders.may_change)
            mark_object_if_hittable(entity);
    }
    world->players_carry_triggers = players_carry_triggers(&level->prefabs);
}
