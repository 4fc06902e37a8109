#include "bots/world/body.h"

#include "bots/memory.h"
#include <string.h>
#include <tripline/formats.h>

enum { CELLS = 4, MAX_BALLS = CELLS * CELLS * CELLS, MAX_COLLIDERS = 64 };

/* What the server gives a player in a world that has no prefab for it. */
static const char default_player[] = "{tags: [player], shape: capsule, radius: 0.4, height: 1.8}";

/* A point, a sphere or a capsule. */
static void string_beads(collider *out, const part *shape)
{
    double radius = shape->radius, length = 2 * most(shape->half.y - radius, 0);
    uint32_t gaps = length > 0 ? (uint32_t)least(ceil(2 * length / radius), MAX_BALLS - 1) : 0;
    double spacing = gaps ? length / gaps : 0;
    for (uint32_t i = 0; i <= gaps; i++) {
        tl_vec3 centre = part_point(shape, (tl_vec3){0, i * spacing - length / 2, 0});
        out->balls[out->ball_count++] = (ball){centre, radius, hypot(radius, spacing / 2)};
    }
}

/* Returns the blur. */
static double fill_cells(collider *out, const part *shape)
{
    tl_vec3 cell = times(shape->half, 2.0 / CELLS);
    double reach = norm(cell) / 2;
    for (int i = 0; i < MAX_BALLS; i++) {
        int x = i % CELLS, y = i / CELLS % CELLS, z = i / CELLS / CELLS;
        tl_vec3 from_corner = {(x + 0.5) * cell.x, (y + 0.5) * cell.y, (z + 0.5) * cell.z};
        tl_vec3 centre = part_point(shape, minus(from_corner, shape->half));
        range distance = part_distance(shape, centre);
        if (distance.low <= reach)
            out->balls[out->ball_count++] = (ball){centre, -distance.high, reach};
    }
    return reach;
}

static bool is_round(const part *shape, tl_up up)
{
    tl_vec3 axis = world_frame(up).axes[up == TL_UP_Y ? 1 : 2];
    if (shape->points || shape->kind == TL_SHAPE_BOX)
        return false;
    return norm(cross(shape->centre, axis)) + norm(cross(shape->axes[1], axis)) < 1e-9;
}

static void add_collider(tl_arena *arena, body *player, const node *entity)
{
    solid shape = solid_create(arena, &entity->def.shape, &entity->where);
    player->bounds = box_join(player->bounds, shape.bounds);
    player->measurable &= shape.measurable && player->count < MAX_COLLIDERS;
    if (!player->measurable)
        return;

    tl_trigger_def trigger;
    collider *added = &player->colliders[player->count++];
    *added = (collider){
        .entity = entity,
        .balls = zeroed(arena, shape.count * MAX_BALLS, sizeof(ball)),
        .is_trigger = node_trigger(arena, entity, &trigger) && trigger.area.kind == TL_SHAPE_NONE,
    };
    for (const part *piece = shape.parts; piece < shape.parts + shape.count; piece++) {
        player->round &= is_round(piece, entity->where.up);
        if (piece->points || piece->kind == TL_SHAPE_BOX || piece->kind == TL_SHAPE_CYLINDER)
            player->blur = most(player->blur, fill_cells(added, piece));
        else
            string_beads(added, piece);
    }
    /* Whether a shapeless child counts as a point is not ours to say. */
    if (entity->def.shape.kind == TL_SHAPE_NONE && entity->parent)
        added->balls[0].inner = -INFINITY;
}

static bool collides_for_player(const node *entity)
{
    for (const node *above = entity; above->parent; above = above->parent) {
        if (above->def.root)
            return false;
    }
    return entity->enabled &&
           (entity->def.shape.kind != TL_SHAPE_NONE || !entity->blueprint->has_children);
}

static bool expand_player(tl_checker *checker, const tl_level *level, const char *prefab,
                          tl_blueprints *out)
{
    tl_arena *arena = checker->arena;
    tl_value written = tl_map(), keys = tl_map(), checked_keys;
    if (tl_get(&level->prefabs, prefab) || strcmp(prefab, "player") != 0)
        tl_map_add(arena, &keys, "prefab", tl_text(prefab));
    else
        tl_world_file_read(arena, default_player, strlen(default_player), NULL, &written, NULL);
    for (uint32_t i = 0; i < written.size; i++)
        tl_map_add(arena, &keys, written.members[i].key.text, written.members[i].value);
    tl_map_add(arena, &keys, "name", tl_text("bot"));
    tl_map_add(arena, &keys, "pos", tl_vector(arena, (tl_vec3){0}));
    return tl_check(checker, &tl_entity_keys, TL_CHECK_PATCH, &keys, &checked_keys) &&
           tl_expand(checker, &level->prefabs, &checked_keys, out);
}

bool body_create(tl_checker *checker, const tl_level *level, const char *prefab, body *out)
{
    tl_blueprints entities;
    if (!expand_player(checker, level, prefab, &entities))
        return false;
    const node *nodes = scene_create(checker->arena, &entities, level->settings.up);
    *out = (body){.colliders = zeroed(checker->arena, MAX_COLLIDERS, sizeof(collider)),
                  .bounds = EMPTY_BOX,
                  .measurable = true,
                  .round = !nodes[0].def.turn.has_rot};
    for (uint32_t i = 0; i < entities.count; i++) {
        if (collides_for_player(&nodes[i]))
            add_collider(checker->arena, out, &nodes[i]);
    }
    if (out->count == 0)
        out->bounds = box_around((tl_vec3){0}, 0);
    return true;
}

static bool lists(tl_texts texts, const char *text)
{
    for (uint32_t i = 0; i < texts.count; i++) {
        if (strcmp(texts.items[i], text) == 0)
            return true;
    }
    return false;
}

static bool has_any_tag(const node *entity, tl_texts tags)
{
    for (; entity; entity = entity->parent) {
        for (uint32_t i = 0; i < tags.count; i++) {
            if (lists(entity->def.tags, tags.items[i]))
                return true;
        }
    }
    return false;
}

collider_set body_seen_by(const body *player, const tl_filter_def *filter)
{
    collider_set seen = 0;
    for (uint32_t i = 0; i < player->count; i++) {
        const collider *one = &player->colliders[i];
        if ((!filter->layers.items || lists(filter->layers, one->entity->layer)) &&
            (filter->tags.count == 0 || has_any_tag(one->entity, filter->tags)) &&
            (filter->hits_triggers || !one->is_trigger))
            seen |= (collider_set)1 << i;
    }
    return seen;
}

range body_gap(const body *player, collider_set colliders, tl_vec3 pos, const solid *shape)
{
    range gap = {INFINITY, INFINITY};
    for (uint32_t i = 0; i < player->count; i++) {
        const collider *one = &player->colliders[i];
        for (uint32_t b = 0; colliders >> i & 1 && b < one->ball_count; b++) {
            range distance = solid_distance(shape, plus(pos, one->balls[b].centre));
            gap.low = least(gap.low, distance.low - one->balls[b].outer);
            gap.high = least(gap.high, distance.high - one->balls[b].inner);
        }
    }
    return gap;
}
