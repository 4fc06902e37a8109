/* The front end's operations on whole rooms: open, close, evict, delete and replace the world file.
 * Also implements the callbacks of room ownership. */
#include "frontend/state.h"

#include "common/packets.h"
#include "frontend/pending_join.h"
#include "room/core/world_override.h"
#include "webhook/webhook.h"

enum { WEBHOOK_ROOMS_AT_ONCE = 8 };

/* The message's body is the room's name. */
static void send_to_worker(tl_frontend *self, const tl_directory_entry *room,
                           tl_thread_message_kind kind, uint64_t request)
{
    tl_thread_message message = {kind, room->number, request, strlen(room->name) + 1};
    tl_mailbox_write(tl_room_worker_inbox(self->workers[room->worker]), message, room->name);
}

/* Opens a stored room that no client has asked for. */
static void open_room(void *context, const char *name)
{
    tl_frontend *self = context;
    const tl_directory_entry *room = tl_directory_enter(&self->directory, name);
    if (room)
        send_to_worker(self, room, TL_MESSAGE_OPEN_ROOM, 0);
}

/* After a restart, rooms with undelivered webhook events are opened a few at a time. They fill only
 * half of --max-rooms, so that players can still open theirs. */
static void open_rooms_for_webhook(tl_frontend *self)
{
    const tl_directory *directory = &self->directory;
    for (int i = 0; i < WEBHOOK_ROOMS_AT_ONCE; i++) {
        const char *name = tl_webhook_pending_room(self->webhook, self->next_webhook_room);
        if (!name || directory->by_name.entries.count > self->config->max_rooms / 2)
            return;
        self->next_webhook_room++;
        if (!tl_directory_find(directory, name) && strcmp(name, TL_MAIN_ROOM) != 0) {
            open_room(self, name);
            tl_directory_find(directory, name)->skips_linger = true;
        }
    }
}

void tl_frontend_maintain_rooms(tl_frontend *self, uint64_t now)
{
    TL_EACH (room, self->directory.by_number)
        if (*room && tl_directory_begin_closing(&self->directory, *room, now))
            send_to_worker(self, *room, TL_MESSAGE_CLOSE_ROOM, 0);
    if (self->webhook)
        open_rooms_for_webhook(self);
}

/* A request enters the room as a client would, so that it goes to the same worker as hellos do. */
static tl_status enter_room(tl_frontend *self, const char *name, tl_directory_entry **out,
                            tl_error *err)
{
    *out = self->stopped ? NULL : tl_directory_enter(&self->directory, name);
    if (self->stopped)
        return tl_fail(err, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    return *out ? TL_OK : tl_fail(err, TL_ERR_FULL, TL_MAX_ROOMS_FORMAT, self->config->max_rooms);
}

tl_status tl_frontend_assign_world(tl_frontend *self, tl_connection *connection, const char *name,
                                   tl_world_override *override, tl_error *err)
{
    tl_directory_entry *room;
    tl_status status = enter_room(self, name, &room, err);
    if (!room) {
        tl_world_override_destroy(override);
        return status;
    }
    room->pinned = !self->config->data && !self->ownership;
    connection->session->skips_lookup = true;
    tl_thread_message message = {TL_MESSAGE_SET_ROOM_WORLD, room->number, connection->session->id,
                                 sizeof(void *) + strlen(name) + 1};
    uint8_t *body =
        tl_mailbox_write_header(tl_room_worker_inbox(self->workers[room->worker]), message);
    memcpy(body, &override, sizeof(void *));
    memcpy(body + sizeof(void *), name, strlen(name) + 1);
    return TL_OK;
}

tl_status tl_frontend_delete_room(tl_frontend *self, const char *name, tl_deletion_callback *done,
                                  void *context, tl_error *err)
{
    tl_directory_entry *room;
    tl_status status = enter_room(self, name, &room, err);
    if (!room)
        return status;
    tl_directory_mark_deleted(&self->directory, room);
    size_t index = 0;
    while (index < self->deletions.capacity && self->deletions.items[index].done)
        index++;
    TL_RESERVE_ZEROED(self->deletions, index + 1);
    self->deletions.items[index] = (tl_pending_deletion){done, context};
    send_to_worker(self, room, TL_MESSAGE_DELETE_ROOM, index);
    return TL_OK;
}

void tl_frontend_finish_deletion(tl_frontend *self, size_t index, tl_status status)
{
    tl_pending_deletion deletion = self->deletions.items[index];
    self->deletions.items[index].done = NULL;
    if (deletion.done)
        deletion.done(deletion.context, status);
}

void tl_frontend_on_room_message(tl_frontend *self, const tl_thread_message *message)
{
    tl_directory_entry *room = self->directory.by_number.items[message->detail];
    if (message->kind == TL_MESSAGE_ROOM_CLOSED)
        tl_directory_end_closing(&self->directory, room);
    else
        tl_directory_leave(&self->directory, room);
    bool is_deleted = message->kind == TL_MESSAGE_ROOM_DELETED;
    if (!is_deleted && message->kind != TL_MESSAGE_DELETION_LOST)
        return;
    if (self->webhook)
        tl_webhook_room_deleted(self->webhook, room->name);
    tl_frontend_finish_deletion(self, message->session, is_deleted ? TL_OK : TL_ERR_STORAGE);
}

static bool is_room_open(void *context, const char *name)
{
    return tl_directory_find(&((const tl_frontend *)context)->directory, name);
}

static bool has_capacity(void *context, const char *name, uint32_t pending_rooms)
{
    const tl_frontend *self = context;
    return self->sessions_in_rooms < self->config->max_clients &&
           ((name && strcmp(name, TL_MAIN_ROOM) == 0) ||
            self->directory.by_name.entries.count + pending_rooms < self->config->max_rooms);
}

static void evict_room(void *context, const char *name)
{
    tl_frontend *self = context;
    tl_directory_entry *room = tl_directory_find(&self->directory, name);
    if (tl_now() - room->evicted_at < TL_FRONTEND_TIMER_MS * TL_MILLISECOND)
        return;
    room->evicted_at = tl_now();
    send_to_worker(self, room, TL_MESSAGE_EVICT_ROOM, 0);
    TL_EACH (session, self->slots)
        if (session->room == room)
            tl_pending_join_displace(self, session);
}

static void on_handed_over(void *context)
{
    const tl_frontend *self = context;
    self->stopped(self->stopped_context);
}

const tl_room_ownership_callbacks tl_frontend_ownership_callbacks = {
    is_room_open, has_capacity, open_room, evict_room, tl_pending_join_uses_token, on_handed_over};
