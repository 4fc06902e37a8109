/* Making a link and keeping it. Each try has a socket and a look-up of its own, since the device's
 * network or the server's address may be what has changed. */
#include "sdk/internal.h"

#include "net/resend.h"
#include <errno.h>

enum { MAX_PACKET = 256 << 20, HASTEN_INTERVAL_MS = 100 };

/* ENet frees what was on its way. */
void tl_client_disconnect(tl_client *client, uint32_t disconnect_code)
{
    tl_client_connection *connection = &client->connection;
    if (connection->peer)
        enet_peer_disconnect_now(connection->peer, disconnect_code);
    enet_host_destroy(connection->host);
    enet_packet_destroy(connection->hello);
    tl_dns_query_destroy(connection->dns_query);
    *connection = (tl_client_connection){0};
}

tl_status tl_client_connect(tl_client *client, tl_error *err)
{
    tl_client_connection *connection = &client->connection;
    tl_position_sync *position_sync = &client->position_sync;
    connection->since_ms = enet_time_get();
    connection->host = enet_host_create(NULL, 1, TL_CHANNEL_COUNT, 0, 0);
    if (!connection->host)
        return tl_fail(err, TL_ERR_NETWORK, "cannot open a socket: %s", strerror(errno));
    /* The snapshot of a large room is one packet. */
    connection->host->maximumPacketSize = connection->host->maximumWaitingData = MAX_PACKET;

    tl_client_def def = client->def;
    def.token = client->handover_token ? client->handover_token : def.token;
    def.pos = position_sync->has_position ? &position_sync->position.pos : NULL;
    def.yaw = position_sync->position.has_yaw ? position_sync->position.yaw : def.yaw;
    connection->hello = tl_packet_hello(&client->encoder, &def, &client->resume_state);
    position_sync->needs_repeat = false; /* the hello carries it */
    if (connection->hello)
        connection->dns_query = tl_dns_query_create(&client->nodes.all[client->failover.node]);
    return connection->dns_query ? TL_OK
                                 : tl_fail(err, TL_ERR_MEMORY, "no memory for a connection");
}

void tl_client_shut_down(tl_client *client)
{
    tl_client_disconnect(client, TL_GOODBYE);
    tl_client_flush_queued(client);
    tl_pending_commands_clear(&client->pending);
    client->next_event = client->inbox.count;
    client->is_shut_down = true;
    /* One that has been in a room has its last exits to hand over. */
    client->state = client->state == TL_CLIENT_JOINING ? TL_CLIENT_CLOSED : TL_CLIENT_LEAVING;
}

static void start_connecting(tl_client *client)
{
    tl_client_connection *connection = &client->connection;
    ENetAddress address;
    tl_dns_query_state state = tl_dns_query_poll(connection->dns_query, &address);
    if (state == TL_DNS_BUSY)
        return;
    if (state == TL_DNS_FAILED) {
        tl_client_on_failure(client, TL_ERR_NETWORK, "the host has no IPv4 address");
        return;
    }
    connection->peer = enet_host_connect(connection->host, &address, TL_CHANNEL_COUNT, 0);
    if (connection->peer)
        enet_peer_timeout(connection->peer, 0, client->def.timeout_ms, client->def.timeout_ms);
    else
        tl_client_fail(client, TL_ERR_MEMORY, "no memory for a connection");
}

static void send_hello(tl_client *client)
{
    tl_client_connection *connection = &client->connection;
    bool sent = tl_packet_send(connection->peer, TL_COMMAND_CHANNEL, connection->hello);
    connection->hello = NULL;
    connection->is_established = true;
    tl_failover_on_connect(&client->failover, connection->peer);
    connection->since_ms = enet_time_get();
    if (!sent)
        tl_client_on_failure(client, TL_ERR_NETWORK, "cannot send hello");
}

static void receive(tl_client *client, ENetPacket *packet)
{
    tl_error err;
    tl_status status = tl_inbox_decode(&client->inbox, packet, &err);
    client->next_event = 0;
    if (status != TL_OK)
        tl_client_fail(client, status, err.message);
}

static bool node_is_dead(tl_client *client)
{
    tl_client_connection *connection = &client->connection;
    return connection->is_established && tl_node_list_is_cluster(&client->nodes) &&
           !client->has_custom_timeout &&
           tl_liveness_is_dead(&connection->liveness, connection->peer,
                               connection->host->totalReceivedPackets);
}

static bool attempt_timed_out(const tl_client *client)
{
    const tl_client_connection *connection = &client->connection;
    uint32_t limit_ms = client->def.timeout_ms;
    if (!connection->is_established)
        limit_ms = tl_failover_connect_timeout_ms(&client->failover, &client->nodes, limit_ms);
    return connection->host && tl_ms_since(connection->since_ms) > limit_ms;
}

/* True if it has acted. */
static bool check_timeouts(tl_client *client)
{
    const tl_client_backoff *backoff = &client->backoff;
    tl_error err;
    if (node_is_dead(client)) {
        /* Without a word: if it does live, it then keeps the player's place for the key. */
        enet_peer_reset(client->connection.peer);
        tl_client_on_disconnect(client, 0);
        return true;
    }
    if (client->state == TL_CLIENT_JOINED || client->state == TL_CLIENT_LEAVING)
        return false;
    if (tl_client_check_deadline(client))
        return true;
    if (attempt_timed_out(client))
        tl_client_on_disconnect(client, 0);
    else if (client->connection.host || tl_ms_since(backoff->paused_at_ms) < backoff->pause_ms)
        return false;
    else if (tl_client_connect(client, &err) != TL_OK)
        tl_client_on_failure(client, TL_ERR_NETWORK, err.message);
    return true;
}

/* A server that is down is left to ENet's own back-off, or all its clients would return at once. */
static void hasten_resends(tl_client *client)
{
    tl_client_connection *connection = &client->connection;
    if (tl_ms_since(connection->hastened_at_ms) < HASTEN_INTERVAL_MS ||
        (client->state == TL_CLIENT_RECONNECTING && !connection->is_established))
        return;
    connection->hastened_at_ms = enet_time_get();
    tl_hasten_resends(connection->peer);
}

bool tl_client_service(tl_client *client)
{
    tl_client_connection *connection = &client->connection;
    if (connection->dns_query && !connection->peer)
        start_connecting(client);
    if (!connection->peer)
        return client->is_shut_down || check_timeouts(client);
    if (client->state == TL_CLIENT_JOINED)
        tl_client_repeat_position(client, false);
    hasten_resends(client);

    ENetEvent net_event;
    if (enet_host_service(connection->host, &net_event, 0) <= 0)
        return check_timeouts(client);
    if (net_event.type == ENET_EVENT_TYPE_CONNECT)
        send_hello(client);
    else if (net_event.type == ENET_EVENT_TYPE_RECEIVE)
        receive(client, net_event.packet);
    else
        tl_client_on_disconnect(client, net_event.data);
    return true;
}
