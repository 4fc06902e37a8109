#include "client/fake_server.h"

#include <check.h>
#include <enet/enet.h>
#include <stdio.h>
#include <string.h>
#include <tripline/formats.h>

tl_client *client;

static ENetHost *host;
static ENetPeer *peer;
static tl_arena *arena;
static char received[16][256];
static size_t received_count, read_count, events_polled;

static void swap_quotes(char *text, char from, char to)
{
    while ((text = strchr(text, from)))
        *text = to;
}

static void record(const ENetEvent *net_event)
{
    const ENetPacket *packet = net_event->packet;
    tl_value value;
    tl_buffer json = {0};
    ck_assert_int_eq(tl_msgpack_read(arena, packet->data, packet->dataLength, &value, NULL), TL_OK);
    tl_json_write(&json, &value);
    ck_assert_uint_lt(received_count, sizeof received / sizeof received[0]);
    char *line = received[received_count++];
    snprintf(line, sizeof received[0], "%d %s %.*s", net_event->channelID,
             packet->flags & ENET_PACKET_FLAG_RELIABLE ? "reliable" : "unreliable", (int)json.size,
             (const char *)json.bytes);
    swap_quotes(line, '"', '\'');
    tl_buffer_release(&json);
}

void run_for_a_moment(void)
{
    ENetEvent net_event;
    while (enet_host_service(host, &net_event, 1) > 0) {
        peer = net_event.peer;
        if (net_event.type == ENET_EVENT_TYPE_RECEIVE)
            record(&net_event);
        enet_packet_destroy(net_event.packet);
    }
    while (tl_client_poll(client))
        events_polled++;
}

void run_until_closed(void)
{
    while (tl_client_get_state(client) != TL_CLIENT_CLOSED)
        run_for_a_moment();
}

static void run_while_open(void)
{
    tl_error err;
    ck_assert_msg(tl_client_failure(client, &err) == TL_OK, "%s", err.message);
    run_for_a_moment();
}

void fake_server_start(tl_client_def def)
{
    ENetAddress address = {0};
    enet_address_set_host_ip(&address, "127.0.0.1");
    host = enet_host_create(&address, 1, 2, 0, 0);
    ck_assert_ptr_nonnull(host);
    arena = tl_arena_create(NULL);
    peer = NULL;
    received_count = read_count = 0;

    char text[32];
    snprintf(text, sizeof text, "%s:%u", def.address ? def.address : "127.0.0.1",
             host->address.port);
    def.address = text;
    ck_assert_int_eq(tl_client_create(&def, &client, NULL), TL_OK);
    while (!peer)
        run_while_open();
}

void fake_server_stop(void)
{
    tl_client_destroy(client);
    enet_host_destroy(host);
    tl_arena_destroy(arena);
}

void server_sends_bytes(const void *bytes, size_t size)
{
    enet_peer_send(peer, 0, enet_packet_create(bytes, size, ENET_PACKET_FLAG_RELIABLE));
}

static size_t send_events(const char *json)
{
    char text[1024];
    snprintf(text, sizeof text, "[%s]", json);
    swap_quotes(text, '\'', '"');
    tl_value events;
    tl_buffer bytes = {0};
    ck_assert_int_eq(tl_json_read(arena, text, strlen(text), &events, NULL), TL_OK);
    tl_msgpack_write(&bytes, &events);
    server_sends_bytes(bytes.bytes, bytes.size);
    tl_buffer_release(&bytes);
    return events.size;
}

void server_sends(const char *json)
{
    send_events(json);
}

void server_sends_and_waits(const char *json)
{
    size_t count = send_events(json);
    for (events_polled = 0; events_polled < count;)
        run_while_open();
}

void server_flushes(void)
{
    enet_host_flush(host);
}

void server_disconnects(tl_status status)
{
    enet_peer_disconnect_later(peer, status);
}

const char *server_receives(void)
{
    while (read_count == received_count)
        run_while_open();
    return received[read_count++];
}

static int drop_datagram(ENetHost *receiver, ENetEvent *net_event)
{
    (void)receiver;
    (void)net_event;
    return 1;
}

void server_loses_datagrams(bool losing)
{
    host->intercept = losing ? drop_datagram : NULL;
}
