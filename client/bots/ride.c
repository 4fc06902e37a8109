#include "bots/ride.h"

#define MAX_LEG_METRES 8.0
#define SEATED_DEGREES_PER_METRE 20.0 /* A seated bot turns in place of walking. */
#define WALL_MARGIN 0.15 /* for the sweep's accuracy, and the corners that lost positions cut */
enum { MAX_LEGS = 30, MAX_LEG_STRIDES = 60 };

static tl_ride_mode mode_of(const tl_event *attached)
{
    const char *name = tl_get_text(attached->details, "mode");
    for (tl_ride_mode mode = TL_RIDE_WALK; name && mode <= TL_RIDE_DRIVE; mode++) {
        if (strcmp(name, tl_ride_mode_names[mode]) == 0)
            return mode;
    }
    return TL_RIDE_SEAT;
}

/* The file has been checked, so its prefabs do not inherit in a circle. */
static const tl_value *max_speed_of_prefab(const bot_world *world, const char *prefab)
{
    const tl_value *keys = prefab ? tl_get(&world->prefabs, prefab) : NULL;
    const tl_value *own = tl_get(keys, "max_speed");
    return own || !keys ? own : max_speed_of_prefab(world, tl_get_text(keys, "prefab"));
}

bot_ride bot_ride_begin(const bot_world *world, const tl_event *attached, const char *prefab,
                        double stride, double rate)
{
    const bot_entity *carrier = bot_world_find(world, attached->target);
    bot_ride ride = {.is_riding = true,
                     .mode = mode_of(attached),
                     .carrier = carrier ? carrier->node : NULL,
                     .core = world->player.core,
                     .stride = stride};
    if (ride.mode != TL_RIDE_DRIVE)
        return ride;
    if (ride.carrier)
        ride.core = bot_core_of(world->nodes, world->entity_count, ride.carrier);
    const tl_value *max_speed =
        ride.carrier ? ride.carrier->def.max_speed : max_speed_of_prefab(world, prefab);
    ride.stride = min_of(stride, tl_max_speed_in(max_speed) / rate);
    return ride;
}

void bot_ride_read_pose(const bot_ride *self, const tl_event *event, tl_position *out)
{
    const char *key = self->mode == TL_RIDE_DRIVE ? "carrier_pos" : "local_pos";
    out->pos = vec_from_value(tl_get(event->details, key), event->pos);
    out->has_yaw = self->mode == TL_RIDE_SEAT;
    out->yaw = tl_as_number(tl_get(event->details, "local_yaw"), 0);
}

static bool is_within(const bot_entity *entity, const bot_node *ancestor)
{
    while (entity && entity->node != ancestor)
        entity = entity->parent;
    return entity != NULL;
}

typedef struct obstacle_query {
    const bot_node *carrier;
    bot_sweep sweep;
} obstacle_query;

static void stop_at_carrier(void *context, void *data)
{
    obstacle_query *query = context;
    const bot_piece *piece = data;
    if (is_within(piece->entity, query->carrier))
        query->sweep.length = bot_primitive_sweep(piece->shape, &query->sweep);
}

static void stop_at_others(void *context, void *data)
{
    obstacle_query *query = context;
    const bot_piece *piece = data;
    if (!query->carrier || !is_within(piece->entity, query->carrier))
        query->sweep.length = bot_primitive_sweep(piece->shape, &query->sweep);
}

static bot_sweep sweep_core(const bot_ride *self, tl_vec3 from, tl_vec3 to)
{
    return bot_sweep_between(vec_add(from, self->core.offset), vec_add(to, self->core.offset),
                             self->core.radius / BOT_SWEEP_ACCURACY + WALL_MARGIN);
}

static tl_vec3 place_in_file(const bot_node *carrier, tl_vec3 local)
{
    return bot_transform_child(&carrier->transform, local, (tl_orientation){0}, (tl_vec3){1, 1, 1})
        .origin;
}

/* A carrier takes its own solids along, so the world file shows where they are in its frame. */
static void plan_walk(bot_ride *self, const bot_world *world, tl_vec3 from)
{
    const bot_node *vehicle = self->carrier;
    while (!vehicle->def.motion && vehicle->parent && !vehicle->parent->is_static)
        vehicle = vehicle->parent;
    obstacle_query query = {vehicle, sweep_core(self, place_in_file(self->carrier, from),
                                                place_in_file(self->carrier, self->goal))};
    double length = query.sweep.length;
    self->metres_per_unit = length / vec_distance(from, self->goal);
    bot_bvh_query(world->solids.items, world->solids.count, bot_sweep_bounds(&query.sweep),
                  stop_at_carrier, &query);
    self->goal = vec_lerp(from, self->goal, min_of(query.sweep.length, MAX_LEG_METRES) / length);
}

static void plan_drive(bot_ride *self, bot_room_solids *room, tl_vec3 from)
{
    obstacle_query query = {self->carrier,
                            sweep_core(self, from, aabb_clamp(room->world->limits, self->goal))};
    bot_room_solids_query(room, bot_sweep_bounds(&query.sweep), stop_at_others, &query);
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
    self->metres_per_unit = 1;
    if (self->mode == TL_RIDE_DRIVE)
        plan_drive(self, room, from);
    else if (self->mode == TL_RIDE_WALK && self->carrier)
        plan_walk(self, room->world, from);
    /* A car that is slow or cannot move must not keep its driver in one leg for good. */
    double strides = vec_distance(from, self->goal) * self->metres_per_unit / self->stride;
    self->strides_left = strides < MAX_LEG_STRIDES ? (uint32_t)strides + 1 : MAX_LEG_STRIDES;
}

bool bot_ride_advance(bot_ride *self, bot_goals *goals, tl_vec3 *pos, double *yaw)
{
    if (self->strides_left == 0)
        begin_leg(self, goals, *pos);
    double stride = self->stride / self->metres_per_unit, distance = vec_distance(*pos, self->goal);
    if (self->mode == TL_RIDE_SEAT)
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
void bot_ride_on_put_back(bot_ride *self, tl_reason reason)
{
    self->strides_left = 0;
    if (reason == TL_REASON_TOO_FAST)
        self->stride /= 2;
}
