/* Adding to the path that an entity takes in this tick. */
#include "motion/motion.h"

static tl_bookmark mark_end(tl_world *world, tl_entity *entity)
{
    tl_trip *trip = tl_trip_of(world, entity);
    trip->stops.items[trip->stops.count - 1].point.eventful = true;
    return (tl_bookmark){trip, trip->stops.count - 1};
}

/* The path that counts is that of the nearest mover among the entity and what carries it. While
 * there is none, any of them may yet set off, so each is told to do that afterwards. */
tl_bookmark tl_bookmark_path(tl_world *world, tl_entity *entity)
{
    tl_entity *mover = entity;
    while (!tl_has_moved(world, mover) && tl_base_of(mover))
        mover = tl_base_of(mover);
    if (tl_has_moved(world, mover))
        return mark_end(world, mover);
    for (tl_entity *base = tl_base_of(entity); base; base = tl_base_of(base))
        mark_end(world, base);
    return mark_end(world, entity);
}

static bool teleports_after(const tl_trip *trip, uint32_t stop)
{
    return trip && stop + 1 < trip->stops.count && trip->stops.items[stop + 1].point.teleport;
}

uint32_t tl_bookmark_round(tl_bookmark mark)
{
    bool hurried = teleports_after(mark.trip, mark.stop);
    if (mark.stop == 0)
        for (const tl_entity *base = tl_base_of(mark.trip->entity); base; base = tl_base_of(base))
            hurried |= teleports_after(base->trip, 0);
    return hurried ? mark.trip->stops.items[mark.stop].point.at.order / 2 : TL_ROUND_WAITS;
}

tl_status tl_move_check(const tl_entity *entity, tl_move move, tl_error *err)
{
    if (entity->is_static)
        return tl_fail(err, TL_ERR_STATIC, "%s is static; give it static: false to move it",
                       tl_quote(entity->name).text);
    if (entity->trip && entity->trip->stops.count > TL_MAX_PATH)
        return tl_fail(err, TL_ERR_LIMIT, "%s has made %d moves in this tick, which is the limit",
                       tl_quote(entity->name).text, TL_MAX_PATH);
    if (!move.rot || !tl_parent_of(entity) || tl_carrier_of(entity))
        return TL_OK;

    tl_vec3 scale = tl_scale_of(tl_parent_of(entity)), before = scale, after = scale;
    tl_scale_through(scale, entity->family->local.rot, &before);
    if (tl_scale_through(scale, *move.rot, &after) && tl_vec3_equal(before, after))
        return TL_OK;
    return tl_fail(err, TL_ERR_BAD_VALUE,
                   "turning %s within a parent of uneven scale would shear it",
                   tl_quote(entity->name).text);
}

void tl_announce_teleport(tl_world *world, tl_entity *entity, uint32_t epoch, bool too_fast)
{
    tl_pose pose = tl_pose_now(world, entity);
    tl_event event = {.kind = TL_EVENT_TELEPORTED,
                      .reason = too_fast ? TL_REASON_TOO_FAST : TL_REASON_TELEPORT,
                      .entity = entity->name,
                      .epoch = epoch,
                      .pos = pose.pos,
                      .yaw = tl_quat_yaw(pose.rot, world->settings.up)};
    tl_announce(world, &event, (tl_about){.subject = entity});
}

/* What a reaction to an earlier command froze can still be searched for, and its path must count.
 */
static void unfreeze(tl_world *world, tl_entity *entity)
{
    tl_entities followers = tl_with_followers(world, entity);
    TL_EACH (follower, followers) {
        (*follower)->frozen = 0;
        tl_motion_review(world, *follower);
    }
}

static bool try_to_glide(tl_world *world, tl_entity *entity, tl_move move)
{
    const tl_motion *motion = tl_motion_of(world, entity);
    if (move.teleport || !tl_may_glide(world, motion))
        return false;
    if (move.rot && !tl_quat_equal(*move.rot, entity->rot)) {
        if (!motion->round || !tl_is_yaw_only(*move.rot, world->settings.up))
            return false;
        entity->rot = *move.rot;
    }
    tl_glide(world, entity->slot, move.pos ? *move.pos : motion->pos);
    return true;
}

void tl_move_entity(tl_world *world, tl_entity *entity, tl_move move)
{
    if (tl_carrier_of(entity) || entity->boarding)
        return;
    if (tl_is_reacting(world) || !entity->placed) {
        tl_place(world, entity, move);
        if (move.teleport)
            tl_announce_teleport(world, entity, ++entity->epoch, move.too_fast);
        return;
    }
    if (entity->frozen)
        unfreeze(world, entity);
    if (try_to_glide(world, entity, move))
        return;

    tl_trip *trip = tl_trip_of(world, entity);
    tl_pose last = trip->stops.items[trip->stops.count - 1].point.pose;
    tl_waypoint point = {
        .teleport = move.teleport,
        .eventful = move.teleport,
        .pose = {move.pos ? *move.pos : last.pos, move.rot ? *move.rot : last.rot}};
    TL_APPEND_IN(world->ledger->arena, trip->stops) =
        (tl_stop){point, move.teleport ? ++entity->epoch : 0, move.too_fast};
}
