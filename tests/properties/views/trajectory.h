/* Computes a pose from a description's `motion`, as docs/protocol.md tells a client to. */
#pragma once

#include "oracle/model.h"

/* `pose` is relative to any parent. What the motion does not drive is left as it is. */
void follow_trajectory(tl_arena *arena, const tl_value *motion, tl_up_axis up, double tick,
                       tl_pose *pose);
