/* A runner's side of --data or --nats. It files what its rooms do, and keeps what they say from the
 * gate until that is durable. All of it belongs to the runner's thread. */
#pragma once

#include "room/core/room.h"
#include "storage/storage.h"

/* Letters that may leave once the serial is durable. */
typedef struct tl_parcel {
    tl_write_serial serial;
    size_t size;
} tl_parcel;

/* A seat whose letters wait for a room to open. */
typedef struct tl_waiter {
    tl_opening *opening; /* NULL: they do not */
    tl_role role;
    size_t bytes;
} tl_waiter;

typedef struct tl_commit_queue_def {
    tl_storage *storage;
    tl_worker_context *venue;
    uv_loop_t *loop;
    tl_mailbox_handler *read; /* for the letters that have waited */
    void *runner;
} tl_commit_queue_def;

typedef struct tl_commit_queue {
    tl_commit_queue_def def;
    tl_level_blob edition; /* of the venue's world file */
    TL_ARRAY(tl_room *) rooms;
    uv_async_t bell;
    uv_timer_t quiet_pages;
    bool stalled;
    tl_room *just_opened; /* while the letters that waited for it are read */
    bool has_filed;       /* since it last asked for a commit */

    tl_buffer letters; /* of the parcels, back to back */
    TL_ARRAY(tl_parcel) parcels;

    TL_ARRAY(tl_waiter) waiters; /* by seat */
} tl_commit_queue;

/* Since a room's last checkpoint. */
typedef struct tl_chapter {
    tl_checkpoint_header heading;
    uint64_t began, work; /* nanoseconds; `work` is about what a recovery would take */
    size_t size, pages;
    uint64_t checkpoint_took;
    size_t checkpoint_size;
    bool must_end;  /* with the coming tick */
    bool new_level; /* then the keeper's edition goes with the next checkpoint */
} tl_chapter;

/* What a room has with --data. */
struct tl_room_journal {
    tl_commit_queue *keeper;
    size_t index; /* in its rooms */
    tl_journal journal;
    tl_mailbox held; /* only its drafts: all that the room has said since its last page */
    int64_t level;
    tl_journal_clock clock;
    tl_chapter chapter;
    bool owes_backlog; /* it is being deleted, and there is a webhook */
};

/* keeper.c */
tl_commit_queue *tl_commit_queue_start(const tl_commit_queue_def *def);
void tl_commit_queue_commit(tl_commit_queue *keeper);     /* what has been filed */
bool tl_commit_queue_is_stalled(tl_commit_queue *keeper); /* if so, no room should tick */
void tl_commit_queue_stop(
    tl_commit_queue *keeper); /* waits for the store, and lets the last letters go */
void tl_commit_queue_destroy(tl_commit_queue *keeper); /* once the loop is closed */

/* After the venue's level has changed, and before its rooms' do. Each must have had a tick since
 * the last change, for that files the edition which is about to go. */
void tl_commit_queue_change_level(tl_commit_queue *keeper);

/* Hands the entries in, and empties `held`, if there is one, into a parcel that waits for them. */
void tl_commit_queue_file(tl_commit_queue *keeper, tl_store_entry *entries, size_t count,
                          tl_mailbox *held);

/* The letter, which has no body, leaves once all that has been filed is durable. */
void tl_commit_queue_send_after_all(tl_commit_queue *keeper, tl_thread_message letter);
void tl_commit_queue_erase(tl_commit_queue *keeper, const char *room); /* which is not open */

/* True if a session's letter has been dealt with: it waits for its room, or has been refused
 * because the keeper is stalled. */
bool tl_commit_queue_intercepts(tl_commit_queue *keeper, const tl_thread_message *letter,
                                const uint8_t *body);

/* filing.c: for a room that has a world. */
tl_status tl_room_journal_begin(tl_commit_queue *keeper, tl_room *room, const tl_recovery *from,
                                tl_error *err);
void tl_room_journal_note_command(tl_room *room, const tl_value *command, const tl_sender *sender,
                                  tl_status outcome);
void tl_room_journal_note_reload(tl_room *room);
void tl_room_journal_turn_page(
    tl_room *room); /* files the whole ticks that nobody has been told of */

/* After a failure nothing of the tick is stored, and the room must end in bad order. */
tl_status tl_room_journal_end_tick(tl_room *room, tl_error *err);
void tl_room_journal_end(tl_room *room, bool in_good_order); /* once everyone has been dismissed */

/* opening.c: a room is read and rebuilt on another thread, while its letters wait. */
void tl_commit_queue_open(tl_commit_queue *keeper, tl_room *room, tl_role role,
                          const tl_thread_message *join, const uint8_t *body);
tl_opening *tl_commit_queue_begin_opening(tl_commit_queue *keeper, tl_room *room,
                                          uint32_t number); /* if need be */

/* Call it before a room is ended and erased. True if the deletion's letter waits for the room to
 * open, because the webhook may be owed events that only its journal has. */
bool tl_commit_queue_defers_deletion(tl_commit_queue *keeper, tl_room *room,
                                     const tl_thread_message *letter, const uint8_t *body);
bool tl_commit_queue_defers(tl_commit_queue *keeper, const tl_thread_message *letter,
                            const uint8_t *body);
void tl_opening_defer(tl_opening *opening, const tl_thread_message *letter, const uint8_t *body);
void tl_opening_abandon(tl_opening *opening); /* those who wait hear that the server is closing */

/* Gives a room the recovered world, or else `fresh`, which may be NULL. It takes both over. */
tl_status tl_commit_queue_adopt(tl_commit_queue *keeper, tl_room *room, tl_recovery *recovery,
                                tl_world *fresh, tl_error *err);
