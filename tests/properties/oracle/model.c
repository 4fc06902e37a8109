#include "oracle/model.h"

#include <stdio.h>

void model_open(model *m, const tl_value *world)
{
    *m = (model){tl_arena_create(NULL), .tick = 1};
    m->up = same(tl_as_text(tl_get(tl_get(world, "settings"), "up")), "z") ? TL_UP_Z : TL_UP_Y;
}

void model_close(model *m)
{
    EACH_MODEL_ENTITY(t, m)
    {
        tl_shape_destroy(&t->shape, NULL);
        tl_shape_destroy(&t->area, NULL);
        tl_shape_destroy(&t->reach, NULL);
    }
    tl_arena_destroy(m->arena);
}

model_entity *model_entity_named(model *m, const char *name)
{
    if (!name)
        return NULL;
    EACH_MODEL_ENTITY(t, m)
    if (same(t->name, name))
        return t;
    if (m->count == MAX_MODEL_ENTITIES)
        discard_case();
    model_entity *t = &m->entities[m->count++];
    *t = (model_entity){.ends = 2, .unchecked_from = 2};
    snprintf(t->name, sizeof t->name, "%s", name);
    return t;
}

void model_set_keys(model *m, model_entity *t, const tl_value *keys)
{
    tl_checker checker = {.arena = m->arena};
    if (!tl_check(&checker, &tl_entity_keys, TL_CHECK_WHOLE, keys, &t->keys))
        fail_case("the keys of %s are faulty: %s", t->name, checker.error.message);
    tl_read_struct(&tl_entity_keys, &t->keys, &t->def, m->arena);
    void *defs[] = {&t->trigger, &t->interactor, &t->interactable};
    const tl_value none = tl_map();
    for (tl_component c = TL_TRIGGER; c <= TL_INTERACTABLE; c++)
        tl_read_struct(tl_component_keys[c], t->def.components[c] ? t->def.components[c] : &none,
                       defs[c], m->arena);
    t->parent = model_entity_named(m, t->def.parent);
}

static void reshape(const model *m, const model_entity *t, const tl_shape_def *def, tl_shape *shape)
{
    tl_shape_destroy(shape, NULL);
    if (def->kind && tl_shape_create(def, scale_of(t), m->up, NULL, shape, NULL) != TL_OK)
        fail_case("%s has a shape that cannot be made", t->name);
}

void reshape_all(model *m)
{
    EACH_MODEL_ENTITY(t, m)
    {
        if (!t->exists)
            continue;
        reshape(m, t, &t->def.shape, &t->shape);
        reshape(m, t, &t->trigger.area, &t->area);
        reshape(m, t, &t->interactor.area, &t->reach);
    }
}

const model_entity *base_of(const model_entity *t)
{
    return t->carrier ? t->carrier : t->parent;
}

const model_entity *object_of(const model_entity *t)
{
    return t->parent && !t->def.root ? object_of(t->parent) : t;
}

bool is_under(const model_entity *t, const model_entity *top)
{
    return t && (t == top || is_under(t->parent, top));
}

bool is_static(const model_entity *t)
{
    return t->def.has_static || !t->parent ? t->def.is_static : is_static(t->parent);
}

tl_vec3 scale_of(const model_entity *t)
{
    tl_vec3 scale = {1, 1, 1};
    if (t->parent && !tl_scale_in_rotated_frame(scale_of(t->parent), t->local.rot, &scale))
        discard_case();
    return tl_mul_components(scale, t->def.scale);
}

double time_of_waypoint(const model_entity *t, uint32_t waypoints_reached)
{
    uint32_t made = 0, moves = 0;
    for (uint32_t i = 0; i < t->waypoint_count; i++) {
        moves += !t->waypoints[i].teleport;
        made += !t->waypoints[i].teleport && i < waypoints_reached;
    }
    return made ? (double)made / moves : 0;
}

int jumps_at(const model_entity *t, double time)
{
    int jumps = 0;
    for (uint32_t i = 0; i < t->waypoint_count; i++) {
        tl_quat before = i ? t->waypoints[i - 1].pose.rot : t->local.rot;
        bool turns = !tl_quat_equal(before, t->waypoints[i].pose.rot);
        jumps += (t->waypoints[i].teleport || turns) &&
                 fabs(time_of_waypoint(t, i + 1) - time) < TIME_TOLERANCE;
    }
    return jumps;
}

static tl_pose local_pose_at(const model_entity *t, moment at)
{
    tl_pose pose = t->local;
    for (uint32_t i = 0; i < t->waypoint_count; i++) {
        const waypoint *next = &t->waypoints[i];
        double start = time_of_waypoint(t, i), end = time_of_waypoint(t, i + 1);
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

tl_pose pose_at(const model_entity *t, moment at)
{
    tl_pose local = local_pose_at(t, at);
    if (!base_of(t))
        return local;
    tl_pose base = pose_at(base_of(t), at);
    tl_vec3 offset = tl_rotate(base.rot, tl_mul_components(local.pos, scale_of(base_of(t))));
    return (tl_pose){tl_add(base.pos, offset), tl_quat_mul(base.rot, local.rot)};
}

static bool is_placed(const model_entity *t)
{
    return base_of(t) ? is_placed(base_of(t)) : t->placed;
}

static bool is_enabled(const model_entity *t)
{
    return !t || (t->exists && t->enabled && is_enabled(t->parent));
}

static bool lists(tl_texts texts, const char *wanted)
{
    for (uint32_t i = 0; i < texts.count; i++)
        if (same(texts.items[i], wanted))
            return true;
    return false;
}

static const char *layer_of(const model_entity *t)
{
    return !t ? "default" : t->def.layer ? t->def.layer : layer_of(t->parent);
}

static bool has_any_tag(const model_entity *t, tl_texts tags)
{
    for (uint32_t i = 0; i < tags.count; i++)
        if (lists(t->def.tags, tags.items[i]))
            return true;
    return t != object_of(t) && has_any_tag(t->parent, tags);
}

static const tl_shape *volume_of(sensor_pair c)
{
    return c.is_area ? &c.sensor->reach : c.sensor->area.kind ? &c.sensor->area : &c.sensor->shape;
}

bool sees(sensor_pair c)
{
    const model_entity *s = c.sensor, *t = c.collider;
    const tl_filter_def *filter = c.is_area ? &s->interactor.filter : &s->trigger.filter;
    if (!s->on[c.is_area ? TL_INTERACTOR : TL_TRIGGER] || !is_enabled(s) || !is_enabled(t) ||
        !is_placed(s) || !is_placed(t) || !volume_of(c)->kind || !t->shape.kind)
        return false;
    bool is_shell = t->def.components[TL_TRIGGER] && !t->area.kind;
    return object_of(s) != object_of(t) && (!is_shell || filter->hits_triggers) &&
           (c.is_area || !is_static(t) || !(is_static(s) || s->trigger.ignore_static)) &&
           (!filter->layers.items || lists(filter->layers, layer_of(t))) &&
           (filter->tags.count == 0 || has_any_tag(t, filter->tags));
}

static double entity_end(const model_entity *t)
{
    return t ? tl_min(t->ends, entity_end(t->parent)) : 2;
}

double end_of(sensor_pair c)
{
    return tl_min(entity_end(c.sensor), entity_end(c.collider));
}

static double entity_unchecked_from(const model_entity *t)
{
    return t ? tl_min(t->unchecked_from,
                      tl_min(entity_unchecked_from(t->parent), entity_unchecked_from(t->carrier)))
             : 2;
}

double unchecked_from_of(sensor_pair c)
{
    return tl_min(entity_unchecked_from(c.sensor), entity_unchecked_from(c.collider));
}

double margin_of(sensor_pair c)
{
    return c.is_area ? c.sensor->interactor.area.exit_margin : c.sensor->trigger.exit_margin;
}

static double radius_of(const tl_shape *shape)
{
    return tl_length(shape->half) + tl_length(shape->offset);
}

double tolerance_of(sensor_pair c)
{
    return 1e-3 + 2e-6 * (radius_of(volume_of(c)) + radius_of(&c.collider->shape));
}

static double nudged_gap(sensor_pair c, moment at, tl_vec3 nudge)
{
    tl_body volume = {volume_of(c), pose_at(c.sensor, at)};
    tl_body collider = {&c.collider->shape, pose_at(c.collider, at)};
    collider.pose.pos = tl_add(collider.pose.pos, nudge);
    double at_least = tl_length(tl_sub(volume.pose.pos, collider.pose.pos)) -
                      radius_of(volume.shape) - radius_of(collider.shape);
    return at_least > margin_of(c) + 1 ? at_least : tl_distance(&volume, &collider);
}

double gap_at(sensor_pair c, moment at)
{
    return nudged_gap(c, at, (tl_vec3){0});
}

double widest_gap(sensor_pair c, moment at, double nudge)
{
    double widest = 0;
    for (int way = 0; way < 27; way++) {
        int x = way % 3 - 1, y = way / 3 % 3 - 1, z = way / 9 - 1;
        widest = tl_max(widest, nudged_gap(c, at, tl_scale((tl_vec3){x, y, z}, nudge)));
    }
    return widest;
}

bool overlap_at(sensor_pair c, moment at)
{
    return widest_gap(c, at, tolerance_of(c) / 4) == 0;
}

static double next_waypoint_time(const model_entity *t, double time)
{
    if (!t)
        return 1;
    uint32_t made = 0;
    while (made < t->waypoint_count && time_of_waypoint(t, made) <= time)
        made++;
    double own = time_of_waypoint(t, made);
    return tl_min(own > time ? own : 1, next_waypoint_time(base_of(t), time));
}

static double end_of_leg(sensor_pair c, double time)
{
    return tl_min(next_waypoint_time(c.sensor, time), next_waypoint_time(c.collider, time));
}

static tl_vec3 offset_at(sensor_pair c, moment at)
{
    return tl_sub(pose_at(c.collider, at).pos, pose_at(c.sensor, at).pos);
}

double speed_at(sensor_pair c, double time)
{
    time = tl_min(tl_max(time, 0), 1 - TIME_TOLERANCE / 2);
    double end = end_of_leg(c, time);
    tl_vec3 leg = tl_sub(offset_at(c, (moment){end, 0}), offset_at(c, (moment){time, ALL_JUMPS}));
    return tl_length(leg) / (end - time);
}

int jumpers_at(sensor_pair c, double time)
{
    int jumpers = 0;
    for (const model_entity *t = c.sensor; t; t = base_of(t))
        jumpers += jumps_at(t, time) > 0;
    for (const model_entity *t = c.collider; t; t = base_of(t))
        jumpers += jumps_at(t, time) > 0;
    return jumpers;
}

/* No step is longer than the gap, so even the thinnest volume is met. */
void sample(sensor_pair c, sampler *visit, void *context)
{
    double end = 0;
    while (end < 1) {
        double start = end;
        end = end_of_leg(c, start);
        double speed = speed_at(c, start) + 1e-9, last = end - 1.5 * TIME_TOLERANCE;
        for (double time = start + 1.5 * TIME_TOLERANCE;;) {
            double gap = gap_at(c, (moment){time, 0});
            visit(context, time, gap);
            if (time >= last)
                break;
            double metres = gap == 0 ? 0.25 : tl_max(tl_min(gap, fabs(gap - margin_of(c))), 0.004);
            time = tl_min(time + tl_max(metres / speed, gap == 0 ? 1.0 / 32 : 1.0 / 1024), last);
        }
    }
}
