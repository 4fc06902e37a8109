#define TL_FEEDING
#include "room/journal/commit_queue.h"

tl_status tl_room_submit(tl_room *room, const tl_value *command, const tl_sender *sender,
                         tl_error *err)
{
    tl_status status = tl_world_submit(room->world, command, sender, err);
    if (room->kept)
        tl_room_journal_note_command(room, command, sender, status);
    return status;
}

tl_status tl_room_add_player(tl_room *room, const tl_value *fields, uint64_t sender, tl_error *err)
{
    tl_status status = tl_world_join(room->world, fields, sender, err);
    if (room->kept)
        tl_journal_join(&room->kept->journal, fields, sender);
    return status;
}

tl_status tl_room_move(tl_room *room, tl_entity_id entity, tl_vec3 pos, const double *yaw,
                       tl_error *err)
{
    if (!room->kept)
        return tl_world_move(room->world, entity, pos, yaw, err);
    tl_status status = tl_world_move(room->world, entity, pos, yaw, err);
    if (status == TL_OK)
        tl_journal_move(&room->kept->journal, room->world, entity, pos, yaw);
    return status;
}

void tl_room_refuse(tl_room *room, uint64_t sender, const tl_value *ref, tl_status status,
                    const char *message)
{
    tl_world_refuse(room->world, sender, ref, status, message);
}

void tl_room_disconnect(tl_room *room, uint64_t sender)
{
    tl_world_disconnect(room->world, sender);
    if (room->kept)
        tl_journal_record(&room->kept->journal, TL_RECORD_DISCONNECT, sender);
}

void tl_room_skip(tl_room *room, uint64_t ticks)
{
    tl_world_skip(room->world, ticks);
    if (room->kept && ticks > 0)
        tl_journal_record(&room->kept->journal, TL_RECORD_SKIP, ticks);
}

tl_status tl_room_step(tl_room *room)
{
    tl_status status = tl_world_step(room->world);
    if (room->kept && status == TL_OK)
        tl_journal_step(&room->kept->journal, room->world, room->venue->arena);
    return status;
}

tl_status tl_room_reload(tl_room *room, const tl_revision *revision, tl_error *err)
{
    tl_status status = tl_world_reload(room->world, revision, err);
    if (room->kept && status == TL_OK)
        tl_room_journal_note_reload(room);
    return status;
}
