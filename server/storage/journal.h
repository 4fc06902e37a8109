/* The bytes of a page: all that a world was given, and the events that it made. Replies are not
 * events, and what changes nothing is left out: a flood of refused packets costs no disk. */
#pragma once

#include "host/host_api.h"
#include "storage/record_codec.h"

/* Each record of a page's `body` starts with one of these and a count. The numbers are stored. */
typedef enum tl_record_kind {
    TL_RECORD_STEP,
    TL_RECORD_SKIP,
    TL_RECORD_COMMAND,
    TL_RECORD_DISCONNECT,
    TL_RECORD_RESTART,
    TL_RECORD_RELOAD,
    TL_RECORD_LIMITS,
    TL_RECORD_NAME, /* of the chapter's next mover; moves count these from 0 */
    TL_RECORD_JOIN,
    TL_RECORD_MOVE = 16 /* plus any of: */
} tl_record_kind;

enum { TL_MOVE_HAS_YAW = 1, TL_MOVE_IS_NARROW = 2, TL_MOVE_FLAGS = 3 };

typedef struct tl_journal_mover {
    uint32_t generation; /* 1 + its entity's; 0 until a NAME has been written */
    uint32_t number;
} tl_journal_mover;

typedef struct tl_journal {
    tl_buffer records, events;
    size_t complete_size;              /* of `records`: the bytes up to the last step */
    TL_ARRAY(tl_journal_mover) movers; /* by slot; `count` is how many have been named */
} tl_journal;

void tl_journal_init(tl_journal *journal);
void tl_journal_release(tl_journal *journal);

/* Each comes after the world has been given the same. */
void tl_journal_command(tl_journal *journal, const tl_value *command, const tl_sender *sender);
void tl_journal_join(tl_journal *journal, const tl_value *fields, uint64_t sender);
void tl_journal_move(tl_journal *journal, const tl_world *world, tl_entity_id entity, tl_vec3 pos,
                     const double *yaw);
/* The caller then appends the step's numbered events to `events`, with tl_stored_event_write. */
void tl_journal_step(tl_journal *journal, const tl_world *world);
void tl_journal_record(tl_journal *journal, tl_record_kind record,
                       uint64_t number); /* the other kinds */

void tl_journal_drop_batch(tl_journal *journal); /* drops the whole ticks, which have been filed */
void tl_journal_begin_segment(tl_journal *journal); /* later pages will need no earlier one */

/* One of a page's `events`. */
typedef struct tl_stored_event {
    uint64_t seq;
    tl_event_kind kind;
    tl_bytes bytes; /* as on the wire */
} tl_stored_event;

void tl_stored_event_write(tl_buffer *out, tl_stored_event event);
tl_stored_event tl_stored_event_read(tl_record_reader *in);
