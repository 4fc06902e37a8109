#include "room/journal/commit_queue.h"

#include "common/loop.h"
#include "room/limits/flood.h"

#define PAUSED "the room is paused, because the server cannot store what happens in it"

enum { QUIET_PAGE_MS = 1000 }; /* for which ticks that nobody is told of wait, to share a page */

/* Such an error shows nothing of the room, so it need not wait for anything. */
static void send_error(tl_commit_queue *self, tl_session_id session, const char *message,
                       const tl_value *ref)
{
    tl_worker_context *venue = self->def.venue;
    tl_event error = tl_error_event(TL_ERR_STORAGE, message, ref);
    tl_packet_of_event(&venue->packet, &error, venue->arena);
    tl_thread_message letter = {TL_MESSAGE_SEND, TL_DELIVER_RELIABLY, session, venue->packet.size};
    tl_mailbox_write(venue->outbox, letter, venue->packet.bytes);
}

static void announce_pause(tl_commit_queue *self)
{
    const tl_worker_context *venue = self->def.venue;
    for (size_t i = 0; i < venue->seats.capacity; i++)
        if (venue->seats.items[i])
            send_error(self, venue->seats.items[i]->session, PAUSED, NULL);
}

static void release_up_to(tl_commit_queue *self, tl_write_serial durable)
{
    size_t count = 0, size = 0;
    while (count < self->parcels.count && self->parcels.items[count].serial <= durable)
        size += self->parcels.items[count++].size;
    if (count == 0)
        return;
    tl_mailbox_write_all(self->def.venue->outbox, self->letters.bytes, size);

    self->parcels.count -= count;
    memmove(self->parcels.items, self->parcels.items + count,
            self->parcels.count * sizeof *self->parcels.items);
    if (self->parcels.count == 0) {
        tl_buffer_recycle(&self->letters);
        return;
    }
    self->letters.size -= size;
    memmove(self->letters.bytes, self->letters.bytes + size, self->letters.size);
}

bool tl_commit_queue_is_stalled(tl_commit_queue *self)
{
    tl_write_progress progress = tl_journal_writer_progress(self->def.storage->writer);
    release_up_to(self, progress.durable);
    if (progress.stalled && !self->stalled)
        announce_pause(self);
    return self->stalled = progress.stalled;
}

static void on_bell(uv_async_t *bell)
{
    tl_commit_queue_is_stalled(bell->data);
}

static void turn_quiet_pages(uv_timer_t *timer)
{
    tl_commit_queue *self = timer->data;
    tl_commit_queue_is_stalled(self); /* a commit that hangs rings no bell */
    for (size_t i = 0; i < self->rooms.count; i++)
        tl_room_journal_turn_page(self->rooms.items[i]);
}

tl_commit_queue *tl_commit_queue_start(const tl_commit_queue_def *def)
{
    tl_commit_queue *self = TL_NEW(tl_commit_queue, 1);
    self->def = *def;
    self->edition = tl_level_blob_encode(def->venue->world_def.level);
    self->letters.allocator = tl_aborting_allocator;
    tl_uv_require(uv_async_init(def->loop, &self->bell, on_bell), "make a wake-up signal");
    uv_timer_init(def->loop, &self->quiet_pages);
    self->bell.data = self->quiet_pages.data = self;
    uv_timer_start(&self->quiet_pages, turn_quiet_pages, QUIET_PAGE_MS, QUIET_PAGE_MS);
    tl_journal_writer_add_wakeup(def->storage->writer, &self->bell);
    return self;
}

void tl_commit_queue_change_level(tl_commit_queue *self)
{
    tl_buffer_release(&self->edition.bytes);
    self->edition = tl_level_blob_encode(self->def.venue->world_def.level);
}

void tl_commit_queue_commit(tl_commit_queue *self)
{
    if (self->has_filed)
        tl_journal_writer_flush(self->def.storage->writer);
    self->has_filed = false;
}

void tl_commit_queue_file(tl_commit_queue *self, tl_store_entry *entries, size_t count,
                          tl_mailbox *held)
{
    tl_write_serial serial = tl_journal_writer_submit(self->def.storage->writer, entries, count);
    self->has_filed = true;
    if (!held || held->unsent.size == 0)
        return;
    tl_buffer_append(&self->letters, held->unsent.bytes, held->unsent.size);
    TL_PUSH(self->parcels, (tl_parcel){serial, held->unsent.size});
    tl_buffer_recycle(&held->unsent);
    if (count == 0)
        uv_async_send(&self->bell); /* there may be no commit to wait for */
}

void tl_commit_queue_send_after_all(tl_commit_queue *self, tl_thread_message letter)
{
    tl_mailbox held = {.unsent.allocator = tl_aborting_allocator};
    tl_mailbox_reserve(&held, letter);
    tl_commit_queue_file(self, NULL, 0, &held);
    tl_buffer_release(&held.unsent);
}

void tl_commit_queue_erase(tl_commit_queue *self, const char *room)
{
    int64_t time = tl_journal_clock_now(self->def.storage->store->clock);
    tl_commit_queue_file(self, &(tl_store_entry){TL_ENTRY_TOMBSTONE, room, .time = time}, 1, NULL);
}

void tl_commit_queue_stop(tl_commit_queue *self)
{
    tl_journal_writer *scribe = self->def.storage->writer;
    tl_journal_writer_remove_wakeup(scribe, &self->bell);
    uv_timer_stop(&self->quiet_pages);
    tl_journal_writer_wait(scribe, tl_journal_writer_progress(scribe).submitted);
    release_up_to(self, tl_journal_writer_progress(scribe).durable);

    /* What could not be stored is never said. */
    tl_thread_messages_keep_only(&self->letters, TL_MESSAGE_DISCONNECT);
    tl_mailbox_write_all(self->def.venue->outbox, self->letters.bytes, self->letters.size);
    self->parcels.count = 0;
}

void tl_commit_queue_destroy(tl_commit_queue *self)
{
    if (!self)
        return;
    tl_buffer_release(&self->edition.bytes);
    tl_buffer_release(&self->letters);
    free(self->rooms.items);
    free(self->parcels.items);
    free(self->waiters.items);
    free(self);
}

static bool is_good_position(const tl_room_member *member, const uint8_t *bytes, size_t size)
{
    tl_position position;
    return member->role == TL_ROLE_PLAYER && tl_is_position(bytes, size) &&
           tl_position_read(bytes, size, &position, NULL) == TL_OK;
}

/* While nothing can be stored, nothing may pile up for the journal. */
static bool turns_away(tl_commit_queue *self, const tl_thread_message *letter, const uint8_t *body)
{
    bool joins = letter->kind == TL_MESSAGE_JOIN;
    if (!joins && letter->kind != TL_MESSAGE_PACKET && letter->kind != TL_MESSAGE_OVERSIZED_PACKET)
        return false;
    /* A tick takes only so many moves, and the player's last must not be lost. */
    tl_worker_context *venue = self->def.venue;
    tl_room_member *member = tl_worker_context_member(venue, letter->session);
    if (!joins && (!member || is_good_position(member, body, letter->size)))
        return false;

    if (!joins && !tl_flood_count_packet(member, letter->size))
        return true;

    tl_arena_reset(venue->arena);
    tl_packet_commands commands = {0};
    if (!tl_is_position(body, letter->size))
        tl_packet_read(venue->arena, body, letter->size, venue->config->limits.nesting, &commands,
                       NULL);
    if (joins) {
        tl_worker_context_dismiss(venue, letter->session, TL_ERR_STORAGE, PAUSED,
                                  tl_command_ref(commands.items));
        return true;
    }
    if (commands.count > 1 && !tl_flood_count_commands(member, commands.count - 1))
        return true;
    for (uint32_t i = 0; i == 0 || i < commands.count; i++) {
        const tl_value *ref = i < commands.count ? tl_command_ref(&commands.items[i]) : NULL;
        if (i == 0 || ref)
            send_error(self, letter->session, "not done: " PAUSED, ref);
    }
    return true;
}

bool tl_commit_queue_intercepts(tl_commit_queue *self, const tl_thread_message *letter,
                                const uint8_t *body)
{
    if (letter->kind > TL_MESSAGE_GOODBYE) /* it is of no session */
        return false;
    return tl_commit_queue_defers(self, letter, body) ||
           (self->stalled && turns_away(self, letter, body));
}
