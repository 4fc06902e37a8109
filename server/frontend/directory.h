/* Which rooms are open, and which runner has each. Only the gate's thread uses it. */
#pragma once

#include "common/config.h"
#include "common/memory.h"
#include "common/name_map.h"
#include "frontend/deleted_rooms.h"

/* `main` is room 0 of runner 0. It never closes, unless it becomes another node's. */
#define TL_MAIN_ROOM "main"

typedef struct tl_directory_entry {
    char *name;
    uint32_t number; /* at most --max-rooms; reused once the room has closed */
    uint32_t runner, population;
    uint64_t emptied_at;
    bool pinned;  /* it stays open though it is empty */
    bool deleted; /* and nobody has entered since */
    bool hurried; /* likewise; it does not linger */
    bool closing; /* it stays listed until its runner has closed it, so that two never have it */
    uint32_t closings; /* that its runner has yet to answer */

    uint64_t evicted_at; /* 0 unless another node has taken the room */
} tl_directory_entry;

typedef struct tl_room_worker_load {
    uint32_t rooms, population;
} tl_room_worker_load;

typedef struct tl_directory {
    const tl_config *config;
    tl_name_map by_name;
    TL_ARRAY(tl_directory_entry *) by_number;
    TL_ARRAY(uint32_t) free_numbers;
    tl_room_worker_load *loads; /* by runner */
    tl_deleted_rooms deleted;   /* unless someone has entered them since */
} tl_directory;

/* `data` is the storage of --data, or NULL. */
void tl_directory_init(tl_directory *directory, const tl_config *config, struct tl_storage *data);
void tl_directory_release(tl_directory *directory);

/* Counts one more client into a room, listing it if it is new. NULL at --max-rooms. */
tl_directory_entry *tl_directory_enter(tl_directory *directory, const char *name);
void tl_directory_leave(tl_directory *directory, tl_directory_entry *room, uint64_t now);

/* Tells `close` of each room that has been empty for --room-linger. Once it is closed, it is struck
 * out unless someone has entered it since. */
void tl_directory_expire(tl_directory *directory, uint64_t now,
                         void (*close)(void *context, const tl_directory_entry *room),
                         void *context);
void tl_directory_closed(tl_directory *directory, tl_directory_entry *room);

/* Call it before the room's runner is told to delete the room. */
void tl_directory_mark_deleted(tl_directory *directory, tl_directory_entry *room);
