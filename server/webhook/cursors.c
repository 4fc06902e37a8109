#include "webhook/cursors.h"

#include "base/limits.h"
#include <stdio.h>

tl_webhook_cursor *tl_webhook_cursor_find(const tl_webhook_cursors *self, const char *room,
                                          const char *incarnation)
{
    tl_webhook_cursor *cursor = tl_name_map_get(&self->by_room, room);
    return cursor && strcmp(cursor->incarnation, incarnation) == 0 ? cursor : NULL;
}

tl_webhook_cursor *tl_webhook_cursor_for_room(tl_webhook_cursors *self, const char *room)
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

tl_webhook_cursor *tl_webhook_cursor_for_incarnation(tl_webhook_cursors *self, const char *room,
                                                     const char *incarnation)
{
    tl_webhook_cursor *cursor = tl_webhook_cursor_for_room(self, room);
    if (strcmp(cursor->incarnation, incarnation) != 0) {
        snprintf(cursor->incarnation, sizeof cursor->incarnation, "%s", incarnation);
        cursor->queued = cursor->delivered = 0;
    }
    return cursor;
}

static void write_note(const tl_webhook_cursors *self, const tl_webhook_cursor *cursor,
                       int64_t kept_until)
{
    if (!self->storage->store->methods->each_metadata)
        return;
    char name[sizeof TL_WEBHOOK_CURSOR_KEY + TL_MAX_NAME];
    snprintf(name, sizeof name, TL_WEBHOOK_CURSOR_KEY "%s", cursor->room);
    tl_buffer body = {.allocator = tl_aborting_allocator};
    tl_record_write_text(&body, cursor->incarnation);
    tl_record_write_varint(&body, cursor->delivered);
    tl_store_entry note = {TL_ENTRY_METADATA, name, kept_until, .body = tl_bytes_of(&body)};
    tl_journal_writer_submit(self->storage->writer, &note, 1);
    tl_buffer_release(&body);
}

void tl_webhook_cursor_reset(tl_webhook_cursors *self, const char *room)
{
    tl_webhook_cursor *cursor = tl_name_map_get(&self->by_room, room);
    if (!cursor)
        return;
    write_note(self, cursor, 0);
    cursor->incarnation[0] = '\0';
    cursor->queued = cursor->delivered = 0;
    cursor->unsaved = false;
    tl_webhook_cursor_remove_if_unused(self, cursor);
}

void tl_webhook_cursor_remove_if_unused(tl_webhook_cursors *self, tl_webhook_cursor *cursor)
{
    if (cursor->incarnation[0] || cursor->backlog.count > 0)
        return;
    tl_name_map_remove(&self->by_room, cursor->room);
    tl_webhook_cursor *last = self->all.items[--self->all.count];
    self->all.items[last->index = cursor->index] = last;
    free(cursor->backlog.items);
    free(cursor);
}

void tl_webhook_cursors_save(tl_webhook_cursors *self)
{
    if (!self->storage || tl_journal_writer_progress(self->storage->writer).stalled)
        return;
    for (size_t i = 0; i < self->all.count; i++) {
        if (self->all.items[i]->unsaved)
            write_note(self, self->all.items[i], TL_NEVER_EXPIRES);
        self->all.items[i]->unsaved = false;
    }
    tl_journal_writer_flush(self->storage->writer);
}

static void recall(void *context, const tl_store_entry *note)
{
    tl_record_reader in = {.rest = note->body};
    const char *incarnation = tl_record_read_text(&in);
    uint64_t delivered = tl_record_read_varint(&in);
    if (in.failed || note->time != TL_NEVER_EXPIRES)
        return;
    tl_webhook_cursor *cursor = tl_webhook_cursor_for_incarnation(
        context, note->name + strlen(TL_WEBHOOK_CURSOR_KEY), incarnation);
    cursor->queued = cursor->delivered = delivered;
}

static void add_straggler(void *context, const char *room)
{
    tl_webhook_cursors *self = context;
    TL_PUSH(self->stragglers, tl_must_alloc(strdup(room)));
}

/* One that a crash has left open still owes its exits. */
static bool is_behind(const tl_webhook_cursors *self, const char *room, tl_buffer *memory)
{
    tl_store *store = self->storage->store;
    const tl_webhook_cursor *cursor = tl_name_map_get(&self->by_room, room);
    tl_store_entry last = {0};
    store->methods->read(store, store->methods->newest(store, room), TL_READ_HEADER, memory, &last,
                         NULL);
    return last.kind != TL_ENTRY_FINAL_CHECKPOINT || last.seq != (cursor ? cursor->delivered : 0);
}

void tl_webhook_cursors_load(tl_webhook_cursors *self, tl_storage *storage)
{
    self->storage = storage;
    tl_store *store = storage->store;
    if (!store->methods->each_metadata)
        return;
    store->methods->each_metadata(store, TL_WEBHOOK_CURSOR_KEY, recall, self, NULL);
    for (size_t i = self->all.count; i-- > 0;)
        if (!store->methods->newest(store, self->all.items[i]->room))
            tl_webhook_cursor_reset(self, self->all.items[i]->room);

    store->methods->each_room(store, add_straggler, self);
    tl_buffer memory = {.allocator = tl_aborting_allocator};
    size_t kept = 0;
    for (size_t i = 0; i < self->stragglers.count; i++) {
        if (is_behind(self, self->stragglers.items[i], &memory))
            self->stragglers.items[kept++] = self->stragglers.items[i];
        else
            free(self->stragglers.items[i]);
    }
    self->stragglers.count = kept;
    tl_buffer_release(&memory);
}

void tl_webhook_cursors_release(tl_webhook_cursors *self)
{
    for (size_t i = 0; i < self->all.count; i++) {
        free(self->all.items[i]->backlog.items);
        free(self->all.items[i]);
    }
    for (size_t i = 0; i < self->stragglers.count; i++)
        free(self->stragglers.items[i]);
    free(self->all.items);
    free(self->stragglers.items);
    tl_name_map_release(&self->by_room);
}
