/* The directory of open rooms: each room's number, its worker, and its users (the clients and
 * requests that keep it open). It belongs to the main thread. An entry stays until the worker
 * confirms that the room has closed, so that two workers never have the same room. */
#pragma once

#include "common/config.h"
#include "common/memory.h"
#include "common/name_map.h"
#include "frontend/deleted_rooms.h"

/* `main` is room 0 of worker 0. It never closes, unless another node takes it. */
#define TL_MAIN_ROOM "main"

typedef struct tl_directory_entry {
    char *name;
    uint32_t number; /* at most --max-rooms; reused once the room has closed */
    uint32_t worker, users;
    uint64_t emptied_at;
    bool pinned;             /* it stays open even when it is empty */
    bool deleted;            /* it was deleted, and nobody has entered it since */
    bool skips_linger;       /* it closes as soon as it is empty, unless someone enters it first */
    bool closing;            /* its worker was told to close it, and nobody has entered it since */
    uint32_t pending_closes; /* close messages that the worker has not confirmed yet */

    uint64_t evicted_at; /* 0 unless another node has taken the room */
} tl_directory_entry;

typedef struct tl_room_worker_load {
    uint32_t rooms, users;
} tl_room_worker_load;

typedef struct tl_directory {
    const tl_config *config;
    tl_name_map by_name;
    TL_ARRAY(tl_directory_entry *) by_number;
    TL_ARRAY(uint32_t) free_numbers;
    tl_room_worker_load *loads; /* indexed by worker */
    tl_deleted_rooms deleted;   /* deleted rooms that nobody has entered since */
} tl_directory;

/* `storage` is that of --data, or NULL. */
void tl_directory_init(tl_directory *directory, const tl_config *config,
                       struct tl_storage *storage);
void tl_directory_release(tl_directory *directory);

static inline tl_directory_entry *tl_directory_find(const tl_directory *directory, const char *name)
{
    return tl_name_map_get(&directory->by_name, name);
}

/* Adds a user to a room, creating its entry if it is new. Returns NULL at --max-rooms. */
tl_directory_entry *tl_directory_enter(tl_directory *directory, const char *name);
void tl_directory_leave(tl_directory *directory, tl_directory_entry *room);

/* True if the room is empty and either evicted or past --room-linger; then tell its worker to close
 * it. When the worker confirms, the entry is removed, unless someone has entered since. */
bool tl_directory_begin_closing(tl_directory *directory, tl_directory_entry *room, uint64_t now);
void tl_directory_end_closing(tl_directory *directory, tl_directory_entry *room);

/* Call this before the room's worker is told to delete the room. */
void tl_directory_mark_deleted(tl_directory *directory, tl_directory_entry *room);
