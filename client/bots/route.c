#include "bots/route.h"

#include "base/limits.h"

#define NEIGHBOURHOOD 15.0 /* metres within which the next landmark is chosen */

/* Knuth's 64-bit congruential generator, of which the high bits are good. */
double route_random(route *self, double low, double high)
{
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (double)(self->random >> 11) / 0x1p53;
}

/* Routes are planned with y up. This leads there, and back. */
static tl_vec3 y_up(const route *self, tl_vec3 v)
{
    return self->world->up == TL_UP_Y ? v : (tl_vec3){v.x, v.z, v.y};
}

double route_yaw(const route *self, tl_vec3 direction)
{
    double radians = self->world->up == TL_UP_Y ? atan2(direction.x, direction.z)
                                                : atan2(direction.y, direction.x);
    return round(radians * 180 / M_PI);
}

static double within_world(double coordinate)
{
    return clamp(coordinate, 1 - TL_MAX_COORDINATE, TL_MAX_COORDINATE - 1);
}

/* A place in the middle half of the landmark, or just clear of it. A bot keeps its height if that
 * brings it into the landmark, and flies where it must. */
static tl_vec3 place_at_landmark(route *self, bool inside, tl_vec3 pos)
{
    box player = self->world->player.bounds;
    tl_vec3 centre = y_up(self, minus(box_centre(self->landmark->bounds), box_centre(player)));
    tl_vec3 half = y_up(self, times(box_size(self->landmark->bounds), 0.5));
    tl_vec3 own = y_up(self, times(box_size(player), 0.5));
    tl_vec3 away = {route_random(self, -0.5, 0.5) * half.x, 0,
                    route_random(self, -0.5, 0.5) * half.z};
    if (!inside) {
        double clear = self->landmark->exit_margin + route_random(self, 0.5, 3);
        int side = (int)route_random(self, 0, 4);
        if (side < 2)
            away.x = (side % 2 ? 1 : -1) * (half.x + own.x + clear);
        else
            away.z = (side % 2 ? 1 : -1) * (half.z + own.z + clear);
    }
    double leeway = 0.8 * (half.y + own.y);
    away.y = clamp(y_up(self, pos).y - centre.y, -leeway, leeway);
    tl_vec3 place = y_up(self, plus(centre, away));
    return (tl_vec3){within_world(place.x), within_world(place.y), within_world(place.z)};
}

tl_vec3 route_start(route *self)
{
    uint32_t drawn = (uint32_t)route_random(self, 0, self->world->landmark_count);
    self->landmark = self->only ? self->only : self->world->landmarks[drawn].data;
    tl_vec3 start = place_at_landmark(self, false, (tl_vec3){0});
    self->goal = place_at_landmark(self, true, start);
    self->heading_in = true;
    return start;
}

typedef struct draw {
    route *walker;
    uint32_t offered;
} draw;

static void offer(void *context, void *landmark)
{
    draw *lots = context;
    if (route_random(lots->walker, 0, ++lots->offered) < 1)
        lots->walker->landmark = landmark;
}

tl_vec3 route_goal(route *self, tl_vec3 pos)
{
    if (norm(minus(self->goal, pos)) > 0.01)
        return self->goal;
    self->heading_in = !self->heading_in;
    if (self->heading_in && !self->only)
        tree_search(self->world->landmarks, self->world->landmark_count,
                    box_around(pos, NEIGHBOURHOOD), offer, &(draw){self, 0});
    self->goal = place_at_landmark(self, self->heading_in, pos);
    return self->goal;
}

void route_forget_goal(route *self, tl_vec3 pos)
{
    self->goal = pos;
    self->heading_in = false;
}

const site *central_landmark(const atlas *world)
{
    tl_vec3 middle = box_centre(world->landmarks[world->landmark_count / 2].span);
    const site *best = world->landmarks[0].data;
    double nearest = INFINITY;
    for (uint32_t i = 0; i < world->landmark_count; i++) {
        const site *landmark = world->landmarks[i].data;
        double distance = norm(minus(box_centre(landmark->bounds), middle));
        if (landmark->is_trigger && distance < nearest) {
            nearest = distance;
            best = landmark;
        }
    }
    return best;
}
