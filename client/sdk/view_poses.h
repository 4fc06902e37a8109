/* The poses of the objects in view. An object's pose is its last report, unless it is derived:
 * computed from its motion, or from the pose of its base, which is its carrier or else its parent.
 * No shared state. */
#pragma once

#include "sdk/view.h"

/* Derives every pose for this tick. */
void tl_view_advance(tl_client_view *view, double tick);

/* Returns false if the object is nowhere. */
bool tl_view_pose_at(const tl_client_view *view, const tl_view_record *record, double tick,
                     tl_client_pose *out);

tl_transform tl_view_shown_pose(const tl_view_record *record);

/* Takes a report of the pose, unless a later one has overtaken it. `pos` is NULL for nowhere, and
 * `details` may have `rot` and a local pose. */
void tl_view_report_pose(tl_client_view *view, tl_view_record *record, uint64_t tick,
                         const tl_vec3 *pos, double yaw, const tl_value *details);

/* Call it after each change of `description`, from which the record borrows. Returns false when
 * memory runs out, which cannot happen with an empty description. */
bool tl_view_read_description(tl_client_view *view, tl_view_record *record);

/* Adds the keys that tl_view_report_pose reads as a local pose, if the record has one. */
void tl_view_add_local_pose(const tl_view_record *record, tl_arena *arena, tl_value *map);

tl_client_ride_mode tl_ride_mode_of(const tl_value *details); /* by its `mode` */
