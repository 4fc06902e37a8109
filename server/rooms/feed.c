#define TL_FEEDING
#include "rooms/room.h"

tl_status tl_room_submit(tl_room *room, const tl_value *command, const tl_sender *sender,
                         tl_error *err)
{
    return tl_world_submit(room->world, command, sender, err);
}

tl_status tl_room_move(tl_room *room, tl_entity_id entity, tl_vec3 pos, const double *yaw,
                       tl_error *err)
{
    return tl_world_move(room->world, entity, pos, yaw, err);
}

void tl_room_refuse(tl_room *room, uint64_t sender, const tl_value *ref, tl_status status,
                    const char *message)
{
    tl_world_refuse(room->world, sender, ref, status, message);
}

void tl_room_disconnect(tl_room *room, uint64_t sender)
{
    tl_world_disconnect(room->world, sender);
}

void tl_room_skip(tl_room *room, uint64_t ticks)
{
    tl_world_skip(room->world, ticks);
}

tl_status tl_room_step(tl_room *room)
{
    return tl_world_step(room->world);
}
