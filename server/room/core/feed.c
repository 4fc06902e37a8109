#define TL_FEED_IMPLEMENTATION
#include "room/core/journal_state.h"

#include <inttypes.h>

void tl_room_update_time(tl_room *room)
{
    double before = tl_world_unix_time(room->world);
    tl_world_set_unix_time(room->world, tl_room_clock_read(&room->clock), NULL);
    room->clock_read_at = tl_coarse_now();
    if (room->journal && tl_world_unix_time(room->world) != before)
        tl_journal_time(&room->journal->batch, room->world, room->clock.lead);

    if (room->clock.lead > 0 && !room->warned_of_clock)
        tl_log_rate_limited(&room->context->warnings,
                            "room %s is %" PRIu64 " s ahead of this machine's clock, because its "
                            "`unix_time` never goes back",
                            tl_quote(room->name).text, room->clock.lead);
    room->warned_of_clock = room->clock.lead > 0;
}

void tl_room_check_command(tl_room *room, const tl_value *value, tl_sender sender,
                           tl_checked_command *out)
{
    out->value = *value;
    out->status = tl_world_check_command(room->world, value, &sender, room->context->arena,
                                         &out->fields, &out->err);
}

void tl_room_submit(tl_room *room, const tl_checked_command *command, tl_sender sender)
{
    /* A malformed command is never journalled, because it may be a misspelt hello with a token. A
     * valid one is journalled even if it fails, because it may have used up an idempotency key. */
    if (command->status != TL_OK) {
        tl_room_refuse(room, sender.id, command->fields.ref, command->status, command->err.message);
        return;
    }
    if (tl_coarse_now() != room->clock_read_at) /* a tick may have thousands of commands */
        tl_room_update_time(room);
    tl_world_submit_checked(room->world, &command->fields, &sender);
    if (room->journal)
        tl_journal_command(&room->journal->batch, &command->value, &sender);
}

void tl_room_check_and_submit(tl_room *room, const tl_value *value, tl_sender sender)
{
    tl_checked_command command;
    tl_room_check_command(room, value, sender, &command);
    tl_room_submit(room, &command, sender);
}

tl_status tl_room_choose_start(tl_room *room, const tl_start_def *def, tl_start *out, tl_error *err)
{
    tl_status status = tl_world_choose_start(room->world, def, out, err);
    if (room->journal && status == TL_OK && out->source == TL_START_SPAWN_POINT)
        tl_journal_start(&room->journal->batch, room->world, out->spawn_point);
    return status;
}

tl_status tl_room_add_player(tl_room *room, const tl_value *fields, uint64_t sender, tl_error *err)
{
    tl_room_update_time(room);
    tl_status status = tl_world_join(room->world, fields, sender, err);
    if (room->journal)
        tl_journal_join(&room->journal->batch, fields, sender);
    return status;
}

tl_status tl_room_move(tl_room *room, tl_entity_id entity, tl_vec3 pos, const double *yaw,
                       tl_error *err)
{
    tl_status status = tl_world_move_player(room->world, entity, pos, yaw, err);
    if (room->journal && (status == TL_OK || status == TL_ERR_BLOCKED))
        tl_journal_move(&room->journal->batch, room->world, entity, pos, yaw);
    return status;
}

/* A refusal changes no state, so it is not recorded. */
void tl_room_refuse(tl_room *room, uint64_t sender, const tl_value *ref, tl_status status,
                    const char *reason)
{
    tl_world_refuse(room->world, sender, ref, status, reason);
}

void tl_room_disconnect(tl_room *room, uint64_t sender)
{
    tl_room_update_time(room);
    tl_world_disconnect(room->world, sender);
    if (room->journal)
        tl_journal_record(&room->journal->batch, TL_RECORD_DISCONNECT, sender);
}

void tl_room_skip(tl_room *room, uint64_t ticks)
{
    tl_world_skip(room->world, ticks);
    if (room->journal && ticks > 0)
        tl_journal_record(&room->journal->batch, TL_RECORD_SKIP, ticks);
}

tl_status tl_room_step(tl_room *room)
{
    tl_room_update_time(room);
    tl_status status = tl_world_step(room->world);
    if (room->journal && status == TL_OK)
        tl_journal_end_tick(&room->journal->batch, room->world);
    return status;
}

void tl_room_record_reload(tl_room *room)
{
    tl_room_journal *journal = room->journal;
    journal->level_hash = tl_room_level_blob(room)->hash;
    tl_journal_record(&journal->batch, TL_RECORD_RELOAD, (uint64_t)journal->level_hash);
    journal->segment.must_end = journal->segment.has_new_level = true;
}

tl_status tl_room_reload(tl_room *room, const tl_revision *revision, tl_error *err)
{
    tl_status status = tl_world_reload(room->world, revision, err);
    if (room->journal && status == TL_OK)
        tl_room_record_reload(room);
    return status;
}
