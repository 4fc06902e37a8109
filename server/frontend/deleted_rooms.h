/* The names of the rooms that were deleted last, so that a client which returns to one can be
 * refused. With --data they outlast a restart. */
#pragma once

#include "common/name_map.h"
#include <stdbool.h>
#include <stdint.h>

struct tl_storage;

typedef struct tl_deleted_rooms {
    struct tl_storage *data; /* NULL without --data */
    char **names;            /* a ring, which owns the keys of `by_name` */
    uint64_t count;          /* of all deletions so far */
    tl_name_map by_name;
} tl_deleted_rooms;

void tl_deleted_rooms_init(tl_deleted_rooms *rooms, struct tl_storage *data);
void tl_deleted_rooms_release(tl_deleted_rooms *rooms);

/* The name is durable before anything that is handed to the storage later. */
void tl_deleted_rooms_add(tl_deleted_rooms *rooms, const char *name);
void tl_deleted_rooms_remove(tl_deleted_rooms *rooms, const char *name); /* it is made again */
bool tl_deleted_rooms_include(const tl_deleted_rooms *rooms, const char *name);
