#include "oracle/model.h"

#include <stdio.h>

void model_open(model *m, const tl_value *world)
{
    *m = (model){tl_arena_create(NULL), .tick = 1};
    m->up = same(tl_as_text(tl_get(tl_get(world, "settings"), "up")), "z") ? TL_UP_Z : TL_UP_Y;
}

void model_close(model *m)
{
    EACH_MODEL_ENTITY (entity, m) {
        tl_shape_destroy(&entity->shape, NULL);
        tl_shape_destroy(&entity->area, NULL);
        tl_shape_destroy(&entity->interactor_area, NULL);
    }
    tl_arena_destroy(m->arena);
}

model_entity *model_entity_named(model *m, const char *name)
{
    if (!name)
        return NULL;
    EACH_MODEL_ENTITY (entity, m)
        if (same(entity->name, name))
            return entity;
    if (m->count == MAX_MODEL_ENTITIES)
        discard_case();
    model_entity *entity = &m->entities[m->count++];
    *entity = (model_entity){.ends = 2, .unchecked_from = 2};
    snprintf(entity->name, sizeof entity->name, "%s", name);
    return entity;
}

void model_set_keys(model *m, model_entity *entity, const tl_value *keys)
{
    tl_checker checker = {.arena = m->arena};
    if (!tl_check(&checker, &tl_entity_keys, TL_CHECK_WHOLE, keys, &entity->keys))
        fail_case("the keys of %s are faulty: %s", entity->name, checker.error.message);
    tl_read_struct(&tl_entity_keys, &entity->keys, &entity->def, m->arena);
    void *defs[] = {&entity->trigger, &entity->interactor, &entity->interactable};
    const tl_value none = tl_map();
    for (tl_component c = TL_TRIGGER; c <= TL_INTERACTABLE; c++)
        tl_read_struct(tl_component_keys[c],
                       entity->def.components[c] ? entity->def.components[c] : &none, defs[c],
                       m->arena);
    entity->parent = model_entity_named(m, entity->def.parent);
}

static void reshape(const model *m, const model_entity *entity, const tl_shape_def *def,
                    tl_shape *shape)
{
    tl_shape_destroy(shape, NULL);
    if (def->kind && tl_shape_create(def, scale_of(entity), m->up, NULL, shape, NULL) != TL_OK)
        fail_case("%s has a shape that cannot be made", entity->name);
}

void reshape_all(model *m)
{
    EACH_MODEL_ENTITY (entity, m) {
        if (!entity->exists)
            continue;
        reshape(m, entity, &entity->def.shape, &entity->shape);
        reshape(m, entity, &entity->trigger.area, &entity->area);
        reshape(m, entity, &entity->interactor.area, &entity->interactor_area);
    }
}

const model_entity *base_of(const model_entity *entity)
{
    return entity->carrier ? entity->carrier : entity->parent;
}

const model_entity *object_of(const model_entity *entity)
{
    return entity->parent && !entity->def.root ? object_of(entity->parent) : entity;
}

bool is_under(const model_entity *entity, const model_entity *top)
{
    return entity && (entity == top || is_under(entity->parent, top));
}

bool is_static(const model_entity *entity)
{
    return entity->def.has_static || !entity->parent ? entity->def.is_static
                                                     : is_static(entity->parent);
}

tl_vec3 scale_of(const model_entity *entity)
{
    tl_vec3 scale = {1, 1, 1};
    if (entity->parent &&
        !tl_scale_in_rotated_frame(scale_of(entity->parent), entity->local.rot, &scale))
        discard_case();
    return tl_mul_components(scale, entity->def.scale);
}

double time_of_waypoint(const model_entity *entity, uint32_t waypoints_reached)
{
    uint32_t reached = 0, moves = 0;
    for (uint32_t i = 0; i < entity->waypoint_count; i++) {
        moves += !entity->waypoints[i].teleport;
        reached += !entity->waypoints[i].teleport && i < waypoints_reached;
    }
    return reached ? (double)reached / moves : 0;
}

int jumps_at(const model_entity *entity, double time)
{
    int jumps = 0;
    for (uint32_t i = 0; i < entity->waypoint_count; i++) {
        tl_quat before = i ? entity->waypoints[i - 1].pose.rot : entity->local.rot;
        bool turns = !tl_quat_equal(before, entity->waypoints[i].pose.rot);
        jumps += (entity->waypoints[i].teleport || turns) &&
                 fabs(time_of_waypoint(entity, i + 1) - time) < TIME_TOLERANCE;
    }
    return jumps;
}

static tl_pose local_pose_at(const model_entity *entity, moment at)
{
    tl_pose pose = entity->local;
    for (uint32_t i = 0; i < entity->waypoint_count; i++) {
        const waypoint *next = &entity->waypoints[i];
        double start = time_of_waypoint(entity, i), end = time_of_waypoint(entity, i + 1);
        if (!next->teleport)
            pose.pos =
                tl_lerp(pose.pos, next->pose.pos, tl_min(1, (at.time - start) / (end - start)));
        bool jumps = next->teleport || !tl_quat_equal(pose.rot, next->pose.rot);
        if (at.time < end || (at.time == end && jumps && at.jumps-- == 0))
            break;
        pose = next->pose;
    }
    return pose;
}

tl_pose pose_at(const model_entity *entity, moment at)
{
    tl_pose local = local_pose_at(entity, at);
    if (!base_of(entity))
        return local;
    tl_pose base = pose_at(base_of(entity), at);
    tl_vec3 offset = tl_rotate(base.rot, tl_mul_components(local.pos, scale_of(base_of(entity))));
    return (tl_pose){tl_add(base.pos, offset), tl_quat_mul(base.rot, local.rot)};
}

static bool is_placed(const model_entity *entity)
{
    return base_of(entity) ? is_placed(base_of(entity)) : entity->placed;
}

static bool is_enabled(const model_entity *entity)
{
    return !entity || (entity->exists && entity->enabled && is_enabled(entity->parent));
}

static bool contains(tl_texts texts, const char *wanted)
{
    for (uint32_t i = 0; i < texts.count; i++)
        if (same(texts.items[i], wanted))
            return true;
    return false;
}

static const char *layer_of(const model_entity *entity)
{
    return !entity ? "default" : entity->def.layer ? entity->def.layer : layer_of(entity->parent);
}

static bool has_any_tag(const model_entity *entity, tl_texts tags)
{
    for (uint32_t i = 0; i < tags.count; i++)
        if (contains(entity->def.tags, tags.items[i]))
            return true;
    return entity != object_of(entity) && has_any_tag(entity->parent, tags);
}

static const tl_shape *volume_of(sensor_pair pair)
{
    return pair.is_area             ? &pair.sensor->interactor_area
           : pair.sensor->area.kind ? &pair.sensor->area
                                    : &pair.sensor->shape;
}

bool sees(sensor_pair pair)
{
    const model_entity *s = pair.sensor, *t = pair.collider;
    const tl_filter_def *filter = pair.is_area ? &s->interactor.filter : &s->trigger.filter;
    if (!s->on[pair.is_area ? TL_INTERACTOR : TL_TRIGGER] || !is_enabled(s) || !is_enabled(t) ||
        !is_placed(s) || !is_placed(t) || !volume_of(pair)->kind || !t->shape.kind)
        return false;
    bool is_trigger_shape = t->def.components[TL_TRIGGER] && !t->area.kind;
    return object_of(s) != object_of(t) && (!is_trigger_shape || filter->hits_triggers) &&
           (pair.is_area || !is_static(t) || !(is_static(s) || s->trigger.ignore_static)) &&
           (!filter->layers.items || contains(filter->layers, layer_of(t))) &&
           (filter->tags.count == 0 || has_any_tag(t, filter->tags));
}

static double entity_end(const model_entity *entity)
{
    return entity ? tl_min(entity->ends, entity_end(entity->parent)) : 2;
}

double end_of(sensor_pair pair)
{
    return tl_min(entity_end(pair.sensor), entity_end(pair.collider));
}

static double entity_unchecked_from(const model_entity *entity)
{
    return entity ? tl_min(entity->unchecked_from, tl_min(entity_unchecked_from(entity->parent),
                                                          entity_unchecked_from(entity->carrier)))
                  : 2;
}

double unchecked_from_of(sensor_pair pair)
{
    return tl_min(entity_unchecked_from(pair.sensor), entity_unchecked_from(pair.collider));
}

double margin_of(sensor_pair pair)
{
    return pair.is_area ? pair.sensor->interactor.area.exit_margin
                        : pair.sensor->trigger.exit_margin;
}

static double radius_of(const tl_shape *shape)
{
    return tl_length(shape->half) + tl_length(shape->offset);
}

double tolerance_of(sensor_pair pair)
{
    return 1e-3 + 2e-6 * (radius_of(volume_of(pair)) + radius_of(&pair.collider->shape));
}

static double nudged_gap(sensor_pair pair, moment at, tl_vec3 nudge)
{
    tl_body volume = {volume_of(pair), pose_at(pair.sensor, at)};
    tl_body collider = {&pair.collider->shape, pose_at(pair.collider, at)};
    collider.pose.pos = tl_add(collider.pose.pos, nudge);
    double at_least = tl_length(tl_sub(volume.pose.pos, collider.pose.pos)) -
                      radius_of(volume.shape) - radius_of(collider.shape);
    return at_least > margin_of(pair) + 1 ? at_least : tl_distance(&volume, &collider);
}

double gap_at(sensor_pair pair, moment at)
{
    return nudged_gap(pair, at, (tl_vec3){0});
}

double widest_gap(sensor_pair pair, moment at, double nudge)
{
    double widest = 0;
    for (int way = 0; way < 27; way++) {
        int x = way % 3 - 1, y = way / 3 % 3 - 1, z = way / 9 - 1;
        widest = tl_max(widest, nudged_gap(pair, at, tl_scale((tl_vec3){x, y, z}, nudge)));
    }
    return widest;
}

bool overlap_at(sensor_pair pair, moment at)
{
    return widest_gap(pair, at, tolerance_of(pair) / 4) == 0;
}

static double next_waypoint_time(const model_entity *entity, double time)
{
    if (!entity)
        return 1;
    uint32_t reached = 0;
    while (reached < entity->waypoint_count && time_of_waypoint(entity, reached) <= time)
        reached++;
    double own = time_of_waypoint(entity, reached);
    return tl_min(own > time ? own : 1, next_waypoint_time(base_of(entity), time));
}

static double end_of_leg(sensor_pair pair, double time)
{
    return tl_min(next_waypoint_time(pair.sensor, time), next_waypoint_time(pair.collider, time));
}

static tl_vec3 offset_at(sensor_pair pair, moment at)
{
    return tl_sub(pose_at(pair.collider, at).pos, pose_at(pair.sensor, at).pos);
}

double speed_at(sensor_pair pair, double time)
{
    time = tl_min(tl_max(time, 0), 1 - TIME_TOLERANCE / 2);
    double end = end_of_leg(pair, time);
    tl_vec3 leg =
        tl_sub(offset_at(pair, (moment){end, 0}), offset_at(pair, (moment){time, ALL_JUMPS}));
    return tl_length(leg) / (end - time);
}

int jumpers_at(sensor_pair pair, double time)
{
    int jumpers = 0;
    for (const model_entity *entity = pair.sensor; entity; entity = base_of(entity))
        jumpers += jumps_at(entity, time) > 0;
    for (const model_entity *entity = pair.collider; entity; entity = base_of(entity))
        jumpers += jumps_at(entity, time) > 0;
    return jumpers;
}

/* No step is longer than the gap, so even the thinnest volume gets a sample. */
void sample(sensor_pair pair, sampler *visit, void *context)
{
    double end = 0;
    while (end < 1) {
        double start = end;
        end = end_of_leg(pair, start);
        double speed = speed_at(pair, start) + 1e-9, last = end - 1.5 * TIME_TOLERANCE;
        for (double time = start + 1.5 * TIME_TOLERANCE;;) {
            double gap = gap_at(pair, (moment){time, 0});
            visit(context, time, gap);
            if (time >= last)
                break;
            double metres =
                gap == 0 ? 0.25 : tl_max(tl_min(gap, fabs(gap - margin_of(pair))), 0.004);
            time = tl_min(time + tl_max(metres / speed, gap == 0 ? 1.0 / 32 : 1.0 / 1024), last);
        }
    }
}
