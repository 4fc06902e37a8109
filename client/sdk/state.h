/* The inside of a client, shared by its connection (client.c) and what it sends (sending.c). */
#ifndef TL_CLIENT_STATE_H
#define TL_CLIENT_STATE_H

#include "base/base.h"
#include "base/limits.h"
#include "sdk/address.h"
#include "sdk/inbox.h"
#include "sdk/messages.h"
#include "sdk/view.h"

/* The newest position, and what is on its way that could overtake it. */
typedef struct tl_motion {
    tl_position position;
    bool placed;
    bool unsettled; /* the server may not have `position` */
    uint32_t moved_at_ms;
    uint32_t repeats_in_flight;
    bool moved_since_repeat;
    bool press_in_flight, moved_since_press;
} tl_motion;

struct tl_client {
    tl_allocator allocator;
    tl_client_role role;
    tl_client_state state;
    tl_status failure, last_error;
    tl_error cause; /* of the failure; until then, of the last `error` event */

    tl_endpoint endpoint;
    tl_lookup *lookup; /* until there is a peer */
    ENetHost *host;
    ENetPeer *peer;
    uint32_t timeout_ms, created_at_ms;

    ENetPacket *hello;
    tl_buffer waiting;     /* packets, until `welcome` */
    size_t unacknowledged; /* bytes of commands, the waiting ones included */
    tl_composer composer;
    tl_motion motion;

    tl_inbox inbox;
    uint32_t handed_over; /* of the inbox's events */
    char entity[TL_MAX_NAME + 1];
    tl_view view;
};

void tl_client_send_waiting(tl_client *client);
void tl_client_drop_waiting(tl_client *client);
void tl_client_settle(tl_client *client, bool now); /* repeats the position, if it is time to */

#endif
