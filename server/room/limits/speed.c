#include "room/limits/speed.h"

#include "common/stall_detector.h"

static tl_vec3 in_metres(tl_vec3 pos, tl_vec3 scale)
{
    return (tl_vec3){pos.x * scale.x, pos.y * scale.y, pos.z * scale.z};
}

/* The teleport is journalled like any other command, so a replay needs no clock. */
void tl_speed_teleport_back(tl_room_member *member, tl_vec3 pos)
{
    tl_arena *arena = member->room->context->arena;
    tl_value teleport =
        TL_MAP_OF(arena, {"op", tl_text("teleport")}, {"entity", tl_text(member->name)},
                  {"pos", tl_vector(arena, pos)}, {"reason", tl_text("too_fast")});
    tl_room_check_and_submit(member->room, &teleport, (tl_sender){.id = member->session});
}

static bool enforce_limit(tl_room_member *member, tl_entity_id entity, tl_vec3 to, bool is_press)
{
    const tl_room *room = member->room;
    tl_speed_limit limit;
    if (!tl_world_speed_limit(room->world, entity, &limit))
        return true;
    uint64_t now = tl_now();
    const tl_move_sample move = {
        .from = in_metres(limit.from, limit.scale),
        .to = in_metres(to, limit.scale),
        .max_speed = limit.max_speed,
        .epoch = tl_world_epoch(room->world, entity),
        .is_press = is_press,
        .now = now,
        .due = member->receive_stamp ? tl_receive_stamp_to_time(member->receive_stamp, now) : now,
        .burst = tl_duration(room->context->config->speed_burst)};
    tl_speed_verdict verdict =
        tl_speed_limiter_try_charge(&member->player_session->speed_limiter, &move);
    if (verdict == TL_SPEED_TOO_FAST)
        tl_speed_teleport_back(member, limit.from);
    return verdict == TL_SPEED_ALLOWED;
}

bool tl_speed_enforce_on_position(tl_room_member *member, tl_vec3 to)
{
    return enforce_limit(member, member->entity, to, false);
}

/* Changes both `fields`, which the world runs, and `value`, which the journal stores. */
static void remove_move_from_press(tl_arena *arena, tl_checked_command *press)
{
    tl_value without_pos = tl_map_without(arena, &press->value, "pos");
    press->value = tl_map_without(arena, &without_pos, "yaw");
    press->fields.has_pos = false;
    press->fields.pos = (tl_vec3){0};
    press->fields.orientation = (tl_orientation){0};
}

bool tl_speed_enforce_on_command(tl_room_member *member, tl_checked_command *command)
{
    const tl_command *fields = &command->fields;
    tl_room *room = member->room;
    if (member->role != TL_ROLE_PLAYER || !fields->has_pos)
        return true;

    /* The entity is found by name, as the world will find it. A backend may just have despawned it
     * and spawned it again, and then `member->entity` is out of date until the tick. */
    tl_entity_id entity = tl_world_find(room->world, member->name);
    bool world_will_ignore_move = (fields->entity && strcmp(fields->entity, member->name) != 0) ||
                                  fields->epoch < tl_world_epoch(room->world, entity);
    bool is_press = fields->op == TL_OP_INTERACT;
    if (world_will_ignore_move || enforce_limit(member, entity, fields->pos, is_press))
        return true;
    if (is_press)
        remove_move_from_press(room->context->arena, command);
    else if (fields->ref)
        tl_room_refuse(room, member->session, fields->ref, TL_ERR_LIMIT,
                       "the move is faster than the entity's `max_speed`");
    return is_press;
}
