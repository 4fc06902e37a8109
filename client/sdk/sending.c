/* Sends commands, or queues them until there is a connection. */
#include "sdk/internal.h"

#include <math.h>

enum { MAX_COMMAND = 16 << 20, MAX_UNACKNOWLEDGED = 64 << 20 };

tl_status tl_client_check_open(const tl_client *client, tl_error *err)
{
    if (client->state == TL_CLIENT_LEAVING || client->state == TL_CLIENT_CLOSED)
        return tl_fail(err, TL_ERR_NETWORK, "the connection is closed");
    return TL_OK;
}

static tl_status no_memory(tl_error *err)
{
    return tl_fail(err, TL_ERR_MEMORY, "no memory for a packet");
}

/* ENet calls this when it frees the packet, which is after the server has acknowledged it. */
static void command_delivered(ENetPacket *packet)
{
    tl_client *client = packet->userData;
    tl_position_sync *sync = &client->position_sync;
    client->unacked_bytes -= packet->dataLength;
    if (client->unacked_bytes == 0 && sync->press_in_flight) {
        /* If the press arrived late, its position has overwritten a newer one. */
        sync->needs_repeat |= sync->moved_since_press;
        sync->press_in_flight = sync->moved_since_press = false;
    }
}

static tl_status check_capacity(const tl_client *client, size_t size, tl_error *err)
{
    if (size > MAX_COMMAND)
        return tl_fail(err, TL_ERR_LIMIT, "the command has %zu bytes, the limit is 16 MiB", size);
    if (client->unacked_bytes + size > MAX_UNACKNOWLEDGED)
        return tl_fail(err, TL_ERR_LIMIT, "the server has yet to acknowledge 64 MiB of commands");
    return tl_client_check_open(client, err);
}

static void track_unacked(tl_client *client, ENetPacket *packet)
{
    packet->userData = client;
    packet->freeCallback = command_delivered;
    client->unacked_bytes += packet->dataLength;
}

static tl_status send_command(tl_client *client, ENetPacket *packet, tl_error *err)
{
    if (!packet)
        return no_memory(err);
    bool must_wait = client->state != TL_CLIENT_JOINED;
    tl_status status = check_capacity(client, packet->dataLength, err);
    if (status == TL_OK && must_wait && !tl_buffer_reserve(&client->queued_packets, sizeof packet))
        status = no_memory(err);
    if (status != TL_OK) {
        enet_packet_destroy(packet);
        return status;
    }

    track_unacked(client, packet);
    if (must_wait) {
        tl_buffer_append(&client->queued_packets, &packet, sizeof packet);
        return TL_OK;
    }
    /* If the connection died since the last poll, the packet is lost like all others in flight. */
    if (!tl_link_send(&client->connection.link, TL_COMMAND_CHANNEL, packet) &&
        client->connection.link.peer->state == ENET_PEER_STATE_CONNECTED)
        return no_memory(err);
    tl_link_flush(&client->connection.link);
    return TL_OK;
}

/* A send failure is ignored: the connection is then dying, and the next one resends the packet. */
static bool resend_packet(tl_client *client, ENetPacket *packet)
{
    if (!packet)
        return false;
    track_unacked(client, packet);
    tl_link_send(&client->connection.link, TL_COMMAND_CHANNEL, packet);
    return true;
}

static bool resend_command(void *client, const void *bytes, size_t size)
{
    return resend_packet(client, enet_packet_create(bytes, size, ENET_PACKET_FLAG_RELIABLE));
}

static bool send_own_subscribe(tl_client *client, tl_value command)
{
    return command.kind == TL_NULL ||
           resend_packet(client, tl_packet_encode_and_reset(&client->encoder, &command));
}

/* Until the `welcome`, subscriptions assume the role that the game asked for. A token may give
 * another. Returns false when memory runs out. */
bool tl_client_fit_subscription_to_role(tl_client *client)
{
    tl_resume_state *state = &client->resume_state;
    return send_own_subscribe(client, tl_subscriptions_set_widened(&state->subscriptions,
                                                                   !state->is_backend,
                                                                   client->encoder.arena));
}

/* Renews the subscription and resends pending commands. Returns false when memory runs out. */
bool tl_client_resend(tl_client *client)
{
    const tl_subscriptions *subscriptions = &client->resume_state.subscriptions;
    if (!send_own_subscribe(client,
                            tl_subscriptions_renew_command(subscriptions, client->encoder.arena)))
        return false;
    return tl_pending_commands_each(&client->pending, client->resend_serial, resend_command,
                                    client);
}

/* Sends the queued packets, or drops them if there is no connection. */
void tl_client_flush_queued(tl_client *client)
{
    ENetPacket **packets = (ENetPacket **)client->queued_packets.bytes;
    for (size_t i = 0; i < client->queued_packets.size / sizeof *packets; i++)
        tl_link_send(&client->connection.link, TL_COMMAND_CHANNEL, packets[i]);
    tl_buffer_release(&client->queued_packets);
}

static tl_status rewrite_command(tl_client *client, tl_value *command, tl_error *err)
{
    tl_arena *arena = client->encoder.arena;
    *command = tl_subscriptions_widen(&client->resume_state.subscriptions, command, arena);
    return tl_pending_commands_add(&client->pending, command, arena, err);
}

/* Replaces `commands` by a copy with the SDK's refs and subscriptions, in the encoder's arena. */
static tl_status rewrite_commands(tl_client *client, tl_value *commands, tl_error *err)
{
    if (commands->kind != TL_LIST)
        return rewrite_command(client, commands, err);
    tl_value rewritten = tl_list();
    for (uint32_t i = 0; i < commands->size; i++) {
        tl_value command = commands->items[i];
        tl_status status = rewrite_command(client, &command, err);
        if (status != TL_OK)
            return status;
        tl_list_add(client->encoder.arena, &rewritten, command);
    }
    *commands = rewritten;
    return TL_OK;
}

static void record_subscriptions(tl_client *client, const tl_value *commands)
{
    tl_subscriptions *subscriptions = &client->resume_state.subscriptions;
    bool is_list = commands->kind == TL_LIST;
    for (uint32_t i = 0; i < (is_list ? commands->size : 1); i++) {
        const tl_value *command = is_list ? &commands->items[i] : commands;
        if (!tl_subscriptions_record(subscriptions, command, client->encoder.arena)) {
            tl_client_fail(client, TL_ERR_MEMORY, "no memory to keep a subscription");
            return;
        }
    }
}

static tl_status send_value(tl_client *client, tl_value commands, tl_error *err)
{
    uint64_t serial_before = client->pending.last_serial;
    tl_value rewritten = commands;
    tl_status status = rewrite_commands(client, &rewritten, err);
    if (status == TL_OK)
        status = send_command(client, tl_packet_encode(&client->encoder, &rewritten), err);
    if (status == TL_OK)
        record_subscriptions(client, &commands);
    else
        tl_pending_commands_rollback(&client->pending, serial_before);
    tl_arena_reset(client->encoder.arena);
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
    tl_status status = check_capacity(client, size, err);
    if (status != TL_OK)
        return status;
    tl_value commands;
    status = tl_msgpack_read(client->encoder.arena, bytes, size, &commands, NULL);
    if (status == TL_OK)
        return send_value(client, commands, err);
    tl_arena_reset(client->encoder.arena);
    if (status == TL_ERR_MEMORY)
        return no_memory(err);
    /* Send bytes that do not parse as they are, so that the server reports what is wrong. */
    return send_command(client, enet_packet_create(bytes, size, ENET_PACKET_FLAG_RELIABLE), err);
}

static tl_status send_player_command(tl_client *client, tl_player_command command, tl_error *err)
{
    if (client->def.role == TL_CLIENT_BACKEND)
        return tl_fail(err, TL_ERR_FORBIDDEN,
                       "a backend has no entity of its own: send `%s` with an `entity`",
                       command.op);
    /* A press, release or action would be out of date by the time the client has reconnected. */
    if (client->state == TL_CLIENT_RECONNECTING)
        return tl_fail(err, TL_ERR_NETWORK, "the client is reconnecting");
    return send_command(client, tl_packet_player_command(&client->encoder, command), err);
}

/* Sends an `interact` or an `act`, with the player's position. A negative tick is left out. */
static tl_status send_press(tl_client *client, tl_player_command press, double seen_tick,
                            tl_error *err)
{
    tl_position_sync *sync = &client->position_sync;
    press.seen_tick = seen_tick >= 0 ? &seen_tick : NULL;
    press.is_seated = client->ride.mode == TL_CLIENT_RIDE_SEAT;
    /* The position is left out if a `welcome` or an older repeat could still overrule it. */
    if (client->state == TL_CLIENT_JOINED && sync->has_position && !sync->moved_since_repeat)
        press.position = &sync->position;
    /* A press has no trail, so one goes just ahead of it, in the same datagram. */
    if (press.position && sync->needs_repeat && sync->position.trail.count > 0)
        tl_client_queue_position(client);

    tl_status status = send_player_command(client, press, err);
    if (status == TL_OK && press.position)
        sync->press_in_flight = true;
    return status;
}

static tl_player_command interact_command(const tl_client *client, const char *target)
{
    const tl_client_focus *focus = tl_known_state_focused(&client->known, 0);
    return (tl_player_command){.op = "interact",
                               .target = !target && focus ? focus->target : target};
}

static tl_status check_seen_tick(double tick, tl_error *err)
{
    if (!isfinite(tick) || tick < 0)
        return tl_fail(err, TL_ERR_BAD_VALUE, "seen_tick is %g, must be finite and 0 or more",
                       tick);
    return TL_OK;
}

tl_status tl_client_press(tl_client *client, const char *target, tl_error *err)
{
    tl_player_command press = interact_command(client, target);
    return send_press(client, press, tl_client_seen_tick(client, press.target), err);
}

tl_status tl_client_press_at(tl_client *client, const char *target, double seen_tick, tl_error *err)
{
    tl_status status = check_seen_tick(seen_tick, err);
    return status == TL_OK ? send_press(client, interact_command(client, target), seen_tick, err)
                           : status;
}

tl_status tl_client_act(tl_client *client, const char *name, const tl_vec3 *dir,
                        const double *seen_tick, tl_error *err)
{
    if (!name)
        return tl_fail(err, TL_ERR_BAD_VALUE, "an action needs a name");
    if (dir && !(isfinite(dir->x) && isfinite(dir->y) && isfinite(dir->z)))
        return tl_fail(err, TL_ERR_BAD_VALUE, "dir is [%g, %g, %g], must be finite", dir->x, dir->y,
                       dir->z);
    tl_status status = seen_tick ? check_seen_tick(*seen_tick, err) : TL_OK;
    if (status != TL_OK)
        return status;
    return send_press(client, (tl_player_command){.op = "act", .name = name, .dir = dir},
                      seen_tick ? *seen_tick : tl_client_seen_tick_towards(client, dir), err);
}

tl_status tl_client_release(tl_client *client, tl_error *err)
{
    return send_player_command(client, (tl_player_command){.op = "release"}, err);
}
