#include "frontend/deleted_rooms.h"

#include "common/log.h"
#include "storage/storage.h"

/* Each ring slot has one metadata key, so the store holds no more names than memory does. */
#define KEY_PREFIX "deleted "

enum { RING_SIZE = 10000 };

static void load_entry(void *context, const tl_store_entry *entry)
{
    tl_deleted_rooms *self = context;
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_value body = tl_null();
    tl_msgpack_read(arena, entry->body.at, entry->body.size, &body, NULL);
    const tl_value *stored_number = tl_get(&body, "number");
    const char *name = tl_get_text(&body, "room");
    bool is_valid = name && stored_number && stored_number->kind == TL_INT;
    uint64_t number = is_valid ? (uint64_t)stored_number->integer : 0;
    if (is_valid && !self->names[number % RING_SIZE]) {
        self->names[number % RING_SIZE] = tl_strdup(name);
        self->count = number < self->count ? self->count : number + 1;
    }
    tl_arena_destroy(arena);
}

/* A room still in the store is not deleted: it was recreated, or a crash prevented its erasure. */
static void load(tl_deleted_rooms *self, tl_store *store)
{
    tl_error why;
    if (store->methods->each_metadata(store, KEY_PREFIX, load_entry, self, &why) != TL_OK)
        tl_log(TL_LOG_ERROR, "cannot read which rooms were deleted: %s", why.message);
    for (size_t i = 0; i < RING_SIZE; i++) {
        char *name = self->names[(self->count + i) % RING_SIZE]; /* oldest first */
        if (name && !store->methods->newest(store, name))
            tl_name_map_put(&self->by_name, name, name);
    }
}

void tl_deleted_rooms_init(tl_deleted_rooms *self, tl_storage *storage)
{
    *self = (tl_deleted_rooms){.storage = storage, .names = TL_NEW(char *, RING_SIZE)};
    if (storage)
        load(self, storage->store);
}

void tl_deleted_rooms_release(tl_deleted_rooms *self)
{
    tl_name_map_release(&self->by_name);
    for (size_t i = 0; i < RING_SIZE; i++)
        free(self->names[i]);
    free(self->names);
}

static void store_entry(tl_storage *storage, uint64_t number, const char *room)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    const char *key = tl_arena_printf(arena, KEY_PREFIX "%d", (int)(number % RING_SIZE));
    tl_value map = TL_MAP_OF(arena, {"number", tl_int((int64_t)number)}, {"room", tl_text(room)});
    tl_buffer body = {.allocator = tl_aborting_allocator};
    tl_msgpack_write(&body, &map);
    tl_store_entry entry = {TL_ENTRY_METADATA, key, TL_NEVER_EXPIRES, .body = tl_bytes_of(&body)};
    tl_journal_writer_submit(storage->writer, &entry, 1);
    tl_buffer_release(&body);
    tl_arena_destroy(arena);
}

void tl_deleted_rooms_add(tl_deleted_rooms *self, const char *name)
{
    if (self->storage)
        store_entry(self->storage, self->count, name);
    char **slot = &self->names[self->count++ % RING_SIZE];
    if (*slot && tl_name_map_get(&self->by_name, *slot) == *slot)
        tl_name_map_remove(&self->by_name, *slot);
    free(*slot);
    *slot = tl_strdup(name);
    tl_name_map_put(&self->by_name, *slot, *slot);
}
