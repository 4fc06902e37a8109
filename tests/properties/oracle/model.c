#include "oracle/model.h"

#include <stdio.h>

void model_open(model *m, const tl_value *world)
{
    *m = (model){tl_arena_create(NULL), .tick = 1};
    m->up = same(tl_as_text(tl_get(tl_get(world, "settings"), "up")), "z") ? TL_UP_Z : TL_UP_Y;
}

void model_close(model *m)
{
    EACH_THING (t, m) {
        tl_shape_destroy(&t->shape, NULL);
        tl_shape_destroy(&t->area, NULL);
        tl_shape_destroy(&t->reach, NULL);
    }
    tl_arena_destroy(m->arena);
}

thing *thing_named(model *m, const char *name)
{
    if (!name)
        return NULL;
    EACH_THING (t, m)
        if (same(t->name, name))
            return t;
    if (m->count == MOST_THINGS)
        abstain();
    thing *t = &m->things[m->count++];
    *t = (thing){.ends = 2, .doubts = 2};
    snprintf(t->name, sizeof t->name, "%s", name);
    return t;
}

void wear(model *m, thing *t, const tl_value *keys)
{
    tl_checker checker = {.arena = m->arena};
    if (!tl_check(&checker, &tl_entity_keys, TL_CHECK_WHOLE, keys, &t->keys))
        complain("the keys of %s are faulty: %s", t->name, checker.error.message);
    tl_read(&tl_entity_keys, &t->keys, &t->def, m->arena);
    void *defs[] = {&t->trigger, &t->interactor, &t->interactable};
    const tl_value none = tl_map();
    for (tl_component c = TL_TRIGGER; c <= TL_INTERACTABLE; c++)
        tl_read(tl_component_keys[c], t->def.components[c] ? t->def.components[c] : &none, defs[c],
                m->arena);
    t->parent = thing_named(m, t->def.parent);
}

static void reshape(const model *m, const thing *t, const tl_shape_def *def, tl_shape *shape)
{
    tl_shape_destroy(shape, NULL);
    if (def->kind && tl_shape_create(def, scale_of(t), m->up, NULL, shape, NULL) != TL_OK)
        complain("%s has a shape that cannot be made", t->name);
}

void reshape_all(model *m)
{
    EACH_THING (t, m) {
        if (!t->exists)
            continue;
        reshape(m, t, &t->def.shape, &t->shape);
        reshape(m, t, &t->trigger.area, &t->area);
        reshape(m, t, &t->interactor.area, &t->reach);
    }
}

const thing *base_of(const thing *t)
{
    return t->carrier ? t->carrier : t->parent;
}

const thing *object_of(const thing *t)
{
    return t->parent && !t->def.root ? object_of(t->parent) : t;
}

bool is_under(const thing *t, const thing *top)
{
    return t && (t == top || is_under(t->parent, top));
}

bool is_static(const thing *t)
{
    return t->def.has_static || !t->parent ? t->def.is_static : is_static(t->parent);
}

tl_vec3 scale_of(const thing *t)
{
    tl_vec3 scale = {1, 1, 1};
    if (t->parent && !tl_scale_through(scale_of(t->parent), t->local.rot, &scale))
        abstain();
    return tl_stretch(scale, t->def.scale);
}

double time_of_stop(const thing *t, uint32_t stops_made)
{
    uint32_t made = 0, moves = 0;
    for (uint32_t i = 0; i < t->stop_count; i++) {
        moves += !t->stops[i].teleport;
        made += !t->stops[i].teleport && i < stops_made;
    }
    return made ? (double)made / moves : 0;
}

int jumps_at(const thing *t, double time)
{
    int jumps = 0;
    for (uint32_t i = 0; i < t->stop_count; i++) {
        tl_quat before = i ? t->stops[i - 1].pose.rot : t->local.rot;
        bool turns = !tl_quat_equal(before, t->stops[i].pose.rot);
        jumps += (t->stops[i].teleport || turns) && fabs(time_of_stop(t, i + 1) - time) < BLUR;
    }
    return jumps;
}

static tl_pose local_pose_at(const thing *t, moment at)
{
    tl_pose pose = t->local;
    for (uint32_t i = 0; i < t->stop_count; i++) {
        const stop *next = &t->stops[i];
        double start = time_of_stop(t, i), end = time_of_stop(t, i + 1);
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

tl_pose pose_at(const thing *t, moment at)
{
    tl_pose local = local_pose_at(t, at);
    if (!base_of(t))
        return local;
    tl_pose base = pose_at(base_of(t), at);
    tl_vec3 offset = tl_rotate(base.rot, tl_stretch(local.pos, scale_of(base_of(t))));
    return (tl_pose){tl_add(base.pos, offset), tl_quat_mul(base.rot, local.rot)};
}

static bool is_placed(const thing *t)
{
    return base_of(t) ? is_placed(base_of(t)) : t->placed;
}

static bool is_enabled(const thing *t)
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

static const char *layer_of(const thing *t)
{
    return !t ? "default" : t->def.layer ? t->def.layer : layer_of(t->parent);
}

static bool bears_any(const thing *t, tl_texts tags)
{
    for (uint32_t i = 0; i < tags.count; i++)
        if (lists(t->def.tags, tags.items[i]))
            return true;
    return t != object_of(t) && bears_any(t->parent, tags);
}

static const tl_shape *volume_of(couple c)
{
    return c.is_area ? &c.sensor->reach : c.sensor->area.kind ? &c.sensor->area : &c.sensor->shape;
}

bool sees(couple c)
{
    const thing *s = c.sensor, *t = c.collider;
    const tl_filter_def *filter = c.is_area ? &s->interactor.filter : &s->trigger.filter;
    if (!s->on[c.is_area ? TL_INTERACTOR : TL_TRIGGER] || !is_enabled(s) || !is_enabled(t) ||
        !is_placed(s) || !is_placed(t) || !volume_of(c)->kind || !t->shape.kind)
        return false;
    bool is_shell = t->def.components[TL_TRIGGER] && !t->area.kind;
    return object_of(s) != object_of(t) && (!is_shell || filter->hits_triggers) &&
           (c.is_area || !is_static(t) || !(is_static(s) || s->trigger.ignore_static)) &&
           (!filter->layers.items || lists(filter->layers, layer_of(t))) &&
           (filter->tags.count == 0 || bears_any(t, filter->tags));
}

static double end_of_thing(const thing *t)
{
    return t ? tl_min(t->ends, end_of_thing(t->parent)) : 2;
}

double end_of(couple c)
{
    return tl_min(end_of_thing(c.sensor), end_of_thing(c.collider));
}

static double doubts_of_thing(const thing *t)
{
    return t ? tl_min(t->doubts, tl_min(doubts_of_thing(t->parent), doubts_of_thing(t->carrier)))
             : 2;
}

double doubts_of(couple c)
{
    return tl_min(doubts_of_thing(c.sensor), doubts_of_thing(c.collider));
}

double margin_of(couple c)
{
    return c.is_area ? c.sensor->interactor.area.exit_margin : c.sensor->trigger.exit_margin;
}

static double radius_of(const tl_shape *shape)
{
    return tl_length(shape->half) + tl_length(shape->offset);
}

double slack_of(couple c)
{
    return 1e-3 + 2e-6 * (radius_of(volume_of(c)) + radius_of(&c.collider->shape));
}

static double nudged_gap(couple c, moment at, tl_vec3 nudge)
{
    tl_body volume = {volume_of(c), pose_at(c.sensor, at)};
    tl_body visitor = {&c.collider->shape, pose_at(c.collider, at)};
    visitor.pose.pos = tl_add(visitor.pose.pos, nudge);
    double at_least = tl_length(tl_sub(volume.pose.pos, visitor.pose.pos)) -
                      radius_of(volume.shape) - radius_of(visitor.shape);
    return at_least > margin_of(c) + 1 ? at_least : tl_distance(&volume, &visitor);
}

double gap_at(couple c, moment at)
{
    return nudged_gap(c, at, (tl_vec3){0});
}

double widest_gap(couple c, moment at, double nudge)
{
    double widest = 0;
    for (int way = 0; way < 27; way++) {
        int x = way % 3 - 1, y = way / 3 % 3 - 1, z = way / 9 - 1;
        widest = tl_max(widest, nudged_gap(c, at, tl_scale((tl_vec3){x, y, z}, nudge)));
    }
    return widest;
}

bool overlap_at(couple c, moment at)
{
    return widest_gap(c, at, slack_of(c) / 4) == 0;
}

static double next_stop(const thing *t, double time)
{
    if (!t)
        return 1;
    uint32_t made = 0;
    while (made < t->stop_count && time_of_stop(t, made) <= time)
        made++;
    double own = time_of_stop(t, made);
    return tl_min(own > time ? own : 1, next_stop(base_of(t), time));
}

static double end_of_leg(couple c, double time)
{
    return tl_min(next_stop(c.sensor, time), next_stop(c.collider, time));
}

static tl_vec3 offset_at(couple c, moment at)
{
    return tl_sub(pose_at(c.collider, at).pos, pose_at(c.sensor, at).pos);
}

double speed_at(couple c, double time)
{
    time = tl_min(tl_max(time, 0), 1 - BLUR / 2);
    double end = end_of_leg(c, time);
    tl_vec3 leg = tl_sub(offset_at(c, (moment){end, 0}), offset_at(c, (moment){time, ALL_JUMPS}));
    return tl_length(leg) / (end - time);
}

int jumpers_at(couple c, double time)
{
    int jumpers = 0;
    for (const thing *t = c.sensor; t; t = base_of(t))
        jumpers += jumps_at(t, time) > 0;
    for (const thing *t = c.collider; t; t = base_of(t))
        jumpers += jumps_at(t, time) > 0;
    return jumpers;
}

/* No step is longer than the gap, so even the thinnest volume is met. */
void sample(couple c, sampler *visit, void *context)
{
    double end = 0;
    while (end < 1) {
        double start = end;
        end = end_of_leg(c, start);
        double speed = speed_at(c, start) + 1e-9, last = end - 1.5 * BLUR;
        for (double time = start + 1.5 * BLUR;;) {
            double gap = gap_at(c, (moment){time, 0});
            visit(context, time, gap);
            if (time >= last)
                break;
            double metres = gap == 0 ? 0.25 : tl_max(tl_min(gap, fabs(gap - margin_of(c))), 0.004);
            time = tl_min(time + tl_max(metres / speed, gap == 0 ? 1.0 / 32 : 1.0 / 1024), last);
        }
    }
}
