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

static void count(tl_client *client, ENetPacket *packet)
{
    packet->userData = client;
    packet->freeCallback = command_delivered;
    client->unacknowledged += packet->dataLength;
}

static tl_status send_command(tl_client *client, ENetPacket *packet, tl_error *err)
{
    if (!packet)
        return no_memory(err);
    bool must_wait = client->state != TL_CLIENT_JOINED;
    tl_status status = check_room(client, packet->dataLength, err);
    if (status == TL_OK && must_wait && !tl_buffer_reserve(&client->waiting, sizeof packet))
        status = no_memory(err);
    if (status != TL_OK) {
        enet_packet_destroy(packet);
        return status;
    }

    count(client, packet);
    if (must_wait) {
        tl_buffer_append(&client->waiting, &packet, sizeof packet);
        return TL_OK;
    }
    /* On a link that has ended since the last poll, it is lost like all that was on its way. */
    if (!tl_post(client->call.peer, TL_COMMAND_CHANNEL, packet) &&
        client->call.peer->state == ENET_PEER_STATE_CONNECTED)
        return no_memory(err);
    enet_host_flush(client->call.host);
    return TL_OK;
}

/* A link that refuses it is about to be found lost, and the next one gets it. */
static bool post_again(tl_client *client, ENetPacket *packet)
{
    if (!packet)
        return false;
    count(client, packet);
    tl_post(client->call.peer, TL_COMMAND_CHANNEL, packet);
    return true;
}

static bool repeat_command(void *client, const void *bytes, size_t size)
{
    return post_again(client, enet_packet_create(bytes, size, ENET_PACKET_FLAG_RELIABLE));
}

bool tl_client_send_again(tl_client *client)
{
    tl_value renewal = tl_wishes_renewal(&client->bookmark.wishes, client->composer.arena);
    if (renewal.kind == TL_MAP && !post_again(client, tl_compose(&client->composer, &renewal)))
        return false;
    return tl_unanswered_each(&client->unanswered, client->doubtful_serial, repeat_command, client);
}

void tl_client_send_waiting(tl_client *client)
{
    ENetPacket **packets = (ENetPacket **)client->waiting.bytes;
    for (size_t i = 0; i < client->waiting.size / sizeof *packets; i++)
        tl_post(client->call.peer, TL_COMMAND_CHANNEL, packets[i]);
    tl_buffer_release(&client->waiting);
}

void tl_client_drop_waiting(tl_client *client)
{
    ENetPacket **packets = (ENetPacket **)client->waiting.bytes;
    for (size_t i = 0; i < client->waiting.size / sizeof *packets; i++)
        enet_packet_destroy(packets[i]);
    tl_buffer_release(&client->waiting);
}

/* Leaves `commands` with the refs that must go out, in the composer's arena. */
static tl_status keep_keyed(tl_client *client, tl_value *commands, tl_error *err)
{
    tl_arena *arena = client->composer.arena;
    if (commands->kind != TL_LIST)
        return tl_unanswered_add(&client->unanswered, commands, arena, err);
    tl_value changed = tl_list();
    for (uint32_t i = 0; i < commands->size; i++) {
        tl_value command = commands->items[i];
        tl_status status = tl_unanswered_add(&client->unanswered, &command, arena, err);
        if (status != TL_OK)
            return status;
        tl_list_add(arena, &changed, command);
    }
    *commands = changed;
    return TL_OK;
}

static void keep_wishes(tl_client *client, const tl_value *commands)
{
    bool is_list = commands->kind == TL_LIST;
    for (uint32_t i = 0; i < (is_list ? commands->size : 1); i++) {
        if (!tl_wishes_note(&client->bookmark.wishes, is_list ? &commands->items[i] : commands,
                            client->composer.arena)) {
            tl_client_give_up(client, TL_ERR_MEMORY, "no memory to keep a subscription");
            return;
        }
    }
}

static tl_status send_value(tl_client *client, tl_value commands, tl_error *err)
{
    uint64_t before = client->unanswered.last_serial;
    tl_status status = keep_keyed(client, &commands, err);
    if (status == TL_OK)
        status = send_command(client, tl_pack(&client->composer, &commands), err);
    if (status == TL_OK)
        keep_wishes(client, &commands);
    else
        tl_unanswered_rewind(&client->unanswered, before);
    tl_arena_reset(client->composer.arena);
    return status;
}

tl_status tl_client_send(tl_client *client, const tl_value *command, tl_error *err)
{
    if (!command || (command->kind != TL_MAP && command->kind != TL_LIST))
        return tl_fail(err, TL_ERR_BAD_VALUE, "a command must be a map, or a list of maps");
    return send_value(client, *command, err);
}

tl_status tl_client_send_msgpack(tl_client *client, const void *bytes, size_t size, tl_error *err)
{
    if (!bytes || size == 0)
        return tl_fail(err, TL_ERR_BAD_VALUE, "a command must not be empty");
    tl_status status = check_room(client, size, err);
    if (status != TL_OK)
        return status;
    tl_value commands;
    status = tl_msgpack_read(client->composer.arena, bytes, size, &commands, NULL);
    if (status == TL_OK)
        return send_value(client, commands, err);
    tl_arena_reset(client->composer.arena);
    if (status == TL_ERR_MEMORY)
        return no_memory(err);
    /* The server will say what is wrong with them. */
    return send_command(client, enet_packet_create(bytes, size, ENET_PACKET_FLAG_RELIABLE), err);
}

/* The repeat stays on the positions' channel, where ENet delivers nothing newer before it. */
void tl_client_settle(tl_client *client, bool now)
{
    tl_motion *motion = &client->motion;
    if (!motion->unsettled || (!now && enet_time_get() - motion->moved_at_ms < REST_MS))
        return;
    ENetPacket *packet = tl_compose_position(&motion->position, true);
    if (!tl_post(client->call.peer, TL_POSITION_CHANNEL, packet))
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
    if (client->def.role != TL_CLIENT_PLAYER)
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
        tl_post(client->call.peer, TL_POSITION_CHANNEL, tl_compose_position(&to, false)))
        enet_host_flush(client->call.host);
    return TL_OK;
}

static tl_status send_own(tl_client *client, tl_player_command command, tl_error *err)
{
    if (client->def.role == TL_CLIENT_BACKEND)
        return tl_fail(err, TL_ERR_FORBIDDEN,
                       "a backend has no entity of its own: send `%s` with an `entity`",
                       command.op);
    /* By the time that it could arrive, the player would no longer mean it. */
    if (client->state == TL_CLIENT_RECONNECTING)
        return tl_fail(err, TL_ERR_NETWORK, "the client is reconnecting");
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
