#include "room/journal/room_journal.h"

#include "room/audience/webhook_feed.h"
#include "webhook/webhook.h"

enum {
    FULL_BATCH_SIZE = 256 << 10,
    MAX_ENTRY_MIB = 900 /* SQLite takes no row over 1 GB */
};

/* A segment (a checkpoint and the batches after it) must stay quick to replay. The store drops
 * history one segment at a time, so a segment should also span only a fraction of --history. */
#define MAX_SEGMENT_TICK_TIME TL_SECOND
enum { MAX_SEGMENT_SIZE = 16 << 20, SEGMENTS_PER_HISTORY = 4 };

/* To amortize checkpoints, a segment runs to these multiples of its checkpoint's size and cost. */
enum { MIN_SIZE_MULTIPLE = 4, MIN_TIME_MULTIPLE = 20 };

/* If the store needs a round trip to read each batch, a quick takeover matters more than space, so
 * a segment with many batches may end at 1/MIN_SIZE_FRACTION of its checkpoint's size. */
enum { MIN_SIZE_FRACTION = 4 };

static tl_checkpoint_header checkpoint_header_of(const tl_room *room)
{
    tl_checkpoint_header header = {.limits = room->context->config->limits,
                                   .has_reader = room->history.has_reader,
                                   .keeps_all = room->history.keeps_all,
                                   .has_world_override = room->world_override != NULL,
                                   .clock_lead = room->clock.lead};
    memcpy(header.incarnation, room->incarnation, sizeof header.incarnation);
    return header;
}

static bool is_checkpoint_due(const tl_room *room)
{
    const tl_open_segment *segment = &room->journal->segment;
    if (segment->must_end || segment->header.has_reader != room->history.has_reader ||
        segment->header.keeps_all != room->history.keeps_all)
        return true;

    uint64_t age = tl_now() - segment->started_at;
    uint64_t min_time = MIN_TIME_MULTIPLE * segment->checkpoint_duration;
    uint32_t max_batches = room->journal->commit_queue->storage->store->max_segment_batches;
    bool has_many_batches = max_batches && segment->batch_count >= max_batches && age >= min_time &&
                            segment->size >= segment->checkpoint_size / MIN_SIZE_FRACTION;
    bool is_old = age >= TL_SECOND && age >= min_time &&
                  age >= tl_duration(room->context->config->history / SEGMENTS_PER_HISTORY);
    bool is_slow_to_replay =
        segment->tick_time >= MAX_SEGMENT_TICK_TIME && segment->tick_time >= min_time;
    bool is_large = segment->size >= MAX_SEGMENT_SIZE &&
                    segment->size >= MIN_SIZE_MULTIPLE * segment->checkpoint_size;
    return has_many_batches || is_old || is_slow_to_replay || is_large;
}

static tl_store_entry entry_of(const tl_room *room, tl_store_entry_kind kind)
{
    return (tl_store_entry){kind, room->name, tl_journal_clock_now(room->journal->clock),
                            tl_world_tick(room->world), .seq = tl_world_published_seq(room->world)};
}

static tl_store_entry batch_entry_of(const tl_room *room)
{
    const tl_journal *batch = &room->journal->batch;
    tl_store_entry entry = entry_of(room, TL_ENTRY_BATCH);
    memcpy(entry.incarnation, room->incarnation, sizeof entry.incarnation);
    entry.events = tl_bytes_of(&batch->events);
    entry.body = (tl_bytes){batch->records.bytes, batch->complete_size};
    return entry;
}

static size_t batch_size(const tl_room_journal *journal)
{
    return journal->batch.events.size + journal->batch.complete_size;
}

static tl_status check_entry_size(size_t size, const char *what, tl_error *err)
{
    if (size >> 20 < MAX_ENTRY_MIB)
        return TL_OK;
    return tl_fail(err, TL_ERR_LIMIT, "%s is too large to store: the limit is %d MiB", what,
                   MAX_ENTRY_MIB);
}

static void submit_batch(tl_room *room, tl_mailbox *held_output)
{
    tl_room_journal *journal = room->journal;
    tl_store_entry entry = batch_entry_of(room);
    tl_commit_queue_submit(journal->commit_queue, &entry, 1, held_output);
    journal->segment.batch_count++;
    journal->segment.size += batch_size(journal);
    tl_journal_drop_batch(&journal->batch);
}

/* The entries form one transaction, so a restart or a reload is never stored without its result. */
static void submit_batch_with_checkpoint(tl_room *room, tl_store_entry checkpoint)
{
    tl_room_journal *journal = room->journal;
    tl_store_entry entries[3];
    size_t count = 0;
    if (journal->segment.has_new_level)
        entries[count++] = (tl_store_entry){TL_ENTRY_LEVEL, .level_hash = journal->level_hash,
                                            .body = tl_bytes_of(&tl_room_level_blob(room)->bytes)};
    if (journal->batch.complete_size > 0)
        entries[count++] = batch_entry_of(room);
    entries[count++] = checkpoint;
    tl_commit_queue_submit(journal->commit_queue, entries, count, &journal->held_output);
    tl_journal_drop_batch(&journal->batch);
    tl_journal_begin_segment(&journal->batch);
}

/* Ends the current segment and starts the next. */
static tl_status write_checkpoint(tl_room *room, tl_store_entry_kind kind, tl_error *err)
{
    tl_open_segment next = {.header = checkpoint_header_of(room), .started_at = tl_now()};
    tl_buffer state = {.allocator = tl_aborting_allocator};
    tl_status status = tl_checkpoint_write(&state, &next.header, room->world, err);
    if (status == TL_OK)
        status = check_entry_size(state.size, "the room's state", err);
    if (status == TL_OK) {
        tl_store_entry checkpoint = entry_of(room, kind);
        checkpoint.level_hash = room->journal->level_hash;
        checkpoint.body = tl_bytes_of(&state);
        submit_batch_with_checkpoint(room, checkpoint);
        next.checkpoint_duration = tl_now() - next.started_at;
        next.checkpoint_size = state.size;
        room->journal->segment = next;
    }
    tl_buffer_release(&state);
    return status;
}

void tl_room_journal_add_events(tl_room *room)
{
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(room->world, i)); i++)
        if (event->seq)
            tl_stored_event_write(
                &room->journal->batch.events,
                tl_event_encoder_encode_stored(&room->context->encoder, i, event));
}

tl_status tl_room_journal_end_tick(tl_room *room, tl_error *err)
{
    tl_room_journal *journal = room->journal;
    journal->segment.tick_time += room->last_tick_duration;
    if (check_entry_size(batch_size(journal), "one tick", err) != TL_OK)
        return TL_ERR_LIMIT;
    if (is_checkpoint_due(room))
        return write_checkpoint(room, TL_ENTRY_CHECKPOINT, err);
    if (journal->held_output.unsent.size > 0 || batch_size(journal) >= FULL_BATCH_SIZE)
        submit_batch(room, &journal->held_output);
    return TL_OK;
}

void tl_room_journal_flush(tl_room *room)
{
    /* Any output that is held belongs to the coming tick, so it stays until that tick's batch. */
    if (room->journal->batch.complete_size > 0)
        submit_batch(room, NULL);
}

/* Records what recovery did to the world after its last stored tick. */
static void record_recovery(tl_room *room, const tl_recovery *recovery)
{
    tl_room_journal *journal = room->journal;
    if (tl_world_unix_time(room->world) > 0)
        tl_journal_time(&journal->batch, room->world, room->clock.lead);
    if (recovery->restarted)
        tl_journal_record(&journal->batch, TL_RECORD_RESTART, 0);
    if (recovery->has_new_limits) {
        tl_value limits = tl_limits_to_value(&room->context->config->limits, room->context->arena);
        tl_journal_record(&journal->batch, TL_RECORD_LIMITS, 0);
        tl_record_write_value(&journal->batch.records, &limits);
    }
    const tl_checkpoint_header *stored = &journal->segment.header;
    journal->segment.must_end =
        recovery->restarted || recovery->has_new_limits ||
        (recovery->newest && stored->has_world_override != (room->world_override != NULL)) ||
        strcmp(room->incarnation, stored->incarnation) != 0;
    if (recovery->reloaded)
        tl_room_record_reload(room);
}

tl_status tl_room_journal_open(tl_commit_queue *queue, tl_room *room, const tl_recovery *recovery,
                               tl_error *err)
{
    bool is_new_room = !recovery->newest;
    tl_room_journal *journal = room->journal = TL_NEW(tl_room_journal, 1);
    *journal = (tl_room_journal){
        .commit_queue = queue,
        .room = room,
        .index = queue->journals.count,
        .batch.records.allocator = tl_aborting_allocator,
        .batch.events.allocator = tl_aborting_allocator,
        .held_output.unsent.allocator = tl_aborting_allocator,
        .level_hash = tl_room_level_blob(room)->hash,
        .clock = recovery->clock,
        .segment = {recovery->playback.header, tl_now(), .has_new_level = is_new_room},
    };
    TL_PUSH(queue->journals, journal);
    room->outbox = &journal->held_output;
    record_recovery(room, recovery);
    return is_new_room ? write_checkpoint(room, TL_ENTRY_CHECKPOINT, err) : TL_OK;
}

void tl_room_journal_close(tl_room *room, bool with_checkpoint)
{
    tl_room_journal *journal = room->journal;
    tl_commit_queue *queue = journal->commit_queue;
    bool is_stored =
        with_checkpoint && write_checkpoint(room, TL_ENTRY_FINAL_CHECKPOINT, NULL) == TL_OK;
    if (!is_stored) {
        tl_discard_unstored_output(room->context, &journal->held_output.unsent);
        tl_commit_queue_submit(queue, NULL, 0, &journal->held_output);
    }
    if (journal->must_store_webhook_backlog && is_stored)
        tl_webhook_feed_store_backlog(room, queue->storage->store->max_backlog_part_bytes);
    else if (journal->must_store_webhook_backlog)
        tl_webhook_store_gap(room->context->webhook, room->name);

    TL_REMOVE_INDEXED(queue->journals, journal);
    tl_journal_release(&journal->batch);
    tl_buffer_release(&journal->held_output.unsent);
    free(journal);
    room->journal = NULL;
    room->outbox = room->context->outbox;
}
