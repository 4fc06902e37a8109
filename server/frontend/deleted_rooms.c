#include "frontend/deleted_rooms.h"

#include "common/log.h"
#include "storage/record_codec.h"
#include "storage/storage.h"
#include <stdio.h>

/* Each place of the ring has one note, so the folder holds no more of them than memory does. */
#define NOTE "deleted "

enum { PLACES = 10000 };

static void recall(void *context, const tl_store_entry *note)
{
    tl_deleted_rooms *self = context;
    tl_record_reader in = {.rest = note->body};
    uint64_t number = tl_record_read_varint(&in);
    const char *name = tl_record_read_text(&in);
    if (in.failed || self->names[number % PLACES])
        return;
    self->names[number % PLACES] = tl_must_alloc(strdup(name));
    if (self->count <= number)
        self->count = number + 1;
}

/* A room that is stored has been made again, or the server ended before it was erased. */
static void load(tl_deleted_rooms *self, tl_store *store)
{
    tl_error why;
    if (store->methods->each_metadata(store, NOTE, recall, self, &why) != TL_OK)
        tl_log(TL_LOG_ERROR, "cannot read which rooms were deleted: %s", why.message);
    for (size_t i = 0; i < PLACES; i++) {
        char *name = self->names[(self->count + i) % PLACES]; /* oldest first */
        if (name && !store->methods->newest(store, name))
            tl_name_map_put(&self->by_name, name, name);
    }
}

void tl_deleted_rooms_init(tl_deleted_rooms *self, tl_storage *data)
{
    *self = (tl_deleted_rooms){.data = data, .names = TL_NEW(char *, PLACES)};
    if (data)
        load(self, data->store);
}

void tl_deleted_rooms_release(tl_deleted_rooms *self)
{
    tl_name_map_release(&self->by_name);
    for (size_t i = 0; i < PLACES; i++)
        free(self->names[i]);
    free(self->names);
}

static void write_note(tl_storage *data, uint64_t number, const char *room)
{
    char name[32];
    snprintf(name, sizeof name, NOTE "%d", (int)(number % PLACES));
    tl_buffer body = {.allocator = tl_aborting_allocator};
    tl_record_write_varint(&body, number);
    tl_record_write_text(&body, room);
    tl_store_entry note = {TL_ENTRY_METADATA, name, TL_NEVER_EXPIRES, .body = tl_bytes_of(&body)};
    tl_journal_writer_submit(data->writer, &note, 1);
    tl_buffer_release(&body);
}

void tl_deleted_rooms_add(tl_deleted_rooms *self, const char *name)
{
    if (self->data)
        write_note(self->data, self->count, name);
    char **place = &self->names[self->count++ % PLACES];
    if (*place && tl_name_map_get(&self->by_name, *place) == *place)
        tl_name_map_remove(&self->by_name, *place);
    free(*place);
    *place = tl_must_alloc(strdup(name));
    tl_name_map_put(&self->by_name, *place, *place);
}

void tl_deleted_rooms_remove(tl_deleted_rooms *self, const char *name)
{
    tl_name_map_remove(&self->by_name, name);
}

bool tl_deleted_rooms_include(const tl_deleted_rooms *self, const char *name)
{
    return tl_name_map_get(&self->by_name, name) != NULL;
}
