/* Keeps the server's idea of the player's position in step with the game's. Positions can be lost,
 * and are not ordered with commands, so each carries a trail of the last corners, and the newest is
 * sent again reliably (a "repeat") whenever the server may lack it. */
#include "sdk/internal.h"
#include "sdk/pose_values.h"
#include "sdk/view_poses.h"

#define SAME_PLACE_METRES 0.01

enum {
    REPEAT_AFTER_MS = 100,
    OUTAGE_MS = 1000 /* ENet's own ping would have been acknowledged by now. */
};

/* ENet calls this when it frees the packet, which is after the server has acknowledged it. */
static void repeat_delivered(ENetPacket *packet)
{
    tl_position_sync *sync = packet->userData;
    if (--sync->repeats_in_flight == 0)
        sync->moved_since_repeat = false;
}

static ENetPacket *position_packet(tl_client *client, bool reliable)
{
    const tl_position *position = &client->position_sync.position;
    return client->ride.mode == TL_CLIENT_RIDE_SEAT
               ? tl_packet_turn(&client->encoder, position, reliable)
               : tl_packet_position(position, reliable);
}

/* A repeat uses the position channel, so ENet cannot deliver a newer position before it. */
void tl_client_repeat_position(tl_client *client, bool immediately)
{
    tl_position_sync *sync = &client->position_sync;
    if (!sync->needs_repeat || (!immediately && tl_ms_since(sync->moved_at_ms) < REPEAT_AFTER_MS))
        return;
    ENetPacket *packet = position_packet(client, true);
    if (!tl_link_send(&client->connection.link, TL_POSITION_CHANNEL, packet))
        return;
    packet->userData = sync;
    packet->freeCallback = repeat_delivered;
    sync->repeats_in_flight++;
    sync->needs_repeat = false;
}

/* A failed send is treated like a lost packet: the repeat makes up for it. */
void tl_client_queue_position(tl_client *client)
{
    tl_link_send(&client->connection.link, TL_POSITION_CHANNEL, position_packet(client, false));
}

static void begin_path(tl_position_sync *sync, tl_vec3 start)
{
    /* Counting from 1 tells the server, before the first corner, that trails will come. */
    if (sync->position.trail.total == 0)
        sync->position.trail.total = 1;
    sync->position.pos = start;
    tl_trail_restart(&sync->trail_builder, &sync->position);
    sync->path.count = 0;
    tl_path_add(&sync->path, start);
}

static void extend_path(tl_position_sync *sync, tl_vec3 to)
{
    tl_vec3 from = sync->position.pos;
    uint32_t corners_before = sync->position.trail.total;
    tl_trail_move(&sync->trail_builder, &sync->position, to, sync->trail_clock_ms);
    if (sync->position.trail.total != corners_before)
        tl_path_add(&sync->path, from);
    sync->needs_repeat = true;
}

/* The clock stops during an outage, so that corners do not expire before the server has them. */
static void advance_trail_clock(tl_client *client)
{
    tl_position_sync *sync = &client->position_sync;
    if (client->state == TL_CLIENT_JOINED &&
        tl_ms_since(client->connection.link.peer->lastReceiveTime) < OUTAGE_MS)
        sync->trail_clock_ms += tl_ms_since(sync->moved_at_ms);
    sync->moved_at_ms = enet_time_get();
}

static bool in_range(double coordinate)
{
    return fabs(coordinate) <= TL_MAX_COORDINATE;
}

static tl_status check_move(const tl_client *client, tl_vec3 pos, const double *yaw, tl_error *err)
{
    if (client->def.role != TL_CLIENT_PLAYER)
        return tl_fail(err, TL_ERR_FORBIDDEN, "only a player has a position of its own");
    if (!in_range(pos.x) || !in_range(pos.y) || !in_range(pos.z))
        return tl_fail(err, TL_ERR_BAD_VALUE, "pos is [%g, %g, %g], must be within %g on each axis",
                       pos.x, pos.y, pos.z, TL_MAX_COORDINATE);
    if (yaw && !isfinite(*yaw))
        return tl_fail(err, TL_ERR_BAD_VALUE, "yaw is %g, must be finite", *yaw);
    return tl_client_check_open(client, err);
}

static bool is_unchanged(const tl_position_sync *sync, tl_vec3 pos, const double *yaw)
{
    const tl_position *last = &sync->position;
    return sync->has_position && tl_point_distance(pos, last->pos) == 0 &&
           (!yaw || (last->has_yaw && last->yaw == *yaw));
}

/* Between a `welcome` and its `teleported`, the game may or may not have read the new place. */
static bool is_stale(const tl_position_sync *sync, tl_vec3 pos)
{
    return sync->has_stale_pos &&
           tl_point_distance(pos, sync->stale_pos) < tl_point_distance(pos, sync->position.pos);
}

/* Returns false if the move changes nothing. */
static bool record_move(tl_client *client, tl_vec3 pos, const double *yaw)
{
    tl_position_sync *sync = &client->position_sync;
    bool is_seated = client->ride.mode == TL_CLIENT_RIDE_SEAT;
    if (is_seated)
        pos = sync->position.pos;
    if (is_unchanged(sync, pos, yaw) || (is_seated ? sync->has_stale_pos : is_stale(sync, pos)))
        return false;

    if (!sync->has_position)
        begin_path(sync, pos);
    advance_trail_clock(client);
    extend_path(sync, pos);
    if (yaw) {
        sync->position.yaw = *yaw;
        sync->position.has_yaw = true;
    }
    sync->has_position = true;
    sync->moved_since_press = sync->press_in_flight;
    sync->moved_since_repeat = sync->repeats_in_flight > 0;
    return true;
}

tl_status tl_client_record_move(tl_client *client, tl_vec3 pos, const double *yaw, tl_error *err)
{
    tl_status status = check_move(client, pos, yaw, err);
    if (status == TL_OK)
        record_move(client, pos, yaw);
    return status;
}

void tl_client_send_position(tl_client *client)
{
    if (client->state == TL_CLIENT_JOINED && client->position_sync.needs_repeat) {
        tl_client_queue_position(client);
        tl_link_flush(&client->connection.link);
    }
}

tl_status tl_client_move(tl_client *client, tl_vec3 pos, const double *yaw, tl_error *err)
{
    tl_status status = check_move(client, pos, yaw, err);
    if (status == TL_OK && record_move(client, pos, yaw))
        tl_client_send_position(client);
    return status;
}

void tl_client_place(tl_client *client, const tl_event *event)
{
    tl_position_sync *sync = &client->position_sync;
    if (event->kind == TL_EVENT_ATTACHED || event->kind == TL_EVENT_DETACHED)
        tl_client_set_carrier(client,
                              event->kind == TL_EVENT_ATTACHED ? tl_ride_mode_of(event->details)
                                                               : TL_CLIENT_RIDE_NONE,
                              event->target);
    client->ride = tl_client_ride_from(client, event);
    begin_path(sync, client->ride.pos);
    /* Taking a seat may keep the epoch, so the yaws that are still in flight must be overruled. */
    sync->needs_repeat = event->kind == TL_EVENT_ATTACHED && event->epoch == sync->position.epoch &&
                         client->ride.mode == TL_CLIENT_RIDE_SEAT && sync->position.has_yaw;
    sync->position.has_yaw = sync->needs_repeat;
    sync->position.yaw = client->ride.yaw;
    sync->position.epoch = event->epoch;
    sync->has_position = client->def.role == TL_CLIENT_PLAYER;
    sync->moved_since_press = false;
}

void tl_client_end_ride(tl_client *client)
{
    tl_position_sync *sync = &client->position_sync;
    if (tl_client_set_carrier(client, TL_CLIENT_RIDE_NONE, NULL))
        sync->has_position = sync->needs_repeat = sync->position.has_yaw = false;
}

/* Leads the entity from where the server has it to where the game has, round the same corners. */
static void resend_path(tl_client *client, tl_vec3 from)
{
    tl_position_sync *sync = &client->position_sync;
    const tl_path path = sync->path;
    tl_vec3 end = sync->position.pos;
    uint32_t corners_sent = sync->position.trail.total;
    begin_path(sync, from);
    for (uint32_t i = tl_path_find(&path, end, from); i < path.count; i++) {
        extend_path(sync, path.corners[i]);
        if (sync->position.trail.total - corners_sent == TL_MAX_TRAIL) {
            tl_client_repeat_position(client, true);
            corners_sent = sync->position.trail.total;
        }
    }
    extend_path(sync, end);
}

/* The game's position stands if the entity starts where the hello asked, or if it has resumed and
 * was not teleported meanwhile. */
static bool keeps_own_position(const tl_client *client, const tl_event *welcome)
{
    const tl_position_sync *sync = &client->position_sync;
    if (tl_get_flag(welcome->details, "resumed"))
        return client->has_rejoined && welcome->epoch == sync->position.epoch;
    return sync->hello_has_pos &&
           tl_point_distance(welcome->pos, sync->hello_pos) <= SAME_PLACE_METRES;
}

/* Queues an event like the server's, with those details of the `welcome` that such an event has. */
static void announce_place(tl_client *client, const tl_event *welcome, tl_event event)
{
    static const char *const keys[] = {"mode",      "local_pos",   "local_yaw",
                                       "local_rot", "carrier_pos", "carrier_yaw"};
    tl_arena *arena = client->synthetic.arena;
    tl_value details = tl_map();
    for (size_t i = event.kind == TL_EVENT_ATTACHED ? 0 : 1; i < TL_COUNT(keys); i++)
        if (tl_get(welcome->details, keys[i]))
            tl_map_add(arena, &details, keys[i],
                       tl_value_copy(arena, tl_get(welcome->details, keys[i])));
    tl_value *kept = details.size > 0 ? tl_arena_alloc(arena, sizeof *kept) : NULL;
    if (kept)
        *kept = details;
    event.entity = client->entity;
    event.epoch = welcome->epoch;
    event.pos = welcome->pos;
    event.yaw = welcome->yaw;
    event.details = kept;
    tl_synthetic_events_add(&client->synthetic, event);
}

static void announce_ride(tl_client *client, const tl_event *welcome)
{
    bool rides = client->ride.mode != TL_CLIENT_RIDE_NONE;
    announce_place(
        client, welcome,
        (tl_event){rides ? TL_EVENT_ATTACHED : TL_EVENT_DETACHED, .target = client->ride.carrier});
}

static void place_at_start(tl_client *client, const tl_event *welcome, bool has_new_ride)
{
    tl_position_sync *sync = &client->position_sync;
    sync->stale_pos = sync->position.pos;
    sync->has_stale_pos = sync->has_position;
    tl_client_place(client, welcome);
    if (has_new_ride)
        announce_ride(client, welcome);
    announce_place(client, welcome, (tl_event){TL_EVENT_TELEPORTED, .reason = TL_REASON_TELEPORT});
}

/* Copies the place from `details` to the event's own fields. Returns false if there is none. */
static bool read_place(tl_event *welcome)
{
    if (!tl_read_point(tl_get(welcome->details, "pos"), &welcome->pos))
        return false;
    welcome->yaw = tl_as_number(tl_get(welcome->details, "yaw"), 0);
    return true;
}

void tl_client_sync_position(tl_client *client, tl_event *welcome)
{
    tl_position_sync *sync = &client->position_sync;
    bool has_place = read_place(welcome);
    bool has_new_ride = tl_client_set_carrier(client, tl_ride_mode_of(welcome->details),
                                              tl_get_text(welcome->details, "carrier"));
    if (has_place && (has_new_ride || !keeps_own_position(client, welcome))) {
        place_at_start(client, welcome, has_new_ride);
        return;
    }
    sync->position.epoch = welcome->epoch;
    client->ride = tl_client_ride_from(client, welcome);
    if (has_new_ride && !has_place) {
        sync->has_position = sync->needs_repeat = false; /* It was in the old ride's frame. */
        announce_ride(client, welcome);
    }
    /* A resumed entity ignores the position in the hello. */
    bool has_move_to_repeat =
        client->ride.mode == TL_CLIENT_RIDE_SEAT ? sync->position.has_yaw : sync->has_position;
    sync->needs_repeat |= has_move_to_repeat && tl_get_flag(welcome->details, "resumed");
    if (sync->needs_repeat && has_place)
        resend_path(client, client->ride.pos);
    else
        begin_path(sync, sync->position.pos);
    tl_client_repeat_position(client, true);
}
