/* Builds the world document, turning each object's custom properties into entity keys or vars. */
#include "import/model/logic.h"

#include <strings.h>

typedef enum key_group { ENTITY, TRIGGER, INTERACTABLE, GROUP_COUNT } key_group;
typedef enum property_type {
    BOOLEAN,
    NUMBER,
    BOOLEAN_OR_NUMBER,
    BOOLEAN_OR_TEXT,
    TEXT,
    NAMES
} property_type;

static const struct known_property {
    const char *name;
    key_group key_group;
    property_type type;
} known_properties[] = {
    {"once", TRIGGER, BOOLEAN},
    {"continuous", TRIGGER, BOOLEAN},
    {"stay", TRIGGER, BOOLEAN_OR_NUMBER},
    {"dwell", TRIGGER, NUMBER},
    {"exit_margin", TRIGGER, NUMBER},
    {"tags", ENTITY, NAMES},
    {"layer", ENTITY, TEXT},
    {"solid", ENTITY, BOOLEAN},
    {"spawn_point", ENTITY, BOOLEAN_OR_TEXT},
    {"prompt", INTERACTABLE, TEXT},
    {"index", INTERACTABLE, NUMBER},
    {"hold", INTERACTABLE, NUMBER},
    {"cooldown", INTERACTABLE, NUMBER},
    {"single_use", INTERACTABLE, BOOLEAN},
};

typedef struct entity_builder {
    tl_import_ctx *ctx;
    tl_ordered_map *layers;
    const char *name; /* for messages */
    bool has_shape, has[GROUP_COUNT];
    tl_value keys[GROUP_COUNT], vars;
} entity_builder;

void tl_add_property(tl_import_ctx *ctx, tl_value *properties, const char *name,
                     const tl_value *value)
{
    enum { BYTES_PER_WORK = 32 };
    tl_import_add_work(ctx, value, 1 + (tl_as_text(value) ? value->size / BYTES_PER_WORK : 0));
    if (!name[0] || strnlen(name, TL_MAX_NAME + 1) > TL_MAX_NAME) {
        tl_import_warn(ctx, value, "property %s is skipped: its name must have 1 to %d bytes",
                       tl_quote(name).text, TL_MAX_NAME);
        return;
    }
    bool lists_tags = value->kind == TL_LIST && strcmp(name, "tags") == 0;
    if (lists_tags)
        tl_import_add_work(ctx, value, value->size);
    if (!tl_is_container(value) || lists_tags) {
        tl_map_add(ctx->arena, properties, name, *value);
        return;
    }
    for (uint32_t i = 0; value->kind == TL_LIST && i < value->size; i++)
        tl_add_property(ctx, properties, tl_arena_printf(ctx->arena, "%s.%u", name, i + 1),
                        &value->items[i]);
    EACH_MEMBER (member, value) {
        const char *path =
            tl_arena_printf(ctx->arena, "%s.%.*s", name, TL_MAX_NAME, member->key.text);
        tl_add_property(ctx, properties, path, &member->value);
    }
}

/* Accepts 1 and 0, for editors without booleans, and true, false, yes and no in any case. */
static tl_value as_boolean(tl_value value)
{
    static const char *const words[] = {"false", "true", "no", "yes"};
    for (size_t i = 0; value.kind == TL_TEXT && i < TL_COUNT(words); i++)
        if (strcasecmp(value.text, words[i]) == 0)
            return tl_bool(i % 2);
    double number = tl_as_number(&value, -1);
    return number == 0 || number == 1 ? tl_bool(number == 1) : value;
}

static tl_value as_text(tl_import_ctx *ctx, tl_value value)
{
    bool is_number = value.kind == TL_INT || value.kind == TL_FLOAT;
    return is_number ? tl_text(tl_arena_strdup(ctx->arena, tl_format_value(&value).text)) : value;
}

static tl_value as_names(tl_import_ctx *ctx, tl_value value)
{
    static const char separators[] = ", \t\n";
    value = as_text(ctx, value);
    if (value.kind != TL_TEXT)
        return value;
    tl_value names = tl_list();
    for (const char *at = value.text; *(at += strspn(at, separators));) {
        size_t size = strcspn(at, separators);
        tl_import_add_work(ctx, &value, 1);
        tl_list_add(ctx->arena, &names, tl_text(tl_arena_text(ctx->arena, at, size)));
        at += size;
    }
    return names;
}

static tl_value convert(tl_import_ctx *ctx, property_type wanted, tl_value value)
{
    if (wanted == TEXT || wanted == NAMES)
        return wanted == TEXT ? as_text(ctx, value) : as_names(ctx, value);
    value = tl_guess_type(value);
    if (wanted == BOOLEAN_OR_TEXT)
        return as_boolean(value);
    if (wanted == BOOLEAN_OR_NUMBER && tl_as_number(&value, 0) == 0)
        wanted = BOOLEAN;
    return wanted == BOOLEAN ? as_boolean(value) : value;
}

static bool reserve_layer(entity_builder *self, const char *layer)
{
    if (!tl_ordered_map_get(self->layers, layer) &&
        self->layers->values.count >= self->ctx->def->limits->layers)
        return false;
    tl_ordered_map_set(self->ctx, self->layers, layer, self->layers);
    return true;
}

static bool is_listed(const tl_value *list, const tl_value *wanted)
{
    EACH_ITEM (item, list)
        if (tl_value_equal(item, wanted))
            return true;
    return false;
}

/* Returns the entity's tags, followed by those of `more` that it lacks. */
static tl_value with_tags(const entity_builder *self, const tl_value *more)
{
    const tl_value *own = tl_get(&self->keys[ENTITY], "tags");
    tl_value tags = tl_list();
    EACH_ITEM (tag, own)
        tl_list_add(self->ctx->arena, &tags, *tag);
    EACH_ITEM (tag, more)
        if (!is_listed(own, tag))
            tl_list_add(self->ctx->arena, &tags, *tag);
    return tags;
}

static void put_key(entity_builder *self, key_group group, const char *key, tl_value value)
{
    if (tl_get(&self->keys[group], key))
        self->keys[group] = tl_map_with(self->ctx->arena, &self->keys[group], key, value);
    else
        tl_map_add(self->ctx->arena, &self->keys[group], key, value);
}

/* Sets the property as an entity key if the schema accepts it. Returns NULL, or the problem. */
static const char *set_key(entity_builder *self, const struct known_property *known,
                           const tl_value *given)
{
    tl_import_ctx *ctx = self->ctx;
    if (!self->has[known->key_group])
        return known->key_group == TRIGGER ? "it is no trigger" : "`interactable` is not set";
    const tl_record *const records[] = {&tl_entity_keys, tl_component_keys[TL_TRIGGER],
                                        tl_component_keys[TL_INTERACTABLE]};
    tl_value value = convert(ctx, known->type, *given), patch = tl_map(), checked;
    tl_map_add(ctx->arena, &patch, known->name, value);
    tl_checker checker = {.arena = ctx->arena, .limits = ctx->def->limits};
    if (!tl_check(&checker, records[known->key_group], TL_CHECK_PATCH, &patch, &checked))
        return tl_arena_strdup(ctx->arena, checker.error.message);
    if (strcmp(known->name, "layer") == 0 && !reserve_layer(self, value.text))
        return "the room has all the layers that --max-layers allows";

    if (known->key_group == ENTITY && value.kind == TL_BOOL && !value.boolean)
        self->keys[ENTITY] = tl_map_without(ctx->arena, &self->keys[ENTITY], known->name);
    else if (strcmp(known->name, "solid") != 0)
        put_key(self, known->key_group, known->name,
                known->type == NAMES ? with_tags(self, &value) : value);
    else if (!self->has_shape)
        return "it has no shape";
    else if (!tl_get(&self->keys[ENTITY], "solid")) /* keeps a door's `when` */
        put_key(self, ENTITY, "solid", value);
    return NULL;
}

static void set_var(entity_builder *self, const char *name, const tl_value *value)
{
    for (uint32_t i = 0; value->kind == TL_LIST && i < value->size; i++)
        if (!tl_is_container(&value->items[i]))
            set_var(self, tl_arena_printf(self->ctx->arena, "%s.%u", name, i + 1),
                    &value->items[i]);
    if (value->kind == TL_LIST)
        return;
    if (value->kind == TL_NULL || !isfinite(tl_as_number(value, 0)))
        tl_import_warn(self->ctx, value, "%s of %s is skipped: a var cannot be %s",
                       tl_quote(name).text, self->name, tl_format_value(value).text);
    else if (value->kind == TL_TEXT && value->size > TL_MAX_TEXT)
        tl_import_warn(self->ctx, value,
                       "%s of %s is skipped: it is longer than the limit of 1 MiB",
                       tl_quote(name).text, self->name);
    else
        tl_map_add(self->ctx->arena, &self->vars, name, *value);
}

/* Where a key repeats, its last value wins. */
static tl_value without_duplicate_keys(tl_import_ctx *ctx, const tl_value *map)
{
    tl_ordered_map last = {0};
    EACH_MEMBER (member, map)
        tl_ordered_map_set(ctx, &last, member->key.text, (void *)member);
    tl_value distinct = tl_map();
    for (uint32_t i = 0; i < last.values.count; i++) {
        const tl_member *member = last.values.items[i];
        tl_map_add(ctx->arena, &distinct, member->key.text, member->value);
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

static void apply_property(entity_builder *self, const char *name, const tl_value *value)
{
    const struct known_property *known = value->kind == TL_NULL ? NULL : find_known(name);
    const char *problem = known ? set_key(self, known, value) : NULL;
    if (strcmp(name, "interactable") == 0) {
        if (convert(self->ctx, BOOLEAN, *value).kind == TL_BOOL)
            return;
        problem = "it must be true or false";
    }
    if (problem)
        tl_import_warn(self->ctx, value, "%s of %s becomes a var: %s", name, self->name, problem);
    if (problem || !known)
        set_var(self, name, value);
}

bool tl_flag_property(tl_import_ctx *ctx, const tl_value *properties, const char *name,
                      bool fallback)
{
    const tl_value *given = tl_get(properties, name);
    tl_value flag = given ? convert(ctx, BOOLEAN, *given) : tl_null();
    return flag.kind == TL_BOOL ? flag.boolean : fallback;
}

bool tl_is_interactable(tl_import_ctx *ctx, const tl_value *properties)
{
    const char *prompt = tl_get_text(properties, "prompt");
    return tl_flag_property(ctx, properties, "interactable", prompt && prompt[0]);
}

bool tl_asks_for_trigger(tl_import_ctx *ctx, const tl_value *properties)
{
    for (size_t i = 0; i < TL_COUNT(known_properties); i++) {
        const struct known_property *known = &known_properties[i];
        const tl_value *given =
            known->key_group == TRIGGER ? tl_get(properties, known->name) : NULL;
        tl_value value = given ? convert(ctx, known->type, *given) : tl_null();
        if (value.kind == TL_BOOL ? value.boolean : tl_as_number(&value, 0) > 0)
            return true;
    }
    return false;
}

/* A collider that stops no player still belongs on the solids' layer, for `blocked_by`. */
static bool is_collider(const tl_import_object *object, const tl_value *keys)
{
    return object->role == TL_IMPORT_SOLID || tl_get(keys, "solid");
}

/* Children inherit a layer, but a solid's child, such as a wall switch, is no wall. */
static void choose_layer(entity_builder *self, tl_import_object *object)
{
    const char *inherited = object->parent ? object->parent->layer : NULL;
    object->layer = tl_get_text(&self->keys[ENTITY], "layer");
    if (object->layer)
        return;
    if (is_collider(object, &self->keys[ENTITY]))
        object->layer = reserve_layer(self, TL_SOLID_LAYER) ? TL_SOLID_LAYER : NULL;
    else if (inherited && is_collider(object->parent, &object->parent->entity))
        object->layer = "default";
    if (object->layer)
        tl_map_add(self->ctx->arena, &self->keys[ENTITY], "layer", tl_text(object->layer));
    else
        object->layer = inherited;
}

static void connect_target(entity_builder *self, tl_import_object *object)
{
    tl_arena *arena = self->ctx->arena;
    tl_value target = tl_text(object->target->name);
    if (self->has[TRIGGER]) {
        put_key(self, TRIGGER, "activates", tl_text("target"));
        put_key(self, ENTITY, "connectors", TL_MAP_OF(arena, {"target", target}));
    } else if (self->has[INTERACTABLE]) {
        put_key(self, INTERACTABLE, "on_interact",
                TL_MAP_OF(arena, {"op", tl_text("activate")}, {"entity", target}));
    }
}

static tl_value assemble_entity(const entity_builder *self, const tl_import_object *object)
{
    tl_arena *arena = self->ctx->arena;
    tl_value entity = TL_MAP_OF(arena, {"name", tl_text(object->name)});
    if (object->parent)
        tl_map_add(arena, &entity, "parent", tl_text(object->parent->name));
    tl_map_add_all(arena, &entity, &object->pose);
    if (object->role != TL_IMPORT_TILE || self->has[TRIGGER] || self->has[INTERACTABLE] ||
        tl_get(&self->keys[ENTITY], "solid"))
        tl_map_add_all(arena, &entity, &object->shape);
    if (object->moves)
        tl_map_add(arena, &entity, "static", tl_bool(false));
    if (self->has[TRIGGER])
        tl_map_add(arena, &entity, "trigger", self->keys[TRIGGER]);
    if (self->has[INTERACTABLE])
        tl_map_add(arena, &entity, "interactable", self->keys[INTERACTABLE]);
    if (object->role == TL_IMPORT_CONTROLLER && !tl_get(&self->keys[ENTITY], "controller"))
        tl_map_add(arena, &entity, "controller", tl_map());
    tl_map_add_all(arena, &entity, &self->keys[ENTITY]);
    if (self->vars.size > 0)
        tl_map_add(arena, &entity, "vars", without_duplicate_keys(self->ctx, &self->vars));
    return entity;
}

static bool is_trigger(tl_import_ctx *ctx, const tl_import_object *object,
                       const tl_value *properties)
{
    if (object->role == TL_IMPORT_TRIGGER || tl_get(&object->keys, "trigger"))
        return true;
    if (object->role == TL_IMPORT_AREA &&
        !tl_flag_property(ctx, properties, "solid", tl_get(&object->keys, "solid") != NULL))
        return true;
    return (object->role == TL_IMPORT_AREA || object->role == TL_IMPORT_TILE) &&
           object->shape.size > 0 && tl_asks_for_trigger(ctx, properties);
}

bool tl_import_is_trigger(tl_import_ctx *ctx, const tl_import_object *object)
{
    tl_value properties = without_duplicate_keys(ctx, &object->properties);
    return is_trigger(ctx, object, &properties);
}

static void add_reader_keys(entity_builder *self, const tl_import_object *object)
{
    if (object->role == TL_IMPORT_SOLID)
        put_key(self, ENTITY, "solid", tl_bool(true));
    EACH_MEMBER (member, &object->keys) {
        const char *key = member->key.text;
        if (strcmp(key, "trigger") == 0)
            self->keys[TRIGGER] = tl_map_copy(self->ctx->arena, &member->value);
        else if (strcmp(key, "interactable") == 0)
            self->keys[INTERACTABLE] = tl_map_copy(self->ctx->arena, &member->value);
        else
            put_key(self, ENTITY, key, member->value);
    }
}

static void add_imported_tag(entity_builder *self, const tl_import_object *object)
{
    tl_value tag = tl_text(TL_IMPORTED_TAG);
    if (!tl_get(&self->keys[ENTITY], "solid") && !tl_get(&self->keys[ENTITY], "spawn_point"))
        return;
    put_key(self, ENTITY, "tags", with_tags(self, &(tl_value){TL_LIST, 1, .items = &tag}));
    for (tl_import_object *up = object->parent; up && !up->holds_imported; up = up->parent)
        up->holds_imported = true;
}

static tl_value make_entity(tl_import_ctx *ctx, tl_ordered_map *layers, tl_import_object *object)
{
    tl_value properties = without_duplicate_keys(ctx, &object->properties);
    tl_quoted name = tl_quote(object->name);
    entity_builder self = {ctx,
                           layers,
                           name.text,
                           object->shape.size > 0,
                           .keys = {tl_map(), tl_map(), tl_map()},
                           .vars = tl_map()};
    self.has[ENTITY] = true;
    self.has[TRIGGER] = is_trigger(ctx, object, &properties);
    self.has[INTERACTABLE] = tl_get(&object->keys, "interactable")
                                 ? tl_flag_property(ctx, &properties, "interactable", true)
                                 : tl_is_interactable(ctx, &properties);

    add_reader_keys(&self, object);
    EACH_MEMBER (member, &properties)
        apply_property(&self, member->key.text, &member->value);
    choose_layer(&self, object);
    add_imported_tag(&self, object);
    if (object->target)
        connect_target(&self, object);
    /* Interactors ignore a trigger's own shape unless the trigger has a separate `area`. */
    if (self.has[TRIGGER] && self.has[INTERACTABLE] && !tl_get(&self.keys[TRIGGER], "area"))
        put_key(&self, TRIGGER, "area", object->shape);
    return assemble_entity(&self, object);
}

tl_value tl_import_build_world(tl_import_ctx *ctx)
{
    tl_value world = tl_map(), settings = tl_map(), entities = tl_list();
    if (ctx->z_up)
        tl_map_add(ctx->arena, &settings, "up", tl_text("z"));
    if (ctx->bounds.kind == TL_MAP)
        tl_map_add(ctx->arena, &settings, "bounds", ctx->bounds);
    if (settings.size > 0)
        tl_map_add(ctx->arena, &world, "settings", settings);

    entity_builder room = {ctx, .name = "the level", .vars = tl_map()};
    EACH_MEMBER (member, &ctx->properties)
        set_var(&room, member->key.text, &member->value);
    if (room.vars.size > 0)
        tl_map_add(ctx->arena, &world, "vars", without_duplicate_keys(ctx, &room.vars));

    tl_ordered_map layers = {0};
    tl_ordered_map_set(ctx, &layers, "default", &layers);
    EACH_OBJECT (object, ctx)
        if (is_collider(object, &object->keys))
            tl_ordered_map_set(ctx, &layers, TL_SOLID_LAYER, &layers);
    EACH_OBJECT (object, ctx) {
        object->entity = make_entity(ctx, &layers, object);
        tl_list_add(ctx->arena, &entities, object->entity);
    }
    tl_value record = tl_import_record(ctx);
    if (record.kind != TL_NULL)
        tl_map_add(ctx->arena, &world, "imported", record);
    tl_map_add(ctx->arena, &world, "entities", entities);
    return world;
}
