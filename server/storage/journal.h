/* Encodes a room's journal batches: the inputs that may have changed its world, and the resulting
 * events. Replies, malformed commands and invalid moves are omitted, so a flood of them costs no
 * disk. A segment is a checkpoint and the batches after it. The room worker's thread owns this. */
#pragma once

#include "host/host_api.h"
#include "storage/record_codec.h"

/* Each record in a batch's `body` starts with one of these bytes and a varint. The comments give
 * the varint's meaning, and then any further fields. These values are on disk: never renumber. */
typedef enum tl_record_kind {
    TL_RECORD_TICK,       /* the number of events that the tick added to the batch's `events` */
    TL_RECORD_SKIP,       /* the number of idle ticks */
    TL_RECORD_COMMAND,    /* the sender's id; then its player, an observer flag and the command */
    TL_RECORD_DISCONNECT, /* the sender's id */
    TL_RECORD_RESTART,    /* 0 */
    TL_RECORD_RELOAD,     /* the new level's hash */
    TL_RECORD_LIMITS,     /* 0; then the limits */
    TL_RECORD_MOVER_NAME, /* 0; then the name of the segment's next mover, counting from 0 */
    TL_RECORD_JOIN,       /* the sender's id; then the player's fields */
    TL_RECORD_START,      /* 0; then the name of a spawn point whose turn was taken */
    TL_RECORD_TIME,       /* the `unix_time` in milliseconds; then the room clock's lead */
    TL_RECORD_MOVE = 16   /* plus the flags below: the mover's number; then x, y, z, [yaw] */
} tl_record_kind;

enum { TL_MOVE_HAS_YAW = 1, TL_MOVE_USES_FLOATS = 2, TL_MOVE_FLAGS = 3 };

/* A mover is an entity that has moved in this segment. Move records refer to it by `number`. */
typedef struct tl_journal_mover {
    uint32_t generation; /* the entity's generation plus 1, or 0 until its name has been written */
    uint32_t number;
} tl_journal_mover;

/* The batch being built. Zero-initialise it, and then set the allocator of both buffers. */
typedef struct tl_journal {
    tl_buffer records, events;
    size_t complete_size;              /* the bytes of `records` that form whole ticks */
    TL_ARRAY(tl_journal_mover) movers; /* by entity slot; `count` is the next number */
} tl_journal;

void tl_journal_release(tl_journal *journal);

/* Call each of these after giving the world the same input. tl_journal_record starts any record. */
void tl_journal_command(tl_journal *journal, const tl_value *command, const tl_sender *sender);
void tl_journal_join(tl_journal *journal, const tl_value *fields, uint64_t sender);
void tl_journal_start(tl_journal *journal, const tl_world *world, tl_entity_id spawn_point);
void tl_journal_move(tl_journal *journal, const tl_world *world, tl_entity_id entity, tl_vec3 pos,
                     const double *yaw);
void tl_journal_time(tl_journal *journal, const tl_world *world, uint64_t clock_lead);
/* Ends a tick. The caller must then write each event that has a seq to `events`. */
void tl_journal_end_tick(tl_journal *journal, const tl_world *world);
void tl_journal_record(tl_journal *journal, tl_record_kind record, uint64_t number);

void tl_journal_drop_batch(tl_journal *journal);    /* once submitted; keeps any partial tick */
void tl_journal_begin_segment(tl_journal *journal); /* forgets the movers' numbers */

/* One event in a batch's `events`. The webhook's queue uses the same encoding. */
typedef struct tl_stored_event {
    uint64_t seq;
    tl_event_kind kind;
    tl_bytes bytes; /* as on the wire */
} tl_stored_event;

void tl_stored_event_write(tl_buffer *out, tl_stored_event event);
tl_stored_event tl_stored_event_read(tl_record_reader *in);
