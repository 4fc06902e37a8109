/* Reads a level's reactions and scripts for what they may do behind a bot's back. Most changes are
 * announced to every player, and the judge follows those as they come. Left for here: what a
 * snapshot omits of the time before a bot joined, and what is never announced to it. */
#include "bots/world/atlas.h"

#include <ctype.h>
#include <string.h>

typedef enum effect { CHANGES_TARGET, RESETS_TARGET, CHANGES_PLAYERS } effect;

static const struct {
    const char *op;
    effect effect;
    bool follows_audience; /* a player hears of it, unless the room's audience is `backend` */
} risks[] = {
    {"despawn", CHANGES_TARGET, false},   {"configure", CHANGES_TARGET, false},
    {"reset", RESETS_TARGET, false},      {"attach", CHANGES_PLAYERS, false},
    {"tag", CHANGES_PLAYERS, true},       {"untag", CHANGES_PLAYERS, true},
    {"enable", CHANGES_PLAYERS, true},    {"disable", CHANGES_PLAYERS, true},
    {"configure", CHANGES_PLAYERS, true},
};

typedef struct reading {
    atlas *world;
    bool players_are_deaf;
    site *self;                     /* whose keys these are; NULL in prefabs and graphs */
    bool in_interactor;             /* where `entity` defaults to whatever is used */
    site everything, interactables; /* marks to be handed out at the end */
} reading;

static void mark(site *target, effect what)
{
    if (target && what == RESETS_TARGET)
        target->resettable = true;
    if (target)
        target->changeable = true;
}

static void mark_entity(reading *reader, const tl_value *entity, effect what)
{
    const char *name = tl_as_text(entity);
    if (what == CHANGES_PLAYERS || (entity && !name))
        mark(&reader->everything, what);
    else if (name && name[0] != '$')
        mark(atlas_find(reader->world, name), what);
    else if (reader->in_interactor)
        mark(&reader->interactables, what);
    else
        mark(reader->self, what);
}

/* As a whole string of Lua, so that `object.tags` and `reset_gate` do not count. */
static bool quotes(const char *source, const char *word)
{
    for (const char *at = source; (at = strstr(at, word)); at++) {
        if (at > source && strchr("\"'[", at[-1]) && ispunct((unsigned char)at[strlen(word)]) &&
            at[strlen(word)] != '_')
            return true;
    }
    return false;
}

static void read_map(reading *reader, const tl_value *map)
{
    static const tl_value anything = {.kind = TL_MAP};
    const char *op = tl_as_text(tl_get(map, "op"));
    const char *script = tl_as_text(tl_get(map, "script"));
    const char *lua = script ? script : tl_as_text(tl_get(map, "lua"));
    for (size_t i = 0; i < TL_COUNT(risks); i++) {
        if (risks[i].follows_audience && !reader->players_are_deaf)
            continue;
        if (op && strcmp(op, risks[i].op) == 0)
            mark_entity(reader, tl_get(map, "entity"), risks[i].effect);
        if (lua && quotes(lua, risks[i].op))
            mark_entity(reader, &anything, risks[i].effect);
    }
}

static void read_value(reading *reader, const tl_value *value)
{
    for (uint32_t i = 0; value->kind == TL_LIST && i < value->size; i++)
        read_value(reader, &value->items[i]);
    if (value->kind != TL_MAP)
        return;
    read_map(reader, value);
    bool was_in_interactor = reader->in_interactor;
    for (const tl_member *member = value->members; member < value->members + value->size;
         member++) {
        /* Nested children have blueprints of their own. */
        if (reader->self && strcmp(member->key.text, "children") == 0)
            continue;
        reader->in_interactor = was_in_interactor || strcmp(member->key.text, "interactor") == 0;
        read_value(reader, &member->value);
    }
    reader->in_interactor = was_in_interactor;
}

static bool carries_trigger(const tl_value *prefabs, const tl_value *keys, int depth)
{
    if (!keys || depth > 64)
        return false;
    const char *prefab = tl_as_text(tl_get(keys, "prefab"));
    const tl_value *children = tl_get(keys, "children");
    for (uint32_t i = 0; children && children->kind == TL_LIST && i < children->size; i++) {
        if (carries_trigger(prefabs, &children->items[i], depth + 1))
            return true;
    }
    return tl_get(keys, "trigger") ||
           (prefab && carries_trigger(prefabs, tl_get(prefabs, prefab), depth + 1));
}

static bool players_carry_triggers(const tl_value *prefabs)
{
    for (uint32_t i = 0; i < prefabs->size; i++) {
        const tl_member *prefab = &prefabs->members[i];
        bool joinable = tl_get(&prefab->value, "joinable") || !strcmp(prefab->key.text, "player");
        if (joinable && carries_trigger(prefabs, &prefab->value, 0))
            return true;
    }
    return false;
}

static void hand_out(const site *marks, site *to)
{
    to->changeable |= marks->changeable;
    to->resettable |= marks->resettable;
}

void atlas_mark_doubts(atlas *world, const tl_level *level)
{
    reading reader = {.world = world,
                      .players_are_deaf = level->settings.audience == TL_AUDIENCE_BACKEND};
    read_value(&reader, &level->prefabs);
    read_value(&reader, &level->graphs);
    for (uint32_t i = 0; i < world->site_count; i++) {
        reader.self = &world->sites[i];
        read_value(&reader, &level->entities.items[i].keys);
    }
    for (site *entity = world->sites; entity < world->sites + world->site_count; entity++) {
        hand_out(&reader.everything, entity);
        if (entity->is_interactable)
            hand_out(&reader.interactables, entity);
    }
    world->players_carry_triggers = players_carry_triggers(&level->prefabs);
}
