/* The send queues hold output for clients on any transport. They belong to the main thread.
 *
 * A connection is given only a little output at a time. The rest waits here, where all recipients
 * of the same events share one copy. A client is closed as `slow` only if it stops reading or keeps
 * falling further behind. Being far behind is not enough, because one burst can cause that. */
#pragma once

#include "frontend/connection.h"

typedef struct tl_session tl_session;
typedef struct tl_send_queue tl_send_queue;

typedef struct tl_send_queues {
    TL_ARRAY(tl_send_queue *) queues; /* one for each session that has output waiting */
    size_t last_served;               /* where the round robin resumes */
    size_t unshared;                  /* queued bytes that belong to only one client */
    struct tl_shared_batch *batch;    /* the encoded events that new selections index, or NULL */
    tl_buffer packet;
    uv_prepare_t before_sleep;
    uv_idle_t busy; /* keeps the loop from sleeping, so that transports send what they were given */
    uv_timer_t checks;
} tl_send_queues;

void tl_send_queues_start(tl_frontend *frontend, uv_loop_t *loop);
void tl_send_queues_release(tl_frontend *frontend); /* once the loop is closed */

/* These handle the EVENT_BATCH, SEND and EVENT_SELECTION messages of a room worker. The last two
 * may close the session as `slow`. */
void tl_send_queues_set_batch(tl_frontend *frontend, const tl_thread_message *message,
                              const uint8_t *body);
void tl_send_queue_add_packet(tl_frontend *frontend, tl_session *session,
                              const tl_thread_message *message, const uint8_t *body);
void tl_send_queue_add_selection(tl_frontend *frontend, tl_session *session,
                                 const tl_thread_message *message, const uint8_t *body);

/* Before a session's last packet: sends what is queued, up to the client's backlog limit. */
void tl_send_queue_flush(tl_frontend *frontend, tl_session *session);
void tl_send_queue_discard(tl_frontend *frontend, tl_session *session);
