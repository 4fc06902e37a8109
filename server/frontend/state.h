/* The gate's inside: a session is a connection with a seat. */
#pragma once

#include "common/log.h"
#include "common/stall_detector.h"
#include "frontend/directory.h"
#include "frontend/frontend.h"
#include "frontend/send_queue.h"
#include "room/worker.h"

typedef struct tl_pending_join tl_pending_join;

typedef struct tl_session {
    tl_session_id id;
    tl_connection *connection; /* NULL while the seat is free */
    tl_directory_entry *room;  /* NULL until its hello */
    tl_mailbox *inbox;         /* of that room's runner */
    tl_send_queue *queue;      /* NULL unless something waits for its link */
    tl_role role;
    uint32_t false_starts; /* packets that should have been a hello */
    uint64_t hello_due;

    /* Bytes that it has sent since `unread_from`, a place in the inbox that is still unread. */
    uint64_t unread, unread_from;

    /* In a cluster. */
    tl_pending_join *pending_join;
    bool is_waiting_for_lookup;
    bool is_cleared;   /* its room is this node's, and its token is its own */
    bool is_displaced; /* parked, because its room has left */
} tl_session;

typedef struct tl_pending_deletion {
    tl_deletion_callback *done; /* NULL where the place is free */
    void *context;
} tl_pending_deletion;

struct tl_frontend {
    const tl_config *config;
    tl_access *access;
    struct tl_webhook *webhook;
    size_t stragglers_opened;
    struct tl_room_ownership *ownership; /* NULL outside a cluster */
    tl_directory directory;
    tl_room_worker **workers; /* --threads of them */

    tl_session *slots; /* those from `slots_used` on are untouched */
    uint32_t slot_count, slots_used;
    uint32_t sessions_in_rooms; /* sessions; at most --max-clients */
    TL_ARRAY(uint32_t) free_slots;
    tl_session_id first_id; /* random: a stored world may still owe replies to an earlier run's */

    tl_send_queues send_queues;
    TL_ARRAY(tl_pending_deletion) deletions;
    tl_room_gauges *room_gauges;        /* by number */
    uint64_t refusals[TL_STATUS_COUNT]; /* connections that were ended, by their error */

    uv_prepare_t before_sleep;
    uv_timer_t deadlines;
    tl_stall_detector vigil;

    uint32_t runners_reloading;
    void (*reloaded)(void *context);
    void *reloaded_context;
    tl_arena *arena;
    tl_buffer packet;
    tl_log_limiter dismissals;

    uint32_t runners_left; /* while stopping */
    void (*stopped)(void *context);
    void *stopped_context;
};

/* gate.c. The first counts one more into a room, and is NULL at --max-rooms. In a cluster both need
 * the room to be this node's. */
tl_directory_entry *tl_frontend_enter_room(tl_frontend *frontend, const char *name);
tl_directory_entry *tl_frontend_open_room(tl_frontend *frontend,
                                          const char *name); /* a stored room, for nobody */

/* sessions.c */
void tl_session_leave_room(tl_frontend *frontend, tl_session *session, tl_thread_message_kind how);
tl_session *tl_session_find(tl_frontend *frontend, tl_session_id id); /* or NULL, if it has ended */
const char *tl_session_role_in_flags(const tl_session *session);      /* as its flags have it */

/* Both end the session and close its link: after an `error` made here, or after a last packet. */
void tl_session_refuse(tl_frontend *frontend, tl_session *session, const tl_value *ref,
                       tl_status status, const char *format, ...) TL_PRINTF(5, 6);
void tl_session_dismiss(tl_frontend *frontend, tl_session *session, tl_status status,
                        const uint8_t *bytes, size_t size);
