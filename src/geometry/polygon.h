/* Cuts a simple polygon into convex ones. */
#pragma once

#include "geometry/vector.h"

/* Gets the indices of one convex polygon's corners, in order around it. */
typedef void tl_polygon_sink(void *context, const uint16_t *corners, uint32_t count);

/* Reads x and y of at most TL_MAX_POINTS points, which may run either way round, and may repeat the
 * one before. Refuses a polygon that has no area or meets itself, before any call of `sink`. */
tl_status tl_polygon_decompose(const tl_vec3 *points, uint32_t count, const tl_allocator *allocator,
                               tl_polygon_sink *sink, void *context, tl_error *err);
