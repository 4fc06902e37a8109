/* Splits a polygon into convex pieces by ear clipping. Consecutive ears join one piece while it
 * stays convex. Floating point would give contradictory answers, and so wrong cuts, for nearly
 * collinear corners. So corners are snapped to a fine integer grid, where every test is exact. */
#include "geometry/piece.h"

#include <assert.h>

#define GRID_CELLS 0x1p30 /* along the longer side; products still fit in 64 bits */

typedef struct polygon_corner {
    int32_t x, y;
    uint16_t index; /* among the caller's points */
} polygon_corner;

/* The corners that have not been cut off yet. Positions in the ring wrap around. */
typedef struct polygon_ring {
    polygon_corner *corners;
    uint16_t *piece; /* the corners of the piece that is being cut off */
    uint32_t count;
    int winding; /* the orientation of a convex corner */
} polygon_ring;

static polygon_corner corner_at(const polygon_ring *ring, uint32_t position)
{
    return ring->corners[position % ring->count];
}

static void remove_at(polygon_ring *ring, uint32_t position)
{
    position %= ring->count--;
    memmove(&ring->corners[position], &ring->corners[position + 1],
            (ring->count - position) * sizeof ring->corners[0]);
}

/* Returns 1 for a left turn, -1 for a right turn, and 0 if the corners are collinear. */
static int orientation(polygon_corner a, polygon_corner b, polygon_corner c)
{
    int64_t area = (int64_t)(b.x - a.x) * (c.y - a.y) - (int64_t)(b.y - a.y) * (c.x - a.x);
    return (area > 0) - (area < 0);
}

static bool same_point(polygon_corner a, polygon_corner b)
{
    return a.x == b.x && a.y == b.y;
}

static void fill_without_repeats(polygon_ring *ring, const tl_vec3 *points, uint32_t count)
{
    tl_bounds bounds = TL_NO_BOUNDS;
    for (uint32_t i = 0; i < count; i++)
        bounds = tl_bounds_merge(bounds, (tl_bounds){points[i], points[i]});
    tl_vec3 size = tl_sub(bounds.max, bounds.min);
    double cells_per_metre = GRID_CELLS / tl_max(tl_max(size.x, size.y), 1e-100);

    for (uint32_t i = 0; i < count; i++) {
        tl_vec3 cell = tl_scale(tl_sub(points[i], bounds.min), cells_per_metre);
        polygon_corner corner = {(int32_t)(cell.x + 0.5), (int32_t)(cell.y + 0.5), (uint16_t)i};
        if (i == 0 || !same_point(corner, ring->corners[ring->count - 1]))
            ring->corners[ring->count++] = corner;
    }
    if (ring->count > 1 && same_point(ring->corners[0], ring->corners[ring->count - 1]))
        ring->count--;
}

static bool ranges_overlap(double a, double b, double c, double d)
{
    return tl_max(a, b) >= tl_min(c, d) && tl_max(c, d) >= tl_min(a, b);
}

static bool edges_intersect(polygon_corner a, polygon_corner b, polygon_corner c, polygon_corner d)
{
    return ranges_overlap(a.x, b.x, c.x, d.x) && ranges_overlap(a.y, b.y, c.y, d.y) &&
           orientation(a, b, c) * orientation(a, b, d) <= 0 &&
           orientation(c, d, a) * orientation(c, d, b) <= 0;
}

static tl_status check_simple(const polygon_ring *ring, const tl_vec3 *points, tl_error *err)
{
    for (uint32_t i = 0; i < ring->count; i++) {
        polygon_corner a = corner_at(ring, i), b = corner_at(ring, i + 1);
        for (uint32_t j = i + 2; j < ring->count - (i == 0); j++) {
            polygon_corner c = corner_at(ring, j), d = corner_at(ring, j + 1);
            if (edges_intersect(a, b, c, d))
                return tl_fail(err, TL_ERR_BAD_VALUE,
                               "the prism crosses or touches itself: its edge from [%.10g, %.10g] "
                               "meets the one from [%.10g, %.10g]",
                               points[a.index].x, points[a.index].y, points[c.index].x,
                               points[c.index].y);
        }
    }
    return TL_OK;
}

/* Returns the orientation at an outermost corner, which is always convex. */
static int find_winding(const polygon_ring *ring)
{
    uint32_t best = 0;
    for (uint32_t i = 1; i < ring->count; i++) {
        polygon_corner a = ring->corners[i], b = ring->corners[best];
        if (a.x < b.x || (a.x == b.x && a.y < b.y))
            best = i;
    }
    return orientation(corner_at(ring, best + ring->count - 1), corner_at(ring, best),
                       corner_at(ring, best + 1));
}

static bool is_reflex(const polygon_ring *ring, polygon_corner a, polygon_corner b,
                      polygon_corner c)
{
    return orientation(a, b, c) == -ring->winding;
}

static bool next_corner_is_ear(const polygon_ring *ring, uint32_t position)
{
    polygon_corner a = corner_at(ring, position), b = corner_at(ring, position + 1);
    polygon_corner c = corner_at(ring, position + 2);
    if (orientation(a, b, c) != ring->winding)
        return false;
    for (uint32_t i = 3; i < ring->count; i++) {
        polygon_corner p = corner_at(ring, position + i);
        if (!is_reflex(ring, c, a, p) && !is_reflex(ring, a, b, p) && !is_reflex(ring, b, c, p))
            return false;
    }
    return true;
}

static uint32_t find_ear(const polygon_ring *ring, uint32_t start)
{
    uint32_t position = start;
    while (!next_corner_is_ear(ring, position)) {
        position++;
        assert(position < start + ring->count); /* every simple polygon has an ear */
    }
    return position % ring->count;
}

/* Cuts off a fan of ears around `position`, and returns the position at which it ended. */
static uint32_t cut_piece(polygon_ring *ring, uint32_t position, tl_polygon_sink *sink,
                          void *context)
{
    polygon_corner hub = corner_at(ring, position), first = corner_at(ring, position + 1), cut,
                   next;
    uint16_t *piece = ring->piece;
    piece[0] = hub.index;
    piece[1] = first.index;
    uint32_t count = 2;
    do {
        cut = corner_at(ring, position + 1);
        piece[count++] = corner_at(ring, position + 2).index;
        remove_at(ring, position + 1);
        position -= position == ring->count;
        next = corner_at(ring, position + 2);
    } while (!is_reflex(ring, cut, corner_at(ring, position + 1), next) &&
             !is_reflex(ring, next, hub, first) && next_corner_is_ear(ring, position));
    sink(context, piece, count);
    return position + 1;
}

tl_status tl_polygon_decompose(const tl_vec3 *points, uint32_t count, const tl_allocator *allocator,
                               tl_polygon_sink *sink, void *context, tl_error *err)
{
    polygon_corner *corners =
        tl_resize(allocator, NULL, count * (sizeof(polygon_corner) + sizeof(uint16_t)));
    if (!corners)
        return tl_fail(err, TL_ERR_MEMORY, "memory ran out while building a prism");
    polygon_ring ring = {.corners = corners, .piece = (uint16_t *)(corners + count)};
    fill_without_repeats(&ring, points, count);
    tl_status status = check_simple(&ring, points, err);
    ring.winding = ring.count < 3 ? 0 : find_winding(&ring);
    if (status == TL_OK && ring.winding == 0)
        status =
            tl_fail(err, TL_ERR_BAD_VALUE, "the prism has no area: its points lie on one line");
    for (uint32_t position = 0; status == TL_OK && ring.count >= 3;)
        position = cut_piece(&ring, find_ear(&ring, position), sink, context);
    tl_resize(allocator, corners, 0);
    return status;
}
