/* What waits to be sent to clients, on any transport. It belongs to the gate's thread.
 *
 * A link is given only a little at a time. The rest waits here, where all who hear the same events
 * share one copy of them. A client is `slow` if it keeps falling behind, and not because it is far
 * behind: that may be the doing of one large burst. */
#pragma once

#include "frontend/connection.h"

typedef struct tl_session tl_session;
typedef struct tl_send_queue tl_send_queue;

typedef struct tl_send_queues {
    TL_ARRAY(tl_send_queue *) queues; /* of the sessions for which something waits */
    size_t turn;                      /* the queue that was served last */
    size_t unshared;                  /* bytes in them all that are of use to one client only */
    struct tl_shared_batch *batch;    /* that selections now refer to, or NULL */
    tl_buffer packet;
    uv_prepare_t before_sleep;
    uv_idle_t busy; /* gives the loop another turn, in which transports send what they were given */
    uv_timer_t checks;
} tl_send_queues;

void tl_send_queues_start(tl_frontend *frontend, uv_loop_t *loop);
void tl_send_queues_release(tl_frontend *frontend); /* once the loop is closed */

/* These take a BATCH, a SEND and a SELECTION letter. The last two may end the session, as `slow`.
 */
void tl_send_queues_set_batch(tl_frontend *frontend, const tl_thread_message *letter,
                              const uint8_t *body);
void tl_send_queue_add_packet(tl_frontend *frontend, tl_session *session,
                              const tl_thread_message *letter, const uint8_t *body);
void tl_send_queue_add_selection(tl_frontend *frontend, tl_session *session,
                                 const tl_thread_message *letter, const uint8_t *body);

/* Before a session's last packet: gives its link what waits, up to the client's backlog limit. */
void tl_send_queue_flush(tl_frontend *frontend, tl_session *session);
void tl_send_queue_discard(tl_frontend *frontend, tl_session *session);

size_t tl_send_queue_backlog(const tl_session *session); /* bytes, here and in its link */
