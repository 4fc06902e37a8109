/* Opening a stored room without holding up the others. */
#include "room/journal/commit_queue.h"

#include "room/audience/webhook_feed.h"
#include "webhook/webhook.h"

struct tl_opening {
    /* The job's, while it runs. */
    uv_work_t job;
    tl_storage *storage;
    const tl_config *config;
    tl_world_def world_def; /* without a level, for a reload may free that meanwhile */
    char *name;
    tl_write_serial after; /* the room's own last entries may still be on their way */
    tl_recovery recovery;
    tl_status status;
    tl_error why;

    tl_commit_queue *keeper;
    tl_room *room;        /* NULL once it has been abandoned */
    uint32_t number;      /* of the room */
    bool is_for_deletion; /* then a room that is not stored is not made */
    tl_mailbox waiting;   /* only its drafts */
};

static void refill_history(tl_history *history, const tl_recovery *recovery)
{
    const tl_checkpoint_header *heading = &recovery->playback.header;
    if (heading->has_reader)
        tl_history_add_reader(history, heading->keeps_all ? UINT64_MAX : TL_DEFAULT_EVENTS);
    int64_t journal_time = tl_journal_clock_now(recovery->clock);
    uint64_t now = tl_now();
    for (size_t i = recovery->history.count; i-- > 0;) {
        const tl_recovered_events *page = &recovery->history.items[i];
        uint64_t time = now - (uint64_t)(journal_time - page->time) * TL_MILLISECOND;
        for (tl_record_reader in = {.rest = tl_bytes_of(&page->events)}; tl_record_has_more(&in);) {
            tl_stored_event event = tl_stored_event_read(&in);
            tl_history_add(history, (tl_history_event){event.seq, event.kind, event.bytes.at,
                                                       event.bytes.size, time});
        }
    }
}

/* The last one ends as a deleted room does, so the webhook still gets what it is owed. */
static void begin_incarnation(tl_room *room, const tl_store *store)
{
    if (room->venue->webhook)
        tl_store_webhook_backlog(room, store->max_backlog_part_bytes);
    tl_history_close(&room->history);
    tl_room_adopt(room, room->world);
}

static void take_up(tl_room *room, tl_recovery *recovery, const tl_storage *storage)
{
    tl_room_adopt(room, recovery->playback.world);
    recovery->playback.world = NULL;
    if (!room->own && recovery->playback.header.own_world) {
        tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
        room->own =
            tl_own_world_create(arena, tl_value_copy(arena, &recovery->playback.level.value));
    }
    /* Made-up names must not come round again, for a world remembers players by name. */
    room->names_made_up = tl_world_seq(room->world);
    tl_trails_begin(&room->places.trails,
                    recovery->seconds_closed + room->venue->config->speed_burst);
    if (recovery->reloaded)
        tl_room_log_revision(room, recovery->playback.reload_counts);
    memcpy(room->incarnation, recovery->playback.header.incarnation, sizeof room->incarnation);
    refill_history(&room->history, recovery);
    if (room->venue->webhook)
        tl_remind_webhook(room);
    if (recovery->newest <= storage->last_copied_entry || recovery->playback.header.is_restored)
        begin_incarnation(room, storage->store);
}

tl_status tl_commit_queue_adopt(tl_commit_queue *keeper, tl_room *room, tl_recovery *recovery,
                                tl_world *fresh, tl_error *err)
{
    tl_status status = TL_OK;
    if (recovery->newest) {
        tl_world_destroy(fresh);
        take_up(room, recovery, keeper->def.storage);
    } else if (fresh) {
        tl_room_adopt(room, fresh);
    } else {
        status = tl_room_load(room, err);
    }
    if (status == TL_OK && (status = tl_room_journal_begin(keeper, room, recovery, err)) != TL_OK)
        tl_room_fail(room, status, err->message);
    tl_recovery_release(recovery);

    /* So that the first to join finds nobody left over from before. */
    if (status == TL_OK && room->kept->chapter.must_end)
        tl_room_tick(room);
    if (status == TL_OK && !room->world)
        return tl_fail(err, TL_ERR_STORAGE, "the room failed in its first tick");
    return status;
}

static void recover(uv_work_t *job)
{
    tl_opening *self = job->data;
    if (tl_journal_writer_wait(self->storage->writer, self->after))
        self->status = tl_recover(self->storage->store, self->config, &self->world_def, self->name,
                                  &self->recovery, &self->why);
    else
        self->status = tl_fail(&self->why, TL_ERR_STORAGE, "the server cannot store anything now");
}

/* With a `refusal`, the hellos for this room get that instead, and at a shutdown all do. */
static void hand_over_letters(tl_opening *self, tl_status refusal, const char *message)
{
    tl_commit_queue *keeper = self->keeper;
    self->room->opening = NULL;
    for (size_t i = 0; i < keeper->waiters.capacity; i++)
        if (keeper->waiters.items[i].opening == self)
            keeper->waiters.items[i].opening = NULL;

    tl_buffer *letters = &self->waiting.unsent;
    tl_thread_message letter;
    keeper->just_opened = self->room;
    for (size_t at = 0; at < letters->size; at += sizeof letter + letter.size) {
        memcpy(&letter, letters->bytes + at, sizeof letter);
        if (letter.kind == TL_MESSAGE_JOIN && refusal != TL_OK &&
            (letter.detail == self->number || refusal == TL_ERR_SHUTDOWN))
            tl_worker_context_dismiss(keeper->def.venue, letter.session, refusal, message, NULL);
        else if (letter.kind != TL_MESSAGE_DELETE_ROOM || refusal != TL_ERR_SHUTDOWN ||
                 !keeper->def.venue->webhook) /* whose events it would take with it */
            keeper->def.read(keeper->def.runner, &letter, letters->bytes + at + sizeof letter);
    }
    keeper->just_opened = NULL;
    tl_buffer_release(letters);
}

static tl_status bring_up_to_date(tl_opening *self)
{
    const tl_own_world *own = self->room->own;
    tl_world_def def = tl_room_world_def(self->room);
    if (!own && self->recovery.playback.header.own_world)
        def.level = NULL;
    return tl_recovery_update(&self->recovery, &def,
                              own ? own->edition.hash : self->keeper->edition.hash, &self->why);
}

static void settle_in(tl_opening *self)
{
    tl_commit_queue *keeper = self->keeper;
    tl_worker_context *venue = keeper->def.venue;
    tl_status status = self->status;
    if (status == TL_OK && self->is_for_deletion && !self->recovery.newest) {
        hand_over_letters(self, TL_OK, NULL);
        return;
    }
    if (status == TL_OK)
        status = bring_up_to_date(self);
    if (status == TL_OK)
        status = tl_commit_queue_adopt(keeper, self->room, &self->recovery, NULL, &self->why);
    else
        tl_log_rate_limited(&venue->warnings, "cannot open room %s: %s", tl_quote(self->name).text,
                            self->why.message);
    hand_over_letters(self, status, self->why.message);
}

static void finish(uv_work_t *job, int cancelled)
{
    (void)cancelled;
    tl_opening *self = job->data;
    if (self->room)
        settle_in(self);
    tl_recovery_release(&self->recovery);
    free(self->name);
    free(self);
}

tl_opening *tl_commit_queue_begin_opening(tl_commit_queue *keeper, tl_room *room, uint32_t number)
{
    if (room->opening)
        return room->opening;
    tl_opening *self = room->opening = TL_NEW(tl_opening, 1);
    *self = (tl_opening){
        .job.data = self,
        .storage = keeper->def.storage,
        .config = room->venue->config,
        .world_def = room->venue->world_def,
        .name = tl_must_alloc(strdup(room->name)),
        .after = tl_journal_writer_progress(keeper->def.storage->writer).submitted,
        .keeper = keeper,
        .room = room,
        .number = number,
        .waiting.unsent.allocator = tl_aborting_allocator,
    };
    self->world_def.level = NULL;
    uv_queue_work(keeper->def.loop, &self->job, recover, finish);
    return self;
}

void tl_commit_queue_open(tl_commit_queue *keeper, tl_room *room, tl_role role,
                          const tl_thread_message *join, const uint8_t *body)
{
    tl_commit_queue_begin_opening(keeper, room, join->detail);
    TL_RESERVE_ZEROED(keeper->waiters, (size_t)tl_session_slot_of(join->session) + 1);
    keeper->waiters.items[tl_session_slot_of(join->session)] =
        (tl_waiter){room->opening, .role = role};
    tl_opening_defer(room->opening, join, body);
}

bool tl_commit_queue_defers_deletion(tl_commit_queue *keeper, tl_room *room,
                                     const tl_thread_message *letter, const uint8_t *body)
{
    tl_webhook *webhook = room->venue->webhook;
    if (webhook && !room->opening && !room->world && keeper->just_opened != room)
        tl_commit_queue_begin_opening(keeper, room, letter->detail)->is_for_deletion = true;
    if (room->opening)
        tl_opening_defer(room->opening, letter, body);
    else if (webhook && room->world)
        room->kept->owes_backlog = true;
    else if (webhook)
        tl_webhook_store_gap(webhook, room->name);
    if (!room->opening)
        keeper->just_opened = NULL;
    return room->opening;
}

void tl_opening_defer(tl_opening *self, const tl_thread_message *letter, const uint8_t *body)
{
    tl_mailbox_write(&self->waiting, *letter, body);
}

/* The seat's next sessions wait as well, so that no two are ever in it at once. */
bool tl_commit_queue_defers(tl_commit_queue *keeper, const tl_thread_message *letter,
                            const uint8_t *body)
{
    uint32_t seat = tl_session_slot_of(letter->session);
    if (seat >= keeper->waiters.capacity || !keeper->waiters.items[seat].opening)
        return false;
    tl_waiter *waiter = &keeper->waiters.items[seat];
    tl_worker_context *venue = keeper->def.venue;
    bool is_packet =
        letter->kind == TL_MESSAGE_PACKET || letter->kind == TL_MESSAGE_OVERSIZED_PACKET;
    if (!is_packet ||
        waiter->bytes <= tl_tcp_connection_limits_of(venue->config, waiter->role)->backlog) {
        waiter->bytes += sizeof *letter + letter->size;
        tl_opening_defer(waiter->opening, letter, body);
    } else if (!tl_is_position(body, letter->size)) {
        tl_worker_context_dismiss(venue, letter->session, TL_ERR_LIMIT, TL_JOIN_BACKLOG_MESSAGE,
                                  NULL);
    }
    return true;
}

void tl_opening_abandon(tl_opening *self)
{
    hand_over_letters(self, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    self->room = NULL;
}
