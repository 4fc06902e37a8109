/* A cluster as the target of a copy. Rooms are written as a node writes them, into books that it
 * claims. During a whole restore the charter keeps nodes out. */
#include "backup/backup.h"

#include "cluster/leases.h"
#include "cluster/manifest.h"
#include "cluster/peers.h"
#include "cluster/tokens.h"
#include "common/name_map.h"
#include "storage/jetstream/log_format.h"
#include <stdio.h>

#define PATIENCE (30 * TL_SECOND) /* with servers that are electing a leader */

enum { RETRY_MS = 100 };

typedef struct cursor {
    tl_event_position delivered;
    char room[TL_MAX_NAME + 1];
} cursor;

typedef struct target {
    tl_copy_target target;
    const tl_copy_options *options;
    tl_nats *nats;
    tl_store *store;
    tl_nats_pipeline courier;
    tl_cluster_manifest charter;
    bool publishes; /* the event stream has had nothing, so it gets the journals' events */

    TL_ARRAY(cursor *) cursors;
    tl_name_map cursors_by_room;

    /* The room that is being written. */
    tl_room_log *book;
    char room[TL_MAX_NAME + 1];
    tl_store_entry_kind last_kind;
    uint64_t last_seq;
} target;

/* Whether to try again after this status. `*since` starts as 0. */
static bool is_worth_retrying(tl_status status, uint64_t *since)
{
    *since = *since ? *since : tl_now();
    if (status != TL_ERR_STORAGE || tl_now() - *since > PATIENCE)
        return false;
    uv_sleep(RETRY_MS);
    return true;
}

static void note_cursor(target *self, const tl_store_entry *note)
{
    cursor *added = TL_NEW(cursor, 1);
    tl_record_reader in = {.rest = note->body};
    snprintf(added->room, sizeof added->room, "%s", note->name + strlen(TL_WEBHOOK_CURSOR_KEY));
    snprintf(added->delivered.incarnation, sizeof added->delivered.incarnation, "%s",
             tl_record_read_text(&in));
    added->delivered.seq = tl_record_read_varint(&in);
    TL_PUSH(self->cursors, added);
    tl_name_map_put(&self->cursors_by_room, added->room, added);
}

static tl_event_position delivered_of(const target *self, const char *room)
{
    const cursor *found = tl_name_map_get(&self->cursors_by_room, room);
    return found ? found->delivered : (tl_event_position){0};
}

/* A lease of a node that never ran: the first nodes then open the room, though nobody asks. */
static tl_status leave_to_be_opened(target *self, const char *room, tl_error *err)
{
    tl_room_lease lease = {.holder = {"tripline restore", self->nats->id}};
    tl_status status;
    for (uint64_t since = 0; is_worth_retrying(
             status = tl_room_lease_acquire(self->nats, room, &lease, err), &since);) {
    }
    return status == TL_ERR_REPLACED ? TL_OK : status;
}

static tl_status open_book(target *self, const char *room, tl_error *err)
{
    snprintf(self->room, sizeof self->room, "%s", room);
    tl_status status;
    uint64_t since = 0;
    do
        status = tl_jetstream_claim(self->store, room, &self->book, err);
    while (is_worth_retrying(status, &since));
    if (status == TL_OK)
        tl_room_log_set_delivered(self->book, delivered_of(self, room));
    return status;
}

static void drop_book(target *self)
{
    if (self->book)
        tl_room_log_close(self->book);
    self->book = NULL;
}

/* A room that was open owes its exits. Where any room has a cursor there is a webhook, and a room
 * may owe it events. */
static tl_status end_room(target *self, tl_error *err)
{
    if (!self->book)
        return TL_OK;
    for (uint64_t due = tl_now() + PATIENCE; !tl_room_log_is_flushed(self->book); uv_sleep(1)) {
        if (tl_room_log_is_lost(self->book) || tl_now() > due)
            return tl_fail(err, TL_ERR_STORAGE, "the events of room %s cannot be published",
                           tl_quote(self->room).text);
        tl_jetstream_flush(self->store);
    }
    drop_book(self);
    bool is_behind = self->cursors.count > 0 && delivered_of(self, self->room).seq < self->last_seq;
    return self->last_kind != TL_ENTRY_FINAL_CHECKPOINT || is_behind
               ? leave_to_be_opened(self, self->room, err)
               : TL_OK;
}

/* TL_ERR_REPLACED if a node has claimed the room back, and so nothing was stored. */
static tl_status store_entries(target *self, const tl_store_entry *entries, size_t count,
                               tl_error *err)
{
    tl_status status;
    uint64_t since = 0;
    do
        status = self->store->methods->write(self->store, entries, count, err);
    while (is_worth_retrying(status, &since));
    if (status == TL_OK && self->book && tl_room_log_is_lost(self->book))
        return tl_fail(err, TL_ERR_REPLACED, "a node keeps writing to room %s",
                       tl_quote(self->room).text);
    return status;
}

static tl_status write_to_room(target *self, tl_store_entry *entries, size_t count, tl_error *err)
{
    tl_status status = TL_OK;
    if (strcmp(entries->name, self->room) != 0 && (status = end_room(self, err)) == TL_OK)
        status = open_book(self, entries->name, err);
    self->last_kind = entries[count - 1].kind;
    self->last_seq = entries[count - 1].seq;
    return status == TL_OK ? store_entries(self, entries, count, err) : status;
}

static bool is_token(const tl_store_entry *entry)
{
    return entry->kind == TL_ENTRY_METADATA && tl_after_prefix(entry->name, TL_USED_TOKEN_KEY);
}

/* How many entries from the first on are tokens, or of one room; otherwise 1. */
static size_t run_length(const tl_store_entry *entries, size_t count)
{
    size_t length = 1;
    for (; length < count; length++) {
        const tl_store_entry *next = &entries[length];
        bool is_same_room = entries->kind <= TL_ENTRY_TOMBSTONE &&
                            next->kind <= TL_ENTRY_TOMBSTONE &&
                            strcmp(entries->name, next->name) == 0;
        if (!is_same_room && !(is_token(entries) && is_token(next)))
            break;
    }
    return length;
}

/* Other notes are of use only in a data folder. */
static tl_status write_run(target *self, tl_store_entry *entries, size_t count, tl_error *err)
{
    if (entries->kind <= TL_ENTRY_TOMBSTONE)
        return write_to_room(self, entries, count, err);
    if (entries->kind == TL_ENTRY_LEVEL)
        return store_entries(self, entries, count, err);
    if (entries->kind == TL_ENTRY_METADATA && tl_after_prefix(entries->name, TL_WEBHOOK_CURSOR_KEY))
        note_cursor(self, entries);
    tl_status status = TL_OK;
    uint64_t since = 0;
    do {
        if (is_token(entries))
            status = tl_cluster_tokens_import(&self->courier, entries, count, err);
        else if (entries->kind == TL_ENTRY_WEBHOOK_BACKLOG)
            status = tl_archive_write_backlog(self->nats, entries, err);
    } while (is_worth_retrying(status, &since));
    return status == TL_OK && entries->kind == TL_ENTRY_WEBHOOK_BACKLOG
               ? leave_to_be_opened(self, entries->name, err)
               : status;
}

static void keep_from_publishing(tl_store_entry *entries, size_t count)
{
    for (tl_store_entry *entry = entries; entry != entries + count; entry++)
        if (entry->kind == TL_ENTRY_BATCH)
            entry->incarnation[0] = '\0';
}

static tl_status write_all(tl_copy_target *whole, tl_store_entry *entries, size_t count,
                           tl_error *err)
{
    target *self = (target *)whole;
    if (!self->publishes && count > 0)
        keep_from_publishing(entries, count);
    tl_status status = TL_OK;
    for (size_t at = 0, length; at < count && status == TL_OK; at += length) {
        length = run_length(entries + at, count - at);
        status = write_run(self, entries + at, length, err);
    }
    return status;
}

static tl_status check_absent(const target *self, bool exists, tl_error *err)
{
    if (exists && !self->options->replace)
        return tl_fail(err, TL_ERR_STORAGE, TL_ROOM_EXISTS_MESSAGE,
                       tl_quote(self->options->room).text);
    return TL_OK;
}

/* The claim fences the room's owner, if it has one. That may open the room again at any moment, and
 * then finds either all of the old journal or all of the new. */
static tl_status write_one(tl_copy_target *whole, tl_store_entry *entries, size_t count,
                           tl_error *err)
{
    target *self = (target *)whole;
    keep_from_publishing(entries, count);
    if (entries->kind == TL_ENTRY_METADATA)
        note_cursor(self, entries);
    tl_status status = TL_ERR_REPLACED;
    for (uint64_t due = tl_now() + PATIENCE; status == TL_ERR_REPLACED && tl_now() < due;) {
        status = open_book(self, self->options->room, err);
        if (status == TL_OK)
            status = check_absent(self, tl_room_log_has_room(self->book), err);
        if (status == TL_OK) {
            tl_room_log_write_atomically(self->book);
            status = store_entries(self, entries, count, err);
        }
        drop_book(self);
    }
    return status;
}

static tl_status finish(tl_copy_target *whole, tl_error *err)
{
    target *self = (target *)whole;
    tl_status status = end_room(self, err);
    if (status != TL_OK || !self->charter.is_restoring)
        return status;
    self->charter.is_restoring = false;
    return tl_cluster_manifest_store(self->nats, &self->charter, err);
}

static void close_target(tl_copy_target *whole)
{
    target *self = (target *)whole;
    if (self->store)
        self->store->methods->close(self->store);
    tl_nats_pipeline_close(&self->courier);
    if (self->nats)
        tl_nats_close(self->nats);
    for (size_t i = 0; i < self->cursors.count; i++)
        free(self->cursors.items[i]);
    free(self->cursors.items);
    tl_name_map_release(&self->cursors_by_room);
    free(self);
}

static tl_status prepare_for_one(target *self, tl_error *err)
{
    if (self->charter.is_restoring)
        return tl_fail(err, TL_ERR_STORAGE, TL_RESTORING_MESSAGE);
    if (self->charter.is_outdated)
        return tl_fail(err, TL_ERR_VERSION,
                       "it is stored in an earlier format; start a node of this version first");
    tl_room_log_state spine;
    tl_status status =
        tl_room_log_fetch_state(self->nats, tl_nats_escape(self->options->room).text, &spine, err);
    if (status == TL_OK)
        status = check_absent(self, spine.exists, err);
    return status == TL_OK && !self->charter.revision
               ? tl_cluster_manifest_store(self->nats, &self->charter, err)
               : status;
}

static tl_status check_unused(target *self, tl_error *err)
{
    tl_node_record node;
    tl_status status = tl_peers_find_alive(self->nats, &node, err);
    if (status == TL_OK && !node.gone)
        return tl_fail(err, TL_ERR_STORAGE, "node %s is running; stop all nodes, or give --room",
                       tl_quote(node.instance.name).text);
    if (status != TL_OK || self->options->replace || self->charter.is_restoring)
        return status;
    tl_nats_keys rooms;
    status = tl_room_log_list_keys(self->nats, &rooms, &(size_t){0}, err);
    if (status == TL_OK && rooms.count > 0)
        status =
            tl_fail(err, TL_ERR_STORAGE, "it has rooms already; give --replace to overwrite them");
    tl_nats_keys_release(&rooms);
    return status;
}

/* Used tokens stay used, and the event stream keeps its consumers. */
static tl_status prepare_for_all(target *self, tl_error *err)
{
    tl_nats_seq_range events = {0};
    tl_status status = check_unused(self, err);
    if (status == TL_OK)
        status = tl_nats_get_seq_range(self->nats, TL_STREAM_EVENTS, &events, err);
    self->publishes = events.last == 0;
    self->charter.is_restoring = true;
    if (status == TL_OK)
        status = tl_cluster_manifest_store(self->nats, &self->charter, err);
    if (status == TL_OK)
        status = tl_nats_drop_rooms(self->nats, err);
    return status == TL_OK ? tl_room_leases_remove_all(self->nats, err) : status;
}

tl_status tl_cluster_target_open(const tl_config *config, const tl_copy_options *options,
                                 tl_copy_target **out, tl_error *err)
{
    target *self = TL_NEW(target, 1);
    *self = (target){
        {tl_wall_time_ms(), 0, options->room ? write_one : write_all, finish, close_target},
        .options = options};
    *out = &self->target;
    bool replaces_all = options->replace && !options->room;
    tl_status status = tl_nats_connect(config, &self->nats, err);
    if (status == TL_OK)
        status = tl_nats_ensure_streams(self->nats,
                                        replaces_all ? TL_NATS_REPLACE : TL_NATS_RESTORE, err);
    if (status == TL_OK)
        status = tl_cluster_manifest_fetch(self->nats, &self->charter, err);
    if (status == TL_OK)
        status = (options->room ? prepare_for_one : prepare_for_all)(self, err);
    if (status != TL_OK)
        return status;
    self->store = tl_jetstream_open(self->nats, config);
    self->courier.nats = self->nats;
    self->target.max_backlog = self->store->max_backlog_part_bytes;
    return TL_OK;
}
