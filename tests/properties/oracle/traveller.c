#include "oracle/traveller.h"

#define TURN_SECONDS 0.25
/* Rounding must not put off an arrival at the end of a tick until the next. */
#define ROUNDING_TICKS 1e-7

static void choose_next_point(traveller *self)
{
    uint32_t last = self->def.path.count - 1;
    bool is_at_end = self->next == (self->backward ? 0 : last);
    self->has_departed = false;
    if (last == 0 || (is_at_end && self->def.repeat == TL_REPEAT_ONCE)) {
        self->is_on_path = false;
    } else if (is_at_end && self->def.repeat == TL_REPEAT_LOOP) {
        self->next = 0;
    } else {
        self->backward ^= is_at_end;
        self->next = self->backward ? self->next - 1 : self->next + 1;
    }
}

void traveller_start(traveller *self)
{
    self->next = 0;
    self->wait_ticks = 0;
    self->backward = self->has_departed = false;
    self->is_on_path = self->def.path.count > 0;
    if (self->is_on_path && tl_length(tl_sub(self->pos, self->def.path.items[0])) < 1e-7)
        choose_next_point(self);
}

static void depart(traveller *self, tl_vec3 way, double leg_ticks)
{
    double ahead = self->up == TL_UP_Y ? way.z : way.x, aside = self->up == TL_UP_Y ? way.x : way.y;
    self->has_departed = true;
    self->turn_ticks = 0;
    if (!self->def.face || hypot(ahead, aside) < 0.001)
        return;
    self->turn_degrees = remainder(atan2(aside, ahead) * 180 / M_PI - self->yaw - 0.01, 360) + 0.01;
    self->turn_ticks = tl_min(TURN_SECONDS * self->tick_rate, leg_ticks);
}

static double turn(traveller *self, double ticks)
{
    ticks = tl_min(ticks, self->turn_ticks);
    double degrees = self->turn_degrees * ticks / self->turn_ticks;
    self->yaw += degrees;
    self->turn_degrees -= degrees;
    self->turn_ticks -= ticks;
    return ticks;
}

double traveller_step(traveller *self, double ticks, int *point)
{
    *point = 0;
    if (!self->is_on_path || self->def.speed == 0)
        return ticks;
    if (self->wait_ticks > 0) {
        ticks = tl_min(ticks, self->wait_ticks);
        self->wait_ticks -= ticks;
        return ticks;
    }
    tl_vec3 goal = self->def.path.items[self->next], way = tl_sub(goal, self->pos);
    double leg_ticks = tl_length(way) / self->def.speed * self->tick_rate;
    if (!self->has_departed)
        depart(self, way, leg_ticks);
    if (self->turn_ticks > 0)
        ticks = turn(self, ticks);
    if (leg_ticks > ticks + ROUNDING_TICKS) {
        self->pos = tl_lerp(self->pos, goal, ticks / leg_ticks);
        return ticks;
    }
    self->pos = goal;
    *point = (int)self->next + 1;
    uint32_t waits = self->def.wait.count;
    if (waits > 0)
        self->wait_ticks = self->def.wait.items[waits > 1 ? self->next : 0] * self->tick_rate;
    choose_next_point(self);
    return tl_min(ticks, leg_ticks);
}

void traveller_advance(traveller *self, double ticks)
{
    for (int point; ticks > 0;)
        ticks -= traveller_step(self, ticks, &point);
}
