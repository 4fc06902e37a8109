/* Making a link and keeping it. Each try has a socket and a look-up of its own, since the device's
 * network or the server's address may be what has changed. */
#include "sdk/state.h"

#include "net/resend.h"
#include <errno.h>

enum { MAX_PACKET = 256 << 20, HASTEN_MS = 100 };

/* ENet frees what was on its way. */
void tl_client_hang_up(tl_client *client, uint32_t mark)
{
    tl_call *call = &client->call;
    if (call->peer)
        enet_peer_disconnect_now(call->peer, mark);
    enet_host_destroy(call->host);
    enet_packet_destroy(call->hello);
    tl_lookup_destroy(call->lookup);
    *call = (tl_call){0};
}

tl_status tl_client_dial(tl_client *client, tl_error *err)
{
    tl_call *call = &client->call;
    tl_motion *motion = &client->motion;
    call->since_ms = enet_time_get();
    call->host = enet_host_create(NULL, 1, TL_CHANNEL_COUNT, 0, 0);
    if (!call->host)
        return tl_fail(err, TL_ERR_NETWORK, "cannot open a socket: %s", strerror(errno));
    /* The snapshot of a large room is one packet. */
    call->host->maximumPacketSize = call->host->maximumWaitingData = MAX_PACKET;

    tl_client_def def = client->def;
    def.token = client->pass ? client->pass : def.token;
    def.pos = motion->placed ? &motion->position.pos : NULL;
    def.yaw = motion->position.has_yaw ? motion->position.yaw : def.yaw;
    call->hello = tl_compose_return(&client->composer, &def, &client->bookmark);
    motion->unsettled = false; /* the hello carries it */
    if (call->hello)
        call->lookup = tl_lookup_create(&client->nodes.all[client->tour.at]);
    return call->lookup ? TL_OK : tl_fail(err, TL_ERR_MEMORY, "no memory for a connection");
}

void tl_client_end(tl_client *client)
{
    tl_client_hang_up(client, TL_GOODBYE);
    tl_client_drop_waiting(client);
    tl_unanswered_clear(&client->unanswered);
    client->handed_over = client->inbox.count;
    client->ended = true;
    /* One that has been in a room has its last exits to hand over. */
    client->state = client->state == TL_CLIENT_JOINING ? TL_CLIENT_CLOSED : TL_CLIENT_LEAVING;
}

static void start_connecting(tl_client *client)
{
    tl_call *call = &client->call;
    ENetAddress address;
    tl_lookup_state state = tl_lookup_poll(call->lookup, &address);
    if (state == TL_LOOKUP_BUSY)
        return;
    if (state == TL_LOOKUP_FAILED) {
        tl_client_stumble(client, TL_ERR_NETWORK, "the host has no IPv4 address");
        return;
    }
    call->peer = enet_host_connect(call->host, &address, TL_CHANNEL_COUNT, 0);
    if (call->peer)
        enet_peer_timeout(call->peer, 0, client->def.timeout_ms, client->def.timeout_ms);
    else
        tl_client_give_up(client, TL_ERR_MEMORY, "no memory for a connection");
}

static void say_hello(tl_client *client)
{
    tl_call *call = &client->call;
    bool sent = tl_post(call->peer, TL_COMMAND_CHANNEL, call->hello);
    call->hello = NULL;
    call->answered = true;
    tl_tour_note_answer(&client->tour, call->peer);
    call->since_ms = enet_time_get();
    if (!sent)
        tl_client_stumble(client, TL_ERR_NETWORK, "cannot send hello");
}

static void receive(tl_client *client, ENetPacket *packet)
{
    tl_error err;
    tl_status status = tl_inbox_open(&client->inbox, packet, &err);
    client->handed_over = 0;
    if (status != TL_OK)
        tl_client_give_up(client, status, err.message);
}

static bool node_is_dead(tl_client *client)
{
    tl_call *call = &client->call;
    return call->answered && tl_nodes_are_cluster(&client->nodes) && !client->has_own_timeout &&
           tl_watch_finds_dead(&call->watch, call->peer, call->host->totalReceivedPackets);
}

static bool try_is_overdue(const tl_client *client)
{
    const tl_call *call = &client->call;
    uint32_t limit_ms = client->def.timeout_ms;
    if (!call->answered)
        limit_ms = tl_tour_patience_ms(&client->tour, &client->nodes, limit_ms);
    return call->host && tl_ms_since(call->since_ms) > limit_ms;
}

/* True if it has acted. */
static bool mind_the_time(tl_client *client)
{
    const tl_backoff *backoff = &client->backoff;
    tl_error err;
    if (node_is_dead(client)) {
        /* Without a word: if it does live, it then keeps the player's place for the key. */
        enet_peer_reset(client->call.peer);
        tl_client_lose_link(client, 0);
        return true;
    }
    if (client->state == TL_CLIENT_JOINED || client->state == TL_CLIENT_LEAVING)
        return false;
    if (tl_client_end_if_late(client))
        return true;
    if (try_is_overdue(client))
        tl_client_lose_link(client, 0);
    else if (client->call.host || tl_ms_since(backoff->paused_at_ms) < backoff->pause_ms)
        return false;
    else if (tl_client_dial(client, &err) != TL_OK)
        tl_client_stumble(client, TL_ERR_NETWORK, err.message);
    return true;
}

/* A server that is down is left to ENet's own back-off, or all its clients would return at once. */
static void hasten(tl_client *client)
{
    tl_call *call = &client->call;
    if (tl_ms_since(call->hastened_at_ms) < HASTEN_MS ||
        (client->state == TL_CLIENT_RECONNECTING && !call->answered))
        return;
    call->hastened_at_ms = enet_time_get();
    tl_hasten_resends(call->peer);
}

bool tl_client_serve(tl_client *client)
{
    tl_call *call = &client->call;
    if (call->lookup && !call->peer)
        start_connecting(client);
    if (!call->peer)
        return client->ended || mind_the_time(client);
    if (client->state == TL_CLIENT_JOINED)
        tl_client_settle(client, false);
    hasten(client);

    ENetEvent happening;
    if (enet_host_service(call->host, &happening, 0) <= 0)
        return mind_the_time(client);
    if (happening.type == ENET_EVENT_TYPE_CONNECT)
        say_hello(client);
    else if (happening.type == ENET_EVENT_TYPE_RECEIVE)
        receive(client, happening.packet);
    else
        tl_client_lose_link(client, happening.data);
    return true;
}
