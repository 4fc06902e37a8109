/* Splits a simple polygon into convex polygons. There is no shared state. */
#pragma once

#include "geometry/vector.h"

/* Receives the indices of one convex polygon's corners, in order around it. */
typedef void tl_polygon_sink(void *context, const uint16_t *corners, uint32_t count);

/* Reads x and y of at most TL_MAX_POINTS points. They may wind either way, and a point may repeat
 * the previous one. A polygon that has no area or touches itself is refused before `sink` is
 * called. */
tl_status tl_polygon_decompose(const tl_vec3 *points, uint32_t count, const tl_allocator *allocator,
                               tl_polygon_sink *sink, void *context, tl_error *err);
