/* The whole cluster as of one seq of the journal, for a backup. It writes nothing to NATS, so nodes
 * go on meanwhile. A room whose journal of that moment has been trimmed is read as it is now. */
#include "storage/jetstream/log_format.h"

#include "common/name_map.h"
#include <stdio.h>

typedef struct head {
    uint64_t volume; /* 0 if the room does not exist */
    tl_event_position delivered;
    char room[TL_MAX_NAME + 1];
} head;

typedef struct snapshot {
    tl_store store;
    tl_nats *nats;
    TL_ARRAY(head *) heads;
    tl_name_map by_room;
    head *current;
    tl_append_batch volume; /* the last that was read */
} snapshot;

/* Goes back from the room's newest volume to the last that is not after `moment`. */
static tl_status find_head(tl_nats *nats, uint64_t moment, head *out, tl_error *err)
{
    tl_nats_token key = tl_nats_escape(out->room);
    tl_room_log_state spine;
    tl_status status = tl_room_log_fetch_state(nats, key.text, &spine, err);
    out->volume = spine.exists ? spine.newest : 0;
    out->delivered = spine.delivered;
    if (spine.newest <= moment)
        return status;
    for (uint64_t seq = spine.newest; seq && status == TL_OK;) {
        tl_append_batch volume;
        status = tl_append_batch_fetch(nats, key.text, seq, &volume, err);
        if (status == TL_OK && seq <= moment) {
            bool is_erased =
                volume.entries.items[volume.entries.count - 1].kind == TL_ENTRY_TOMBSTONE;
            out->volume = is_erased ? 0 : seq;
        } else if (status == TL_OK && !volume.previous) {
            out->volume = 0;
        }
        seq = seq > moment ? volume.previous : 0;
        tl_append_batch_release(&volume);
    }
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

/* A long list comes in pages, which a sweep could shift. */
static tl_status list_rooms(tl_nats *nats, uint64_t *moment, tl_nats_keys *out, tl_error *err)
{
    for (;;) {
        tl_nats_seq_range before = {0}, after = {0};
        size_t recent;
        tl_status status = tl_nats_get_seq_range(nats, TL_STREAM_JOURNAL, &before, err);
        if (status == TL_OK)
            status = tl_room_log_list_keys(nats, out, &recent, err);
        if (status == TL_OK)
            status = tl_nats_get_seq_range(nats, TL_STREAM_JOURNAL, &after, err);
        *moment = before.last;
        if (status != TL_OK || after.first == before.first)
            return status;
        tl_nats_keys_release(out);
    }
}

static tl_status find_heads(snapshot *self, tl_error *err)
{
    uint64_t moment;
    tl_nats_keys keys = {0};
    tl_status status = list_rooms(self->nats, &moment, &keys, err);
    for (size_t i = 0; i < keys.count && status == TL_OK; i++) {
        head *found = TL_NEW(head, 1);
        TL_PUSH(self->heads, found);
        if (tl_nats_unescape(keys.items[i], found->room))
            status = find_head(self->nats, moment, found, err);
        if (found->volume)
            tl_name_map_put(&self->by_room, found->room, found);
    }
    tl_nats_keys_release(&keys);
    return status;
}

static tl_store_entry_id newest(tl_store *store, const char *room)
{
    snapshot *self = (snapshot *)store;
    tl_append_batch_release(&self->volume);
    self->current = tl_name_map_get(&self->by_room, room);
    return self->current ? tl_entry_id_in_batch(self->current->volume, TL_LAST_ENTRY_INDEX) : 0;
}

static void each_room(tl_store *store, tl_room_visitor *visit, void *context)
{
    const snapshot *self = (snapshot *)store;
    for (size_t i = 0; i < self->heads.count; i++)
        if (self->heads.items[i]->volume)
            visit(context, self->heads.items[i]->room);
}

static tl_status each_metadata(tl_store *store, const char *prefix, tl_store_entry_visitor *visit,
                               void *context, tl_error *err)
{
    (void)err;
    const snapshot *self = (snapshot *)store;
    tl_buffer body = {.allocator = tl_aborting_allocator};
    for (size_t i = 0; i < self->heads.count; i++) {
        const head *each = self->heads.items[i];
        char name[sizeof TL_WEBHOOK_CURSOR_KEY + TL_MAX_NAME];
        snprintf(name, sizeof name, TL_WEBHOOK_CURSOR_KEY "%s", each->room);
        tl_buffer_clear(&body);
        tl_record_write_text(&body, each->delivered.incarnation);
        tl_record_write_varint(&body, each->delivered.seq);
        if (each->volume && each->delivered.incarnation[0] && tl_after_prefix(name, prefix))
            visit(context, &(tl_store_entry){TL_ENTRY_METADATA, name, TL_NEVER_EXPIRES,
                                             .body = tl_bytes_of(&body)});
    }
    tl_buffer_release(&body);
    return TL_OK;
}

static tl_status each_backlog(tl_store *store, const char *room, tl_store_entry_visitor *visit,
                              void *context, tl_error *err)
{
    return tl_archive_read_backlog(((snapshot *)store)->nats, room, visit, context, err);
}

/* It goes through every page, and not by the shortcuts between checkpoints. */
static tl_status read_entry(tl_store *store, tl_store_entry_id id, tl_read_depth depth,
                            tl_buffer *memory, tl_store_entry *out, tl_error *err)
{
    snapshot *self = (snapshot *)store;
    tl_append_batch *volume = &self->volume;
    uint64_t seq = (uint64_t)id >> TL_ENTRY_INDEX_BITS;
    *out = (tl_store_entry){0};
    if (volume->seq != seq) {
        tl_append_batch_release(volume);
        tl_status status = tl_append_batch_fetch(
            self->nats, tl_nats_escape(self->current->room).text, seq, volume, err);
        if (status != TL_OK) {
            tl_append_batch_release(volume);
            return status == TL_ERR_NOT_FOUND ? TL_OK : status;
        }
    }
    size_t place = tl_append_batch_copy_entry(volume, id, self->current->room, depth, memory, out);
    out->previous = place > 0 ? tl_entry_id_in_batch(seq, place - 1)
                              : tl_entry_id_in_batch(volume->previous, TL_LAST_ENTRY_INDEX);
    if (out->kind != TL_ENTRY_BATCH)
        out->events.size = 0;
    return TL_OK;
}

static tl_status read_level(tl_store *store, int64_t level, tl_buffer *out, tl_error *err)
{
    tl_buffer_clear(out);
    return tl_archive_read_level(((snapshot *)store)->nats, level, out, err);
}

static tl_status catch_up(tl_store *store, const char *room, tl_error *err)
{
    snapshot *self = (snapshot *)store;
    return find_head(self->nats, UINT64_MAX, tl_name_map_get(&self->by_room, room), err);
}

static void close_snapshot(tl_store *store)
{
    snapshot *self = (snapshot *)store;
    for (size_t i = 0; i < self->heads.count; i++)
        free(self->heads.items[i]);
    free(self->heads.items);
    tl_name_map_release(&self->by_room);
    tl_append_batch_release(&self->volume);
    free(self);
}

tl_status tl_jetstream_open_snapshot(tl_nats *nats, tl_store **out, tl_error *err)
{
    static const tl_store_methods methods = {
        .newest = newest,
        .each_room = each_room,
        .each_metadata = each_metadata,
        .each_backlog = each_backlog,
        .read = read_entry,
        .read_level = read_level,
        .close = close_snapshot,
        .refresh_room = catch_up,
    };
    snapshot *self = TL_NEW(snapshot, 1);
    *self = (snapshot){{&methods, .medium = "NATS"}, .nats = nats};
    tl_status status = find_heads(self, err);
    if (status != TL_OK)
        close_snapshot(&self->store);
    *out = status == TL_OK ? &self->store : NULL;
    return status;
}
