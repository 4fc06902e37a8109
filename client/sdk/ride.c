/* What the player rides on, as far as the game has been told. That decides the frame which its
 * moves are in, by the table under "Riding" in docs/protocol.md. */
#include "sdk/internal.h"

#include "sdk/pose_values.h"
#include "sdk/view_poses.h"
#include <stdio.h>

const tl_client_ride *tl_client_get_ride(const tl_client *client)
{
    return &client->ride;
}

bool tl_client_set_carrier(tl_client *client, tl_client_ride_mode mode, const char *carrier)
{
    carrier = carrier && mode != TL_CLIENT_RIDE_NONE ? carrier : "";
    bool has_changed = mode != client->ride.mode || strcmp(carrier, client->carrier) != 0;
    snprintf(client->carrier, sizeof client->carrier, "%s", carrier);
    client->ride.mode = mode;
    client->ride.carrier = carrier[0] ? client->carrier : NULL;
    return has_changed;
}

tl_client_ride tl_client_ride_from(const tl_client *client, const tl_event *event)
{
    tl_client_ride ride = {client->ride.mode, client->ride.carrier, event->pos, event->yaw};
    if (ride.mode == TL_CLIENT_RIDE_NONE)
        return ride;
    bool drives = ride.mode == TL_CLIENT_RIDE_DRIVE;
    tl_read_point(tl_get(event->details, drives ? "carrier_pos" : "local_pos"), &ride.pos);
    ride.yaw = tl_as_number(tl_get(event->details, drives ? "carrier_yaw" : "local_yaw"), 0);
    return ride;
}

/* The view has only the server's poses, so the game's own moves replace what they decide. */
static bool find_rider_pose(const tl_client *client, tl_transform moved, tl_transform *out)
{
    const tl_client_view *view = &client->known.view;
    const tl_view_record *own = tl_view_find_shown(view, client->entity);
    const tl_view_record *carrier = tl_view_find_shown(view, client->ride.carrier);
    if (!own || !own->object.has_pos)
        return false;
    *out = tl_view_shown_pose(own);
    if (!carrier || !own->has_local_pose || !client->position_sync.has_position)
        return true;
    tl_transform base = tl_view_shown_pose(carrier);
    tl_transform local = {own->object.local_pos, own->local_rot, own->own_scale};
    tl_transform *decided = client->ride.mode == TL_CLIENT_RIDE_DRIVE ? &base : &local;
    if (client->ride.mode != TL_CLIENT_RIDE_SEAT)
        decided->pos = moved.pos;
    decided->rot = moved.rot;
    *out = tl_transform_compose(base, local);
    return true;
}

bool tl_client_find_own_pose(const tl_client *client, tl_transform *out)
{
    const tl_position_sync *sync = &client->position_sync;
    double yaw = sync->position.has_yaw ? sync->position.yaw : client->ride.yaw;
    tl_transform moved = {
        sync->position.pos, tl_rotation_of_yaw(yaw, client->known.view.is_z_up), {1, 1, 1}};
    if (client->ride.mode != TL_CLIENT_RIDE_NONE || !sync->has_position)
        return find_rider_pose(client, moved, out);
    *out = moved;
    return true;
}
