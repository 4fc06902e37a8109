#include "room/limits/speed.h"

#include "schema/commands.h"

static tl_vec3 in_metres(tl_vec3 pos, tl_vec3 scale)
{
    return (tl_vec3){pos.x * scale.x, pos.y * scale.y, pos.z * scale.z};
}

/* A command like any other, so that a replay needs no clock. */
void tl_speed_put_back(tl_room_member *member, tl_vec3 pos)
{
    tl_arena *arena = member->room->venue->arena;
    tl_value teleport = tl_map();
    tl_map_add(arena, &teleport, "op", tl_text("teleport"));
    tl_map_add(arena, &teleport, "entity", tl_text(member->name));
    tl_map_add(arena, &teleport, "pos", tl_vector(arena, pos));
    tl_map_add(arena, &teleport, "reason", tl_text("too_fast"));
    tl_room_submit(member->room, &teleport, &(tl_sender){.id = member->session}, NULL);
}

static tl_speed_verdict judge(tl_room_member *member, tl_entity_id entity, tl_vec3 to,
                              bool is_press)
{
    const tl_room *room = member->room;
    tl_speed_limit limit;
    if (!tl_world_speed_limit(room->world, entity, &limit))
        return TL_SPEED_ALLOWED;
    uint64_t now = tl_now();
    const tl_move_sample stride = {
        .from = in_metres(limit.from, limit.scale),
        .to = in_metres(to, limit.scale),
        .max_speed = limit.max_speed,
        .epoch = tl_world_epoch(room->world, entity),
        .is_press = is_press,
        .now = now,
        .due = member->stamp ? tl_receive_stamp_to_time(member->stamp, now) : now,
        .burst = tl_duration(room->venue->config->speed_burst)};
    tl_speed_verdict verdict = tl_speed_limiter_check(&member->place->pace, &stride);
    if (verdict == TL_SPEED_TOO_FAST)
        tl_speed_put_back(member, limit.from);
    return verdict;
}

bool tl_speed_allows(tl_room_member *member, tl_vec3 to)
{
    return judge(member, member->entity, to, false) == TL_SPEED_ALLOWED;
}

static tl_value without_its_move(tl_arena *arena, const tl_value *press)
{
    tl_value rest = tl_map();
    for (uint32_t i = 0; i < press->size; i++) {
        const tl_member *field = &press->members[i];
        if (strcmp(field->key.text, "pos") != 0 && strcmp(field->key.text, "yaw") != 0)
            tl_map_add(arena, &rest, field->key.text, field->value);
    }
    return rest;
}

/* False where the world would not move it anyway. */
static bool read_move(const tl_room_member *member, tl_entity_id entity, const tl_value *value,
                      tl_command *command)
{
    const tl_world *world = member->room->world;
    tl_checker checker = {.arena = member->room->venue->arena};
    tl_speed_limit limit;
    return tl_world_speed_limit(world, entity, &limit) &&
           tl_command_read(&checker, value, true, command) && command->has_pos &&
           (!command->entity || strcmp(command->entity, member->name) == 0) &&
           command->epoch >= tl_world_epoch(world, entity);
}

bool tl_speed_screen(tl_room_member *member, tl_value *command)
{
    if (member->role != TL_ROLE_PLAYER)
        return true;
    /* By name, as the world will: a backend may just have spawned the entity anew. */
    tl_entity_id entity = tl_world_find(member->room->world, member->name);
    tl_command read;
    if (!read_move(member, entity, command, &read))
        return true;
    bool is_press = read.op == TL_OP_INTERACT;
    if (judge(member, entity, read.pos, is_press) == TL_SPEED_ALLOWED)
        return true;
    if (is_press)
        *command = without_its_move(member->room->venue->arena, command);
    else if (read.ref)
        tl_room_refuse(member->room, member->session, read.ref, TL_ERR_LIMIT,
                       "the move is faster than the entity's `max_speed`");
    return is_press;
}
