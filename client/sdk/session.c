/* Drives the client's connection, and brings the client's state and events in line with it. */
#include "sdk/internal.h"

tl_hello_packet tl_client_make_hello(void *owner)
{
    tl_client *client = owner;
    const tl_client_connection *conn = &client->connection;
    tl_position_sync *sync = &client->position_sync;
    tl_client_def def = client->def;
    def.token = conn->handover_token ? conn->handover_token : def.token;
    def.yaw = sync->position.has_yaw ? sync->position.yaw : def.yaw;
    sync->hello_pos = sync->position.pos;
    sync->hello_has_pos = sync->has_position;
    /* A player that cannot resume may lose its carrier, so it needs a place in the world. */
    if (sync->has_position && client->ride.mode != TL_CLIENT_RIDE_NONE) {
        tl_transform own = {.rot.w = 1};
        sync->hello_has_pos = tl_client_find_own_pose(client, &own);
        sync->hello_pos = own.pos;
        def.yaw = tl_rotation_yaw(own.rot, client->known.view.is_z_up);
    }
    def.pos = sync->hello_has_pos ? &sync->hello_pos : NULL;
    sync->needs_repeat = false; /* The hello carries the position. */
    return tl_packet_hello(&client->encoder, &def, conn->resume_key, &client->resume_state);
}

static void report_cause(tl_client *client, tl_status code)
{
    tl_synthetic_events_add(&client->synthetic,
                            (tl_event){.kind = TL_EVENT_ERROR,
                                       .code = code,
                                       .message = client->connection.cause.message});
}

/* Events that the game has polled stay valid. */
static void shut_down(tl_client *client)
{
    tl_client_flush_queued(client);
    tl_pending_commands_clear(&client->pending);
    client->next_event = client->inbox.count;
    client->is_shut_down = true;
    /* A client that has been in a room stays LEAVING until its last exits are delivered. */
    client->state = client->state == TL_CLIENT_JOINING ? TL_CLIENT_CLOSED : TL_CLIENT_LEAVING;
}

void tl_client_follow_connection(tl_client *client)
{
    tl_connection_state state = client->connection.state;
    if (state == TL_CONNECTION_CLOSED && !client->is_shut_down) {
        shut_down(client);
    } else if (state == TL_CONNECTION_LEAVING) {
        client->state = TL_CLIENT_LEAVING;
    } else if (state == TL_CONNECTION_RECONNECTING && client->state == TL_CLIENT_JOINED) {
        client->state = TL_CLIENT_RECONNECTING;
        client->resend_serial = client->pending.last_serial;
        report_cause(client, TL_ERR_NETWORK);
    }
}

void tl_client_fail(tl_client *client, tl_status status, const char *message)
{
    tl_connection_fail(&client->connection, status, message);
    tl_client_follow_connection(client);
}

static void receive(tl_client *client, ENetPacket *packet)
{
    tl_error err;
    tl_status status = tl_inbox_decode(&client->inbox, packet, &err);
    client->next_event = 0;
    if (status != TL_OK)
        tl_client_fail(client, status, err.message);
}

bool tl_client_service(tl_client *client)
{
    if (client->state == TL_CLIENT_JOINED)
        tl_client_repeat_position(client, false);
    ENetPacket *packet;
    tl_poll_result result = tl_connection_poll(&client->connection, true, &packet);
    if (result == TL_POLL_PACKET)
        receive(client, packet);
    else if (result == TL_POLL_WRONG_KEY && client->state == TL_CLIENT_RECONNECTING)
        report_cause(client, TL_ERR_UNAUTHORIZED);
    tl_client_follow_connection(client);
    return result != TL_POLL_IDLE;
}
