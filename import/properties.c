/* A thing's custom properties, sorted into the keys and the vars of its entity. */
#include "base/limits.h"
#include "import/things.h"

#include <strings.h>

typedef enum owner { ENTITY, TRIGGER, INTERACTABLE, OWNER_COUNT } owner;
typedef enum form { SWITCH, NUMBER, SWITCH_OR_NUMBER, TEXT, NAMES } form;

static const struct known_property {
    const char *name;
    owner owner;
    form form;
} known_properties[] = {
    {"once", TRIGGER, SWITCH},
    {"continuous", TRIGGER, SWITCH},
    {"stay", TRIGGER, SWITCH_OR_NUMBER},
    {"dwell", TRIGGER, NUMBER},
    {"exit_margin", TRIGGER, NUMBER},
    {"tags", ENTITY, NAMES},
    {"layer", ENTITY, TEXT},
    {"prompt", INTERACTABLE, TEXT},
    {"index", INTERACTABLE, NUMBER},
    {"hold", INTERACTABLE, NUMBER},
    {"cooldown", INTERACTABLE, NUMBER},
    {"single_use", INTERACTABLE, SWITCH},
};

typedef struct sorter {
    tl_job *job;
    tl_register *layers;
    const char *name; /* for messages */
    bool has[OWNER_COUNT];
    tl_value keys[OWNER_COUNT], vars;
} sorter;

void tl_add_property(tl_job *job, tl_value *properties, const char *name, const tl_value *value)
{
    enum { BYTES_PER_WORK = 32 };
    tl_job_spend(job, value, 1 + (tl_as_text(value) ? value->size / BYTES_PER_WORK : 0));
    if (!name[0] || strnlen(name, TL_MAX_NAME + 1) > TL_MAX_NAME) {
        tl_job_warn(job, value, "property %s is skipped: its name must have 1 to %d bytes",
                    tl_quote(name).text, TL_MAX_NAME);
        return;
    }
    bool lists_tags = value->kind == TL_LIST && strcmp(name, "tags") == 0;
    if (lists_tags)
        tl_job_spend(job, value, value->size);
    if (!tl_is_container(value) || lists_tags) {
        tl_map_add(job->arena, properties, name, *value);
        return;
    }
    for (uint32_t i = 0; i < value->size; i++) {
        if (value->kind == TL_LIST)
            tl_add_property(job, properties, tl_job_format(job, "%s.%u", name, i + 1),
                            &value->items[i]);
        else
            tl_add_property(
                job, properties,
                tl_job_format(job, "%s.%.*s", name, TL_MAX_NAME, value->members[i].key.text),
                &value->members[i].value);
    }
}

/* Editors without booleans write 1 and 0, and people type words. */
static tl_value as_switch(tl_value value)
{
    static const char *const words[] = {"false", "true", "no", "yes"};
    for (size_t i = 0; value.kind == TL_TEXT && i < TL_COUNT(words); i++)
        if (strcasecmp(value.text, words[i]) == 0)
            return tl_bool(i % 2);
    double number = tl_as_number(&value, -1);
    return number == 0 || number == 1 ? tl_bool(number == 1) : value;
}

static tl_value as_text(tl_job *job, tl_value value)
{
    bool is_number = value.kind == TL_INT || value.kind == TL_FLOAT;
    return is_number ? tl_text(tl_job_format(job, "%s", tl_show(&value).text)) : value;
}

static tl_value as_names(tl_job *job, tl_value value)
{
    static const char separators[] = ", \t\n";
    value = as_text(job, value);
    if (value.kind != TL_TEXT)
        return value;
    tl_value names = tl_list();
    for (const char *at = value.text; *(at += strspn(at, separators));) {
        size_t size = strcspn(at, separators);
        tl_job_spend(job, &value, 1);
        tl_list_add(job->arena, &names, tl_text(tl_arena_text(job->arena, at, size)));
        at += size;
    }
    return names;
}

static tl_value convert(tl_job *job, form wanted, tl_value value)
{
    if (wanted == TEXT || wanted == NAMES)
        return wanted == TEXT ? as_text(job, value) : as_names(job, value);
    value = tl_guess_type(value);
    if (wanted == SWITCH_OR_NUMBER && tl_as_number(&value, 0) == 0)
        wanted = SWITCH;
    return wanted == SWITCH ? as_switch(value) : value;
}

static bool has_room_for_layer(sorter *s, const char *layer)
{
    if (!tl_register_find(s->layers, layer) &&
        s->layers->values.count >= s->job->def->limits->layers)
        return false;
    tl_register_set(s->job, s->layers, layer, s->layers);
    return true;
}

/* NULL if the property has become a key, and otherwise why not. The world's own tables judge it. */
static const char *set_key(sorter *s, const struct known_property *known, const tl_value *given)
{
    tl_job *job = s->job;
    if (!s->has[known->owner])
        return known->owner == TRIGGER ? "it is no trigger" : "`interactable` is not set";
    const tl_record *const records[] = {&tl_entity_keys, tl_component_keys[TL_TRIGGER],
                                        tl_component_keys[TL_INTERACTABLE]};
    tl_value value = convert(job, known->form, *given), patch = tl_map(), checked;
    tl_map_add(job->arena, &patch, known->name, value);
    tl_checker checker = {.arena = job->arena, .limits = job->def->limits};
    if (!tl_check(&checker, records[known->owner], TL_CHECK_PATCH, &patch, &checked))
        return tl_job_format(job, "%s", checker.error.message);
    if (strcmp(known->name, "layer") == 0 && !has_room_for_layer(s, value.text))
        return "the room has all the layers that --max-layers allows";
    tl_map_add(job->arena, &s->keys[known->owner], known->name, value);
    return NULL;
}

static void set_var(sorter *s, const char *name, const tl_value *value)
{
    for (uint32_t i = 0; value->kind == TL_LIST && i < value->size; i++)
        if (!tl_is_container(&value->items[i]))
            set_var(s, tl_job_format(s->job, "%s.%u", name, i + 1), &value->items[i]);
    if (value->kind == TL_LIST)
        return;
    if (value->kind == TL_NULL || !isfinite(tl_as_number(value, 0)))
        tl_job_warn(s->job, value, "%s of %s is skipped: a var cannot be %s", tl_quote(name).text,
                    s->name, tl_show(value).text);
    else if (value->kind == TL_TEXT && value->size > TL_MAX_TEXT)
        tl_job_warn(s->job, value, "%s of %s is skipped: it is longer than the limit of 1 MiB",
                    tl_quote(name).text, s->name);
    else
        tl_map_add(s->job->arena, &s->vars, name, *value);
}

/* Of each key, the last. */
static tl_value without_repeats(tl_job *job, const tl_value *map)
{
    tl_register last = {0};
    for (uint32_t i = 0; i < map->size; i++)
        tl_register_set(job, &last, map->members[i].key.text, (void *)&map->members[i]);
    tl_value distinct = tl_map();
    for (uint32_t i = 0; i < last.values.count; i++) {
        const tl_member *member = last.values.items[i];
        tl_map_add(job->arena, &distinct, member->key.text, member->value);
    }
    return distinct;
}

static const struct known_property *find_known(const char *name)
{
    for (size_t i = 0; i < TL_COUNT(known_properties); i++)
        if (strcmp(name, known_properties[i].name) == 0)
            return &known_properties[i];
    return NULL;
}

static void sort_property(sorter *s, const char *name, const tl_value *value)
{
    const struct known_property *known = value->kind == TL_NULL ? NULL : find_known(name);
    const char *misfit = known ? set_key(s, known, value) : NULL;
    if (strcmp(name, "interactable") == 0) {
        if (convert(s->job, SWITCH, *value).kind == TL_BOOL)
            return;
        misfit = "it must be true or false";
    }
    if (misfit)
        tl_job_warn(s->job, value, "%s of %s becomes a var: %s", name, s->name, misfit);
    if (misfit || !known)
        set_var(s, name, value);
}

bool tl_is_interactable(tl_job *job, const tl_value *properties)
{
    const tl_value *given = tl_get(properties, "interactable");
    tl_value wanted = given ? convert(job, SWITCH, *given) : tl_null();
    const char *prompt = tl_as_text(tl_get(properties, "prompt"));
    return wanted.kind == TL_BOOL ? wanted.boolean : prompt && prompt[0];
}

/* Another game's `stay: never` or `once: false` does not. */
static bool asks_for_trigger(tl_job *job, const tl_value *properties)
{
    for (size_t i = 0; i < TL_COUNT(known_properties); i++) {
        const struct known_property *known = &known_properties[i];
        const tl_value *given = known->owner == TRIGGER ? tl_get(properties, known->name) : NULL;
        tl_value value = given ? convert(job, known->form, *given) : tl_null();
        if (value.kind == TL_BOOL ? value.boolean : tl_as_number(&value, 0) > 0)
            return true;
    }
    return false;
}

static void add_all(tl_job *job, tl_value *map, const tl_value *more)
{
    for (uint32_t i = 0; i < more->size; i++)
        tl_map_add(job->arena, map, more->members[i].key.text, more->members[i].value);
}

/* A child takes its parent's layer, but what hangs on a wall should not block the sight. */
static void settle_layer(sorter *s, tl_thing *thing)
{
    const char *inherited = thing->parent ? thing->parent->layer : NULL;
    thing->layer = tl_as_text(tl_get(&s->keys[ENTITY], "layer"));
    if (thing->layer)
        return;
    if (thing->role == TL_THING_SOLID)
        thing->layer = TL_SOLID_LAYER;
    else if (inherited && thing->parent->role == TL_THING_SOLID)
        thing->layer = "default";
    if (thing->layer)
        tl_map_add(s->job->arena, &s->keys[ENTITY], "layer", tl_text(thing->layer));
    else
        thing->layer = inherited;
}

static void connect_target(sorter *s, tl_thing *thing)
{
    tl_arena *arena = s->job->arena;
    tl_value target = tl_text(thing->target->name), keys = tl_map();
    if (s->has[TRIGGER]) {
        tl_map_add(arena, &s->keys[TRIGGER], "activates", tl_text("target"));
        tl_map_add(arena, &keys, "target", target);
        tl_map_add(arena, &s->keys[ENTITY], "connectors", keys);
    } else if (s->has[INTERACTABLE]) {
        tl_map_add(arena, &keys, "op", tl_text("activate"));
        tl_map_add(arena, &keys, "entity", target);
        tl_map_add(arena, &s->keys[INTERACTABLE], "on_interact", keys);
    }
}

static tl_value assemble(const sorter *s, const tl_thing *thing)
{
    tl_arena *arena = s->job->arena;
    tl_value entity = tl_map();
    tl_map_add(arena, &entity, "name", tl_text(thing->name));
    if (thing->parent)
        tl_map_add(arena, &entity, "parent", tl_text(thing->parent->name));
    add_all(s->job, &entity, &thing->pose);
    if (thing->role != TL_THING_TILE || s->has[TRIGGER] || s->has[INTERACTABLE])
        add_all(s->job, &entity, &thing->shape);
    if (thing->moves)
        tl_map_add(arena, &entity, "static", tl_bool(false));
    if (s->has[TRIGGER])
        tl_map_add(arena, &entity, "trigger", s->keys[TRIGGER]);
    if (s->has[INTERACTABLE])
        tl_map_add(arena, &entity, "interactable", s->keys[INTERACTABLE]);
    if (thing->role == TL_THING_CONTROLLER)
        tl_map_add(arena, &entity, "controller", tl_map());
    add_all(s->job, &entity, &s->keys[ENTITY]);
    if (s->vars.size > 0)
        tl_map_add(arena, &entity, "vars", without_repeats(s->job, &s->vars));
    return entity;
}

static tl_value make_entity(tl_job *job, tl_register *layers, tl_thing *thing)
{
    tl_value properties = without_repeats(job, &thing->properties);
    tl_quoted name = tl_quote(thing->name);
    sorter s = {job, layers, name.text, .keys = {tl_map(), tl_map(), tl_map()}, .vars = tl_map()};
    s.has[ENTITY] = true;
    s.has[INTERACTABLE] = tl_is_interactable(job, &properties);
    s.has[TRIGGER] =
        thing->role == TL_THING_TRIGGER || (thing->role == TL_THING_TILE && thing->shape.size > 0 &&
                                            asks_for_trigger(job, &properties));

    for (uint32_t i = 0; i < properties.size; i++)
        sort_property(&s, properties.members[i].key.text, &properties.members[i].value);
    settle_layer(&s, thing);
    if (thing->target)
        connect_target(&s, thing);
    /* Interactors overlook a trigger's own shape, unless the trigger has an area. */
    if (s.has[TRIGGER] && s.has[INTERACTABLE])
        tl_map_add(job->arena, &s.keys[TRIGGER], "area", thing->shape);
    return assemble(&s, thing);
}

tl_value tl_make_world(tl_job *job)
{
    tl_value world = tl_map(), settings = tl_map(), entities = tl_list();
    tl_map_add(job->arena, &settings, "up", tl_text("z"));
    if (job->z_up)
        tl_map_add(job->arena, &world, "settings", settings);

    sorter room = {job, .name = "the level", .vars = tl_map()};
    for (uint32_t i = 0; i < job->properties.size; i++)
        set_var(&room, job->properties.members[i].key.text, &job->properties.members[i].value);
    if (room.vars.size > 0)
        tl_map_add(job->arena, &world, "vars", without_repeats(job, &room.vars));

    tl_register layers = {0};
    tl_register_set(job, &layers, "default", &layers);
    EACH_THING (thing, job)
        if (thing->role == TL_THING_SOLID)
            tl_register_set(job, &layers, TL_SOLID_LAYER, &layers);
    EACH_THING (thing, job) {
        thing->entity = make_entity(job, &layers, thing);
        tl_list_add(job->arena, &entities, thing->entity);
    }
    tl_map_add(job->arena, &world, "entities", entities);
    return world;
}
