/* When one collider crosses one sensor, over a whole tick. */
#include "space/space.h"

typedef struct pairing {
    tl_thread_state *lane;
    tl_sensor *sensor;
    tl_entity *collider;
    tl_body volume, visitor;
    double exit_margin;
    bool inside;
    tl_time_key last_beat;

    /* The leg or jump that is being swept. */
    tl_moment start;
    double end_time;
    bool teleport, after_something;
} pairing;

static uint32_t instant_of(const pairing *p, double time)
{
    /* Volumes that share a face agree on the time only to rounding error. The bias keeps that from
     * putting the entry an instant before the exit. */
    double bias = (p->inside ? 1.0 : -1.0) / 1024 / TL_INSTANTS;
    double biased = time + bias;
    return tl_instant(biased < p->start.time ? p->start.time
                      : biased > p->end_time ? p->end_time
                                             : biased);
}

static void crossed(void *context, double share)
{
    pairing *p = context;
    p->inside = !p->inside;
    double time = share >= 1 ? p->end_time : p->start.time + (p->end_time - p->start.time) * share;
    uint32_t instant = instant_of(p, time), round = 0;
    tl_moment at = {time, 0};
    if (p->end_time == p->start.time) {
        at = p->start;
        round = at.substep / 2;
    } else if (instant == tl_instant(p->start.time) && time < p->end_time) {
        round = p->after_something ? TL_ROUND_DEPARTURES : 0;
        at.substep = tl_substep_after_round(TL_ROUND_DEPARTURES);
    }

    /* One pair's crossings keep their order. As they alternate, so do the turns. */
    tl_time_key beat =
        tl_time_key_at(instant, round, p->inside ? TL_SEQUENCE_ENTRIES : TL_SEQUENCE_EXITS);
    p->last_beat = beat > p->last_beat ? beat : p->last_beat + 1;

    TL_APPEND(&p->lane->heap, p->lane->crossings) =
        (tl_crossing){.time_key = p->last_beat,
                      .sensor_order = tl_sensor_creation_order(p->sensor),
                      .collider_order = p->collider->serial,
                      .sensor = p->sensor,
                      .collider = p->collider,
                      .sensor_slot = p->sensor->base.entity->slot,
                      .collider_slot = p->collider->slot,
                      .at = at,
                      .entry = p->inside,
                      .teleport = p->teleport};
}

static void sweep(pairing *p, tl_vec3 motion)
{
    tl_sweep_run(
        &(tl_sweep){&p->volume, &p->visitor, motion, p->exit_margin, p->inside, crossed, p});
}

static void test_at_rest(pairing *p, tl_moment at, bool teleport)
{
    p->start = at;
    p->end_time = at.time;
    p->teleport = teleport;
    sweep(p, (tl_vec3){0});
}

static void follow_tracks(pairing *p, const tl_world *world)
{
    const tl_entity *owner = p->sensor->base.entity;
    tl_waypoint spares[2][2];
    tl_track tracks[2] = {tl_track_of(world, owner, spares[0]),
                          tl_track_of(world, p->collider, spares[1])};
    tl_track_pair duet = tl_track_pair_begin(tracks[0], tracks[1]);
    p->volume.pose = duet.poses[0];
    p->visitor.pose = duet.poses[1];
    if (!tl_starts_with_teleport(tracks[0]) && !tl_starts_with_teleport(tracks[1]))
        test_at_rest(p, duet.at, owner->teleported || p->collider->teleported);

    for (tl_track_pair before = duet; tl_track_pair_next(&duet); before = duet) {
        if (duet.at.time > before.at.time) {
            p->start = before.at;
            p->end_time = duet.at.time;
            p->teleport = false;
            p->after_something = before.has_event;
            sweep(p, tl_sub(tl_sub(duet.poses[1].pos, before.poses[1].pos),
                            tl_sub(duet.poses[0].pos, before.poses[0].pos)));
        }
        p->volume.pose = duet.poses[0];
        p->visitor.pose = duet.poses[1];
        if (duet.at.time == before.at.time)
            test_at_rest(p, duet.at, duet.teleport);
    }
}

static tl_vec3 glide_of(const tl_world *world, const tl_entity_motion *motion)
{
    return tl_is_moving_linearly(world, motion) ? tl_sub(motion->pos, motion->from) : (tl_vec3){0};
}

double tl_sweep_pair(tl_thread_state *lane, const tl_world *world, tl_sensor *sensor,
                     tl_entity *collider, double exit_margin, bool inside)
{
    const tl_entity *owner = sensor->base.entity;
    const tl_entity_motion *here = tl_motion_of(world, owner),
                           *there = tl_motion_of(world, collider);
    const tl_body volume = {tl_sensor_shape(sensor), {here->pos, owner->rot}};
    const tl_body visitor = {&collider->shape, {there->pos, collider->rot}};

    /* Most pairs end farther from a crossing than they moved, and need no sweep. */
    bool simple = !owner->path && !collider->path;
    tl_vec3 motion = tl_sub(glide_of(world, there), glide_of(world, here));
    double clearance = simple ? tl_clearance(&volume, &visitor, exit_margin, inside) : 0;
    if (clearance * clearance > tl_dot(motion, motion))
        return clearance;

    pairing p = {lane, sensor, collider, volume, visitor, exit_margin, inside, .end_time = 1};
    if (simple && !owner->needs_overlap_test && !collider->needs_overlap_test) {
        p.volume.pose.pos = tl_is_moving_linearly(world, here) ? here->from : here->pos;
        p.visitor.pose.pos = tl_is_moving_linearly(world, there) ? there->from : there->pos;
        sweep(&p, motion);
    } else {
        follow_tracks(&p, world);
    }
    if (simple && p.inside == inside)
        return clearance;
    return tl_clearance(&volume, &visitor, exit_margin, p.inside);
}
