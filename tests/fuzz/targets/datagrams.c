/* Datagrams into a network worker that has no socket. Each is a byte of flags, a byte that is a
 * sixteenth of its size, a byte for the rest of its size, and then its content. */
#include "fuzz.h"

#include "common/loop.h"
#include "transport/udp/worker.h"
#include <enet/utility.h>

enum { CLIENT_BITS = 3, FOR_OLDEST_PEER = 4, ENDS_BATCH = 8, PREFIX_SIZE = 3 };

/* This front end echoes each packet, and closes the connection at an empty one. */
void tl_frontend_on_connect(tl_frontend *frontend, tl_connection *connection)
{
    (void)frontend;
    connection->max_packet = 1 << 16;
}

void tl_frontend_turn_away(tl_frontend *frontend, tl_connection *connection, tl_status status,
                           const char *message)
{
    (void)frontend, (void)message;
    if (!((tl_udp_connection *)connection)->is_closing)
        connection->methods->close(connection, status);
}

void tl_frontend_on_packet(tl_frontend *frontend, tl_connection *connection, const uint8_t *bytes,
                           size_t size)
{
    connection->hello_accepted = true;
    if (size == 0)
        tl_frontend_turn_away(frontend, connection, TL_ERR_BAD_VALUE, NULL);
    else if (!((tl_udp_connection *)connection)->is_closing)
        connection->methods->send(connection, bytes[0] % 2, bytes, size);
}

void tl_frontend_on_stall(tl_frontend *frontend, tl_connection *connection)
{
    tl_frontend_turn_away(frontend, connection, TL_ERR_TIMEOUT, NULL);
}

void tl_frontend_on_disconnect(tl_frontend *frontend, tl_connection *connection)
{
    (void)frontend, (void)connection;
}

/* No fuzzer would find a cookie. */
static int accept_cookie(SSL *ssl, const unsigned char *cookie, unsigned size)
{
    (void)ssl, (void)cookie, (void)size;
    return 1;
}

/* Nor would it find a plain peer's id, which is random. */
static void address_to_oldest_peer(tl_udp_worker *worker, tl_udp_datagram *datagram)
{
    for (tl_peer_phase phase = TL_PEER_HALF_OPEN; phase < TL_PEER_ENDED; phase++) {
        const tl_udp_peer *peer = tl_peer_table_oldest(&worker->peers, phase);
        if (!peer)
            continue;
        unsigned header = (datagram->bytes[0] << 8 & ENET_PROTOCOL_HEADER_FLAG_MASK) |
                          peer->enet.incomingSessionID << ENET_PROTOCOL_HEADER_SESSION_SHIFT |
                          peer->key.id;
        datagram->bytes[0] = (uint8_t)(header >> 8);
        datagram->bytes[1] = (uint8_t)header;
        datagram->route = peer->route;
        return;
    }
}

static void deliver(tl_udp_worker *worker, unsigned flags, const uint8_t *bytes, size_t size)
{
    tl_udp_datagram datagram = {.size = size,
                                .route.remote.v4 = {.sin_family = AF_INET,
                                                    .sin_port = 1 + (flags & CLIENT_BITS),
                                                    .sin_addr = {htonl(INADDR_LOOPBACK)}}};
    memcpy(datagram.bytes, bytes, size);
    if (flags & FOR_OLDEST_PEER)
        address_to_oldest_peer(worker, &datagram);
    tl_udp_demux(worker, &datagram, 1);
    if (flags & ENDS_BATCH) {
        tl_handshakes_run_queue(worker, false);
        uv_run(worker->loop, UV_RUN_NOWAIT);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static tl_config config;
    static tl_server_keys *keys;
    if (!keys) {
        config = tl_config_defaults();
        keys = tl_server_keys_load(&config, &(tl_token_secrets){0});
    }
    uv_loop_t loop;
    REQUIRE(uv_loop_init(&loop) == 0);
    tl_udp_worker *worker = tl_udp_worker_start(
        &(tl_udp_worker_def){.config = &config, .keys = keys, .main_loop = &loop});
    SSL_CTX_set_cookie_verify_cb(worker->handshakes.context, accept_cookie);

    while (size >= PREFIX_SIZE) {
        size_t length = ENET_MIN((size_t)bytes[1] * 16 + bytes[2] % 16, size - PREFIX_SIZE);
        deliver(worker, bytes[0], bytes + PREFIX_SIZE, length);
        bytes += PREFIX_SIZE + length;
        size -= PREFIX_SIZE + length;
    }
    tl_udp_worker_stop(worker);
    tl_loop_close(&loop);
    tl_udp_worker_destroy(worker);
    return 0;
}
