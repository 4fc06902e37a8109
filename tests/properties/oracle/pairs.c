/* Whether a sensor can see a collider, and how far apart the two are. */
#include "oracle/model.h"

enum { SLICES = 256 }; /* the most that the library cuts a turn into */

static bool contains(tl_texts texts, const char *wanted)
{
    for (uint32_t i = 0; i < texts.count; i++)
        if (same(texts.items[i], wanted))
            return true;
    return false;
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

double end_of(sensor_pair pair)
{
    return tl_min(entity_end(pair.sensor), entity_end(pair.collider));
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
    return widest_gap(pair, at, tolerance_of(pair) / 4) == 0 &&
           (turn_tolerance_at(pair, at.time) == 0 ||
            widest_gap(pair, at, turn_tolerance_at(pair, at.time)) == 0);
}

static double next_waypoint_time(const model_entity *entity, double time)
{
    if (!entity)
        return 1;
    uint32_t reached = 0;
    while (reached < entity->waypoint_count && time_of_waypoint(entity, reached) <= time)
        reached++;
    double own = time_of_waypoint(entity, reached);
    double next = own > time ? own : 1;
    for (uint32_t i = 0; i < entity->motion.corner_count; i++)
        if (entity->motion.corners[i].time > time + 1e-9)
            next = tl_min(next, entity->motion.corners[i].time);
    return tl_min(next, next_waypoint_time(base_of(entity), time));
}

static double end_of_leg(sensor_pair pair, double time)
{
    return tl_min(next_waypoint_time(pair.sensor, time), next_waypoint_time(pair.collider, time));
}

/* Rates are measured over a short time within one leg. */
typedef struct interval {
    moment from, to;
} interval;

static interval interval_at(sensor_pair pair, double time)
{
    time = tl_min(tl_max(time, 0), 1 - TIME_TOLERANCE / 2);
    return (interval){{time, ALL_JUMPS}, {tl_min(end_of_leg(pair, time), time + 1.0 / 1024), 0}};
}

/* In radians a tick, summed over the two entities and those that they move with. */
static double turn_rate_at(sensor_pair pair, double time)
{
    interval over = interval_at(pair, time);
    const model_entity *both[] = {pair.sensor, pair.collider};
    double radians = 0;
    for (int i = 0; i < 2; i++)
        for (const model_entity *entity = both[i]; entity; entity = base_of(entity))
            radians += radians_between(local_pose_at(entity, over.from).rot,
                                       local_pose_at(entity, over.to).rot);
    return radians < 1e-12 ? 0 : radians / (over.to.time - over.from.time);
}

static double smaller_radius(sensor_pair pair)
{
    return tl_min(radius_of(volume_of(pair)), radius_of(&pair.collider->shape));
}

/* The pose of the smaller body in the frame of the larger. */
static tl_pose relative_pose_at(sensor_pair pair, moment at)
{
    tl_pose poses[] = {pose_at(pair.sensor, at), pose_at(pair.collider, at)};
    bool larger = radius_of(&pair.collider->shape) > radius_of(volume_of(pair));
    tl_quat back = tl_quat_inverse(poses[larger].rot);
    return (tl_pose){tl_rotate(back, tl_sub(poses[!larger].pos, poses[larger].pos)),
                     tl_quat_mul(back, poses[!larger].rot)};
}

double speed_at(sensor_pair pair, double time)
{
    interval over = interval_at(pair, time);
    tl_pose from = relative_pose_at(pair, over.from), to = relative_pose_at(pair, over.to);
    double metres = tl_length(tl_sub(to.pos, from.pos)) +
                    radians_between(from.rot, to.rot) * smaller_radius(pair);
    return metres / (over.to.time - over.from.time);
}

double turn_tolerance_at(sensor_pair pair, double time)
{
    double radians = time < 1 ? turn_rate_at(pair, time) / SLICES : 0;
    if (radians == 0)
        return 0;
    double apart = tl_length(relative_pose_at(pair, (moment){time, 0}).pos);
    return 1e-3 +
           radians * (smaller_radius(pair) + speed_at(pair, time) / SLICES + radians * apart);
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
static double step_from(sensor_pair pair, double time, double gap, double last)
{
    double metres = gap == 0 ? 0.25 : tl_max(tl_min(gap, fabs(gap - margin_of(pair))), 0.004);
    double step = metres / (speed_at(pair, time) + 1e-9), turn_rate = turn_rate_at(pair, time);
    if (turn_rate > 0) {
        /* The speed changes along an arc. */
        step = tl_min(step, 0.2 / turn_rate);
        step = tl_min(step, metres / (speed_at(pair, tl_min(time + step, last)) + 1e-9));
    }
    return tl_max(step, gap == 0 ? 1.0 / 32 : 1.0 / 1024);
}

void sample(sensor_pair pair, sampler *visit, void *context)
{
    double end = 0;
    while (end < 1) {
        double start = end;
        end = end_of_leg(pair, start);
        double last = end - 1.5 * TIME_TOLERANCE;
        for (double time = start + 1.5 * TIME_TOLERANCE;;) {
            double gap = gap_at(pair, (moment){time, 0});
            visit(context, time, gap);
            if (time >= last)
                break;
            time = tl_min(time + step_from(pair, time, gap, last), last);
        }
    }
}
