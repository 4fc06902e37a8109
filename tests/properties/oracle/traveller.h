/* Follows a path step by step, as docs/protocol.md says under "Motion". */
#pragma once

#include "geometry/geometry.h"

typedef struct traveller {
    tl_motion_def def; /* only its path, speed, waits, `repeat` and `face` are used */
    double tick_rate;
    tl_up_axis up;

    tl_vec3 pos;
    double yaw;
    uint32_t next;
    bool is_on_path, backward;
    bool has_departed; /* clear it to start the turn to the leg's heading again */
    double wait_ticks, turn_ticks, turn_degrees; /* that are left */
} traveller;

/* Starts the path from `pos`. */
void traveller_start(traveller *self);

/* Goes on for at most `ticks`, but only while its speed and rate of turn stay the same. Returns the
 * ticks that it took. `point` is the point that it has reached, counting from 1, or else 0. */
double traveller_step(traveller *self, double ticks, int *point);
void traveller_advance(traveller *self, double ticks);
