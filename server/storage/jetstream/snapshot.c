/* A read-only store of the whole cluster as of one seq of the journal stream, for a backup. Nodes
 * keep running meanwhile. If a room has been trimmed past that seq, its present state is read. */
#include "storage/jetstream/log_format.h"

#include "common/name_map.h"
#include "storage/metadata.h"

typedef struct snapshot_room {
    uint64_t last_batch; /* 0 if the room does not exist */
    tl_event_position delivered;
    char name[TL_MAX_NAME + 1];
} snapshot_room;

typedef struct snapshot {
    tl_store store;
    tl_nats *nats;
    snapshot_room *rooms; /* only those that existed when the snapshot was opened */
    size_t room_count;
    tl_name_map by_name;
    snapshot_room *current;
    tl_append_batch batch; /* the last one read */
} snapshot;

/* Walks back from the room's newest batch to the last one at or before the seq `as_of`. */
static tl_status find_last_batch(tl_nats *nats, uint64_t as_of, snapshot_room *room, tl_error *err)
{
    tl_nats_escaped escaped = tl_nats_escape(room->name);
    tl_room_log_state state;
    tl_status status = tl_room_log_fetch_state(nats, escaped.text, &state, err);
    room->last_batch = state.exists ? state.last_batch : 0;
    room->delivered = state.delivered;
    if (state.last_batch <= as_of)
        return status;
    for (uint64_t seq = state.last_batch; seq && status == TL_OK;) {
        tl_append_batch batch;
        status = tl_append_batch_fetch(nats, escaped.text, seq, &batch, err);
        if (status == TL_OK && seq <= as_of) {
            tl_store_entry_kind last_kind = batch.entries.items[batch.entries.count - 1].kind;
            room->last_batch = last_kind == TL_ENTRY_TOMBSTONE ? 0 : seq;
        } else if (status == TL_OK && !batch.previous) {
            room->last_batch = 0;
        }
        seq = seq > as_of ? batch.previous : 0;
        tl_append_batch_release(&batch);
    }
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

/* NATS pages a long list, and a concurrent trim can shift the pages, so start over after a trim. */
static tl_status list_escaped_rooms(tl_nats *nats, uint64_t *as_of, tl_strings *out, tl_error *err)
{
    for (;;) {
        tl_nats_seq_range before = {0}, after = {0};
        tl_status status = tl_nats_get_seq_range(nats, TL_STREAM_JOURNAL, &before, err);
        if (status == TL_OK)
            status = tl_room_log_list_rooms(nats, out, &(size_t){0}, err);
        if (status == TL_OK)
            status = tl_nats_get_seq_range(nats, TL_STREAM_JOURNAL, &after, err);
        *as_of = before.last;
        if (status != TL_OK || after.first == before.first)
            return status;
        tl_strings_release(out);
    }
}

static tl_status find_rooms(snapshot *self, tl_error *err)
{
    uint64_t as_of;
    tl_strings escaped_rooms = {0};
    tl_status status = list_escaped_rooms(self->nats, &as_of, &escaped_rooms, err);
    self->rooms = TL_NEW(snapshot_room, escaped_rooms.count + 1);
    for (size_t i = 0; i < escaped_rooms.count && status == TL_OK; i++) {
        snapshot_room *room = &self->rooms[self->room_count];
        if (tl_nats_unescape(escaped_rooms.items[i], room->name))
            status = find_last_batch(self->nats, as_of, room, err);
        if (room->last_batch) {
            tl_name_map_put(&self->by_name, room->name, room);
            self->room_count++;
        }
    }
    tl_strings_release(&escaped_rooms);
    return status;
}

static tl_store_entry_id select_room(tl_store *store, const char *room)
{
    snapshot *self = (snapshot *)store;
    tl_append_batch_release(&self->batch);
    self->current = tl_name_map_get(&self->by_name, room);
    return self->current ? tl_entry_id_in_batch(self->current->last_batch, TL_LAST_ENTRY_INDEX) : 0;
}

static void list_rooms(tl_store *store, tl_strings *out)
{
    const snapshot *self = (snapshot *)store;
    for (size_t i = 0; i < self->room_count; i++)
        tl_strings_add(out, self->rooms[i].name);
}

static tl_status each_metadata(tl_store *store, const char *prefix, tl_store_entry_visitor *visit,
                               void *context, tl_error *err)
{
    (void)err;
    const snapshot *self = (snapshot *)store;
    tl_buffer memory = {.allocator = tl_aborting_allocator};
    for (const snapshot_room *room = self->rooms; room < self->rooms + self->room_count; room++) {
        tl_store_entry cursor = tl_cursor_encode(&memory, room->name, room->delivered);
        if (room->delivered.incarnation[0] && tl_after_prefix(cursor.name, prefix))
            visit(context, &cursor);
    }
    tl_buffer_release(&memory);
    return TL_OK;
}

static tl_status each_backlog(tl_store *store, const char *room, tl_store_entry_visitor *visit,
                              void *context, tl_error *err)
{
    return tl_archive_read_backlog(((snapshot *)store)->nats, room, visit, context, err);
}

/* A backup needs every entry, so ignore a checkpoint's link to the checkpoint before it. */
static tl_status read_entry(tl_store *store, tl_store_entry_id id, tl_read_depth depth,
                            tl_buffer *memory, tl_store_entry *out, tl_error *err)
{
    snapshot *self = (snapshot *)store;
    tl_append_batch *batch = &self->batch;
    const char *room = self->current->name;
    uint64_t seq = (uint64_t)id >> TL_ENTRY_INDEX_BITS;
    *out = (tl_store_entry){0};
    if (batch->seq != seq) {
        tl_append_batch_release(batch);
        tl_status status =
            tl_append_batch_fetch(self->nats, tl_nats_escape(room).text, seq, batch, err);
        if (status != TL_OK) {
            tl_append_batch_release(batch);
            return status == TL_ERR_NOT_FOUND ? TL_OK : status;
        }
    }
    size_t index = tl_append_batch_copy_entry(batch, id, room, depth, memory, out);
    out->previous = index > 0 ? tl_entry_id_in_batch(seq, index - 1)
                              : tl_entry_id_in_batch(batch->previous, TL_LAST_ENTRY_INDEX);
    if (out->kind != TL_ENTRY_BATCH)
        out->events.size = 0;
    return TL_OK;
}

static tl_status read_level(tl_store *store, int64_t level, tl_buffer *out, tl_error *err)
{
    return tl_archive_read_level(((snapshot *)store)->nats, level, out, err);
}

static tl_status refresh_room(tl_store *store, const char *room, tl_error *err)
{
    snapshot *self = (snapshot *)store;
    return find_last_batch(self->nats, UINT64_MAX, tl_name_map_get(&self->by_name, room), err);
}

static void close_snapshot(tl_store *store)
{
    snapshot *self = (snapshot *)store;
    free(self->rooms);
    tl_name_map_release(&self->by_name);
    tl_append_batch_release(&self->batch);
    free(self);
}

tl_status tl_jetstream_open_snapshot(tl_nats *nats, tl_store **out, tl_error *err)
{
    static const tl_store_methods methods = {
        .newest = select_room,
        .list_rooms = list_rooms,
        .each_metadata = each_metadata,
        .each_backlog = each_backlog,
        .read = read_entry,
        .read_level = read_level,
        .close = close_snapshot,
        .refresh_room = refresh_room,
    };
    snapshot *self = TL_NEW(snapshot, 1);
    *self = (snapshot){{&methods, .medium = "NATS"}, .nats = nats};
    tl_status status = find_rooms(self, err);
    if (status != TL_OK)
        close_snapshot(&self->store);
    *out = status == TL_OK ? &self->store : NULL;
    return status;
}
