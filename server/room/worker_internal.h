/* The state of a room worker, shared by its three files. worker.c starts and stops it, handlers.c
 * handles the front end's messages, and scheduler.c runs the ticks. Once the worker has started,
 * only its thread touches this, except for the mailboxes and the gauges. */
#pragma once

#include "room/lifecycle.h"
#include "room/opening.h"
#include "room/worker.h"

struct tl_room_worker {
    tl_worker_context context;
    tl_access *access;             /* NULL without a secret */
    tl_commit_queue *commit_queue; /* NULL without storage */
    tl_room_opener opener;         /* used only with storage */
    tl_mailbox inbox, outbox;
    TL_ARRAY(tl_room *) rooms; /* by room number; NULL if closed or on another worker */
    TL_ARRAY(tl_room *) awake_rooms;
    tl_room_gauges *room_gauges; /* by room number */

    bool has_own_thread, stopped;
    uv_thread_t thread;
    uv_loop_t own_loop;
    uv_prepare_t before_sleep;
    uv_timer_t tick_timer;
    uv_timer_t wake_timer;   /* runs while a sleeping room may have a real timer */
    uint64_t tick_timer_due; /* UINT64_MAX while all rooms sleep */
    uint64_t inbox_deadline; /* for this iteration of the loop; 0 until a message has been timed */
    tl_log_limiter overrun_warnings;
};

/* Creates the room, without a world, if there is none with this number. */
tl_room *tl_room_worker_ensure_room(tl_room_worker *worker, uint32_t room_number, const char *name);
tl_mailbox_handler tl_room_worker_handle_message;
tl_mailbox_prefetcher tl_room_worker_prefetch;

/* Call it before a room gets any input. A sleeping room first skips the ticks that it missed. */
void tl_room_worker_wake_room(tl_room_worker *worker, tl_room *room);

/* Call it when a room may have been left asleep with a real timer. */
void tl_room_worker_watch_real_timers(tl_room_worker *worker);

/* Makes sure that the tick timer fires no later than `due`. */
void tl_room_worker_arm_timer(tl_room_worker *worker, uint64_t due);

/* Asks for a commit, and sends the front end all messages that do not wait for one. */
void tl_room_worker_flush_output(tl_room_worker *worker);
