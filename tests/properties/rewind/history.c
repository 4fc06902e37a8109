/* Keeps every tick of the model, and builds the scenes of an attempt from them. */
#include "rewind/rewind.h"

#include <string.h>

enum { MAX_TICKS = 256 };

typedef struct history {
    model model;
    model_entity *ticks[MAX_TICKS]; /* the entities with their paths, by tick */
    double max_rewind_ticks;
} history;

static void record_tick(history *past)
{
    const model *m = &past->model;
    model_entity *copies = tl_arena_alloc(m->arena, m->count * sizeof *copies);
    memcpy(copies, m->entities, m->count * sizeof *copies);
    for (model_entity *copy = copies; copy < copies + m->count; copy++) {
        copy->parent = copy->parent ? copies + (copy->parent - m->entities) : NULL;
        copy->carrier = copy->carrier ? copies + (copy->carrier - m->entities) : NULL;
    }
    past->ticks[m->tick] = copies;
}

/* Tick 10 is the end of the tenth tick. */
static tl_pose pose_at_tick(const history *past, uint32_t index, double tick, bool cuts_corners)
{
    uint32_t whole = (uint32_t)tl_max(ceil(tick), 1);
    const model_entity *entity = &past->ticks[whole][index];
    double time = tick - (whole - 1);
    if (!cuts_corners)
        return pose_at(entity, (moment){time, time > 0 ? ALL_JUMPS : 0});
    tl_pose from = pose_at(entity, (moment){0, 0}), to = pose_at(entity, TICK_END);
    return (tl_pose){tl_lerp(from.pos, to.pos, time), turn_evenly(from.rot, to.rot, time)};
}

static bool was_teleported_after(const history *past, uint32_t index, double tick)
{
    for (uint64_t whole = (uint64_t)tick + 1; whole <= past->model.tick; whole++)
        for (const model_entity *each = &past->ticks[whole][index]; each; each = base_of(each))
            for (uint32_t i = 0; i < each->waypoint_count; i++)
                if (each->waypoints[i].teleport)
                    return true;
    return false;
}

static scene rewind_to(const history *past, const scene *now, double tick, bool cuts_corners)
{
    const model *m = &past->model;
    const model_entity *player = now->player;
    scene then = *now;
    for (uint32_t i = 0; i < m->count; i++) {
        const model_entity *entity = &m->entities[i];
        bool is_driven = player->mode == TL_RIDE_DRIVE && is_under(entity, player->carrier);
        if (!was_teleported_after(past, i, tick) && entity != player && !is_driven)
            then.poses[i] = pose_at_tick(past, i, tick, cuts_corners);
    }
    if (player->carrier) {
        tl_pose from = body_in(now, player->carrier).pose,
                to = body_in(&then, player->carrier).pose;
        tl_pose *pose = &then.poses[player - m->entities];
        tl_quat turn = tl_quat_mul(to.rot, tl_quat_inverse(from.rot));
        *pose = (tl_pose){tl_add(to.pos, tl_rotate(turn, tl_sub(pose->pos, from.pos))),
                          tl_quat_mul(turn, pose->rot)};
    }
    return then;
}

static void build_scenes(history *past, attempt *made, double time)
{
    model *m = &past->model;
    made->now[0] = made->now[1] = (scene){m, .player = model_entity_named(m, PLAYER)};
    for (uint32_t i = 0; i < m->count; i++) {
        const model_entity *entity = &m->entities[i];
        made->now[0].poses[i] = pose_at(entity, (moment){time, 0});
        made->now[1].poses[i] = pose_at(entity, is_solid(entity) ? TICK_END : (moment){time, 0});
    }

    /* No client can have seen the tick that is being run. */
    const tl_value *asked = tl_get(made->command, "seen_tick");
    double oldest = tl_max((double)m->tick - past->max_rewind_ticks, 0);
    double seen = tl_max(tl_min(tl_as_number(asked, 0), (double)m->tick - 1), oldest);
    /* The generator's `attach`, in tick 1, puts the player in a new place as a teleport does. */
    const model_entity *player = made->now->player;
    bool rewinds = asked && past->max_rewind_ticks > 0 && !(player->carrier && seen < 1) &&
                   !was_teleported_after(past, (uint32_t)(player - m->entities), seen);
    for (int i = 0; i < READINGS; i++)
        made->seen[i] = rewinds ? rewind_to(past, made->now, seen, i) : made->now[i];
}

/* A rider whose seat pokes through a wall reaches nothing beyond it, so it looks from elsewhere. */
static bool may_be_cut_off(const scene readings[READINGS])
{
    const model *m = readings->model;
    const model_entity *player = readings->player;
    if (!player->carrier || player->mode == TL_RIDE_WALK)
        return false;
    for (const scene *at = readings; at < readings + READINGS; at++)
        for (const model_entity *solid = m->entities; solid < m->entities + m->count; solid++)
            if (tl_get(&solid->keys, "solid") &&
                least_distance_to_box(body_in(at, solid), middle_of(body_in(at, player)),
                                      body_in(at, player->carrier).pose.pos) < 0.3)
                return true;
    return false;
}

static bool has_teleport(const tl_value *tick)
{
    EACH_ITEM (line, tick)
        if (is_op(line, "teleport"))
            return true;
    return false;
}

void judge_attempts(const test_case *input, void (*judge)(const attempt *made))
{
    static history past;
    static attempt made;
    model *m = &past.model;
    fixture fix;
    fixture_open(&fix, input, (tl_workers){0});
    model_load(m, &input->world);
    const model_entity *player = model_entity_named(m, PLAYER);
    if (!player->exists)
        discard_case();
    double seconds = tl_as_number(tl_get(tl_get(&input->world, "settings"), "max_rewind"), 0.25);
    past.max_rewind_ticks = ceil(seconds * m->tick_rate - 1e-9);
    EACH_ITEM (tick, &input->ticks) {
        made = (attempt){.world = fix.world};
        const model_entity *mover = player;
        uint32_t waypoints_reached = 0;
        bool is_put_back = false;
        EACH_ITEM (line, tick) {
            tl_value command = command_of(m->arena, line);
            if (fixture_submit(&fix, line) != TL_OK) {
                is_put_back |= tl_get(line, "player") && player->mode == TL_RIDE_WALK;
                continue;
            }
            if (!is_op(line, "interact") && !is_op(line, "act")) {
                model_apply_command(m, &command);
                continue;
            }
            /* An attempt keeps its place among the moves of the player, or else of its carrier. */
            made.command = line;
            mover = player->waypoint_count == 0 && player->carrier && !is_put_back ? player->carrier
                                                                                   : player;
            waypoints_reached = mover->waypoint_count;
        }
        fixture_step(&fix);
        model_begin_tick(m);
        record_tick(&past);
        /* Within one instant, a teleport of another entity may come before or after the attempt. */
        if (made.command && !has_teleport(tick)) {
            build_scenes(&past, &made, time_of_waypoint(mover, waypoints_reached));
            if (!may_be_cut_off(made.now) && !may_be_cut_off(made.seen))
                judge(&made);
        }
        model_end_tick(m);
    }
    fixture_close(&fix);
}
