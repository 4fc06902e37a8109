#include "bots/ride.h"

#include "sdk/view_poses.h"

#define MAX_LEG_METRES 8.0
#define SEATED_DEGREES_PER_METRE 20.0 /* A seated bot turns in place of walking. */
enum { MAX_LEGS = 30, MAX_LEG_STRIDES = 60 };

/* The file has been checked, so its prefabs do not inherit in a circle. */
static const tl_value *max_speed_of_prefab(const bot_world *world, const char *prefab)
{
    const tl_value *keys = prefab ? tl_get(&world->prefabs, prefab) : NULL;
    const tl_value *own = tl_get(keys, "max_speed");
    return own || !keys ? own : max_speed_of_prefab(world, tl_get_text(keys, "prefab"));
}

bot_ride bot_ride_begin(const bot_world *world, const tl_event *attached,
                        const tl_client_object *seen, double stride, double rate)
{
    const bot_entity *carrier = bot_world_find(world, attached->target);
    bot_ride ride = {.mode = tl_ride_mode_of(attached->details),
                     .carrier = carrier ? carrier->node : NULL,
                     .core = world->player.core,
                     .stride = stride};
    if (ride.mode == TL_CLIENT_RIDE_WALK && seen)
        ride.stride /= max_of(seen->scale.x, max_of(seen->scale.y, seen->scale.z));
    if (ride.mode != TL_CLIENT_RIDE_DRIVE)
        return ride;
    if (ride.carrier)
        ride.core = bot_core_of(world->nodes, world->entity_count, ride.carrier);
    const tl_value *max_speed = ride.carrier
                                    ? ride.carrier->def.max_speed
                                    : max_speed_of_prefab(world, seen ? seen->prefab : NULL);
    ride.stride = min_of(stride, tl_max_speed_in(max_speed) / rate);
    return ride;
}

void bot_ride_read_pose(const bot_ride *self, const tl_event *event, tl_position *out)
{
    const char *key = self->mode == TL_CLIENT_RIDE_DRIVE ? "carrier_pos" : "local_pos";
    out->pos = vec_from_value(tl_get(event->details, key), event->pos);
    out->has_yaw = self->mode == TL_CLIENT_RIDE_SEAT;
    out->yaw = tl_as_number(tl_get(event->details, "local_yaw"), 0);
}

bool bot_ride_drives(const bot_ride *self, const bot_entity *entity)
{
    if (self->mode != TL_CLIENT_RIDE_DRIVE || !self->carrier)
        return false;
    while (entity && entity->node != self->carrier)
        entity = entity->parent;
    return entity != NULL;
}

typedef struct obstacle_query {
    const bot_ride *ride;
    bot_sweep sweep;
} obstacle_query;

static void shorten_sweep(void *context, void *data)
{
    obstacle_query *query = context;
    const bot_piece *piece = data;
    if (!bot_ride_drives(query->ride, piece->entity))
        query->sweep.length = bot_primitive_sweep(piece->shape, &query->sweep);
}

static void plan_drive(bot_ride *self, bot_room_solids *room, tl_vec3 from)
{
    tl_vec3 to = aabb_clamp(room->world->limits, self->goal), offset = self->core.offset;
    obstacle_query query = {self, bot_sweep_between(vec_add(from, offset), vec_add(to, offset),
                                                    bot_core_safe_radius(self->core))};
    bot_room_solids_query(room, bot_sweep_bounds(&query.sweep), shorten_sweep, &query);
    self->goal = vec_add(from, vec_scale(query.sweep.direction, query.sweep.length));
}

static void begin_leg(bot_ride *self, bot_goals *goals, tl_vec3 from)
{
    bot_room_solids *room = goals->walker->room;
    double angle = bot_goals_random(goals, 0, 2 * M_PI);
    double length = bot_goals_random(goals, MAX_LEG_METRES / 4, MAX_LEG_METRES);
    self->legs++;
    self->goal =
        vec_add(from, bot_world_horizontal(room->world, length * cos(angle), length * sin(angle)));
    if (self->mode == TL_CLIENT_RIDE_DRIVE)
        plan_drive(self, room, from);
    /* A car that is slow or cannot move must not keep its driver in one leg for good. */
    double strides = vec_distance(from, self->goal) / self->stride;
    self->strides_left = strides < MAX_LEG_STRIDES ? (uint32_t)strides + 1 : MAX_LEG_STRIDES;
}

bool bot_ride_advance(bot_ride *self, bot_goals *goals, tl_vec3 *pos, double *yaw)
{
    if (self->strides_left == 0)
        begin_leg(self, goals, *pos);
    double stride = self->stride, distance = vec_distance(*pos, self->goal);
    if (self->mode == TL_CLIENT_RIDE_SEAT)
        *yaw = remainder(*yaw + SEATED_DEGREES_PER_METRE * stride, 360);
    else
        *pos = distance > stride ? vec_lerp(*pos, self->goal, stride / distance) : self->goal;
    return --self->strides_left > 0;
}

bool bot_ride_is_too_long(const bot_ride *self)
{
    return self->legs > MAX_LEGS;
}

/* No event tells of a `max_speed` that a `spawn` or a `configure` has set. */
void bot_ride_on_obstacle(bot_ride *self, tl_reason reason)
{
    self->strides_left = 0;
    if (reason == TL_REASON_TOO_FAST)
        self->stride /= 2;
}
