/* The names of the most recently deleted rooms, so that a client that tries to resume in one can be
 * refused. It belongs to the main thread. With --data, the names survive a restart. */
#pragma once

#include "common/name_map.h"

typedef struct tl_deleted_rooms {
    struct tl_storage *storage; /* NULL without --data */
    char **names;               /* a ring buffer, which owns the keys of `by_name` */
    uint64_t count;             /* total deletions so far */
    tl_name_map by_name;        /* a name is removed from here when its room is created again */
} tl_deleted_rooms;

void tl_deleted_rooms_init(tl_deleted_rooms *rooms, struct tl_storage *storage);
void tl_deleted_rooms_release(tl_deleted_rooms *rooms);

/* The name becomes durable before any entry that is submitted to the storage later. */
void tl_deleted_rooms_add(tl_deleted_rooms *rooms, const char *name);
