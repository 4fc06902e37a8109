/* Chooses the `seen_tick` of a press or an action. The view shows a motion at the draw clock's
 * tick, but anything else as last reported, so the tick is that of the object which the player aims
 * at. */
#include "sdk/internal.h"

#include "base/limits.h"
#include "sdk/view_poses.h"

#define AT_REST_SECONDS 1.0 /* without a report */

static bool is_moving(const tl_client *client, const tl_client_object *object)
{
    return object && object->has_pos &&
           object->pose_tick >= tl_client_tick(client) - AT_REST_SECONDS * client->clock.tick_rate;
}

static bool is_part_of_player(const tl_client *client, const tl_client_object *object)
{
    for (int depth = 0; object && depth <= TL_MAX_HIERARCHY; depth++) {
        if (strcmp(object->entity, client->entity) == 0)
            return true;
        object = tl_client_find_visible(client, object->parent);
    }
    return false;
}

/* Lower is better. With a direction, it grows with the angle. */
static double aim_error(tl_vec3 from, const tl_vec3 *dir, tl_vec3 to)
{
    tl_vec3 way = tl_point_offset(from, to);
    double distance = tl_point_distance(from, to);
    if (!dir)
        return distance;
    return distance > 0 ? -(way.x * dir->x + way.y * dir->y + way.z * dir->z) / distance : 0;
}

static const tl_client_object *find_aimed_at(const tl_client *client, const tl_vec3 *dir)
{
    tl_transform own;
    if (!tl_client_find_own_pose(client, &own))
        return NULL;
    const tl_client_object *best = NULL, *each;
    double lowest = INFINITY;
    for (size_t i = 0; (each = tl_client_visible(client, i)); i++) {
        double error = is_moving(client, each) ? aim_error(own.pos, dir, each->pos) : INFINITY;
        if (error < lowest && !is_part_of_player(client, each)) {
            best = each;
            lowest = error;
        }
    }
    return best;
}

static double choose_tick(const tl_client *client, const char *target, const tl_vec3 *dir)
{
    if (client->state != TL_CLIENT_JOINED || client->clock.tick_rate == 0)
        return -1;
    if (client->delay_seconds > 0)
        return tl_client_tick(client);
    if (client->known.view.motion_count == 0 && client->resume_state.subscriptions.positions == 0)
        return -1;
    const tl_client_object *seen =
        target ? tl_client_find_visible(client, target) : find_aimed_at(client, dir);
    /* The server rewinds the player's carrier too, so a target at rest leaves the choice to it. */
    if (!is_moving(client, seen))
        seen = tl_client_find_visible(client, client->ride.carrier);
    return is_moving(client, seen) ? seen->pose_tick : tl_client_tick(client);
}

double tl_client_seen_tick(const tl_client *client, const char *target)
{
    return choose_tick(client, target, NULL);
}

double tl_client_seen_tick_towards(const tl_client *client, const tl_vec3 *dir)
{
    tl_transform own = {.rot.w = 1};
    tl_client_find_own_pose(client, &own);
    tl_vec3 forward = tl_rotation_forward(own.rot, client->known.view.is_z_up);
    return choose_tick(client, NULL, dir ? dir : &forward);
}
