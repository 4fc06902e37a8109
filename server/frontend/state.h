/* The front end's state, and the functions that its files share. It belongs to the main thread. The
 * HTTP and NATS APIs read it too. A session is a connection that has been given a slot. */
#pragma once

#include "cluster/room_ownership.h"
#include "common/log.h"
#include "frontend/directory.h"
#include "frontend/frontend.h"
#include "frontend/send_queue.h"

#define TL_MAX_CLIENTS_FORMAT "the server has its %u clients (--max-clients)"
#define TL_MAX_ROOMS_FORMAT "the server has its %u rooms (--max-rooms)"

enum { TL_FRONTEND_TIMER_MS = 1000 / TL_STALL_SAMPLES_PER_SECOND };

typedef struct tl_session {
    tl_session_id id;
    tl_connection *connection;          /* NULL while the slot is free */
    tl_directory_entry *room;           /* NULL unless it has been passed to a room */
    tl_mailbox *inbox;                  /* of that room's worker */
    tl_send_queue *queue;               /* NULL unless output is waiting for the connection */
    const tl_connection_limits *limits; /* a player's until its hello is accepted */
    tl_role role;
    uint32_t packets_without_hello;
    uint64_t hello_due;

    /* Bytes forwarded since inbox offset `unread_from`; reset once the worker reads past that. */
    uint64_t unread, unread_from;

    /* These are used only in a cluster. */
    struct tl_pending_join *pending_join;
    bool is_waiting_for_lookup;
    bool skips_lookup; /* a lookup has just succeeded for its room and token */
    bool is_displaced; /* its room has left this node, so it waits to be redirected */
} tl_session;

typedef struct tl_pending_deletion {
    tl_deletion_callback *done; /* NULL in a free entry */
    void *context;
} tl_pending_deletion;

struct tl_frontend {
    const tl_config *config;
    tl_access *access;
    struct tl_webhook *webhook;
    size_t next_webhook_room;     /* the index for tl_webhook_pending_room */
    tl_room_ownership *ownership; /* NULL outside a cluster */
    tl_directory directory;
    tl_room_worker **workers; /* --threads of them */

    TL_ARRAY(tl_session) slots; /* never reallocated; `count` is the most that were ever in use */
    uint32_t sessions_in_rooms; /* at most --max-clients */
    TL_ARRAY(uint32_t) free_slots;
    tl_session_id first_id; /* random, so stored replies to old sessions reach no new one */

    tl_send_queues send_queues;
    TL_ARRAY(tl_pending_deletion) deletions;
    tl_room_gauges *room_gauges;        /* indexed by room number */
    uint64_t refusals[TL_STATUS_COUNT]; /* how many connections were closed with each error */

    uv_prepare_t before_sleep;
    uv_timer_t timer;
    tl_stall_detector stalls;
    tl_log_limiter log_limiter;
    tl_arena *arena;  /* scratch; a connection's `send` may use it, but must rewind it */
    tl_buffer packet; /* scratch, for errors, redirects and join requests */

    char *world_faults; /* a line for each, or NULL unless the last reload was refused */
    uint32_t workers_reloading, workers_stopping;
    void (*reloaded)(void *context);
    void (*stopped)(void *context); /* NULL until the front end starts to stop */
    void *reloaded_context, *stopped_context;
};

/* rooms.c */
extern const tl_room_ownership_callbacks tl_frontend_ownership_callbacks;
void tl_frontend_maintain_rooms(tl_frontend *frontend, uint64_t now);
void tl_frontend_on_room_message(tl_frontend *frontend, const tl_thread_message *message);
void tl_frontend_finish_deletion(tl_frontend *frontend, size_t index, tl_status status);

/* hello.c: handles a packet from a session whose hello has not been accepted yet. */
void tl_session_expect_hello(tl_frontend *frontend, tl_session *session, const uint8_t *bytes,
                             size_t size);

/* sessions.c. tl_session_find returns NULL if the session has ended. */
tl_session *tl_session_find(tl_frontend *frontend, tl_session_id id);
void tl_session_leave_room(tl_frontend *frontend, tl_session *session, tl_thread_message_kind how);

/* Encodes an error in `frontend->packet`, and returns that packet. */
tl_bytes tl_frontend_error_packet(tl_frontend *frontend, tl_status status, const char *message,
                                  const tl_value *ref);

/* Both end the session and close its connection. tl_session_refuse logs an error and sends it as
 * the last packet; tl_session_close sends `last`. */
void tl_session_refuse(tl_frontend *frontend, tl_session *session, const tl_value *ref,
                       tl_status status, const char *format, ...) TL_PRINTF(5, 6);
void tl_session_close(tl_frontend *frontend, tl_session *session, tl_status status, tl_bytes last);
