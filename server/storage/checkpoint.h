/* Encodes and decodes checkpoints, and the level blobs that they are based on. No shared state. */
#pragma once

#include "host/host_api.h"
#include "storage/store.h"

/* What a checkpoint stores about a room besides its world. */
typedef struct tl_checkpoint_header {
    tl_incarnation incarnation;
    bool has_reader, keeps_all; /* saved from the room's tl_history */
    bool has_world_override;    /* the room was given a world file in place of the server's */
    bool is_restored;           /* it came from a backup, so the room needs a new incarnation */
    uint64_t clock_lead;        /* see tl_room_clock; a playback keeps it up to date */
    tl_limits limits;           /* the limits under which the following batches ran */
} tl_checkpoint_header;

/* These three handle only the limits that can change which events a world emits. */
tl_value tl_limits_to_value(const tl_limits *limits, tl_arena *arena);
bool tl_limits_from_value(const tl_value *map, tl_limits *out); /* false if one is too high */
bool tl_limits_differ(const tl_limits *a, const tl_limits *b);

tl_status tl_checkpoint_write(tl_buffer *out, const tl_checkpoint_header *header, tl_world *world,
                              tl_error *err);

/* Returns false if the bytes are not a checkpoint. `saved` borrows from the bytes and the arena. */
bool tl_checkpoint_read(tl_bytes bytes, tl_arena *arena, tl_checkpoint_header *header,
                        tl_value *saved);

/* Writes a copy of a valid checkpoint, with `is_restored` set. */
void tl_checkpoint_mark_restored(tl_buffer *out, tl_bytes checkpoint);

/* A parsed world file, encoded for storage. The file's comments and layout do not affect `hash`. */
typedef struct tl_level_blob {
    int64_t hash;
    tl_buffer bytes;
} tl_level_blob;

tl_level_blob tl_level_blob_encode(const tl_value *level); /* the caller releases `bytes` */
