#include "room/clients/player_path.h"

#include "geometry/vector.h"
#include "room/clients/refusals.h"
#include "room/limits/budget.h"
#include "room/limits/speed.h"

#define ALWAYS_SEARCHED_METRES 10.0 /* beyond a burst, which is short for a slow player */
#define SAME_CORNER_METRES 0.002    /* a client may round its corners to float32 */

/* These positions have not been checked against the speed limit yet. So a way that is too long
 * for one move counts as blocked without a search, and the player pays for any other. */
static bool way_is_clear(const tl_room_member *member, tl_vec3 from, tl_vec3 to)
{
    const tl_room *room = member->room;
    if (!tl_world_has_solids(room->world))
        return true;
    tl_speed_limit limit;
    if (tl_world_speed_limit(room->world, member->entity, &limit) &&
        tl_length(tl_sub(to, from)) >
            limit.max_speed * room->context->config->speed_burst + ALWAYS_SEARCHED_METRES)
        return false;
    tl_budget_meter_input(member, TL_INPUT_MOVE);
    return tl_world_way_is_clear(room->world, member->entity, from, to);
}

bool tl_room_member_way_is_clear(const tl_room_member *member, tl_vec3 to)
{
    tl_vec3 from;
    return !tl_world_last_move(member->room->world, member->entity, &from) ||
           way_is_clear(member, from, to);
}

/* The first move of a player that is nowhere chooses its start, so the rules for that apply. */
static tl_status check_first_move(tl_room_member *member, tl_entity_id entity, tl_vec3 to,
                                  tl_error *err)
{
    tl_room *room = member->room;
    tl_entity_location location;
    if (!tl_world_locate(room->world, entity, &location))
        return TL_OK; /* the world reports this */
    const tl_start_def def = {.entity = entity,
                              .requested_pos = &to,
                              .is_trusted = !tl_config_has_secret(room->context->config)};
    tl_start start;
    tl_status status = tl_room_choose_start(room, &def, &start, err);
    if (status != TL_OK || start.source != TL_START_SPAWN_POINT)
        return status;
    tl_arena *arena = room->context->arena;
    tl_value teleport =
        TL_MAP_OF(arena, {"op", tl_text("teleport")}, {"entity", tl_text(member->name)},
                  {"pos", tl_vector(arena, start.pos)}, {"yaw", tl_float(start.yaw)});
    tl_room_check_and_submit(room, &teleport, (tl_sender){.id = member->session});
    return tl_fail(err, TL_ERR_BLOCKED, "the player starts at a spawn point");
}

/* Returns false if the move was refused. A refused move costs none of the player's speed. */
static bool submit_point(tl_room_member *member, tl_vec3 to, const double *yaw)
{
    tl_room *room = member->room;
    tl_error err;
    tl_vec3 from = to;
    bool is_placed = tl_world_last_move(room->world, member->entity, &from);
    tl_status status = is_placed ? TL_OK : check_first_move(member, member->entity, to, &err);
    if (status == TL_OK) {
        tl_speed_limiter before = member->player_session->speed_limiter;
        tl_speed_verdict verdict = tl_speed_enforce(member, member->entity, to, false);
        if (verdict == TL_SPEED_TOO_FAST)
            return false;
        tl_budget_meter_input(member, TL_INPUT_MOVE);
        status =
            tl_room_move(room, member->entity, verdict == TL_SPEED_STANDING ? from : to, yaw, &err);
        if (status != TL_OK)
            member->player_session->speed_limiter = before;
    }
    if (status == TL_OK && member->corners_seen == 0 && tl_world_has_solids(room->world))
        tl_recent_path_add(&member->recent_path, to);
    if (status == TL_ERR_UNKNOWN_ENTITY)
        tl_fail(&err, status, "%s has been despawned", tl_quote(member->name).text);
    bool was_put_back =
        status == TL_ERR_BLOCKED && tl_world_last_move(room->world, member->entity, &from);
    if (status != TL_OK && !was_put_back)
        tl_room_member_refuse_packet(member, status, err.message);
    return status == TL_OK;
}

/* Returns the index of the first corner that the player has yet to be moved to. A new corner is
 * usually the position before this one, and the player is there already. */
static uint32_t first_missed_corner(const tl_room_member *member, const tl_trail *trail)
{
    uint32_t missed = trail->total - member->corners_seen;
    uint32_t first = missed < trail->count ? trail->count - missed : 0;
    tl_vec3 pos;
    if (first < trail->count && tl_world_last_move(member->room->world, member->entity, &pos) &&
        tl_length(tl_sub(pos, trail->corners[first])) <= SAME_CORNER_METRES)
        first++;
    return first;
}

tl_vec3 tl_room_member_first_stop(const tl_room_member *member, const tl_position *position)
{
    uint32_t first = first_missed_corner(member, &position->trail);
    return first < position->trail.count ? position->trail.corners[first] : position->pos;
}

/* A press may have pulled the player away from its path. If a wall now lies between, the player
 * first goes back the way that it came. Returns false if that move is refused. */
static bool return_from_presses(tl_room_member *member, tl_vec3 next)
{
    tl_press_detour *detour = &member->press_detour;
    bool must_return = detour->epoch == tl_world_epoch(member->room->world, member->entity) &&
                       !tl_room_member_way_is_clear(member, next) &&
                       tl_room_member_way_is_clear(member, detour->from);
    member->is_on_press_detour = false;
    return !must_return || submit_point(member, detour->from, NULL);
}

void tl_room_member_submit_position(tl_room_member *member, const tl_position *position)
{
    const tl_trail *trail = &position->trail;
    if (member->is_on_press_detour &&
        !return_from_presses(member, tl_room_member_first_stop(member, position)))
        return;
    uint32_t first = first_missed_corner(member, trail);
    if (trail->total > 0 || trail->count > 0)
        member->corners_seen = trail->total;
    member->move_count += trail->count - first;
    for (uint32_t i = first; i < trail->count; i++)
        if (!submit_point(member, trail->corners[i], NULL))
            return;
    submit_point(member, position->pos, position->has_yaw ? &position->yaw : NULL);
}

/* These two change both `fields`, which the world runs, and `value`, which the journal stores. */
static void set_pos(tl_arena *arena, tl_checked_command *command, tl_vec3 pos)
{
    command->value = tl_map_with(arena, &command->value, "pos", tl_vector(arena, pos));
    command->fields.pos = pos;
}

static void remove_move_from_press(tl_arena *arena, tl_checked_command *press)
{
    tl_value without_pos = tl_map_without(arena, &press->value, "pos");
    press->value = tl_map_without(arena, &without_pos, "yaw");
    press->fields.has_pos = false;
    press->fields.pos = (tl_vec3){0};
    press->fields.orientation = (tl_orientation){0};
}

/* A press that is out of order with the positions may lie round a corner, and must then not move
 * the player. A late one is near the recent path. An early one has overtaken a lost trail, and the
 * next trail will lead there. */
static bool is_press_round_corner(const tl_room_member *member, tl_vec3 pos)
{
    tl_world *world = member->room->world;
    const tl_press_detour *detour = &member->press_detour;
    bool can_return = !member->is_on_press_detour ||
                      detour->epoch != tl_world_epoch(world, member->entity) ||
                      way_is_clear(member, pos, detour->from);
    return !(can_return && tl_room_member_way_is_clear(member, pos)) &&
           (member->corners_seen > 0 ||
            tl_recent_path_has(&member->recent_path, world, member->entity, pos));
}

/* Checks the `pos` of a command, and notes where it takes the player. TL_OK lets the world judge
 * the move. */
static tl_status admit_pos(tl_room_member *member, tl_entity_id entity, tl_checked_command *command,
                           tl_error *err)
{
    tl_room *room = member->room;
    tl_vec3 from, to = command->fields.pos;
    bool is_press = tl_is_press(command->fields.op);
    if (!tl_world_last_move(room->world, entity, &from))
        return check_first_move(member, entity, to, err);
    if (is_press && is_press_round_corner(member, to))
        return TL_ERR_BLOCKED;
    if (!is_press && member->is_on_press_detour && !return_from_presses(member, to))
        return tl_fail(err, TL_ERR_BLOCKED, "the player has been put back");

    tl_speed_verdict verdict = tl_speed_enforce(member, entity, to, is_press);
    if (verdict == TL_SPEED_STANDING)
        set_pos(room->context->arena, command, from);
    else if (verdict != TL_SPEED_ALLOWED)
        return tl_fail(err, TL_ERR_LIMIT, TL_TOO_FAST_MESSAGE);
    uint32_t epoch = tl_world_epoch(room->world, entity);
    if (is_press && !(member->is_on_press_detour && member->press_detour.epoch == epoch))
        member->press_detour = (tl_press_detour){from, epoch};
    member->is_on_press_detour = is_press;
    return TL_OK;
}

void tl_room_member_submit_moving_command(tl_room_member *member, tl_checked_command *command)
{
    const tl_command *fields = &command->fields;
    tl_room *room = member->room;
    tl_sender sender = tl_room_member_sender(member);
    if (member->role != TL_ROLE_PLAYER) {
        tl_room_submit(room, command, sender);
        return;
    }

    /* The entity is found by name, as the world will find it. A backend may just have despawned it
     * and spawned it again, and then `member->entity` is out of date until the tick. */
    tl_entity_id entity = tl_world_find(room->world, member->name);
    uint32_t epoch = tl_world_epoch(room->world, entity);
    tl_speed_limiter before = member->player_session->speed_limiter;
    tl_error err;
    tl_status status = fields->has_pos && fields->epoch >= epoch
                           ? admit_pos(member, entity, command, &err)
                           : TL_OK;
    if (status != TL_OK && !tl_is_press(fields->op)) {
        if (fields->ref || status == TL_ERR_FORBIDDEN)
            tl_room_refuse(room, member->session, fields->ref, status, err.message);
        return;
    }
    if (status != TL_OK)
        remove_move_from_press(room->context->arena, command);
    if (fields->has_pos || fields->orientation.has_yaw || fields->orientation.has_rot)
        tl_budget_meter_input(member, TL_INPUT_MOVE);
    tl_room_submit(room, command, sender);
    if (tl_world_epoch(room->world, entity) != epoch)
        member->player_session->speed_limiter = before;
    else if (fields->op == TL_OP_MOVE && fields->has_pos && fields->epoch >= epoch &&
             tl_world_has_solids(room->world))
        tl_recent_path_add(&member->recent_path, fields->pos);
}
