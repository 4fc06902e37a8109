#include "webhook/cursors.h"

#include "storage/metadata.h"

tl_webhook_cursor *tl_webhook_cursor_find(const tl_webhook_cursors *self, const char *room,
                                          const char *incarnation)
{
    tl_webhook_cursor *cursor = tl_name_map_get(&self->by_room, room);
    return cursor && strcmp(cursor->delivered.incarnation, incarnation) == 0 ? cursor : NULL;
}

tl_webhook_cursor *tl_webhook_cursor_ensure(tl_webhook_cursors *self, const char *room)
{
    tl_webhook_cursor *cursor = tl_name_map_get(&self->by_room, room);
    if (!cursor) {
        cursor = tl_must_alloc(calloc(1, sizeof *cursor + strlen(room) + 1));
        memcpy(cursor->room, room, strlen(room) + 1);
        cursor->index = self->all.count;
        TL_PUSH(self->all, cursor);
        tl_name_map_put(&self->by_room, cursor->room, cursor);
    }
    return cursor;
}

tl_webhook_cursor *tl_webhook_cursor_set(tl_webhook_cursors *self, const char *room,
                                         tl_event_position position)
{
    tl_webhook_cursor *cursor = tl_webhook_cursor_ensure(self, room);
    cursor->delivered = position;
    cursor->queued = position.seq;
    return cursor;
}

/* An `expires` of 0 removes the stored cursor. A cluster keeps cursors in its room logs instead. */
static void save(const tl_webhook_cursors *self, tl_webhook_cursor *cursor, int64_t expires)
{
    cursor->unsaved = false;
    if (!self->storage->store->methods->each_metadata)
        return;
    tl_buffer memory = {.allocator = tl_aborting_allocator};
    tl_store_entry entry = tl_cursor_encode(&memory, cursor->room, cursor->delivered);
    entry.time = expires;
    tl_journal_writer_submit(self->storage->writer, &entry, 1);
    tl_buffer_release(&memory);
}

void tl_webhook_cursor_reset(tl_webhook_cursors *self, const char *room)
{
    tl_webhook_cursor *cursor = tl_name_map_get(&self->by_room, room);
    if (!cursor)
        return;
    save(self, cursor, 0);
    tl_webhook_cursor_set(self, room, (tl_event_position){0});
    tl_webhook_cursor_remove_if_unused(self, cursor);
}

void tl_webhook_cursor_remove_if_unused(tl_webhook_cursors *self, tl_webhook_cursor *cursor)
{
    if (cursor->delivered.incarnation[0] || cursor->backlog.count > 0)
        return;
    tl_name_map_remove(&self->by_room, cursor->room);
    TL_REMOVE_INDEXED(self->all, cursor);
    free(cursor->backlog.items);
    free(cursor);
}

void tl_webhook_cursors_save(tl_webhook_cursors *self)
{
    if (!self->storage || tl_journal_writer_progress(self->storage->writer).stalled)
        return;
    TL_EACH (cursor, self->all)
        if ((*cursor)->unsaved)
            save(self, *cursor, TL_NEVER_EXPIRES);
    tl_journal_writer_flush(self->storage->writer);
}

static void load_cursor(void *cursors, const tl_store_entry *entry)
{
    tl_event_position delivered;
    const char *room = tl_cursor_decode(entry, &delivered);
    if (room && entry->time == TL_NEVER_EXPIRES)
        tl_webhook_cursor_set(cursors, room, delivered);
}

/* A room that a crash left open also counts, because it has yet to emit its exit events. */
static bool has_undelivered(const tl_webhook_cursors *self, const char *room, tl_buffer *memory)
{
    tl_store *store = self->storage->store;
    const tl_webhook_cursor *cursor = tl_name_map_get(&self->by_room, room);
    tl_store_entry_id newest = store->methods->newest(store, room);
    tl_store_entry last = {0};
    store->methods->read(store, newest, TL_READ_HEADER, memory, &last, NULL);
    uint64_t delivered = cursor ? cursor->delivered.seq : 0;
    return last.kind != TL_ENTRY_FINAL_CHECKPOINT || last.seq != delivered;
}

void tl_webhook_cursors_load(tl_webhook_cursors *self, tl_storage *storage)
{
    self->storage = storage;
    tl_store *store = storage->store;
    if (!store->methods->each_metadata)
        return;
    store->methods->each_metadata(store, TL_WEBHOOK_CURSOR_KEY, load_cursor, self, NULL);
    for (size_t i = self->all.count; i-- > 0;)
        if (!store->methods->newest(store, self->all.items[i]->room))
            tl_webhook_cursor_reset(self, self->all.items[i]->room);

    tl_strings rooms = {0};
    store->methods->list_rooms(store, &rooms);
    tl_buffer memory = {.allocator = tl_aborting_allocator};
    TL_EACH (room, rooms)
        if (has_undelivered(self, *room, &memory))
            tl_strings_add(&self->pending_rooms, *room);
    tl_strings_release(&rooms);
    tl_buffer_release(&memory);
}

void tl_webhook_cursors_release(tl_webhook_cursors *self)
{
    TL_EACH (cursor, self->all) {
        free((*cursor)->backlog.items);
        free(*cursor);
    }
    free(self->all.items);
    tl_strings_release(&self->pending_rooms);
    tl_name_map_release(&self->by_room);
}
