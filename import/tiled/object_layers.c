/* Turns the objects of object layers into triggers, solids, spawn points and plain entities. */
#include "import/tiled/properties.h"
#include "import/tiled/reader.h"

#include <inttypes.h>

/* A union has a limited number of parts, so further ones go to children, which are solids. */
static void set_parts(tl_import_ctx *ctx, const tl_tiled_entity *entity, const tl_value *parts)
{
    tl_import_object *parent = entity->imported;
    for (uint32_t first = 0; first < parts->size; first += TL_MAX_PARTS) {
        tl_value some = {TL_LIST, (uint32_t)tl_min(parts->size - first, TL_MAX_PARTS),
                         .items = parts->items + first};
        tl_import_object *owner = parent;
        if (first > 0) {
            const char *label = tl_arena_printf(ctx->arena, "#%" PRId64 "/%u", parent->number,
                                                first / TL_MAX_PARTS + 1);
            owner = tl_tiled_add_object(
                ctx, entity->layer,
                (tl_import_object){TL_IMPORT_SOLID, parent->at, label, .parent = parent});
        }
        /* An entity's own yaw would not turn the part about its offset. */
        owner->shape = tl_get(some.items, "yaw")
                           ? TL_MAP_OF(ctx->arena, {"shape", tl_text("union")}, {"parts", some})
                           : tl_new_union(ctx, some);
    }
}

static tl_tiled_spawn_mark find_spawn_mark(const tl_tiled_layer *layer, const char *name,
                                           const char *class, bool is_point)
{
    if (tl_tiled_names_non_player(name) || tl_tiled_names_non_player(class))
        return TL_SPAWN_UNMARKED;
    if (tl_tiled_names_spawn(class))
        return TL_SPAWN_BY_CLASS;
    bool is_player = tl_tiled_names_player(name) || tl_tiled_names_player(class);
    if (layer->has_spawns)
        return is_player ? TL_SPAWN_BY_PLAYER : TL_SPAWN_BY_LAYER;
    /* An area that is named "start" may as well be where a race starts. */
    return is_player || (is_point && tl_tiled_names_spawn(name)) ? TL_SPAWN_BY_NAME
                                                                 : TL_SPAWN_UNMARKED;
}

static void add_entity(tl_tiled_reader *reader, tl_tiled_entity *entity, tl_import_role role,
                       const tl_tiled_shape *shape)
{
    entity->draft.role = role;
    entity->imported = tl_tiled_add_object(reader->ctx, entity->layer, entity->draft);
    entity->pos = shape->pos;
    entity->extent = shape->extent;
    tl_tiled_set_pose(reader->ctx, entity->imported, shape->pos, shape->yaw);
}

/* Returns the frame in the coordinates of an entity that has the pose of `shape`. */
static tl_tiled_frame relative_to(const tl_tiled_shape *shape, tl_tiled_frame frame)
{
    tl_tiled_frame undo =
        tl_frame_rotated((tl_tiled_frame){.x_axis.x = 1, .y_axis.z = 1}, shape->yaw);
    tl_vec3 origin = tl_sub(frame.origin, shape->pos);
    return (tl_tiled_frame){tl_frame_vector(&undo, (tl_pixels){origin.x, origin.z}),
                            tl_frame_vector(&undo, (tl_pixels){frame.x_axis.x, frame.x_axis.z}),
                            tl_frame_vector(&undo, (tl_pixels){frame.y_axis.x, frame.y_axis.z})};
}

static tl_value collision_parts(tl_tiled_reader *reader, const tl_tiled_entity *entity,
                                const tl_tiled_shape *footprint)
{
    tl_import_ctx *ctx = reader->ctx;
    const tl_tiled_grid *grid = &entity->layer->grid;
    tl_tiled_frame image = tl_tiled_image_of_object(ctx, grid, &entity->source);
    tl_tiled_shapes shapes = tl_tiled_collision_shapes(
        &reader->cache, &reader->conventions, grid, &entity->source, relative_to(footprint, image));
    tl_value parts = tl_list();
    TL_EACH (shape, shapes)
        EACH_ITEM (keys, &shape->parts)
            tl_list_add(ctx->arena, &parts, tl_tiled_part(ctx, keys, shape->pos, shape->yaw));
    return parts;
}

static void read_tile_object(tl_tiled_reader *reader, tl_tiled_entity *entity)
{
    tl_import_ctx *ctx = reader->ctx;
    tl_tiled_solidity solidity = entity->solidity;
    tl_tiled_shape footprint = tl_tiled_footprint(ctx, &entity->layer->grid, &entity->source);
    add_entity(reader, entity, TL_IMPORT_TILE, &footprint);

    /* The collision shape of a coin, or of the player's own sprite, is a hitbox and no wall. */
    tl_value parts = tl_list();
    bool can_be_wall = solidity >= TL_TILED_SOLID ||
                       (solidity != TL_TILED_PASSABLE && entity->spawn_mark == TL_SPAWN_UNMARKED &&
                        !tl_asks_for_trigger(ctx, &entity->properties));
    if (can_be_wall)
        parts = collision_parts(reader, entity, &footprint);
    set_parts(ctx, entity, parts.size > 0 ? &parts : &footprint.parts);
    if (footprint.parts.size == 0 && parts.size == 0)
        return;
    if (parts.size > 0 || solidity >= TL_TILED_SOLID)
        tl_tiled_set_flag(ctx, entity->imported, "solid");
    else
        entity->only_draws_wall = can_be_wall && solidity == TL_TILED_WALL;
}

/* Returns NULL, or the reason to skip the object. */
static const char *find_problem(tl_tiled_kind kind, const tl_tiled_shape *shape, bool is_wall)
{
    if (kind == TL_TILED_TEXT || (kind == TL_TILED_POLYLINE && !is_wall))
        return "text, and polylines that are no walls or paths";
    if (kind != TL_TILED_POINT && shape->parts.size == 0)
        return "shapes that have no inside";
    return !is_wall && shape->parts.size > TL_MAX_PARTS ? "triggers that need over 1,024 parts"
                                                        : NULL;
}

/* A polyline that moves is an entity without a shape, which starts at its first point. */
static void read_moving_polyline(tl_tiled_reader *reader, tl_tiled_entity *entity)
{
    tl_points points = tl_tiled_line_points(reader->ctx, &entity->layer->grid, &entity->source);
    tl_vec3 start = points.count > 0 ? points.items[0] : (tl_vec3){0};
    add_entity(reader, entity, TL_IMPORT_PLAIN, &(tl_tiled_shape){start, .extent = {start, start}});
}

static void read_shape_object(tl_tiled_reader *reader, tl_tiled_entity *entity)
{
    tl_import_ctx *ctx = reader->ctx;
    const tl_import_object *draft = &entity->draft;
    tl_tiled_kind kind = entity->kind;
    bool is_wall = entity->solidity >= TL_TILED_WALL && kind != TL_TILED_POINT;
    if (kind == TL_TILED_POLYLINE && !is_wall && entity->line) {
        read_moving_polyline(reader, entity);
        return;
    }
    tl_tiled_purpose purpose = is_wall                                   ? TL_TILED_AS_WALL
                               : entity->spawn_mark != TL_SPAWN_UNMARKED ? TL_TILED_AS_SPAWN
                                                                         : TL_TILED_AS_AREA;
    tl_tiled_shape shape =
        tl_tiled_object_shape(ctx, &entity->layer->grid, &entity->source, purpose);
    const char *problem = find_problem(kind, &shape, is_wall);
    if (problem) {
        tl_import_skip(ctx, problem, draft->label, draft->number);
        return;
    }
    if (shape.parts.size == 1 && !tl_import_check_or_skip_shape(ctx, draft, shape.parts.items))
        return;
    add_entity(reader, entity, kind == TL_TILED_POINT ? TL_IMPORT_PLAIN : TL_IMPORT_AREA, &shape);
    set_parts(ctx, entity, &shape.parts);
    if (is_wall)
        tl_tiled_set_flag(ctx, entity->imported, "solid");
}

/* An object's own mark wins over its layer's. A class such as "wall" is never mere decoration. */
static tl_tiled_solidity find_solidity(tl_tiled_reader *reader, const tl_tiled_entity *entity)
{
    tl_tiled_solidity own = tl_tiled_own_solidity(&reader->conventions, &entity->source);
    if (own >= TL_TILED_WALL && entity->spawn_mark <= TL_SPAWN_BY_LAYER)
        return own == TL_TILED_WALL ? TL_TILED_SOLID : own;
    if (own >= TL_TILED_SENSOR || entity->spawn_mark > TL_SPAWN_BY_NAME)
        return TL_TILED_PASSABLE;
    /* Some maps keep the player among the obstacles. */
    tl_tiled_solidity layer = entity->layer->solidity;
    return layer == TL_TILED_WALL && entity->spawn_mark == TL_SPAWN_BY_NAME ? TL_TILED_PASSABLE
                                                                            : layer;
}

/* A shape on a layer of walls is invisible in the game, so it can only be there to collide. A
 * single door with `collides` says nothing about the map's other walls. */
static bool is_collision_data(tl_tiled_reader *reader, const tl_tiled_entity *entity,
                              const char *class)
{
    tl_tiled_solidity layer = entity->layer->solidity;
    return tl_get(&entity->imported->keys, "solid") &&
           (layer == TL_TILED_COLLISION || (layer == TL_TILED_WALL && !entity->source.gid) ||
            tl_tiled_name_solidity(&reader->conventions, class) == TL_TILED_COLLISION);
}

/* `first` is the first entity of the latest layer. */
static void choose_spawn_points(tl_tiled_reader *reader, const tl_tiled_entity *first)
{
    tl_tiled_spawn_mark weakest = TL_SPAWN_BY_LAYER;
    for (const tl_tiled_entity *entity = first; entity; entity = entity->next)
        if (entity->spawn_mark == TL_SPAWN_BY_PLAYER)
            weakest = TL_SPAWN_BY_PLAYER;
    for (const tl_tiled_entity *entity = first; entity; entity = entity->next) {
        if (entity->spawn_mark >= weakest)
            tl_tiled_set_flag(reader->ctx, entity->imported, "spawn_point");
        else if (entity->layer->has_spawns)
            tl_import_skip(reader->ctx,
                           "spawn points that are not for players, which stay entities",
                           entity->imported->label, entity->imported->number);
    }
}

void tl_tiled_list_objects(tl_tiled_reader *reader, const tl_tiled_layer *layer)
{
    tl_import_ctx *ctx = reader->ctx;
    EACH_ITEM (value, tl_list_field(ctx, layer->value, "objects")) {
        tl_tiled_entity *entity = TL_IMPORT_NEW(ctx, tl_tiled_entity, 1);
        TL_APPEND_IN(ctx->arena, reader->objects) = entity;
        *entity = (tl_tiled_entity){tl_tiled_resolve(&reader->cache, value), .layer = layer};
        const char *class = tl_tiled_class(ctx, &entity->source);
        entity->draft = (tl_import_object){
            .at = *value,
            .label = tl_text_field(ctx, tl_tiled_source(&entity->source, "name"), "name"),
            .number = tl_uint_field(ctx, value, "id", reader->objects.count),
            .number_is_stable = tl_optional_field(value, "id") != NULL};
        tl_import_add_work(ctx, value, 1 + strlen(entity->draft.label) / 32);
        entity->properties = tl_tiled_raw_properties(ctx, &entity->source);
        entity->kind = tl_tiled_kind_of(ctx, &entity->source);
        entity->spawn_mark =
            find_spawn_mark(layer, entity->draft.label, class, entity->kind == TL_TILED_POINT);
        entity->solidity = find_solidity(reader, entity);
    }
}

static void read_object(tl_tiled_reader *reader, tl_tiled_entity *entity)
{
    if (entity->source.gid)
        read_tile_object(reader, entity);
    else if (!entity->is_only_path)
        read_shape_object(reader, entity);
    if (!entity->imported)
        return;
    if (tl_get(&entity->imported->keys, "solid"))
        entity->spawn_mark = TL_SPAWN_UNMARKED;
    reader->has_collision_data |=
        is_collision_data(reader, entity, tl_tiled_class(reader->ctx, &entity->source));
    *reader->end_of_entities = entity;
    reader->end_of_entities = &entity->next;
}

void tl_tiled_read_objects(tl_tiled_reader *reader)
{
    for (uint32_t i = 0; i < reader->objects.count;) {
        tl_tiled_entity **first = reader->end_of_entities;
        const tl_tiled_layer *layer = reader->objects.items[i]->layer;
        for (; i < reader->objects.count && reader->objects.items[i]->layer == layer; i++)
            read_object(reader, reader->objects.items[i]);
        choose_spawn_points(reader, *first);
    }
}

static bool has_marked_spawn_points(const tl_tiled_reader *reader)
{
    EACH_OBJECT (object, reader->ctx)
        if (tl_get(&object->keys, "spawn_point") || tl_get(&object->properties, "spawn_point"))
            return true;
    return false;
}

void tl_tiled_finish_objects(tl_tiled_reader *reader)
{
    tl_import_ctx *ctx = reader->ctx;
    bool names_count = !has_marked_spawn_points(reader);
    for (const tl_tiled_entity *entity = reader->first_entity; entity; entity = entity->next) {
        tl_import_object *object = entity->imported;
        if (names_count && entity->spawn_mark == TL_SPAWN_BY_NAME)
            tl_tiled_set_flag(ctx, object, "spawn_point");
        if (entity->only_draws_wall && reader->has_collision_data)
            tl_tiled_skip_drawn_walls(ctx, entity->layer);
        else if (entity->only_draws_wall)
            tl_tiled_set_flag(ctx, object, "solid");
    }
}
