/* A cluster as the target of a copy. It claims and writes each room's log just as a node would.
 * While a full restore runs, a flag in the cluster manifest keeps nodes from starting. */
#include "backup/backup.h"

#include "cluster/leases.h"
#include "cluster/manifest.h"
#include "cluster/peers.h"
#include "cluster/tokens.h"
#include "common/name_map.h"
#include "storage/jetstream/log_format.h"
#include "storage/metadata.h"
#include <stdio.h>

#define RETRY_TIMEOUT (30 * TL_SECOND) /* for servers that are electing a leader */

enum { RETRY_MS = 100 };

typedef struct target {
    tl_copy_target target;
    const tl_copy_options *options;
    tl_nats *nats;
    tl_store *store;
    tl_nats_pipeline pipeline;
    tl_cluster_manifest manifest;
    bool should_publish; /* the event stream is empty, so the copied events are published */

    tl_name_map cursors; /* the webhook's tl_event_position for each room */
    tl_arena *arena;     /* holds the keys and values of `cursors` */

    /* The room that is being written. */
    tl_room_log *log;
    char room[TL_MAX_NAME + 1];
    tl_store_entry_kind last_kind;
    uint64_t last_seq;
} target;

/* Sleeps and returns true if the call should be retried. `*since` starts as 0. */
static bool wait_for_retry(tl_status status, uint64_t *since)
{
    *since = *since ? *since : tl_now();
    if (status != TL_ERR_STORAGE || tl_now() - *since > RETRY_TIMEOUT)
        return false;
    uv_sleep(RETRY_MS);
    return true;
}

/* Repeats a call while NATS is unavailable, and leaves its last result in `status`. */
#define RETRY(status, call)                                                                        \
    for (uint64_t since = 0; wait_for_retry((status) = (call), &since);) {                         \
    }

static void remember_if_cursor(target *self, const tl_store_entry *entry)
{
    tl_event_position delivered;
    const char *room = tl_cursor_decode(entry, &delivered);
    if (!room)
        return;
    tl_event_position *copy = tl_arena_alloc(self->arena, sizeof *copy);
    *copy = delivered;
    tl_name_map_put(&self->cursors, tl_arena_strdup(self->arena, room), copy);
}

static tl_event_position cursor_of(const target *self, const char *room)
{
    const tl_event_position *found = tl_name_map_get(&self->cursors, room);
    return found ? *found : (tl_event_position){0};
}

/* Leases the room to a dummy node, so that the first real node takes it over and opens it. */
static tl_status schedule_opening(target *self, const char *room, tl_error *err)
{
    tl_room_lease lease = {.holder = {"tripline restore", self->nats->id}};
    tl_status status;
    RETRY(status, tl_room_lease_acquire(self->nats, room, &lease, err));
    return status == TL_ERR_REPLACED ? TL_OK : status;
}

static tl_status claim_log(target *self, const char *room, tl_error *err)
{
    snprintf(self->room, sizeof self->room, "%s", room);
    tl_status status;
    RETRY(status, tl_jetstream_claim(self->store, room, &self->log, err));
    if (status == TL_OK)
        tl_room_log_set_delivered(self->log, cursor_of(self, room));
    return status;
}

static void close_log(target *self)
{
    if (self->log)
        tl_room_log_close(self->log);
    self->log = NULL;
}

/* Flushes and closes the room's log. The room must be reopened if it was not closed cleanly, to
 * emit its exit events, or if the webhook is behind. Any cursor shows that there is a webhook. */
static tl_status finish_room(target *self, tl_error *err)
{
    if (!self->log)
        return TL_OK;
    for (uint64_t deadline = tl_now() + RETRY_TIMEOUT; !tl_room_log_is_flushed(self->log);
         uv_sleep(1)) {
        if (tl_room_log_is_lost(self->log) || tl_now() > deadline)
            return tl_fail(err, TL_ERR_STORAGE, "the events of room %s cannot be published",
                           tl_quote(self->room).text);
        tl_jetstream_flush(self->store);
    }
    close_log(self);
    bool is_behind =
        self->cursors.entries.count > 0 && cursor_of(self, self->room).seq < self->last_seq;
    return self->last_kind != TL_ENTRY_FINAL_CHECKPOINT || is_behind
               ? schedule_opening(self, self->room, err)
               : TL_OK;
}

/* Returns TL_ERR_REPLACED if a node has claimed the room back, so that the entries were lost. */
static tl_status store_entries(target *self, tl_store_entry *entries, size_t count, tl_error *err)
{
    tl_status status;
    RETRY(status, self->store->methods->write(self->store, entries, count, err));
    if (status == TL_OK && !entries[count - 1].is_committed)
        return tl_fail(err, TL_ERR_REPLACED, "a node keeps writing to room %s",
                       tl_quote(self->room).text);
    return status;
}

static tl_status write_to_room(target *self, tl_store_entry *entries, size_t count, tl_error *err)
{
    tl_status status = TL_OK;
    if (strcmp(entries->name, self->room) != 0 && (status = finish_room(self, err)) == TL_OK)
        status = claim_log(self, entries->name, err);
    self->last_kind = entries[count - 1].kind;
    self->last_seq = entries[count - 1].seq;
    return status == TL_OK ? store_entries(self, entries, count, err) : status;
}

static bool is_token(const tl_store_entry *entry)
{
    return entry->kind == TL_ENTRY_METADATA && tl_after_prefix(entry->name, TL_USED_TOKEN_KEY);
}

/* Counts the leading entries that are all used tokens, or all of one room's journal; at least 1. */
static size_t group_length(const tl_store_entry *entries, size_t count)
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

/* Metadata other than tokens and cursors is useful only in a data folder, and is dropped. */
static tl_status write_group(target *self, tl_store_entry *entries, size_t count, tl_error *err)
{
    if (entries->kind <= TL_ENTRY_TOMBSTONE)
        return write_to_room(self, entries, count, err);
    if (entries->kind == TL_ENTRY_LEVEL)
        return store_entries(self, entries, count, err);
    tl_status status = TL_OK;
    if (entries->kind == TL_ENTRY_WEBHOOK_BACKLOG) {
        RETRY(status, tl_archive_write_backlog(self->nats, entries, err));
        return status == TL_OK ? schedule_opening(self, entries->name, err) : status;
    }
    if (is_token(entries))
        RETRY(status, tl_cluster_tokens_import(&self->pipeline, entries, count, err));
    remember_if_cursor(self, entries);
    return status;
}

static void suppress_publishing(tl_store_entry *entries, size_t count)
{
    for (tl_store_entry *entry = entries; entry != entries + count; entry++)
        if (entry->kind == TL_ENTRY_BATCH)
            entry->incarnation[0] = '\0';
}

static tl_status write_all(tl_copy_target *base, tl_store_entry *entries, size_t count,
                           tl_error *err)
{
    target *self = (target *)base;
    if (!self->should_publish && count > 0)
        suppress_publishing(entries, count);
    tl_status status = TL_OK;
    for (size_t at = 0, length; at < count && status == TL_OK; at += length) {
        length = group_length(entries + at, count - at);
        status = write_group(self, entries + at, length, err);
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

/* The claim fences off the room's owner, if there is one. The owner may reopen the room at any
 * moment, and then finds either the whole old journal or the whole new one. */
static tl_status write_single_room(tl_copy_target *base, tl_store_entry *entries, size_t count,
                                   tl_error *err)
{
    target *self = (target *)base;
    suppress_publishing(entries, count);
    remember_if_cursor(self, entries);
    tl_status status = TL_ERR_REPLACED;
    for (uint64_t deadline = tl_now() + RETRY_TIMEOUT;
         status == TL_ERR_REPLACED && tl_now() < deadline;) {
        status = claim_log(self, self->options->room, err);
        if (status == TL_OK)
            status = check_absent(self, tl_room_log_has_room(self->log), err);
        if (status == TL_OK) {
            tl_room_log_enable_atomic_writes(self->log);
            status = store_entries(self, entries, count, err);
        }
        close_log(self);
    }
    return status;
}

static tl_status finish(tl_copy_target *base, tl_error *err)
{
    target *self = (target *)base;
    tl_status status = finish_room(self, err);
    if (status != TL_OK || !self->manifest.is_restoring)
        return status;
    self->manifest.is_restoring = false;
    return tl_cluster_manifest_store(self->nats, &self->manifest, err);
}

static void close_target(tl_copy_target *base)
{
    target *self = (target *)base;
    if (self->store)
        self->store->methods->close(self->store);
    tl_nats_pipeline_close(&self->pipeline);
    if (self->nats)
        tl_nats_close(self->nats);
    tl_name_map_release(&self->cursors);
    tl_arena_destroy(self->arena);
    free(self);
}

static tl_status prepare_single_room(target *self, tl_error *err)
{
    if (self->manifest.is_restoring)
        return tl_fail(err, TL_ERR_STORAGE, TL_RESTORING_MESSAGE);
    if (self->manifest.is_outdated)
        return tl_fail(err, TL_ERR_VERSION,
                       "it is stored in an earlier format; start a node of this version first");
    tl_room_log_state state;
    tl_status status =
        tl_room_log_fetch_state(self->nats, tl_nats_escape(self->options->room).text, &state, err);
    if (status == TL_OK)
        status = check_absent(self, state.exists, err);
    return status == TL_OK && !self->manifest.revision
               ? tl_cluster_manifest_store(self->nats, &self->manifest, err)
               : status;
}

static tl_status check_unused(target *self, tl_error *err)
{
    tl_node_record node;
    tl_status status = tl_peers_find_alive(self->nats, &node, err);
    if (status == TL_OK && !node.gone)
        return tl_fail(err, TL_ERR_STORAGE, "node %s is running; stop all nodes, or give --room",
                       tl_quote(node.instance.name).text);
    if (status != TL_OK || self->options->replace || self->manifest.is_restoring)
        return status;
    tl_strings rooms;
    status = tl_room_log_list_rooms(self->nats, &rooms, &(size_t){0}, err);
    if (status == TL_OK && rooms.count > 0)
        status =
            tl_fail(err, TL_ERR_STORAGE, "it has rooms already; give --replace to overwrite them");
    tl_strings_release(&rooms);
    return status;
}

/* Deletes every room, but keeps the used tokens, and the event stream with its consumers. */
static tl_status clear_cluster(target *self, tl_error *err)
{
    tl_nats_seq_range events = {0};
    tl_status status = check_unused(self, err);
    if (status == TL_OK)
        status = tl_nats_get_seq_range(self->nats, TL_STREAM_EVENTS, &events, err);
    self->should_publish = events.last == 0;
    self->manifest.is_restoring = true;
    if (status == TL_OK)
        status = tl_cluster_manifest_store(self->nats, &self->manifest, err);
    if (status == TL_OK)
        status = tl_nats_drop_rooms(self->nats, err);
    return status == TL_OK ? tl_room_leases_remove_all(self->nats, err) : status;
}

tl_status tl_cluster_target_open(const tl_config *config, const tl_copy_options *options,
                                 tl_copy_target **out, tl_error *err)
{
    target *self = TL_NEW(target, 1);
    *self = (target){
        {tl_wall_time_ms(), 0, options->room ? write_single_room : write_all, finish, close_target},
        .options = options,
        .arena = tl_arena_create(&tl_aborting_allocator)};
    *out = &self->target;
    bool replaces_all = options->replace && !options->room;
    tl_status status = tl_nats_connect(config, &self->nats, err);
    if (status == TL_OK)
        status = tl_nats_ensure_streams(self->nats,
                                        replaces_all ? TL_NATS_REPLACE : TL_NATS_RESTORE, err);
    if (status == TL_OK)
        status = tl_cluster_manifest_fetch(self->nats, &self->manifest, err);
    if (status == TL_OK)
        status = (options->room ? prepare_single_room : clear_cluster)(self, err);
    if (status != TL_OK)
        return status;
    self->store = tl_jetstream_open(self->nats, config);
    self->pipeline.nats = self->nats;
    self->target.max_backlog_part_bytes = self->store->max_backlog_part_bytes;
    return TL_OK;
}
