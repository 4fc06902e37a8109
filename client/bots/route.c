#include "bots/route.h"

#define SEARCH_RADIUS 15.0 /* The next destination is chosen within this many metres. */

/* Knuth's 64-bit linear congruential generator. Only its high bits are random enough. */
double bot_route_random(bot_route *self, double low, double high)
{
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (double)(self->random >> 11) / 0x1p53;
}

/* Routes are planned with y up. This converts from the world's axes, and also back to them. */
static tl_vec3 swap_up_axis(const bot_route *self, tl_vec3 v)
{
    return self->world->up == TL_UP_Y ? v : (tl_vec3){v.x, v.z, v.y};
}

double bot_route_yaw(const bot_route *self, tl_vec3 direction)
{
    double radians = self->world->up == TL_UP_Y ? atan2(direction.x, direction.z)
                                                : atan2(direction.y, direction.x);
    return round(radians * 180 / M_PI);
}

static double within_world(double coordinate)
{
    return clamp(coordinate, 1 - TL_MAX_COORDINATE, TL_MAX_COORDINATE - 1);
}

/* Picks a point in the middle half of the destination, or just outside it. The bot keeps its height
 * if it can reach the destination at that height, and flies otherwise. */
static tl_vec3 point_at_destination(bot_route *self, bool inside, tl_vec3 pos)
{
    bot_aabb player = self->world->player.bounds, target = self->destination->shape.bounds;
    tl_vec3 centre = swap_up_axis(self, vec_sub(aabb_centre(target), aabb_centre(player)));
    tl_vec3 half_size = swap_up_axis(self, vec_scale(aabb_size(target), 0.5));
    tl_vec3 player_half_size = swap_up_axis(self, vec_scale(aabb_size(player), 0.5));
    tl_vec3 offset = {bot_route_random(self, -0.5, 0.5) * half_size.x, 0,
                      bot_route_random(self, -0.5, 0.5) * half_size.z};
    if (!inside) {
        double clearance = self->destination->exit_margin + bot_route_random(self, 0.5, 3);
        int side = (int)bot_route_random(self, 0, 4);
        if (side < 2)
            offset.x = (side % 2 ? 1 : -1) * (half_size.x + player_half_size.x + clearance);
        else
            offset.z = (side % 2 ? 1 : -1) * (half_size.z + player_half_size.z + clearance);
    }
    double leeway = 0.8 * (half_size.y + player_half_size.y);
    offset.y = clamp(swap_up_axis(self, pos).y - centre.y, -leeway, leeway);
    tl_vec3 point = swap_up_axis(self, vec_add(centre, offset));
    return (tl_vec3){within_world(point.x), within_world(point.y), within_world(point.z)};
}

tl_vec3 bot_route_start(bot_route *self)
{
    uint32_t index = (uint32_t)bot_route_random(self, 0, self->world->destination_count);
    self->destination =
        self->fixed_destination ? self->fixed_destination : self->world->destinations[index].data;
    tl_vec3 start = point_at_destination(self, false, (tl_vec3){0});
    self->goal = point_at_destination(self, true, start);
    self->heading_in = true;
    return start;
}

typedef struct sampler {
    bot_route *route;
    uint32_t seen;
} sampler;

/* Reservoir sampling: each destination that the query visits is equally likely to be kept. */
static void sample_destination(void *context, void *destination)
{
    sampler *sample = context;
    if (bot_route_random(sample->route, 0, ++sample->seen) < 1)
        sample->route->destination = destination;
}

tl_vec3 bot_route_advance(bot_route *self, tl_vec3 pos)
{
    if (vec_distance(self->goal, pos) > 0.01)
        return self->goal;
    self->heading_in = !self->heading_in;
    if (self->heading_in && !self->fixed_destination)
        bot_bvh_query(self->world->destinations, self->world->destination_count,
                      aabb_around(pos, SEARCH_RADIUS), sample_destination, &(sampler){self, 0});
    self->goal = point_at_destination(self, self->heading_in, pos);
    return self->goal;
}

void bot_route_reset_goal(bot_route *self, tl_vec3 pos)
{
    self->goal = pos;
    self->heading_in = false;
}

const bot_entity *bot_central_destination(const bot_world *world)
{
    tl_vec3 middle = aabb_centre(world->destinations[world->destination_count / 2].subtree_bounds);
    const bot_entity *best = world->destinations[0].data;
    double nearest = INFINITY;
    for (uint32_t i = 0; i < world->destination_count; i++) {
        const bot_entity *destination = world->destinations[i].data;
        double distance = vec_distance(aabb_centre(destination->shape.bounds), middle);
        if (destination->is_trigger && distance < nearest) {
            nearest = distance;
            best = destination;
        }
    }
    return best;
}
