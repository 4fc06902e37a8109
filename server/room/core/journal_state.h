/* A room's journal state, which exists only with storage (--data or --nats). feed.c records input
 * here, and journal/room_journal.c passes it to the store. Only the room worker's thread uses
 * it. */
#pragma once

#include "room/core/room.h"

/* The room's current segment: its last checkpoint and the journal batches since then. */
typedef struct tl_open_segment {
    tl_checkpoint_header header;
    uint64_t started_at;
    uint64_t tick_time; /* nanoseconds spent in its ticks, which is about what a replay takes */
    size_t size, batch_count;
    uint64_t checkpoint_duration;
    size_t checkpoint_size;
    bool must_end;      /* the coming tick must end with a checkpoint */
    bool has_new_level; /* the level blob must be stored together with that checkpoint */
} tl_open_segment;

typedef struct tl_room_journal {
    struct tl_commit_queue *commit_queue;
    tl_room *room;
    size_t index;           /* in the commit queue's `journals` */
    tl_journal batch;       /* the input and events that have not gone to the commit queue yet */
    tl_mailbox held_output; /* the room's messages since its last batch; only `unsent` is used */
    int64_t level_hash;     /* identifies the level blob (stored world file) in use */
    tl_journal_clock clock;
    tl_open_segment segment;
    bool must_store_webhook_backlog; /* the room is being deleted, and there is a webhook */
} tl_room_journal;
