#include "sdk/trajectory.h"

#include "base/base.h"
#include "sdk/pose_values.h"

#define TURN_SECONDS 0.25
#define MIN_SIDEWAYS_METRES 0.001
#define MAX_TURN_DEGREES 180.01

static double number_of(const tl_value *map, const char *key)
{
    return tl_as_number(tl_get(map, key), 0);
}

static double turn_towards(tl_vec3 way, double yaw, bool is_z_up)
{
    if (hypot(way.x, is_z_up ? way.y : way.z) < MIN_SIDEWAYS_METRES)
        return 0;
    double turn = remainder(tl_heading_of(way, is_z_up) - yaw, 360);
    return turn <= MAX_TURN_DEGREES - 360 ? turn + 360 : turn;
}

/* Fills in `to`, `arrives` and `turn`. */
static void plan_leg(const tl_trajectory *self, tl_trajectory_leg *leg)
{
    tl_read_point(&self->path->items[leg->next], &leg->to);
    leg->arrives =
        leg->departs + tl_point_distance(leg->from, leg->to) / self->speed * self->tick_rate;
    if (self->faces)
        leg->turn = turn_towards(tl_point_offset(leg->from, leg->to), leg->yaw, self->is_z_up);
}

static double wait_ticks(const tl_trajectory *self, uint32_t point)
{
    if (!self->wait || point >= self->wait->size)
        return 0;
    return fmax(tl_as_number(&self->wait->items[point], 0), 0) * self->tick_rate;
}

/* Returns false, and changes nothing, at the end of the path. */
static bool begin_next_leg(const tl_trajectory *self, tl_trajectory_leg *leg)
{
    uint32_t count = self->path->size;
    bool is_at_end = leg->next == (leg->backward ? 0 : count - 1);
    if (is_at_end && self->legs_per_lap == 0)
        return false;
    leg->from = leg->to;
    leg->yaw = remainder(leg->yaw + leg->turn, 360);
    leg->begins = leg->arrives;
    leg->departs = leg->arrives + wait_ticks(self, leg->next);
    leg->backward ^= is_at_end && self->bounces;
    leg->next = leg->backward ? leg->next - 1 : (leg->next + 1) % count;
    plan_leg(self, leg);
    return true;
}

static void skip_laps(const tl_trajectory *self, tl_trajectory_leg *leg, double tick)
{
    double skipped = floor((tick - leg->begins) / self->lap_ticks) * self->lap_ticks;
    if (!isfinite(skipped))
        return;
    leg->begins += skipped;
    leg->departs += skipped;
    leg->arrives += skipped;
}

/* The first leg may start off the path, and the yaw repeats only after a whole lap. The count of
 * legs is limited, because at an absurd tick they take no time. */
static tl_trajectory_leg leg_at(const tl_trajectory *self, double tick)
{
    tl_trajectory_leg leg = tick >= self->current_leg.begins ? self->current_leg : self->first_leg;
    uint64_t limit = 4 * (uint64_t)self->path->size + 4;
    for (uint64_t i = 0; i < limit && tick >= leg.arrives && begin_next_leg(self, &leg); i++)
        if (self->legs_per_lap > 0 && i == self->legs_per_lap)
            skip_laps(self, &leg, tick);
    return leg;
}

static double measure_lap(const tl_trajectory *self)
{
    tl_trajectory_leg leg = self->first_leg;
    leg.arrives = 0;
    for (uint32_t i = 0; i < self->legs_per_lap; i++)
        begin_next_leg(self, &leg);
    return leg.arrives;
}

static void read_path(tl_trajectory *self, const tl_value *motion)
{
    const tl_value *path = tl_get(motion, "path"), *wait = tl_get(motion, "wait");
    double next = number_of(motion, "next");
    self->speed = number_of(motion, "speed");
    if (!path || path->kind != TL_LIST || !(next >= 0 && next < path->size && self->speed > 0))
        return;
    const char *repeat = tl_get_text(motion, "repeat");
    self->path = path;
    self->wait = wait && wait->kind == TL_LIST ? wait : NULL;
    self->bounces = repeat && strcmp(repeat, "bounce") == 0;
    self->faces = tl_get(motion, "yaw") != NULL;
    if (self->bounces)
        self->legs_per_lap = 2 * (path->size - 1);
    else if (path->size > 1 && repeat && strcmp(repeat, "loop") == 0)
        self->legs_per_lap = path->size;

    self->first_leg =
        (tl_trajectory_leg){.begins = -INFINITY,
                            .departs = number_of(motion, "departs"),
                            .yaw = number_of(motion, "yaw"),
                            .next = (uint32_t)next,
                            .backward = self->bounces && tl_get_flag(motion, "backward")};
    tl_read_point(tl_get(motion, "pos"), &self->first_leg.from);
    plan_leg(self, &self->first_leg);
    self->current_leg = self->first_leg;
    self->lap_ticks = measure_lap(self);
}

bool tl_trajectory_read(const tl_value *motion, bool is_z_up, tl_trajectory *out)
{
    double tick_rate = number_of(motion, "tick_rate");
    if (!isnormal(tick_rate) || tick_rate < 0)
        return false;
    *out = (tl_trajectory){.tick_rate = tick_rate,
                           .is_z_up = is_z_up,
                           .rot.w = 1,
                           .spin = number_of(motion, "spin"),
                           .spin_tick = number_of(motion, "spin_tick"),
                           .scale_start = number_of(motion, "scale_start"),
                           .scale_end = number_of(motion, "scale_end")};
    tl_read_rotation(tl_get(motion, "rot"), &out->rot);
    out->scales = tl_read_point(tl_get(motion, "scale_from"), &out->scale_from) &&
                  tl_read_point(tl_get(motion, "scale_to"), &out->scale_to);
    read_path(out, motion);
    return true;
}

static double progress(double tick, double start, double end)
{
    return tick >= end ? 1 : tick <= start ? 0 : (tick - start) / (end - start);
}

static tl_vec3 point_at(tl_vec3 from, tl_vec3 to, double fraction)
{
    return fraction == 1 ? to : tl_point_between(from, to, fraction); /* to end exactly there */
}

static void follow_path(const tl_trajectory *self, double tick, tl_transform *pose)
{
    tl_trajectory_leg leg = leg_at(self, tick);
    pose->pos = point_at(leg.from, leg.to, progress(tick, leg.departs, leg.arrives));
    if (!self->faces)
        return;
    if (tick <= self->first_leg.departs) {
        pose->rot = self->rot;
        return;
    }
    double turn_ends = fmin(leg.departs + TURN_SECONDS * self->tick_rate, leg.arrives);
    pose->rot = tl_rotation_of_yaw(leg.yaw + leg.turn * progress(tick, leg.departs, turn_ends),
                                   self->is_z_up);
}

void tl_trajectory_apply(const tl_trajectory *trajectory, double tick, tl_transform *pose)
{
    if (trajectory->path)
        follow_path(trajectory, tick, pose);
    if (trajectory->spin != 0) {
        double degrees = trajectory->spin * (tick - trajectory->spin_tick) / trajectory->tick_rate;
        pose->rot =
            tl_rotation_product(trajectory->rot, tl_rotation_of_yaw(degrees, trajectory->is_z_up));
    }
    if (trajectory->scales)
        pose->scale = point_at(trajectory->scale_from, trajectory->scale_to,
                               progress(tick, trajectory->scale_start, trajectory->scale_end));
}

void tl_trajectory_seek(tl_trajectory *trajectory, double tick)
{
    if (trajectory->path)
        trajectory->current_leg = leg_at(trajectory, tick);
}
