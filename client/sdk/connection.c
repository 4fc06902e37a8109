/* Making a link, losing it, and trying again. Each try has a socket and a look-up of its own, since
 * the device's network or the server's address may be what has changed. */
#include "sdk/state.h"

#include "base/resend.h"
#include "schema/events.h"
#include <errno.h>

enum {
    MAX_PACKET = 256 << 20,
    HASTEN_MS = 100,
    FIRST_JOIN_TRIES = 3,
    SHORTEST_PAUSE_MS = 250,
    LONGEST_PAUSE_MS = 8000,
    LASTING_LINK_MS = 10000 /* one that fails sooner does not start the back-off afresh */
};

static uint32_t since(uint32_t then_ms)
{
    return enet_time_get() - then_ms;
}

/* ENet frees what was on its way. */
static void hang_up(tl_call *call, uint32_t data)
{
    if (call->peer)
        enet_peer_disconnect_now(call->peer, data);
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
    def.pos = motion->placed ? &motion->position.pos : NULL;
    def.yaw = motion->position.has_yaw ? motion->position.yaw : def.yaw;
    call->hello = tl_compose_return(&client->composer, &def, &client->bookmark);
    motion->unsettled = false; /* the hello carries it */
    if (call->hello)
        call->lookup = tl_lookup_create(&client->endpoint);
    return call->lookup ? TL_OK : tl_fail(err, TL_ERR_MEMORY, "no memory for a connection");
}

void tl_client_end(tl_client *client)
{
    hang_up(&client->call, TL_GOODBYE);
    tl_client_drop_waiting(client);
    tl_unanswered_clear(&client->unanswered);
    client->handed_over = client->inbox.count;
    client->ended = true;
    /* One that has been in a room has its last exits to hand over. */
    client->state = client->state == TL_CLIENT_JOINING ? TL_CLIENT_CLOSED : TL_CLIENT_LEAVING;
}

static void blame(tl_client *client, tl_status status, const char *what)
{
    client->failure = tl_fail(&client->cause, status, "%s port %u: %s",
                              tl_quote(client->endpoint.host).text, client->endpoint.port, what);
}

void tl_client_give_up(tl_client *client, tl_status status, const char *what)
{
    blame(client, status, what);
    tl_client_end(client);
}

static bool worth_another_try(const tl_client *client)
{
    /* A first join fails promptly, unless it is the link to a willing server that has failed. */
    if (client->state == TL_CLIENT_JOINING)
        return client->call.answered && client->failure == TL_ERR_TIMEOUT &&
               client->backoff.tries + 1 < FIRST_JOIN_TRIES;
    switch (client->failure) {
    case TL_ERR_REPLACED:
    case TL_ERR_VERSION:
    case TL_ERR_FORBIDDEN:
    case TL_ERR_BAD_VALUE:
    case TL_ERR_LIMIT:
    case TL_ERR_UNKNOWN:
        return false;
    default:
        return client->def.reconnect_ms > 0;
    }
}

/* Between half of the step and all of it, so that a crowd which was cut off together spreads out.
 */
static void pause_before_next_try(tl_client *client)
{
    tl_backoff *backoff = &client->backoff;
    uint32_t step = SHORTEST_PAUSE_MS;
    for (uint32_t i = 0; i < backoff->tries && step < LONGEST_PAUSE_MS; i++)
        step *= 2;
    backoff->tries++;
    backoff->paused_at_ms = enet_time_get();
    const uint64_t noise[] = {(uintptr_t)client, backoff->paused_at_ms, client->call.since_ms};
    backoff->pause_ms = step - tl_hash(noise, sizeof noise) % (step / 2);
}

static void begin_to_reconnect(tl_client *client)
{
    client->state = TL_CLIENT_RECONNECTING;
    client->doubtful_serial = client->unanswered.last_serial;
    client->backoff.lost_at_ms = enet_time_get();
    if (since(client->call.since_ms) >= LASTING_LINK_MS)
        client->backoff.tries = 0;
    tl_amends_add(&client->amends, (tl_event){.kind = TL_EVENT_ERROR,
                                              .code = TL_ERR_NETWORK,
                                              .message = client->cause.message});
}

/* `failure` says why the call is over. */
static void recover(tl_client *client)
{
    if (!worth_another_try(client)) {
        tl_client_end(client);
        return;
    }
    if (client->state == TL_CLIENT_JOINED)
        begin_to_reconnect(client);
    if (client->failure == TL_ERR_UNAUTHORIZED)
        client->bookmark.resume[0] = '\0';
    pause_before_next_try(client);
    hang_up(&client->call, 0);
}

static void stumble(tl_client *client, tl_status status, const char *what)
{
    blame(client, status, what);
    recover(client);
}

/* A server that hangs up says why in an `error`, and marks the disconnect with its number. Either
 * may be lost. */
static void lose_link(tl_client *client, uint32_t mark)
{
    const tl_call *call = &client->call;
    bool joined = client->state == TL_CLIENT_JOINED;
    if (client->state == TL_CLIENT_LEAVING) {
        tl_client_end(client);
    } else if (call->last_error != TL_OK &&
               (!joined || mark == call->last_error || call->last_error == TL_ERR_REPLACED ||
                (mark && call->last_error == TL_ERR_UNKNOWN))) {
        client->failure = call->last_error;
        client->cause = call->last_message;
        recover(client);
    } else if (mark) {
        stumble(client, tl_status_of(tl_status_name((tl_status)mark)), "the server hung up");
    } else if (joined) {
        stumble(client, TL_ERR_NETWORK, "the connection was lost");
    } else {
        stumble(client, TL_ERR_TIMEOUT, "no server answered in time");
    }
}

static void start_connecting(tl_client *client)
{
    tl_call *call = &client->call;
    ENetAddress address;
    tl_lookup_state state = tl_lookup_poll(call->lookup, &address);
    if (state == TL_LOOKUP_BUSY)
        return;
    if (state == TL_LOOKUP_FAILED) {
        stumble(client, TL_ERR_NETWORK, "the host has no IPv4 address");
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
    call->since_ms = enet_time_get();
    if (!sent)
        stumble(client, TL_ERR_NETWORK, "cannot send hello");
}

static void receive(tl_client *client, ENetPacket *packet)
{
    tl_error err;
    tl_status status = tl_inbox_open(&client->inbox, packet, &err);
    client->handed_over = 0;
    if (status != TL_OK)
        tl_client_give_up(client, status, err.message);
}

/* True if it has acted. A try that a server has answered may run past `reconnect_ms`. */
static bool mind_the_time(tl_client *client)
{
    const tl_call *call = &client->call;
    const tl_backoff *backoff = &client->backoff;
    tl_error err;
    if (client->state == TL_CLIENT_JOINED || client->state == TL_CLIENT_LEAVING)
        return false;
    if (client->state == TL_CLIENT_RECONNECTING && !call->answered &&
        since(backoff->lost_at_ms) > client->def.reconnect_ms)
        tl_client_end(client);
    else if (call->host && since(call->since_ms) > client->def.timeout_ms)
        lose_link(client, 0);
    else if (call->host || since(backoff->paused_at_ms) < backoff->pause_ms)
        return false;
    else if (tl_client_dial(client, &err) != TL_OK)
        stumble(client, TL_ERR_NETWORK, err.message);
    return true;
}

/* A server that is down is left to ENet's own back-off, or all its clients would return at once. */
static void hasten(tl_client *client)
{
    tl_call *call = &client->call;
    if (since(call->hastened_at_ms) < HASTEN_MS ||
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
        lose_link(client, happening.data);
    return true;
}
