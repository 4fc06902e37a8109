/* What waits to be sent to clients, on any transport. It belongs to the gate's thread.
 *
 * A link is given only a little at a time. The rest waits here, where all who hear the same events
 * share one copy of them. A client is `slow` if it keeps falling behind, and not because it is far
 * behind: that may be the doing of one large burst. */
#pragma once

#include "frontend/link.h"

typedef struct tl_session tl_session;
typedef struct tl_send_queue tl_send_queue;

typedef struct tl_backlogs {
    TL_ARRAY(tl_send_queue *) queues; /* of the sessions for which something waits */
    size_t turn;                      /* the queue that was served last */
    size_t unshared;                  /* bytes in them all that are of use to one client only */
    struct tl_shared_batch *batch;    /* that selections now refer to, or NULL */
    tl_buffer packet;
    uv_prepare_t before_sleep;
    uv_idle_t busy; /* gives the loop another turn, in which transports send what they were given */
    uv_timer_t checks;
} tl_backlogs;

void tl_backlogs_start(tl_gate *gate, uv_loop_t *loop);
void tl_backlogs_release(tl_gate *gate); /* once the loop is closed */

/* These take a BATCH, a SEND and a SELECTION letter. The last two may end the session, as `slow`.
 */
void tl_backlog_take_batch(tl_gate *gate, const tl_thread_message *letter, const uint8_t *body);
void tl_backlog_send(tl_gate *gate, tl_session *session, const tl_thread_message *letter,
                     const uint8_t *body);
void tl_backlog_send_selection(tl_gate *gate, tl_session *session, const tl_thread_message *letter,
                               const uint8_t *body);

/* Before a session's last packet: gives its link what waits, up to the client's backlog limit. */
void tl_backlog_flush(tl_gate *gate, tl_session *session);
void tl_backlog_discard(tl_gate *gate, tl_session *session);

size_t tl_backlog_size(const tl_session *session); /* bytes, here and in its link */
