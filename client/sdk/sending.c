/* Positions and commands on their way out. The two channels are not ordered against each other,
 * and positions can be lost, so this file sees to it that the newest position has the last word. */
#include "sdk/state.h"

#include <math.h>

enum { REST_MS = 100, MAX_COMMAND = 16 << 20, MAX_UNACKNOWLEDGED = 64 << 20 };

static tl_status check_open(const tl_client *client, tl_error *err)
{
    if (client->state == TL_CLIENT_LEAVING || client->state == TL_CLIENT_CLOSED)
        return tl_fail(err, TL_ERR_NETWORK, "the connection is closed");
    return TL_OK;
}

static tl_status no_memory(tl_error *err)
{
    return tl_fail(err, TL_ERR_MEMORY, "no memory for a packet");
}

/* ENet frees a reliable packet once it is acknowledged. */
static void command_delivered(ENetPacket *packet)
{
    tl_client *client = packet->userData;
    tl_motion *motion = &client->motion;
    client->unacknowledged -= packet->dataLength;
    if (client->unacknowledged == 0 && motion->press_in_flight) {
        /* A press that came late has put the player back where it was made. */
        motion->unsettled |= motion->moved_since_press;
        motion->press_in_flight = motion->moved_since_press = false;
    }
}

static void repeat_delivered(ENetPacket *packet)
{
    tl_motion *motion = packet->userData;
    if (--motion->repeats_in_flight == 0)
        motion->moved_since_repeat = false;
}

static tl_status check_room(const tl_client *client, size_t size, tl_error *err)
{
    if (size > MAX_COMMAND)
        return tl_fail(err, TL_ERR_LIMIT, "the command has %zu bytes, the limit is 16 MiB", size);
    if (client->unacknowledged + size > MAX_UNACKNOWLEDGED)
        return tl_fail(err, TL_ERR_LIMIT, "the server has yet to acknowledge 64 MiB of commands");
    return check_open(client, err);
}

static tl_status send_command(tl_client *client, ENetPacket *packet, tl_error *err)
{
    if (!packet)
        return no_memory(err);
    tl_status status = check_room(client, packet->dataLength, err);
    if (status == TL_OK && client->state == TL_CLIENT_JOINING &&
        !tl_buffer_reserve(&client->waiting, sizeof packet))
        status = no_memory(err);
    if (status != TL_OK) {
        enet_packet_destroy(packet);
        return status;
    }

    packet->userData = client;
    packet->freeCallback = command_delivered;
    client->unacknowledged += packet->dataLength;
    if (client->state == TL_CLIENT_JOINING) {
        tl_buffer_append(&client->waiting, &packet, sizeof packet);
        return TL_OK;
    }
    if (!tl_post(client->peer, TL_COMMAND_CHANNEL, packet))
        return tl_fail(err, TL_ERR_NETWORK, "the connection takes no more packets");
    enet_host_flush(client->host);
    return TL_OK;
}

void tl_client_send_waiting(tl_client *client)
{
    ENetPacket **packets = (ENetPacket **)client->waiting.bytes;
    for (size_t i = 0; i < client->waiting.size / sizeof *packets; i++)
        tl_post(client->peer, TL_COMMAND_CHANNEL, packets[i]);
    tl_buffer_release(&client->waiting);
}

void tl_client_drop_waiting(tl_client *client)
{
    ENetPacket **packets = (ENetPacket **)client->waiting.bytes;
    for (size_t i = 0; i < client->waiting.size / sizeof *packets; i++)
        enet_packet_destroy(packets[i]);
    tl_buffer_release(&client->waiting);
}

tl_status tl_client_send(tl_client *client, const tl_value *command, tl_error *err)
{
    if (!command || (command->kind != TL_MAP && command->kind != TL_LIST))
        return tl_fail(err, TL_ERR_BAD_VALUE, "a command must be a map, or a list of maps");
    return send_command(client, tl_compose(&client->composer, command), err);
}

tl_status tl_client_send_msgpack(tl_client *client, const void *bytes, size_t size, tl_error *err)
{
    if (!bytes || size == 0)
        return tl_fail(err, TL_ERR_BAD_VALUE, "a command must not be empty");
    return send_command(client, enet_packet_create(bytes, size, ENET_PACKET_FLAG_RELIABLE), err);
}

/* The repeat stays on the positions' channel, where ENet delivers nothing newer before it. */
void tl_client_settle(tl_client *client, bool now)
{
    tl_motion *motion = &client->motion;
    if (!motion->unsettled || (!now && enet_time_get() - motion->moved_at_ms < REST_MS))
        return;
    ENetPacket *packet = tl_compose_position(&motion->position, true);
    if (!tl_post(client->peer, TL_POSITION_CHANNEL, packet))
        return;
    packet->userData = motion;
    packet->freeCallback = repeat_delivered;
    motion->repeats_in_flight++;
    motion->unsettled = false;
}

static bool in_range(double coordinate)
{
    return fabs(coordinate) <= TL_MAX_COORDINATE;
}

static bool same_position(const tl_position *a, const tl_position *b)
{
    return a->pos.x == b->pos.x && a->pos.y == b->pos.y && a->pos.z == b->pos.z &&
           a->has_yaw == b->has_yaw && a->yaw == b->yaw;
}

static tl_status check_move(const tl_client *client, const tl_position *to, tl_error *err)
{
    if (client->role != TL_CLIENT_PLAYER)
        return tl_fail(err, TL_ERR_FORBIDDEN, "only a player has a position of its own");
    if (!in_range(to->pos.x) || !in_range(to->pos.y) || !in_range(to->pos.z))
        return tl_fail(err, TL_ERR_BAD_VALUE, "pos is [%g, %g, %g], must be within %g on each axis",
                       to->pos.x, to->pos.y, to->pos.z, TL_MAX_COORDINATE);
    if (!isfinite(to->yaw))
        return tl_fail(err, TL_ERR_BAD_VALUE, "yaw is %g, must be finite", to->yaw);
    return check_open(client, err);
}

tl_status tl_client_move(tl_client *client, tl_vec3 pos, const double *yaw, tl_error *err)
{
    tl_motion *motion = &client->motion;
    tl_position to = motion->position;
    to.pos = pos;
    if (yaw) {
        to.yaw = *yaw;
        to.has_yaw = true;
    }
    tl_status status = check_move(client, &to, err);
    if (status != TL_OK || (motion->placed && same_position(&to, &motion->position)))
        return status;

    motion->position = to;
    motion->placed = motion->unsettled = true;
    motion->moved_at_ms = enet_time_get();
    motion->moved_since_press = motion->press_in_flight;
    motion->moved_since_repeat = motion->repeats_in_flight > 0;
    /* Failing to send is one more way to be lost, and the repeat makes up for it. */
    if (client->state == TL_CLIENT_JOINED &&
        tl_post(client->peer, TL_POSITION_CHANNEL, tl_compose_position(&to, false)))
        enet_host_flush(client->host);
    return TL_OK;
}

static tl_status send_own(tl_client *client, tl_player_command command, tl_error *err)
{
    if (client->role == TL_CLIENT_BACKEND)
        return tl_fail(err, TL_ERR_FORBIDDEN,
                       "a backend has no entity of its own: send `%s` with an `entity`",
                       command.op);
    return send_command(client, tl_compose_own(&client->composer, command), err);
}

tl_status tl_client_press(tl_client *client, const char *target, tl_error *err)
{
    tl_motion *motion = &client->motion;
    const tl_client_focus *focus = tl_view_focused(&client->view, 0);
    tl_player_command press = {.op = "interact", .target = target};
    if (!target && focus)
        press.target = focus->target;
    /* A press that overtook the repeat of an older position would be undone by it. */
    if (motion->placed && !motion->moved_since_repeat)
        press.position = &motion->position;

    tl_status status = send_own(client, press, err);
    if (status == TL_OK && press.position)
        motion->press_in_flight = true;
    return status;
}

tl_status tl_client_release(tl_client *client, tl_error *err)
{
    return send_own(client, (tl_player_command){.op = "release"}, err);
}
