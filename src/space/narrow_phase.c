/* The narrow phase: sweeps one collider against one sensor over a whole tick, and gives each
 * crossing its position in the tick's order. */
#include "geometry/signed_gap.h"
#include "space/space.h"
#include "space/turning.h"

enum { WORK_PER_POSE = 4 }; /* that a turning sweep tests */

typedef struct pair_sweep {
    tl_thread_state *thread;
    tl_sensor *sensor;
    tl_entity *collider;
    tl_body volume, visitor;
    double exit_margin;
    bool inside;
    tl_time_key last_time_key;

    /* These describe the move or teleport that is being swept. */
    tl_moment start;
    double end_time;
    bool teleport, follows_event; /* follows_event: it starts at a waypoint with has_event */
} pair_sweep;

static uint32_t instant_of(const pair_sweep *pair, double time)
{
    /* Volumes that share a face agree on the time only to within rounding error. The bias keeps
     * that error from putting the entry one instant before the exit. */
    double bias = (pair->inside ? 1.0 : -1.0) / 1024 / TL_INSTANTS;
    double biased = time + bias;
    return tl_instant(biased < pair->start.time ? pair->start.time
                      : biased > pair->end_time ? pair->end_time
                                                : biased);
}

static void record_crossing(void *context, double fraction)
{
    pair_sweep *pair = context;
    pair->inside = !pair->inside;
    double time = fraction >= 1 ? pair->end_time
                                : pair->start.time + (pair->end_time - pair->start.time) * fraction;
    uint32_t instant = instant_of(pair, time), round = 0;
    tl_moment at = {time, 0};
    if (pair->end_time == pair->start.time) {
        at = pair->start;
        round = at.substep / 2;
    } else if (instant == tl_instant(pair->start.time) && time < pair->end_time) {
        round = pair->follows_event ? TL_ROUND_DEPARTURES : 0;
        at.substep = tl_substep_after_round(TL_ROUND_DEPARTURES);
    }

    /* Keep this pair's crossings in order. Adding 1 preserves odd exits and even entries. */
    tl_time_key time_key =
        tl_time_key_at(instant, round, pair->inside ? TL_SEQUENCE_ENTRIES : TL_SEQUENCE_EXITS);
    pair->last_time_key = time_key > pair->last_time_key ? time_key : pair->last_time_key + 1;

    TL_APPEND(&pair->thread->heap, pair->thread->crossings) =
        (tl_crossing){.time_key = pair->last_time_key,
                      .sensor_order = tl_sensor_creation_order(pair->sensor),
                      .collider_order = pair->collider->serial,
                      .sensor = pair->sensor,
                      .collider = pair->collider,
                      .sensor_slot = pair->sensor->base.entity->slot,
                      .collider_slot = pair->collider->slot,
                      .at = at,
                      .entry = pair->inside,
                      .teleport = pair->teleport};
}

static tl_sweep sweep_of(pair_sweep *pair, tl_vec3 motion)
{
    return (tl_sweep){&pair->volume, &pair->visitor,  motion, pair->exit_margin,
                      pair->inside,  record_crossing, pair};
}

static void sweep(pair_sweep *pair, tl_vec3 motion)
{
    tl_sweep straight = sweep_of(pair, motion);
    tl_sweep_run(&straight);
}

/* Returns false, and does nothing, if a straight sweep is exact. */
static bool sweep_turning(pair_sweep *pair, const tl_world *world, const tl_track tracks[2])
{
    bool turns[] = {tl_first_curve(tracks[0]).turn_rate > 0,
                    tl_first_curve(tracks[1]).turn_rate > 0};
    if (!turns[0] && !turns[1])
        return false;
    uint32_t poses = tl_turning_sweep_run(&(tl_turning_sweep){
        sweep_of(pair, (tl_vec3){0}), {tracks[0], tracks[1]}, pair->start.time, pair->end_time});
    const tl_entity *entities[] = {pair->sensor->base.entity, pair->collider};
    /* Any pair takes two poses, so only further ones are charged to whoever turned. */
    for (int i = 0; i < 2 && poses > 2 && world->costs.list.count > 0; i++)
        if (turns[i])
            TL_APPEND(&pair->thread->heap, pair->thread->costs) =
                (tl_search_cost){entities[i], (uint64_t)poses * WORK_PER_POSE};
    return poses > 0;
}

static void test_at_rest(pair_sweep *pair, tl_moment at, bool teleport)
{
    pair->start = at;
    pair->end_time = at.time;
    pair->teleport = teleport;
    sweep(pair, (tl_vec3){0});
}

static void sweep_along_tracks(pair_sweep *pair, const tl_world *world)
{
    const tl_entity *owner = pair->sensor->base.entity;
    tl_track_storage storage[2];
    tl_track tracks[2] = {tl_track_of(world, owner, &storage[0]),
                          tl_track_of(world, pair->collider, &storage[1])};
    tl_track_pair tracks_now = tl_track_pair_begin(tracks[0], tracks[1]);
    pair->volume.pose = tracks_now.poses[0];
    pair->visitor.pose = tracks_now.poses[1];
    if (!tl_starts_with_teleport(tracks[0]) && !tl_starts_with_teleport(tracks[1]))
        test_at_rest(pair, tracks_now.at, owner->teleported || pair->collider->teleported);

    for (tl_track_pair before = tracks_now; tl_track_pair_next(&tracks_now); before = tracks_now) {
        if (tracks_now.at.time > before.at.time) {
            pair->start = before.at;
            pair->end_time = tracks_now.at.time;
            pair->teleport = false;
            pair->follows_event = before.has_event;
            if (!sweep_turning(pair, world, before.tracks))
                sweep(pair, tl_sub(tl_sub(tracks_now.poses[1].pos, before.poses[1].pos),
                                   tl_sub(tracks_now.poses[0].pos, before.poses[0].pos)));
        }
        pair->volume.pose = tracks_now.poses[0];
        pair->visitor.pose = tracks_now.poses[1];
        if (tracks_now.at.time == before.at.time)
            test_at_rest(pair, tracks_now.at, tracks_now.teleport);
    }
}

double tl_sweep_pair(tl_thread_state *thread, const tl_world *world, tl_sensor *sensor,
                     tl_entity *collider, double exit_margin, bool inside)
{
    const tl_entity *owner = sensor->base.entity;
    const tl_body volume = {tl_sensor_shape(sensor), tl_pose_of(world, owner)};
    const tl_body visitor = {&collider->shape, tl_pose_of(world, collider)};

    /* Most pairs end with more clearance than they moved, so they cannot have crossed. */
    bool simple = !owner->path && !collider->path;
    tl_step sensor_step = tl_step_of(world, tl_root_motion(world, owner->slot));
    tl_step collider_step = tl_step_of(world, tl_root_motion(world, collider->slot));
    tl_vec3 motion = tl_sub(tl_sub(collider_step.to, collider_step.from),
                            tl_sub(sensor_step.to, sensor_step.from));
    tl_signed_gap gap;
    bool has_gap = simple && tl_signed_gap_of(&volume, &visitor, &gap);
    double clearance = has_gap  ? tl_clearance_at(gap.width, exit_margin, gap.skin, inside)
                       : simple ? tl_clearance(&volume, &visitor, exit_margin, inside)
                                : 0;
    double spare = clearance - sensor_step.turn - collider_step.turn;
    if (spare * fabs(spare) > tl_dot(motion, motion))
        return clearance;

    pair_sweep pair = {thread,  sensor,      collider, volume,
                       visitor, exit_margin, inside,   .end_time = 1};
    if (simple && !owner->needs_overlap_test && !collider->needs_overlap_test &&
        !tl_group_has_track(world, owner) && !tl_group_has_track(world, collider)) {
        if (tl_has_moved(world, owner))
            pair.volume.pose.pos = sensor_step.from;
        if (tl_has_moved(world, collider))
            pair.visitor.pose.pos = collider_step.from;
        sweep(&pair, motion);
    } else {
        sweep_along_tracks(&pair, world);
    }
    if (has_gap)
        return tl_clearance_at(gap.width, exit_margin, gap.skin, pair.inside);
    if (simple && pair.inside == inside)
        return clearance;
    return tl_clearance(&volume, &visitor, exit_margin, pair.inside);
}
