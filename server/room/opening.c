#include "room/opening.h"

#include "host/template_api.h"
#include "room/audience/webhook_feed.h"
#include "room/journal/room_journal.h"
#include "room/lifecycle.h"
#include "room/limits/last_positions.h"
#include "webhook/webhook.h"

typedef struct tl_room_opening {
    /* These belong to the job's thread while the job runs. */
    uv_work_t job;
    tl_storage *storage;
    const tl_config *config;
    tl_world_def world_def;            /* without its level, which a reload may free meanwhile */
    tl_world_template *world_template; /* retained for that reason */
    int64_t template_hash;
    char *name;
    tl_write_serial wait_for; /* recovery waits for this write, which follows the room's last */
    tl_recovery recovery;
    tl_status status;
    tl_error err;

    tl_room_opener *opener;
    tl_room *room; /* NULL once the opening has been abandoned */
    uint32_t room_number;
    bool is_for_deletion; /* if so, a room that is not stored is not created */
    tl_mailbox deferred;  /* only `unsent` is used */
} room_opening;

static void restore_history(tl_history *history, const tl_recovery *recovery)
{
    const tl_checkpoint_header *header = &recovery->playback.header;
    if (header->has_reader)
        tl_history_add_reader(history, header->keeps_all ? UINT64_MAX : TL_DEFAULT_EVENTS);
    int64_t journal_time = tl_journal_clock_now(recovery->clock);
    uint64_t now = tl_now();
    for (size_t i = recovery->history.count; i-- > 0;) {
        const tl_recovered_events *batch = &recovery->history.items[i];
        uint64_t time = now - (uint64_t)(journal_time - batch->time) * TL_MILLISECOND;
        for (tl_record_reader in = {.rest = tl_bytes_of(&batch->events)}; tl_record_has_more(&in);)
            tl_history_add(history, tl_stored_event_read(&in), time);
    }
}

/* A room restored from a backup needs a new incarnation, because clients may have seen later `seq`
 * numbers than the backup holds. The webhook still gets the old incarnation's events. */
static void replace_incarnation(tl_room *room, const tl_store *store)
{
    if (room->context->webhook)
        tl_webhook_feed_store_backlog(room, store->max_backlog_part_bytes);
    tl_history_close(&room->history);
    tl_room_start_incarnation(room, room->world);
}

static void restore_room(tl_room *room, tl_recovery *recovery, const tl_storage *storage)
{
    const tl_checkpoint_header *header = &recovery->playback.header;
    tl_room_start_incarnation(room, recovery->playback.world);
    memcpy(room->incarnation, header->incarnation, sizeof room->incarnation);
    recovery->playback.world = NULL;
    if (!room->world_override && header->has_world_override) {
        tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
        room->world_override =
            tl_world_override_create(arena, tl_value_copy(arena, &recovery->playback.level.value));
    }

    /* A guest's name should not be used again, because a world remembers players by name. Each
     * guest caused at least one event, so the numbering goes on from the `seq`. */
    room->last_guest_number = tl_world_seq(room->world);
    tl_last_positions_assume_absence(&room->last_positions,
                                     recovery->seconds_closed + room->context->config->speed_burst);
    if (recovery->reloaded)
        tl_room_report_reload(room, recovery->playback.reload_counts);
    restore_history(&room->history, recovery);
    if (room->context->webhook)
        tl_webhook_feed_send_missed(room);
    if (recovery->newest <= storage->store->last_copied_entry || header->is_restored)
        replace_incarnation(room, storage->store);
}

tl_status tl_room_open_recovered(tl_room *room, tl_commit_queue *queue, tl_recovery *recovery,
                                 tl_world *fresh, tl_error *err)
{
    tl_status status = TL_OK;
    if (recovery->newest) {
        tl_world_destroy(fresh);
        restore_room(room, recovery, queue->storage);
    } else if (fresh) {
        tl_room_start_incarnation(room, fresh);
    } else {
        status = tl_room_create_world(room, err);
    }
    if (status == TL_OK && (status = tl_room_journal_open(queue, room, recovery, err)) != TL_OK)
        tl_room_fail(room, status, err->message);
    tl_recovery_release(recovery);

    /* Ahead of the first join, this tick removes the players who were connected before a crash, and
     * runs the real timers that came due while the room was closed. */
    if (status == TL_OK &&
        (room->journal->segment.must_end ||
         tl_world_next_real_timer(room->world) <= tl_world_unix_time(room->world)))
        tl_room_tick(room);
    if (status == TL_OK && !room->world)
        return tl_fail(err, TL_ERR_STORAGE, "the room failed in its first tick");
    return status;
}

/* Runs on a thread of libuv's pool. */
static void recover_room(uv_work_t *job)
{
    room_opening *opening = job->data;
    if (tl_journal_writer_wait(opening->storage->writer, opening->wait_for))
        opening->status =
            tl_recover(opening->storage->store, opening->config, &opening->world_def,
                       opening->template_hash, opening->name, &opening->recovery, &opening->err);
    else
        opening->status =
            tl_fail(&opening->err, TL_ERR_STORAGE, "the server cannot store anything now");
}

/* If `status` is an error, the deferred joins to this room are refused with it. At shutdown all
 * deferred joins are refused, including those that a waiting session slot made to other rooms. */
static void handle_deferred_messages(room_opening *opening, tl_status status, const char *reason)
{
    tl_room_opener *opener = opening->opener;
    tl_worker_context *context = opening->room->context;
    opening->room->opening = NULL;
    for (size_t i = 0; i < opener->slots.capacity; i++)
        if (opener->slots.items[i].opening == opening)
            opener->slots.items[i].opening = NULL;

    /* A room that was not read cannot be deleted, or else the webhook would lose its events. */
    bool skips_deletions = status == TL_ERR_SHUTDOWN && context->webhook;
    tl_buffer *deferred = &opening->deferred.unsent;
    tl_thread_message message;
    opener->just_opened = opening->room;
    for (size_t at = 0; at < deferred->size; at += sizeof message + message.size) {
        memcpy(&message, deferred->bytes + at, sizeof message);
        if (message.kind == TL_MESSAGE_JOIN && status != TL_OK &&
            (message.detail == opening->room_number || status == TL_ERR_SHUTDOWN))
            tl_worker_context_disconnect(context, message.session, status, reason, NULL);
        else if (!(message.kind == TL_MESSAGE_DELETE_ROOM && skips_deletions))
            opener->handler(opener->handler_data, &message, deferred->bytes + at + sizeof message);
    }
    opener->just_opened = NULL;
    tl_buffer_release(deferred);
}

/* Changes the recovered world to the current limits and world file. */
static tl_status update_recovered_world(room_opening *opening)
{
    const tl_room *room = opening->room;
    tl_world_def def = tl_room_world_def(room);
    if (!room->world_override && opening->recovery.playback.header.has_world_override)
        def.level = NULL; /* it keeps the world file that it was stored with */
    return tl_recovery_update(&opening->recovery, &def, tl_room_level_blob(room)->hash,
                              &opening->err);
}

static tl_status finish_opening(room_opening *opening)
{
    tl_status status = opening->status;
    if (status == TL_OK && opening->is_for_deletion && !opening->recovery.newest)
        return TL_OK;
    if (status == TL_OK)
        status = update_recovered_world(opening);
    if (status == TL_OK)
        return tl_room_open_recovered(opening->room, opening->opener->commit_queue,
                                      &opening->recovery, NULL, &opening->err);
    tl_log_rate_limited(&opening->room->context->warnings, "cannot open room %s: %s",
                        tl_quote(opening->name).text, opening->err.message);
    return status;
}

static void on_room_recovered(uv_work_t *job, int cancelled)
{
    (void)cancelled;
    room_opening *opening = job->data;
    if (opening->room)
        handle_deferred_messages(opening, finish_opening(opening), opening->err.message);
    tl_recovery_release(&opening->recovery);
    tl_world_template_destroy(opening->world_template);
    free(opening->name);
    free(opening);
}

static void start_opening(tl_room_opener *opener, tl_room *room, uint32_t room_number)
{
    tl_storage *storage = opener->commit_queue->storage;
    room_opening *opening = room->opening = TL_NEW(room_opening, 1);
    *opening = (room_opening){
        .job.data = opening,
        .storage = storage,
        .config = room->context->config,
        .world_def = room->context->world_def,
        .world_template = tl_world_template_retain(room->context->world_def.world_template),
        .template_hash = room->context->level_blob.hash,
        .name = tl_strdup(room->name),
        .wait_for = tl_journal_writer_progress(storage->writer).submitted,
        .opener = opener,
        .room = room,
        .room_number = room_number,
        .deferred.unsent.allocator = tl_aborting_allocator,
    };
    opening->world_def.level = NULL;
    uv_queue_work(opener->loop, &opening->job, recover_room, on_room_recovered);
}

void tl_room_opener_defer(tl_room_opener *opener, tl_room *room, const tl_thread_message *message,
                          const uint8_t *body)
{
    if (!room->opening)
        start_opening(opener, room, message->detail);
    tl_mailbox_write(&room->opening->deferred, *message, body);
}

void tl_room_opener_defer_join(tl_room_opener *opener, tl_room *room, tl_role role,
                               const tl_thread_message *join, const uint8_t *body)
{
    tl_room_opener_defer(opener, room, join, body);
    uint32_t slot = tl_session_slot_of(join->session);
    TL_RESERVE_ZEROED(opener->slots, (size_t)slot + 1);
    opener->slots.items[slot] = (tl_waiting_slot){room->opening, .role = role};
}

/* Later sessions in the same slot wait as well, so that a slot never has two members at once. */
bool tl_room_opener_defer_if_waiting(tl_room_opener *opener, const tl_thread_message *message,
                                     const uint8_t *body)
{
    uint32_t index = tl_session_slot_of(message->session);
    if (index >= opener->slots.capacity || !opener->slots.items[index].opening)
        return false;
    tl_waiting_slot *slot = &opener->slots.items[index];
    tl_worker_context *context = opener->commit_queue->context;
    bool is_packet =
        message->kind == TL_MESSAGE_PACKET || message->kind == TL_MESSAGE_OVERSIZED_PACKET;
    if (!is_packet ||
        slot->deferred_bytes <= tl_connection_limits_of(context->config, slot->role)->backlog) {
        slot->deferred_bytes += sizeof *message + message->size;
        tl_mailbox_write(&slot->opening->deferred, *message, body);
    } else if (!tl_is_position(body, message->size)) {
        tl_worker_context_disconnect(context, message->session, TL_ERR_LIMIT,
                                     TL_JOIN_BACKLOG_MESSAGE, NULL);
    }
    return true;
}

bool tl_room_opener_defer_deletion(tl_room_opener *opener, tl_room *room,
                                   const tl_thread_message *message, const uint8_t *body)
{
    tl_webhook *webhook = room->context->webhook;
    if (webhook && !room->opening && !room->world && opener->just_opened != room) {
        start_opening(opener, room, message->detail);
        room->opening->is_for_deletion = true;
    }
    if (room->opening) {
        tl_room_opener_defer(opener, room, message, body);
        return true;
    }
    if (webhook && room->world)
        room->journal->must_store_webhook_backlog = true;
    else if (webhook)
        tl_webhook_store_gap(webhook, room->name); /* the room was not stored, or cannot be read */
    opener->just_opened = NULL;
    return false;
}

void tl_room_abandon_opening(tl_room *room)
{
    room_opening *opening = room->opening;
    handle_deferred_messages(opening, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    opening->room = NULL;
}
