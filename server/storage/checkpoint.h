/* The bytes of a checkpoint, and of the world file that it rests on. */
#pragma once

#include "host/host_api.h"
#include "storage/record_codec.h"

/* What is kept of a room beside its world. */
typedef struct tl_checkpoint_header {
    char incarnation[17];
    bool has_reader, keeps_all; /* as in its history */
    bool own_world;             /* its world file is not the server's */
    bool is_restored;           /* from a backup, so the room must not go on in this incarnation */
    tl_limits limits;           /* under which its journal runs */
} tl_checkpoint_header;

/* These three go by the limits that can decide an event. */
tl_value tl_limits_to_value(const tl_limits *limits, tl_arena *arena);
bool tl_limits_from_value(const tl_value *map, tl_limits *out); /* false if one is too high */
bool tl_limits_differ(const tl_limits *a, const tl_limits *b);

tl_status tl_checkpoint_write(tl_buffer *out, const tl_checkpoint_header *heading, tl_world *world,
                              tl_error *err);

/* False if it is not one. `saved` borrows from the bytes and the arena. */
bool tl_checkpoint_read(tl_bytes bytes, tl_arena *arena, tl_checkpoint_header *heading,
                        tl_value *saved);

/* Writes a copy of a sound checkpoint, with `is_restored` set. */
void tl_checkpoint_mark_restored(tl_buffer *out, tl_bytes checkpoint);

/* A world file as it is stored. Its number is a hash, so comments and layout do not change it. */
typedef struct tl_level_blob {
    int64_t hash;
    tl_buffer bytes;
} tl_level_blob;

tl_level_blob tl_level_blob_encode(const tl_value *level); /* release its `bytes` */
