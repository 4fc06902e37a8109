/* Judges a player's own move, and either makes it or puts the player back. */
#include "rules/rules.h"

/* Tick 0 is at this time, so that a player who moves at once has a full burst saved up. */
#define FIRST_TICK_SECONDS (2 * TL_DEFAULT_SPEED_BURST)

bool tl_speed_limit_of(const tl_world *world, const tl_entity *player, tl_speed_limit *out)
{
    const tl_entity *moved = tl_moved_by(player);
    double max_speed = moved->extras ? moved->extras->max_speed : TL_DEFAULT_MAX_SPEED;
    if (isinf(max_speed) || !moved->placed || moved->is_static || tl_must_wait_to_move(player) ||
        !tl_free_part_of_move(world, moved, (tl_move){.pos = &(tl_vec3){0}}).pos)
        return false;
    *out = (tl_speed_limit){max_speed, tl_local_pose_after_moves(world, moved).pos,
                            tl_scale_of(tl_pose_parent_of(moved))};
    return true;
}

static uint64_t nanoseconds(double seconds)
{
    return (uint64_t)tl_min(seconds * 1e9, 0x1p62);
}

/* A host without a clock of its own has the world's ticks for one. */
static tl_speed_verdict check_speed(const tl_world *world, const tl_speed_limit *limit, tl_vec3 to,
                                    uint64_t *paid_until)
{
    tl_move_sample sample = tl_move_sample_for(limit, to);
    sample.now = sample.due =
        nanoseconds(FIRST_TICK_SECONDS + (double)world->tick / world->settings.tick_rate);
    sample.burst = nanoseconds(TL_DEFAULT_SPEED_BURST);
    /* A reload that raises the tick rate sets this clock back. */
    tl_speed_limiter limiter = {.paid_until = *paid_until <= sample.now ? *paid_until : 0};
    tl_speed_verdict verdict = tl_speed_limiter_try_charge(&limiter, &sample);
    *paid_until = limiter.paid_until;
    return verdict;
}

static void put_back(tl_world *world, tl_entity *player, tl_reason reason, const char *by)
{
    if (player->placed)
        tl_move_entity(
            world, player,
            (tl_move){.teleport = true, .cause = {reason, tl_event_copy_text(world, by)}});
}

static tl_status refuse_blocked(tl_world *world, tl_entity *moved, const char *obstacle,
                                tl_error *err)
{
    put_back(world, moved, TL_REASON_BLOCKED, obstacle);
    /* The player reads this message, and may not see the solid. */
    if (!tl_is_public(world, tl_peek_named(world, obstacle)))
        return tl_fail(err, TL_ERR_BLOCKED, "the move is blocked");
    return tl_fail(err, TL_ERR_BLOCKED, "the move is blocked by %s", tl_quote(obstacle).text);
}

static void watch_with_riders(tl_world *world, tl_entity *moved)
{
    tl_entities followers =
        moved->hierarchy ? tl_with_followers(world, moved) : (tl_entities){&moved, 1, 1};
    TL_EACH (follower, followers)
        if (tl_is_player(*follower))
            tl_watch_for_walls(world, *follower);
}

tl_status tl_move_as_player(tl_world *world, tl_entity *player, tl_move move, bool is_speed_checked,
                            tl_error *err)
{
    tl_entity *moved = tl_moved_by(player);
    tl_entity_extras *extras = tl_ensure_extras(world, moved);
    tl_up_axis up = world->settings.up;
    tl_quat upright;
    move = tl_free_part_of_move(world, moved, move);
    if (move.rot && !extras->may_tilt && !tl_is_yaw_only(*move.rot, up)) {
        upright = tl_quat_from_yaw(tl_quat_yaw(*move.rot, up), up);
        move.rot = &upright;
    }
    tl_status status = tl_move_check(world, moved, move, err);
    if (status != TL_OK || tl_must_wait_to_move(player))
        return status;
    if (tl_carrier_of(player))
        tl_ensure_extras(world, player)->moved_by_player = true;
    if (tl_is_seated(moved)) {
        tl_move_entity(world, moved, move);
        return TL_OK;
    }

    tl_speed_limit limit;
    uint64_t paid_until = extras->travel_paid_until;
    if (move.pos && !is_speed_checked && tl_speed_limit_of(world, player, &limit)) {
        tl_speed_verdict verdict = check_speed(world, &limit, *move.pos, &paid_until);
        if (verdict == TL_SPEED_TOO_FAST) {
            put_back(world, moved, TL_REASON_TOO_FAST, NULL);
            return tl_fail(err, TL_ERR_LIMIT, TL_TOO_FAST_MESSAGE);
        }
        if (verdict == TL_SPEED_STANDING)
            move.pos = NULL;
    }

    uint64_t work_before = tl_world_work(world);
    tl_core core = tl_core_of(world, moved);
    const char *obstacle = tl_find_obstacle(world, player, &core, &move);
    tl_costs_charge_move(world, moved, tl_world_work(world) - work_before);
    if (obstacle)
        return refuse_blocked(world, moved, obstacle, err);
    extras->travel_paid_until = paid_until;
    extras->moved_by_player = true;
    tl_move_entity(world, moved, move);
    if (world->space.solid_count == 0)
        return TL_OK;
    extras->last_core = (tl_last_core){
        move.pos ? *move.pos : tl_local_pose_after_moves(world, moved).pos, core.offset, true};
    if (moved->contacts.first || moved->hierarchy)
        watch_with_riders(world, moved);
    return TL_OK;
}
