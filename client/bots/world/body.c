#include "bots/world/body.h"

#include "bots/util/alloc.h"
#include <tripline/formats.h>

enum { GRID_SIDE = 4, MAX_SPHERES = GRID_SIDE * GRID_SIDE * GRID_SIDE, MAX_COLLIDERS = 64 };
#define MIN_CORE_RADIUS 0.05

/* The server uses this body for players in a world that has no `player` prefab. */
static const char default_player[] = "{tags: [player], shape: capsule, radius: 0.4, height: 1.8}";

/* Approximates a point, a sphere or a capsule by a row of spheres along its axis. */
static void add_spheres_on_axis(bot_collider *out, const bot_primitive *shape)
{
    double radius = shape->radius, length = 2 * max_of(shape->half_size.y - radius, 0);
    uint32_t steps = length > 0 ? (uint32_t)min_of(ceil(2 * length / radius), MAX_SPHERES - 1) : 0;
    double spacing = steps ? length / steps : 0;
    for (uint32_t i = 0; i <= steps; i++) {
        tl_vec3 centre = bot_primitive_to_world(shape, (tl_vec3){0, i * spacing - length / 2, 0});
        out->spheres[out->sphere_count++] =
            (bot_sphere){centre, radius, hypot(radius, spacing / 2)};
    }
}

/* Approximates any other shape by a sphere for each grid cell. Returns the maximum error. */
static double add_spheres_on_grid(bot_collider *out, const bot_primitive *shape)
{
    tl_vec3 cell = vec_scale(shape->half_size, 2.0 / GRID_SIDE);
    double cell_radius = vec_length(cell) / 2;
    for (int i = 0; i < MAX_SPHERES; i++) {
        int x = i % GRID_SIDE, y = i / GRID_SIDE % GRID_SIDE, z = i / GRID_SIDE / GRID_SIDE;
        tl_vec3 from_corner = {(x + 0.5) * cell.x, (y + 0.5) * cell.y, (z + 0.5) * cell.z};
        tl_vec3 centre = bot_primitive_to_world(shape, vec_sub(from_corner, shape->half_size));
        bot_interval distance = bot_primitive_distance(shape, centre);
        if (distance.low <= cell_radius)
            out->spheres[out->sphere_count++] = (bot_sphere){centre, -distance.high, cell_radius};
    }
    return cell_radius;
}

static bool is_yaw_symmetric(const bot_primitive *shape, tl_up_axis up)
{
    tl_vec3 axis = bot_transform_identity(up).axes[up == TL_UP_Y ? 1 : 2];
    if (shape->points || shape->kind == TL_SHAPE_BOX)
        return false;
    double off_axis = vec_length(vec_cross(shape->centre, axis));
    return off_axis + vec_length(vec_cross(shape->axes[1], axis)) < 1e-9;
}

static void add_collider(tl_arena *arena, bot_body *player, const bot_node *entity)
{
    bot_shape shape = bot_shape_create(arena, &entity->def.shape, &entity->transform);
    player->bounds = aabb_union(player->bounds, shape.bounds);
    player->has_distance &= shape.has_distance && player->count < MAX_COLLIDERS;
    if (!player->has_distance)
        return;

    tl_trigger_def trigger;
    bot_collider *added = &player->colliders[player->count++];
    *added = (bot_collider){
        .entity = entity,
        .spheres = BOT_NEW(arena, bot_sphere, shape.count * MAX_SPHERES),
        .is_trigger =
            bot_node_read_trigger(arena, entity, &trigger) && trigger.area.kind == TL_SHAPE_NONE,
    };
    for (const bot_primitive *p = shape.primitives; p < shape.primitives + shape.count; p++) {
        player->ignores_yaw &= is_yaw_symmetric(p, entity->transform.up);
        if (p->points || p->kind == TL_SHAPE_BOX || p->kind == TL_SHAPE_CYLINDER)
            player->max_error = max_of(player->max_error, add_spheres_on_grid(added, p));
        else
            add_spheres_on_axis(added, p);
    }
    /* The rules do not define a shapeless child as a point: never count it as definitely inside. */
    if (entity->def.shape.kind == TL_SHAPE_NONE && entity->parent)
        added->spheres[0].inner = -INFINITY;
}

static bool collides_for(const bot_node *entity, const bot_node *object)
{
    for (const bot_node *ancestor = entity; ancestor != object; ancestor = ancestor->parent) {
        if (ancestor->def.root || !ancestor->parent)
            return false;
    }
    return entity->enabled &&
           (entity->def.shape.kind != TL_SHAPE_NONE || !entity->blueprint->has_children);
}

static bool expand_player(tl_checker *checker, const tl_level *level, const char *prefab,
                          tl_blueprints *out)
{
    tl_arena *arena = checker->arena;
    tl_value source = TL_MAP_OF(arena, {"prefab", tl_text(prefab)}), checked_keys;
    if (!tl_get(&level->prefabs, prefab) && strcmp(prefab, "player") == 0)
        tl_world_file_read(arena, default_player, strlen(default_player), NULL, &source, NULL);
    tl_value keys = tl_map_copy(arena, &source);
    tl_map_add(arena, &keys, "name", tl_text("bot"));
    tl_map_add(arena, &keys, "pos", tl_vector(arena, (tl_vec3){0}));
    return tl_check(checker, &tl_entity_keys, TL_CHECK_PATCH, &keys, &checked_keys) &&
           tl_flatten_spawn(checker, &level->prefabs, &checked_keys, out);
}

static double volume_of(bot_aabb box)
{
    tl_vec3 size = aabb_size(box);
    return size.x * size.y * size.z;
}

/* Returns the bounds of the object's own shape, or else of its largest child collider. */
static bot_aabb main_collider(const bot_node *nodes, uint32_t count, const bot_node *object)
{
    tl_arena *arena = tl_arena_create(&bot_allocator);
    bot_aabb largest = aabb_around(object->transform.origin, 0);
    for (const bot_node *node = nodes; node < nodes + count; node++) {
        if (node->def.shape.kind == TL_SHAPE_NONE || !collides_for(node, object) ||
            (node != object && object->def.shape.kind != TL_SHAPE_NONE))
            continue;
        bot_aabb bounds = bot_shape_create(arena, &node->def.shape, &node->transform).bounds;
        largest = node == object || volume_of(bounds) > volume_of(largest) ? bounds : largest;
    }
    tl_arena_destroy(arena);
    return largest;
}

bot_core bot_core_of(const bot_node *nodes, uint32_t count, const bot_node *object)
{
    const tl_entity_def *def = &object->def;
    bot_aabb body = main_collider(nodes, count, object);
    tl_vec3 size = aabb_size(body), centre = aabb_centre(body);
    double radius = max_of(min_of(size.x, min_of(size.y, size.z)) / 4, MIN_CORE_RADIUS);
    if (def->has_core && def->core.has_radius)
        radius = def->core.radius * max_of(def->scale.x, max_of(def->scale.y, def->scale.z));
    if (def->has_core && def->core.has_offset)
        centre = bot_transform_child(&object->transform, def->core.offset, (tl_orientation){0},
                                     def->scale)
                     .origin;
    return (bot_core){vec_sub(centre, object->transform.origin), radius};
}

static void set_core(bot_body *player, const bot_node *nodes, uint32_t count)
{
    tl_vec3 up = nodes->transform.up == TL_UP_Y ? (tl_vec3){0, 1, 0} : (tl_vec3){0, 0, 1};
    player->core = bot_core_of(nodes, count, nodes);
    player->core_height = vec_dot(vec_sub(player->core.offset, player->bounds.low), up);
    player->ignores_yaw &= vec_length(vec_cross(player->core.offset, up)) < 1e-9;
}

static tl_texts joined(tl_arena *arena, tl_texts first, tl_texts second)
{
    const char **items = BOT_NEW(arena, const char *, first.count + second.count);
    for (uint32_t i = 0; i < first.count + second.count; i++)
        items[i] = i < first.count ? first.items[i] : second.items[i - first.count];
    return (tl_texts){items, first.count + second.count};
}

bool bot_body_create(tl_checker *checker, const tl_level *level, const bot_identity *identity,
                     bot_body *out)
{
    tl_blueprints entities;
    if (!expand_player(checker, level, identity->prefab, &entities))
        return false;
    tl_arena *arena = checker->arena;
    bot_node *nodes = bot_scene_create(arena, &entities, level->settings.up);
    nodes[0].def.tags = joined(arena, nodes[0].def.tags, identity->tags);
    tl_texts own_team = {&nodes[0].def.team, nodes[0].def.team != NULL};
    bool has_rot = nodes[0].def.orientation.has_rot || nodes[0].def.motion;
    *out = (bot_body){.colliders = BOT_NEW(arena, bot_collider, MAX_COLLIDERS),
                      .bounds = AABB_EMPTY,
                      .has_distance = true,
                      .has_rot = has_rot,
                      .yaw = nodes[0].def.orientation.yaw,
                      .max_speed = tl_max_speed_in(nodes[0].def.max_speed),
                      .audience =
                          nodes[0].def.audience ? nodes[0].def.audience : level->settings.audience,
                      .has_own_audience = nodes[0].def.audience != 0,
                      .teams = identity->teams.count > 0 ? identity->teams : own_team,
                      .tags = nodes[0].def.tags,
                      .actions = nodes[0].def.actions,
                      .ignores_yaw = !has_rot};
    for (uint32_t i = 0; i < entities.count; i++) {
        if (collides_for(&nodes[i], nodes))
            add_collider(arena, out, &nodes[i]);
        out->has_motion |= nodes[i].def.motion != NULL;
        out->can_be_touched |=
            nodes[i].def.components[TL_TRIGGER] || nodes[i].def.components[TL_INTERACTABLE];
    }
    if (out->count == 0)
        out->bounds = aabb_around((tl_vec3){0}, 0);
    out->has_distance &= !out->has_motion;
    set_core(out, nodes, entities.count);
    return true;
}

static bool has_any_tag(const bot_node *entity, tl_texts tags)
{
    for (; entity; entity = entity->parent) {
        for (uint32_t i = 0; i < tags.count; i++) {
            if (tl_texts_have(entity->def.tags, tags.items[i]))
                return true;
        }
    }
    return false;
}

bot_collider_set bot_body_filter(const bot_body *player, const tl_filter_def *filter)
{
    bot_collider_set matching = 0;
    for (uint32_t i = 0; i < player->count; i++) {
        const bot_collider *collider = &player->colliders[i];
        if ((!filter->layers.items || tl_texts_have(filter->layers, collider->entity->layer)) &&
            (filter->tags.count == 0 || has_any_tag(collider->entity, filter->tags)) &&
            (filter->hits_triggers || !collider->is_trigger))
            matching |= (bot_collider_set)1 << i;
    }
    return matching;
}

bot_interval bot_body_distance(const bot_body *player, bot_collider_set colliders, tl_vec3 pos,
                               const bot_shape *shape)
{
    bot_interval gap = {INFINITY, INFINITY};
    for (uint32_t i = 0; i < player->count; i++) {
        const bot_collider *collider = &player->colliders[i];
        for (uint32_t b = 0; colliders >> i & 1 && b < collider->sphere_count; b++) {
            bot_interval distance =
                bot_shape_distance(shape, vec_add(pos, collider->spheres[b].centre));
            gap.low = min_of(gap.low, distance.low - collider->spheres[b].outer);
            gap.high = min_of(gap.high, distance.high - collider->spheres[b].inner);
        }
    }
    return gap;
}
