/* A client's life: joining, handing events over, and closing. */
#include "sdk/state.h"

#include <errno.h>
#include <stdio.h>

enum { DEFAULT_TIMEOUT_MS = 10000, MAX_PACKET = 256 << 20 };

static tl_status check_def(const tl_client_def *def, tl_error *err)
{
    for (size_t i = 0; i < TL_COUNT(def->reserved); i++) {
        if (def->reserved[i])
            return tl_fail(err, TL_ERR_UNSUPPORTED,
                           "the tl_client_def has a field set that library " TL_VERSION " lacks");
    }
    if ((unsigned)def->role > TL_CLIENT_OBSERVER)
        return tl_fail(err, TL_ERR_BAD_VALUE, "role is %d, must be a tl_client_role", def->role);
    return TL_OK;
}

static tl_status equip(tl_client *client, const tl_client_def *def, tl_error *err)
{
    tl_status status =
        tl_endpoint_parse(def->address ? def->address : TL_DEFAULT_ADDRESS, &client->endpoint, err);
    if (status == TL_OK && def->pos)
        status = tl_client_move(client, *def->pos, def->yaw != 0 ? &def->yaw : NULL, err);
    if (status != TL_OK)
        return status;
    client->motion.unsettled = false; /* the hello carries it */

    client->host = enet_host_create(NULL, 1, TL_CHANNEL_COUNT, 0, 0);
    if (!client->host)
        return tl_fail(err, TL_ERR_NETWORK, "cannot open a socket: %s", strerror(errno));
    /* The snapshot of a large room is one packet. */
    client->host->maximumPacketSize = client->host->maximumWaitingData = MAX_PACKET;

    client->inbox.arena = tl_arena_create(&def->allocator);
    client->composer.arena = tl_arena_create(&def->allocator);
    if (client->inbox.arena && client->composer.arena)
        client->hello = tl_compose_hello(&client->composer, def);
    if (client->hello)
        client->lookup = tl_lookup_create(&client->endpoint);
    return client->lookup ? TL_OK : tl_fail(err, TL_ERR_MEMORY, "no memory for a client");
}

tl_status tl_client_create(const tl_client_def *def, tl_client **out, tl_error *err)
{
    *out = NULL;
    tl_status status = check_def(def, err);
    if (status != TL_OK)
        return status;
    tl_client *client = tl_resize(&def->allocator, NULL, sizeof *client);
    if (!client)
        return tl_fail(err, TL_ERR_MEMORY, "no memory for a client");

    enet_initialize(); /* if it fails, so does opening the socket */
    const tl_buffer empty = {.allocator = def->allocator};
    *client = (tl_client){
        .allocator = def->allocator,
        .role = def->role,
        .timeout_ms = def->timeout_ms ? def->timeout_ms : DEFAULT_TIMEOUT_MS,
        .created_at_ms = enet_time_get(),
        .waiting = empty,
        .composer.buffer = empty,
        .view = {empty, empty},
    };
    status = equip(client, def, err);
    if (status == TL_OK)
        *out = client;
    else
        tl_client_destroy(client);
    return status;
}

/* The events that were handed over stay valid. */
static void close_down(tl_client *client)
{
    if (client->peer)
        enet_peer_disconnect_now(client->peer, 0);
    client->peer = NULL;
    client->state = TL_CLIENT_CLOSED;
    tl_client_drop_waiting(client);
    tl_view_clear(&client->view);
}

void tl_client_destroy(tl_client *client)
{
    if (!client)
        return;
    close_down(client);
    enet_host_destroy(client->host);
    enet_packet_destroy(client->hello);
    enet_deinitialize();
    tl_lookup_destroy(client->lookup);
    tl_composer_destroy(&client->composer);
    tl_inbox_destroy(&client->inbox);
    tl_allocator allocator = client->allocator;
    tl_resize(&allocator, client, 0);
}

static void give_up(tl_client *client, tl_status status, const char *what)
{
    client->failure = tl_fail(&client->cause, status, "%s port %u: %s",
                              tl_quote(client->endpoint.host).text, client->endpoint.port, what);
    close_down(client);
}

static void start_connecting(tl_client *client)
{
    ENetAddress address;
    tl_lookup_state state = tl_lookup_poll(client->lookup, &address);
    if (state == TL_LOOKUP_BUSY)
        return;
    if (state == TL_LOOKUP_FAILED) {
        give_up(client, TL_ERR_NETWORK, "the host has no IPv4 address");
        return;
    }
    client->peer = enet_host_connect(client->host, &address, TL_CHANNEL_COUNT, 0);
    if (client->peer)
        enet_peer_timeout(client->peer, 0, client->timeout_ms, client->timeout_ms);
    else
        give_up(client, TL_ERR_MEMORY, "no memory for a connection");
}

static void say_hello(tl_client *client)
{
    bool sent = tl_post(client->peer, TL_COMMAND_CHANNEL, client->hello);
    client->hello = NULL;
    if (!sent)
        give_up(client, TL_ERR_NETWORK, "cannot send hello");
}

/* A server that hangs up says why in an `error`, and marks the disconnect with a number. */
static void hang_up(tl_client *client, bool marked)
{
    if (client->state == TL_CLIENT_LEAVING) {
        close_down(client);
    } else if (client->last_error != TL_OK && (marked || client->state == TL_CLIENT_JOINING)) {
        client->failure = client->last_error;
        close_down(client);
    } else if (client->state == TL_CLIENT_JOINING) {
        give_up(client, TL_ERR_TIMEOUT, "no server answered in time");
    } else {
        give_up(client, TL_ERR_NETWORK, "the connection was lost");
    }
}

static void receive(tl_client *client, ENetPacket *packet)
{
    tl_error err;
    tl_status status = tl_inbox_open(&client->inbox, packet, &err);
    client->handed_over = 0;
    if (status != TL_OK)
        give_up(client, status, err.message);
}

/* False when the network has nothing more for now. */
static bool serve(tl_client *client)
{
    if (client->state == TL_CLIENT_JOINING && !client->peer)
        start_connecting(client);
    if (client->state == TL_CLIENT_JOINED)
        tl_client_settle(client, false);

    ENetEvent happening;
    if (!client->peer || enet_host_service(client->host, &happening, 0) <= 0)
        return false;
    if (happening.type == ENET_EVENT_TYPE_CONNECT)
        say_hello(client);
    else if (happening.type == ENET_EVENT_TYPE_RECEIVE)
        receive(client, happening.packet);
    else
        hang_up(client, happening.data != 0);
    return true;
}

static void note_welcome(tl_client *client, const tl_event *welcome)
{
    snprintf(client->entity, sizeof client->entity, "%s", welcome->entity ? welcome->entity : "");
    client->motion.position.epoch = welcome->epoch;
    client->state = TL_CLIENT_JOINED;
    tl_client_settle(client, true);
    tl_client_send_waiting(client);
}

/* Moves get the new epoch only now that the game learns of the jump, since all that it has said
 * until now was about the old place. */
static void note_teleport(tl_client *client, const tl_event *event)
{
    tl_motion *motion = &client->motion;
    motion->position = (tl_position){.pos = event->pos, .epoch = event->epoch};
    motion->placed = client->role == TL_CLIENT_PLAYER;
    motion->unsettled = motion->moved_since_press = false;
}

static void note(tl_client *client, const tl_event *event)
{
    if (event->kind == TL_EVENT_WELCOME && client->state == TL_CLIENT_JOINING)
        note_welcome(client, event);
    else if (event->kind == TL_EVENT_TELEPORTED && event->entity &&
             strcmp(event->entity, client->entity) == 0)
        note_teleport(client, event);
    else if (event->kind == TL_EVENT_ERROR)
        client->last_error =
            tl_fail(&client->cause, event->code ? event->code : TL_ERR_UNKNOWN, "%s",
                    event->message ? event->message : "the server gave no cause");

    if (!tl_view_apply(&client->view, client->entity, event))
        give_up(client, TL_ERR_MEMORY, "no memory for the view");
}

const tl_event *tl_client_poll(tl_client *client)
{
    while (client->state != TL_CLIENT_CLOSED) {
        if (client->handed_over < client->inbox.count) {
            const tl_event *event = &client->inbox.events[client->handed_over++];
            note(client, event);
            return event;
        }
        if (!serve(client))
            break;
    }
    if (client->state == TL_CLIENT_JOINING &&
        enet_time_get() - client->created_at_ms > client->timeout_ms)
        hang_up(client, false);
    return NULL;
}

void tl_client_leave(tl_client *client)
{
    if (client->state == TL_CLIENT_JOINING) {
        close_down(client);
    } else if (client->state == TL_CLIENT_JOINED) {
        tl_client_settle(client, true);
        enet_peer_disconnect_later(client->peer, 0);
        client->state = TL_CLIENT_LEAVING;
    }
}

tl_client_state tl_client_get_state(const tl_client *client)
{
    return client->state;
}

tl_status tl_client_failure(const tl_client *client, tl_error *err)
{
    if (client->failure != TL_OK && err)
        *err = client->cause;
    return client->failure;
}

const char *tl_client_entity(const tl_client *client)
{
    return client->entity[0] ? client->entity : NULL;
}

uint32_t tl_client_epoch(const tl_client *client)
{
    return client->motion.position.epoch;
}

const char *tl_client_inside(const tl_client *client, size_t index)
{
    return tl_view_inside(&client->view, index);
}

bool tl_client_is_inside(const tl_client *client, const char *trigger)
{
    return tl_view_is_inside(&client->view, trigger);
}

const tl_client_focus *tl_client_focused(const tl_client *client, size_t index)
{
    return tl_view_focused(&client->view, index);
}
