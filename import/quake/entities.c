/* Turns a .map's entities into objects, by their roles. */
#include "import/quake/quake.h"
#include "import/quake/reader.h"

#define UNITS_PER_METRE 32

static const char *class_of(const tl_quake_entity *entity)
{
    return tl_quake_text(entity, "classname");
}

/* Most maps can be played in both modes, so this looks for what the mapper has put work into. */
static bool is_for_deathmatch(tl_quake_entities entities)
{
    enum { MIN_STARTS = 4 };
    uint32_t starts = 0;
    TL_EACH (entity, entities) {
        if (tl_after_prefix(class_of(entity), "monster_"))
            return false;
        starts += strcmp(class_of(entity), "info_player_deathmatch") == 0;
    }
    return starts >= MIN_STARTS;
}

/* In Quake and Quake II, a wall or a door may exist in only one mode. */
static bool is_in_mode(const tl_quake_reader *self, const tl_quake_node *node, bool deathmatch)
{
    enum { NOT_AT_NORMAL_SKILL = 512, NOT_IN_DEATHMATCH = 2048 };
    if ((self->game != TL_QUAKE && self->game != TL_QUAKE_2) || node->does.role == TL_QUAKE_WORLD)
        return true;
    if (deathmatch && strcmp(class_of(node->entity), "info_player_start") == 0)
        return false;
    return !tl_quake_has_flag(node->entity, deathmatch ? NOT_IN_DEATHMATCH : NOT_AT_NORMAL_SKILL);
}

/* `omitted` holds the ids of TrenchBroom's layers and groups, which come before their entities. */
static bool is_omitted(tl_import_ctx *ctx, tl_ordered_map *omitted, const tl_quake_entity *entity)
{
    if (strcmp(tl_quake_text(entity, "_tb_layer_omit_from_export"), "1") != 0 &&
        !tl_ordered_map_get(omitted, tl_quake_text(entity, "_tb_layer")) &&
        !tl_ordered_map_get(omitted, tl_quake_text(entity, "_tb_group")))
        return false;
    if (tl_quake_text(entity, "_tb_id")[0])
        tl_ordered_map_set(ctx, omitted, tl_quake_text(entity, "_tb_id"), omitted);
    return true;
}

static tl_quake_node *new_node(tl_quake_reader *self, const tl_quake_entity *entity)
{
    const char *name = tl_quake_text(entity, "name"), *classname = class_of(entity);
    /* A point relay is `relay#1`, so that adding one renames no trigger that has brushes. */
    if (!entity->brushes.count && tl_after_prefix(classname, "trigger_"))
        classname = tl_after_prefix(classname, "trigger_");
    tl_quake_node *node = TL_IMPORT_NEW(self->ctx, tl_quake_node, 1);
    *node = (tl_quake_node){entity, tl_quake_behavior_of(self->ctx, entity, self->game),
                            .draft = {.at = entity->keys,
                                      .label = name[0] ? name : classname,
                                      .number = tl_quake_next_number(self, classname),
                                      .numbered = !name[0]},
                            .bounds = TL_EMPTY_BOUNDS};
    return node;
}

static void add_point(tl_quake_reader *self, tl_quake_node *node, tl_vec3 pos)
{
    node->object = tl_import_add_object(self->ctx, node->draft);
    tl_put_vector(self->ctx, &node->object->pose, "pos", pos);
}

static bool has_logic(tl_quake_role role)
{
    return role == TL_QUAKE_DOOR || role == TL_QUAKE_BUTTON || role == TL_QUAKE_TRIGGER ||
           role == TL_QUAKE_RELAY || role == TL_QUAKE_KEY;
}

/* Returns whether the key is turned into logic or a pose, for this entity. */
static bool is_consumed(const tl_quake_node *node, const char *key)
{
    tl_quake_role role = node->does.role;
    if (tl_quake_is_mover(role) || strcmp(class_of(node->entity), "path_corner") == 0)
        return tl_is_one_of(key, "speed", "height", "lip") ||
               tl_is_one_of(key, "target", "wait", "spawnflags") ||
               strcmp(key, "pathtarget") == 0 || strcmp(key, "message") == 0;
    if (strcmp(key, "angle") == 0 || strcmp(key, "angles") == 0)
        return role == TL_QUAKE_DOOR || role == TL_QUAKE_SPAWN_POINT;
    if (tl_is_one_of(key, "speed", "lip", "distance") || strcmp(key, "team") == 0)
        return role == TL_QUAKE_DOOR;
    return has_logic(role) && (tl_is_one_of(key, "target", "killtarget", "delay") ||
                               tl_is_one_of(key, "wait", "count", "spawnflags"));
}

static void add_properties(tl_import_ctx *ctx, tl_import_object *object, const tl_quake_node *node)
{
    tl_quake_add_properties(ctx, &object->properties, node->entity, object->label);
    EACH_MEMBER (member, &node->entity->keys)
        if (is_consumed(node, member->key.text))
            tl_list_add(ctx->arena, &object->consumed, member->key);
}

static void add_components(tl_import_ctx *ctx, const tl_quake_node *node)
{
    tl_import_object *object = node->object;
    const tl_quake_behavior *does = &node->does;
    object->ignores_touch = does->role == TL_QUAKE_RELAY;
    if (does->role == TL_QUAKE_TRIGGER) {
        object->role = TL_IMPORT_TRIGGER;
        if (does->count > 0)
            tl_quake_set_key(ctx, object, "trigger", "once", tl_bool(true));
        if (does->starts_disabled)
            tl_quake_set_key(ctx, object, "trigger", "enabled", tl_bool(false));
    } else if (does->role == TL_QUAKE_BUTTON && does->count > 0) {
        tl_quake_set_key(ctx, object, "interactable", "single_use", tl_bool(true));
    } else if (does->role == TL_QUAKE_BUTTON) {
        tl_quake_set_key(ctx, object, "interactable", "cooldown", tl_float(does->wait));
    } else if (does->role == TL_QUAKE_KEY) {
        object->shape = tl_quake_box(ctx, (tl_vec3){1, 1, 1});
        tl_quake_react(ctx, object, "trigger", "on_enter",
                       (tl_quake_command){
                           "tag", .fields = TL_MAP_OF(ctx->arena, {"tag", tl_text(does->key)})});
    }
    add_properties(ctx, object, node);
}

static void add_object(tl_quake_reader *self, tl_quake_node *node)
{
    tl_quake_role role = node->does.role;
    bool is_volume = role == TL_QUAKE_TRIGGER || role == TL_QUAKE_RELAY || role == TL_QUAKE_BUTTON;
    bool is_interactable = tl_is_interactable(self->ctx, &node->entity->keys);
    if (role == TL_QUAKE_WORLD)
        tl_quake_add_world_brushes(self, node);
    else if (role == TL_QUAKE_WALL || role == TL_QUAKE_DOOR)
        tl_quake_add_solid(self, node);
    else if (tl_quake_is_mover(role))
        tl_quake_add_mover(self, node);
    else if (node->entity->brushes.count && (is_volume || is_interactable))
        tl_quake_add_volume(self, node);
    else if (role == TL_QUAKE_KEY || (is_interactable && role != TL_QUAKE_SPAWN_POINT))
        add_point(self, node, tl_quake_position(self, node));
    else if (tl_quake_text(node->entity, "targetname")[0])
        tl_quake_measure(self, node);

    if (node->object)
        add_components(self->ctx, node);
    else if (node->entity->brushes.count &&
             (is_volume || role == TL_QUAKE_DOOR || tl_quake_is_mover(role)))
        node->does = (tl_quake_behavior){.role = TL_QUAKE_OTHER};
}

/* The first entity with a targetname gives its controller a position, and often its properties. */
static void add_to_name(tl_quake_reader *self, tl_quake_node *node, const char *targetname)
{
    tl_import_ctx *ctx = self->ctx;
    tl_quake_name *name = tl_ordered_map_get_or_add(ctx, &self->names, targetname, sizeof *name);
    TL_APPEND_IN(ctx->arena, name->members) = node;
    if (name->controller)
        return;
    name->controller = tl_import_add_object(
        ctx, (tl_import_object){TL_IMPORT_CONTROLLER, node->entity->keys, targetname,
                                .number = self->names.values.count});
    tl_put_vector(ctx, &name->controller->pose, "pos", tl_quake_position(self, node));
    tl_value *properties = &name->controller->properties;
    if (node->object && (node->does.role == TL_QUAKE_TRIGGER || node->does.role == TL_QUAKE_RELAY ||
                         tl_is_interactable(ctx, &node->entity->keys)))
        return;
    add_properties(ctx, name->controller, node);
    *properties = tl_map_without(ctx->arena, properties, "solid");
    *properties = tl_map_without(ctx->arena, properties, "spawn_point");
}

static void report_what_is_dropped(tl_quake_reader *self, const tl_quake_node *node)
{
    tl_import_ctx *ctx = self->ctx;
    const tl_quake_name *name = tl_quake_named_by(self, node, "targetname");
    const char *classname = class_of(node->entity);
    bool is_unreachable = node->does.role == TL_QUAKE_RELAY && !name;
    if (node->entity->patch_count > 0)
        tl_import_skip(ctx, "curved patches, which have no inside, in", node->draft.label,
                       node->draft.number);
    if (node->does.role == TL_QUAKE_OTHER_MOVER)
        tl_import_skip(ctx, "moving brushes, which stop no player", classname, 0);
    else if (node->object || (node->does.role != TL_QUAKE_OTHER && !is_unreachable))
        return;
    else if (node->entity->brushes.count)
        tl_import_skip(ctx, "brush entities that stop no player", classname, 0);
    else if (!name)
        tl_import_skip(ctx, "point entities that have no targetname", classname, 0);
    else if (name->members.items[0] != node)
        tl_import_skip(ctx, "further entities of a targetname, which share its controller",
                       name->controller->label, 0);
}

static void add_node(tl_quake_reader *self, tl_quake_node *node)
{
    const char *targetname = tl_quake_text(node->entity, "targetname");
    TL_APPEND_IN(self->ctx->arena, self->nodes) = node;
    add_object(self, node);
    if (targetname[0])
        add_to_name(self, node, targetname);
    report_what_is_dropped(self, node);
}

static void add_spawn_point(tl_quake_reader *self, tl_quake_node *node)
{
    tl_import_ctx *ctx = self->ctx;
    tl_vec3 pos;
    if (!tl_quake_find_clear_place(self, node, &pos)) {
        tl_import_warn(ctx, &node->draft.at, "this spawn point is skipped: it is inside a wall");
        return;
    }
    add_point(self, node, pos);
    if (tl_quake_yaw(node->entity) != 0)
        tl_map_add(ctx->arena, &node->object->pose, "yaw", tl_float(tl_quake_yaw(node->entity)));
    tl_map_add(ctx->arena, &node->object->keys, "spawn_point", tl_bool(true));
    add_components(ctx, node);
}

static void add_nodes(tl_quake_reader *self, tl_quake_entities entities)
{
    tl_import_ctx *ctx = self->ctx;
    tl_ordered_map omitted = {0};
    bool deathmatch = is_for_deathmatch(entities);
    TL_EACH (entity, entities) {
        if (strcmp(class_of(entity), "worldspawn") == 0)
            tl_quake_add_properties(ctx, &ctx->properties, entity, "");
        if (is_omitted(ctx, &omitted, entity)) {
            tl_import_skip(ctx, "entities in layers that are omitted from export", class_of(entity),
                           0);
            continue;
        }
        tl_quake_node *node = new_node(self, entity);
        if (is_in_mode(self, node, deathmatch))
            add_node(self, node);
        else
            tl_import_skip(ctx,
                           deathmatch ? "entities that are not in deathmatch"
                                      : "entities that are not in single player at normal skill",
                           class_of(entity), 0);
    }
}

void tl_read_quake(tl_import_ctx *ctx, const tl_import_file *text)
{
    tl_quake_entities entities = tl_parse_quake(ctx, text);
    tl_quake_reader self = {ctx, tl_quake_game_of(text, entities),
                            .metres_per_unit =
                                1 / (ctx->def->units > 0 ? ctx->def->units : UNITS_PER_METRE)};
    ctx->z_up = true;
    add_nodes(&self, entities);
    TL_EACH (node, self.nodes)
        if ((*node)->does.role == TL_QUAKE_SPAWN_POINT)
            add_spawn_point(&self, *node);
    tl_quake_link_doors(&self);
    tl_quake_add_controllers(&self);
    tl_import_assign_names(ctx);
    tl_quake_write_reactions(&self);
    tl_quake_make_triggers_ignore_movers(&self);
}
