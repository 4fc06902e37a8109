/* Names that nothing in the file answers to. One pass gathers all that the file can bring about,
 * and a second judges each use. Both go through the file as written, so a prefab is seen once. */
#include "level/loader.h"
#include "schema/visit.h"

#include <string.h>

/* The tags, or the layers, that something has or can get. */
typedef struct supply {
    tl_name_table names;
    bool open; /* Lua works one out, so it could be any */
} supply;

typedef struct survey {
    tl_level_loader *loading;
    bool knows_entities, knows_prefabs; /* false if a fault has hidden some */
    tl_name_table spawned;
    supply tags, layers;
    tl_graph_index graphs;
    tl_reaction_effects outlook;
} survey;

static void note(tl_name_table *table, const char *text, size_t size)
{
    tl_name_table_add(table, text, size, 0);
}

/* A script's commands cannot be known without running it, but its string literals are a fair guess
 * at the names that it gives. */
static void gather_script(survey *s, const char *source)
{
    bool spawns = strstr(source, "spawn") || strstr(source, "sweep");
    s->outlook.rewired |= spawns || strstr(source, "configure");
    s->outlook.stays |= strstr(source, "stay") != NULL;
    for (const char *at = strpbrk(source, "\"'"); at; at = strpbrk(at + 1, "\"'")) {
        size_t size = strcspn(at + 1, "\"'\n");
        const char *word = size <= TL_MAX_NAME && at[1 + size] == *at
                               ? tl_arena_text(s->spawned.arena, at + 1, size)
                               : NULL;
        if (!word)
            continue;
        note(&s->tags.names, word, size);
        note(&s->layers.names, word, size);
        if (spawns)
            note(&s->spawned, word, size);
    }
}

static void gather_action(survey *s, const tl_value *action)
{
    tl_op op = tl_op_of(action);
    const tl_value *name = tl_get(action, "name");
    if ((op == TL_OP_SPAWN || op == TL_OP_SWEEP) && tl_as_text(name))
        note(&s->spawned, name->text, name->size);
    s->outlook.stays |= op == TL_OP_STAY;
    s->outlook.rewired |= op == TL_OP_CONFIGURE || op == TL_OP_COUNT ||
                          (op == TL_OP_SPAWN && tl_get(action, "parent"));
}

static void gather(void *context, const tl_key_path *site, const tl_type *type,
                   const tl_value *value)
{
    (void)site;
    survey *s = context;
    tl_meaning meaning = type->item && value->kind == TL_MAP ? type->item->meaning : type->meaning;
    if (meaning == TL_MEANS_TAG_GIVEN || meaning == TL_MEANS_LAYER_GIVEN) {
        supply *given = meaning == TL_MEANS_TAG_GIVEN ? &s->tags : &s->layers;
        if (value->kind == TL_TEXT)
            note(&given->names, value->text, value->size);
        else
            given->open = true;
    } else if (type->form == TL_FORM_ACTION) {
        gather_action(s, value);
    } else if (type == &tl_script_type && value->kind == TL_TEXT) {
        gather_script(s, value->text);
    }
}

/* It, or something that it could be a nested child of. */
static bool is_spawned(const survey *s, const tl_value *name)
{
    for (uint32_t size = 1; size <= name->size; size++)
        if ((size == name->size || name->text[size] == '/') &&
            tl_name_table_find(&s->spawned, name->text, size) != TL_NAME_NOT_FOUND)
            return true;
    return false;
}

static void judge_entity(survey *s, const tl_key_path *site, const tl_value *name)
{
    tl_level_loader *loading = s->loading;
    bool in_reaction = site->lua_mode == TL_LUA_DEFERRED;
    bool needed_at_start =
        !in_reaction && site->parent->is_entity && strcmp(site->key, "parent") == 0;
    if (name->text[0] == '$' && !in_reaction)
        tl_report_mismatch(site, name, "an entity's name: only reactions know $self and the like");
    if (name->text[0] == '$' || !s->knows_entities ||
        tl_find_name(&loading->entity_index, name) != TL_NAME_NOT_FOUND ||
        (!needed_at_start && is_spawned(s, name)))
        return;
    const char *nearest = tl_suggest_name(loading, &loading->entity_index, name->text);
    if (!nearest && !needed_at_start)
        nearest = tl_suggest_name(loading, &s->spawned, name->text);
    tl_quoted quoted = tl_quote(name->text);
    if (in_reaction)
        tl_report_fault(
            site, name, TL_ERR_UNKNOWN_ENTITY,
            "is %s, but no entity has that name%s (for one that a backend spawns, write "
            "{lua: '%s'})",
            quoted.text, tl_did_you_mean(nearest).text, quoted.text);
    else
        tl_report_fault(site, name, TL_ERR_UNKNOWN_ENTITY, "is %s, but no entity has that name%s",
                        quoted.text, tl_did_you_mean(nearest).text);
}

/* A backend can hand out any tag or layer, so an unknown one is worth a warning only if it looks
 * like a slip, or if the file has prefabs for what will be spawned and none of it can pass. */
static void judge_filter(survey *s, tl_meaning meaning, const tl_value *names, uint32_t count)
{
    tl_level_loader *loading = s->loading;
    const supply *given = meaning == TL_MEANS_TAG_WANTED ? &s->tags : &s->layers;
    bool may_pass = loading->prefabs.size == 0;
    for (uint32_t i = 0; i < count; i++)
        may_pass |=
            names[i].kind != TL_TEXT || tl_find_name(&given->names, &names[i]) != TL_NAME_NOT_FOUND;
    for (const tl_value *name = names; !given->open && name < names + count; name++) {
        if (name->kind != TL_TEXT || tl_find_name(&given->names, name) != TL_NAME_NOT_FOUND)
            continue;
        const char *nearest = tl_suggest_name(loading, &given->names, name->text);
        if (nearest || !may_pass)
            tl_checker_warn(loading->checker, name,
                            "nothing in this file has or gets the %s %s, so it never matches "
                            "unless a backend gives it%s",
                            given == &s->tags ? "tag" : "layer", tl_quote(name->text).text,
                            tl_did_you_mean(nearest).text);
    }
}

static bool is_wanted(const tl_type *type)
{
    return type && (type->meaning == TL_MEANS_TAG_WANTED || type->meaning == TL_MEANS_LAYER_WANTED);
}

static bool has_lua(const tl_value *value)
{
    for (uint32_t i = 0; i < tl_container_size(value); i++)
        if (has_lua(value->kind == TL_LIST ? &value->items[i] : &value->members[i].value))
            return true;
    return tl_inline_lua_source(value);
}

static void judge_action(survey *s, const tl_key_path *site, const tl_value *action)
{
    tl_op op = tl_op_of(action);
    if (op == TL_OP_EVALUATE || op == TL_OP_RESET_GATE)
        tl_check_graph_command(s->loading, &s->graphs, site, action);
    if (op != TL_OP_SPAWN)
        return;
    tl_value keys = tl_with_name(s->loading->checker->arena, action, "spawn");
    if (!has_lua(&keys))
        tl_check_spawn_keys(s->loading, &keys);
}

static void judge_name(survey *s, const tl_key_path *site, tl_meaning meaning, const tl_value *name)
{
    if (meaning == TL_MEANS_ENTITY)
        judge_entity(s, site, name);
    else if (meaning == TL_MEANS_PREFAB && s->knows_prefabs &&
             tl_find_name(&s->loading->prefab_index, name) == TL_NAME_NOT_FOUND)
        tl_report_unknown_prefab(s->loading, site, name);
}

static void judge(void *context, const tl_key_path *site, const tl_type *type,
                  const tl_value *value)
{
    survey *s = context;
    if (is_wanted(type) && site->key)
        judge_filter(s, type->meaning, value, 1);
    else if (is_wanted(type->item) && value->kind == TL_LIST && value->size > 0)
        judge_filter(s, type->item->meaning, value->items, value->size);
    else if (value->kind == TL_TEXT)
        judge_name(s, site, type->meaning, value);
    else if (type->form == TL_FORM_ACTION)
        judge_action(s, site, value);
    else if (type->form == TL_FORM_LIST && value->size == 0 && site->lua_mode == TL_LUA_AS_DATA &&
             site->key && strcmp(site->key, "layers") == 0)
        tl_checker_warn(
            s->loading->checker, value,
            "%s.layers is empty, so it never sees anything; leave it out to see all layers",
            site->parent->key);
}

tl_reaction_effects tl_check_references(tl_level_loader *loading, const tl_value *world,
                                        bool knows_entities)
{
    tl_name_table empty = {.arena = loading->checker->arena};
    survey s = {.loading = loading,
                .knows_entities = knows_entities,
                .knows_prefabs = !tl_is_invalid(tl_get(world, "prefabs")),
                .spawned = empty,
                .tags.names = empty,
                .layers.names = empty,
                .graphs = tl_check_graphs(loading, tl_get(world, "graphs"))};
    note(&s.layers.names, "default", strlen("default"));
    if (!tl_get(&loading->prefabs, "player"))
        note(&s.tags.names, "player", strlen("player")); /* the server's stand-in has it */
    tl_key_path top = {.checker = loading->checker};
    const tl_type *type = TL_RECORD(tl_world_keys);
    tl_visit(&top, type, world, gather, &s);
    tl_visit(&top, type, world, judge, &s);
    return s.outlook;
}
