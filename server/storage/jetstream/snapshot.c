/* The whole cluster as of one seq of the journal, for a backup. It writes nothing to NATS, so nodes
 * go on meanwhile. A room whose journal of that moment has been trimmed is read as it is now. */
#include "storage/jetstream/volume.h"

#include "common/name_map.h"
#include <stdio.h>

typedef struct head {
    uint64_t volume; /* 0 if the room does not exist */
    tl_cursor_mark delivered;
    char room[TL_MAX_NAME + 1];
} head;

typedef struct snapshot {
    tl_store store;
    tl_nats *nats;
    TL_ARRAY(head *) heads;
    tl_name_map by_room;
    head *current;
    tl_volume volume; /* the last that was read */
} snapshot;

/* Goes back from the room's newest volume to the last that is not after `moment`. */
static tl_status find_head(tl_nats *nats, uint64_t moment, head *out, tl_error *err)
{
    tl_escaped key = tl_escape(out->room);
    tl_spine spine;
    tl_status status = tl_spine_fetch(nats, key.text, &spine, err);
    out->volume = spine.exists ? spine.newest : 0;
    out->delivered = spine.delivered;
    if (spine.newest <= moment)
        return status;
    for (uint64_t seq = spine.newest; seq && status == TL_OK;) {
        tl_volume volume;
        status = tl_volume_fetch(nats, key.text, seq, &volume, err);
        if (status == TL_OK && seq <= moment) {
            bool is_erased =
                volume.entries.items[volume.entries.count - 1].kind == TL_ENTRY_ERASURE;
            out->volume = is_erased ? 0 : seq;
        } else if (status == TL_OK && !volume.previous) {
            out->volume = 0;
        }
        seq = seq > moment ? volume.previous : 0;
        tl_volume_release(&volume);
    }
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

/* A long list comes in pages, which a sweep could shift. */
static tl_status list_rooms(tl_nats *nats, uint64_t *moment, tl_keys *out, tl_error *err)
{
    for (;;) {
        tl_extent before = {0}, after = {0};
        size_t recent;
        tl_status status = tl_nats_measure(nats, TL_STREAM_JOURNAL, &before, err);
        if (status == TL_OK)
            status = tl_books_list(nats, out, &recent, err);
        if (status == TL_OK)
            status = tl_nats_measure(nats, TL_STREAM_JOURNAL, &after, err);
        *moment = before.last;
        if (status != TL_OK || after.first == before.first)
            return status;
        tl_keys_release(out);
    }
}

static tl_status find_heads(snapshot *self, tl_error *err)
{
    uint64_t moment;
    tl_keys keys = {0};
    tl_status status = list_rooms(self->nats, &moment, &keys, err);
    for (size_t i = 0; i < keys.count && status == TL_OK; i++) {
        head *found = TL_NEW(head, 1);
        TL_PUSH(self->heads, found);
        if (tl_unescape(keys.items[i], found->room))
            status = find_head(self->nats, moment, found, err);
        if (found->volume)
            tl_name_map_put(&self->by_room, found->room, found);
    }
    tl_keys_release(&keys);
    return status;
}

static tl_entry_id newest(tl_store *store, const char *room)
{
    snapshot *self = (snapshot *)store;
    tl_volume_release(&self->volume);
    self->current = tl_name_map_get(&self->by_room, room);
    return self->current ? tl_entry_at(self->current->volume, TL_LAST_PLACE) : 0;
}

static void each_room(tl_store *store, tl_room_visitor *visit, void *context)
{
    const snapshot *self = (snapshot *)store;
    for (size_t i = 0; i < self->heads.count; i++)
        if (self->heads.items[i]->volume)
            visit(context, self->heads.items[i]->room);
}

static tl_status each_note(tl_store *store, const char *prefix, tl_note_visitor *visit,
                           void *context, tl_error *err)
{
    (void)err;
    const snapshot *self = (snapshot *)store;
    tl_buffer body = {.allocator = tl_aborting_allocator};
    for (size_t i = 0; i < self->heads.count; i++) {
        const head *each = self->heads.items[i];
        char name[sizeof TL_CURSOR_NOTE + TL_MAX_NAME];
        snprintf(name, sizeof name, TL_CURSOR_NOTE "%s", each->room);
        tl_buffer_clear(&body);
        tl_put_text(&body, each->delivered.incarnation);
        tl_put_count(&body, each->delivered.seq);
        if (each->volume && each->delivered.incarnation[0] && tl_after_prefix(name, prefix))
            visit(context,
                  &(tl_entry){TL_ENTRY_NOTE, name, TL_FOR_EVER, .body = tl_bytes_of(&body)});
    }
    tl_buffer_release(&body);
    return TL_OK;
}

static tl_status each_backlog(tl_store *store, const char *room, tl_note_visitor *visit,
                              void *context, tl_error *err)
{
    return tl_backlog_read(((snapshot *)store)->nats, room, visit, context, err);
}

/* It goes through every page, and not by the shortcuts between checkpoints. */
static tl_status read_entry(tl_store *store, tl_entry_id id, tl_depth depth, tl_buffer *memory,
                            tl_entry *out, tl_error *err)
{
    snapshot *self = (snapshot *)store;
    tl_volume *volume = &self->volume;
    uint64_t seq = (uint64_t)id >> TL_PLACE_BITS;
    *out = (tl_entry){0};
    if (volume->seq != seq) {
        tl_volume_release(volume);
        tl_status status =
            tl_volume_fetch(self->nats, tl_escape(self->current->room).text, seq, volume, err);
        if (status != TL_OK) {
            tl_volume_release(volume);
            return status == TL_ERR_NOT_FOUND ? TL_OK : status;
        }
    }
    size_t place = tl_volume_copy_entry(volume, id, self->current->room, depth, memory, out);
    out->previous =
        place > 0 ? tl_entry_at(seq, place - 1) : tl_entry_at(volume->previous, TL_LAST_PLACE);
    if (out->kind != TL_ENTRY_PAGE)
        out->events.size = 0;
    return TL_OK;
}

static tl_status read_level(tl_store *store, int64_t level, tl_buffer *out, tl_error *err)
{
    tl_buffer_clear(out);
    return tl_level_unshelve(((snapshot *)store)->nats, level, out, err);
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
    tl_volume_release(&self->volume);
    free(self);
}

tl_status tl_jetstream_open_snapshot(tl_nats *nats, tl_store **out, tl_error *err)
{
    static const tl_store_methods methods = {
        .newest = newest,
        .each_room = each_room,
        .each_note = each_note,
        .each_backlog = each_backlog,
        .read = read_entry,
        .read_level = read_level,
        .close = close_snapshot,
        .catch_up = catch_up,
    };
    snapshot *self = TL_NEW(snapshot, 1);
    *self = (snapshot){{&methods, .medium = "NATS"}, .nats = nats};
    tl_status status = find_heads(self, err);
    if (status != TL_OK)
        close_snapshot(&self->store);
    *out = status == TL_OK ? &self->store : NULL;
    return status;
}
