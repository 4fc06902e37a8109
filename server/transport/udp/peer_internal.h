/* What the three files of a peer share: peer.c, peer_input.c and peer_output.c. */
#pragma once

#include "transport/udp/worker.h"

enum { TL_PEER_CHECK_MS = 100 }; /* between the checks of a peer that has something unfinished */

void tl_udp_peer_end(tl_udp_peer *peer, bool said_goodbye); /* once ENet has disconnected it */
bool tl_udp_peer_take_events(tl_udp_peer *peer); /* returns false if the peer has ended */
void tl_udp_peer_send(tl_udp_peer *peer, tl_delivery delivery, const uint8_t *bytes, size_t size);

/* Returns the worker's ENet host, with this as its one peer. */
static inline tl_enet_host *tl_udp_peer_select(tl_udp_peer *self)
{
    tl_enet_host *host = &self->worker->host;
    host->enet->peers = &self->enet;
    host->sink.context = self;
    return host;
}

static inline void tl_udp_peer_tell_main_thread(tl_udp_peer *self, tl_thread_message_kind kind,
                                                uint32_t detail, const void *body, size_t size)
{
    tl_mailbox_write(&self->worker->outbox, tl_udp_message(kind, detail, &self->connection, size),
                     body);
}

static inline void tl_udp_peer_set_due(tl_udp_peer *self, bool is_due)
{
    if (is_due && !self->due_node.next) {
        enet_list_insert(enet_list_end(&self->worker->due), &self->due_node);
    } else if (!is_due && self->due_node.next) {
        enet_list_remove(&self->due_node);
        self->due_node.next = NULL;
    }
}

static inline void tl_udp_peer_check_by(tl_udp_peer *self, uint64_t due)
{
    self->check_due = due;
    tl_timer_wheel_start(&self->worker->timers, &self->timer, due);
}

static inline bool tl_udp_peer_awaits_acknowledgement(tl_udp_peer *self)
{
    return self->phase >= TL_PEER_OPEN && !enet_list_empty(&self->enet.sentReliableCommands);
}
