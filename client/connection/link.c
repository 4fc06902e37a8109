#include "connection/link.h"

#include <errno.h>

enum {
    MAX_PACKET = 256 << 20,       /* The snapshot of a large room is one packet. */
    MAX_READS = 4 * TL_ENET_BATCH /* in one service, so that a flood cannot stall the game */
};

static void send_to_socket(void *context, const uint8_t *bytes, size_t size)
{
    const tl_link *link = context;
    tl_socket_race_send(&link->socket, bytes, size);
}

static void send_encrypted(void *context, const uint8_t *bytes, size_t size)
{
    tl_link *link = context;
    tl_dtls_write(&link->dtls, bytes, size);
}

static void pass_to_enet(void *context, const uint8_t *bytes, size_t size)
{
    tl_link *link = context;
    link->received_count++;
    tl_enet_host_receive(&link->host, bytes, size);
}

static tl_status no_memory(tl_error *err)
{
    return tl_fail(err, TL_ERR_MEMORY, "no memory for a connection");
}

static tl_status open_layers(tl_link *link, const tl_link_def *def, tl_error *err)
{
    SSL_CTX *context = def->trust->context;
    const tl_datagram_sink plain = {send_to_socket, link}, encrypted = {send_encrypted, link};
    if (!tl_enet_host_open(&link->host, context ? encrypted : plain))
        return tl_fail(err, TL_ERR_NETWORK, "cannot open a socket: %s", strerror(errno));
    link->host.enet->maximumPacketSize = link->host.enet->maximumWaitingData = MAX_PACKET;
    if (context && !tl_dtls_open_client(&link->dtls, context, &link->pin, def->node->host, plain))
        return no_memory(err);
    if (def->addresses)
        link->addresses = *def->addresses;
    else
        link->dns_query = tl_dns_query_create(def->node);
    return def->addresses || link->dns_query ? TL_OK : no_memory(err);
}

tl_status tl_link_open(tl_link *link, const tl_link_def *def, tl_error *err)
{
    const tl_trust *trust = def->trust;
    *link = (tl_link){
        .state = TL_LINK_RESOLVING,
        .advanced_at_ms = enet_time_get(),
        .pin = trust->pin,
        .is_loopback_only = def->carries_token && !trust->context && !trust->allow_plaintext,
        .timeout_ms = def->timeout_ms,
        .watcher = def->watcher,
    };
    tl_status status = open_layers(link, def, err);
    if (status != TL_OK)
        tl_link_abandon(link);
    return status;
}

void tl_link_abandon(tl_link *link)
{
    tl_socket_race_close(&link->socket); /* first, so that no close_notify goes out */
    tl_dtls_close(&link->dtls);
    tl_enet_host_close(&link->host);
    tl_dns_query_destroy(link->dns_query);
    *link = (tl_link){0};
}

/* If ENet has ended the connection, the node either knows that or has timed out. */
void tl_link_close(tl_link *link, uint32_t disconnect_code)
{
    if (link->peer && link->peer->state != ENET_PEER_STATE_DISCONNECTED) {
        enet_peer_disconnect_now(link->peer, disconnect_code);
        tl_enet_host_flush(&link->host);
        tl_dtls_close(&link->dtls);
    }
    tl_link_abandon(link);
}

static tl_status begin_connecting(tl_link *link, tl_error *err)
{
    link->peer = enet_host_connect(link->host.enet, &TL_ENET_PEER_ADDRESS, TL_ENET_CHANNELS, 0);
    if (!link->peer)
        return no_memory(err);
    enet_peer_timeout(link->peer, 0, link->timeout_ms, link->timeout_ms);
    link->state = TL_LINK_CONNECTING;
    return TL_OK;
}

static tl_resolved only_loopback(const tl_resolved *host)
{
    tl_resolved kept = {0};
    for (uint32_t i = 0; i < host->count; i++)
        if (tl_address_is_loopback(&host->addresses[i]))
            kept.addresses[kept.count++] = host->addresses[i];
    return kept;
}

static tl_status open_socket(tl_link *link, tl_error *err)
{
    if (link->addresses.count == 0)
        return tl_fail(err, TL_ERR_NETWORK, "the host has no address");
    tl_resolved usable = link->is_loopback_only ? only_loopback(&link->addresses) : link->addresses;
    if (usable.count == 0)
        return tl_fail(err, TL_ERR_FORBIDDEN,
                       "the token would cross the network unencrypted: give it the claim `srv`, "
                       "or give the client the server's fingerprint or CA, or allow plaintext if "
                       "the network is private");
    tl_status status = tl_socket_race_open(&link->socket, &usable, err);
    for (uint32_t i = 0; link->watcher.watch && i < link->socket.count; i++)
        link->watcher.watch(link->watcher.context, link->socket.sockets[i]);
    return status;
}

static tl_status finish_resolving(tl_link *link, tl_error *err)
{
    if (link->dns_query && !tl_dns_query_poll(link->dns_query, &link->addresses))
        return TL_OK;
    tl_status status = open_socket(link, err);
    if (status != TL_OK)
        return status;
    if (!link->dtls.ssl)
        return begin_connecting(link, err);
    link->state = TL_LINK_HANDSHAKING;
    return TL_OK;
}

static tl_status advance_handshake(tl_link *link, const uint8_t *bytes, size_t size, tl_error *err)
{
    const char *cause;
    tl_dtls_state state = tl_dtls_handshake(&link->dtls, bytes, size, &cause);
    if (state != TL_DTLS_CLOSED)
        return state == TL_DTLS_ESTABLISHED ? begin_connecting(link, err) : TL_OK;
    /* OpenSSL gives up after 12 resends, which may be before the connection's own timeout. */
    if (!link->got_handshake_answer) {
        tl_dtls_restart_client(&link->dtls);
        return TL_OK;
    }
    const char *distrust = tl_dtls_distrust_reason(&link->dtls);
    if (distrust)
        return tl_fail(err, TL_ERR_UNAUTHORIZED, "the server is not trusted: %s", distrust);
    return tl_fail(err, TL_ERR_TIMEOUT, "the DTLS handshake failed: %s", cause);
}

static tl_status handle_datagram(tl_link *link, const uint8_t *bytes, size_t size, tl_error *err)
{
    if (!link->dtls.ssl) {
        pass_to_enet(link, bytes, size);
    } else if (link->state != TL_LINK_HANDSHAKING) {
        const tl_datagram_sink to_enet = {pass_to_enet, link};
        link->got_close_notify = tl_dtls_read(&link->dtls, bytes, size, to_enet) == TL_DTLS_CLOSED;
    } else if (tl_is_dtls(bytes, size)) {
        link->advanced_at_ms = enet_time_get();
        link->got_handshake_answer = true;
        return advance_handshake(link, bytes, size, err);
    }
    return TL_OK;
}

static tl_status receive_batch(tl_link *link, tl_error *err)
{
    uint8_t datagram[TL_MAX_RECEIVED_DATAGRAM];
    uint32_t count_before = link->received_count;
    tl_status status = TL_OK;
    for (int reads = 0; reads < MAX_READS && status == TL_OK && !link->got_close_notify; reads++) {
        int size = tl_socket_race_receive(&link->socket, datagram, sizeof datagram);
        if (size < 0)
            break;
        status = handle_datagram(link, datagram, (size_t)size, err);
        if (link->received_count - count_before >= TL_ENET_BATCH)
            break;
    }
    return status;
}

tl_status tl_link_service(tl_link *link, bool may_have_input, tl_error *err)
{
    tl_status status = TL_OK;
    if (link->state == TL_LINK_RESOLVING)
        status = finish_resolving(link, err);
    else if (may_have_input)
        status = receive_batch(link, err);
    if (status == TL_OK && link->state == TL_LINK_HANDSHAKING)
        status = advance_handshake(link, NULL, 0, err);
    if (status == TL_OK && link->peer)
        tl_enet_host_service(&link->host);
    return status;
}

/* ENet stops reading at a connect, so it may have yet to see what came before the close_notify. */
static void take_last_event(tl_link *link, ENetEvent *out)
{
    tl_enet_host_service(&link->host);
    if (!tl_enet_host_next_event(&link->host, out))
        *out = (ENetEvent){.type = ENET_EVENT_TYPE_DISCONNECT};
}

bool tl_link_next_event(tl_link *link, ENetEvent *out)
{
    if (!link->peer)
        return false;
    if (!tl_enet_host_next_event(&link->host, out)) {
        if (!link->got_close_notify)
            return false;
        take_last_event(link, out);
    }
    if (out->type == ENET_EVENT_TYPE_CONNECT)
        link->state = TL_LINK_CONNECTED;
    return true;
}

bool tl_link_send(tl_link *link, uint8_t channel, ENetPacket *packet)
{
    if (link->peer && packet && enet_peer_send(link->peer, channel, packet) == 0)
        return true;
    enet_packet_destroy(packet);
    return false;
}

void tl_link_flush(tl_link *link)
{
    tl_enet_host_flush(&link->host);
}
