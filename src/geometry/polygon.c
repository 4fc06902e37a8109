/* Ear clipping. Ears that follow one another stay in one piece for as long as that is convex. */
#include "geometry/polygon.h"

#include "base/base.h"
#include "base/limits.h"
#include <string.h>

/* The corners that are left. Places in it wrap around. */
typedef struct tl_ring {
    const tl_vec3 *points;
    uint16_t corners[TL_MAX_POINTS];
    uint32_t count;
    double winding; /* 1 or -1: makes a convex corner's turn positive */
} tl_ring;

static uint16_t corner_at(const tl_ring *ring, uint32_t place)
{
    return ring->corners[place % ring->count];
}

static tl_vec3 point_at(const tl_ring *ring, uint32_t place)
{
    return ring->points[corner_at(ring, place)];
}

static void remove_at(tl_ring *ring, uint32_t place)
{
    place %= ring->count--;
    memmove(&ring->corners[place], &ring->corners[place + 1],
            (ring->count - place) * sizeof ring->corners[0]);
}

/* Twice the triangle's area; positive if it runs anticlockwise. */
static double turn(tl_vec3 a, tl_vec3 b, tl_vec3 c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static bool same_place(tl_vec3 a, tl_vec3 b)
{
    return a.x == b.x && a.y == b.y;
}

static void fill_without_repeats(tl_ring *ring, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!same_place(ring->points[i], ring->points[(i + 1) % count]))
            ring->corners[ring->count++] = (uint16_t)i;
}

static bool ranges_meet(double a, double b, double c, double d)
{
    return tl_max(a, b) >= tl_min(c, d) && tl_max(c, d) >= tl_min(a, b);
}

static bool edges_meet(tl_vec3 a, tl_vec3 b, tl_vec3 c, tl_vec3 d)
{
    return ranges_meet(a.x, b.x, c.x, d.x) && ranges_meet(a.y, b.y, c.y, d.y) &&
           turn(a, b, c) * turn(a, b, d) <= 0 && turn(c, d, a) * turn(c, d, b) <= 0;
}

static tl_status check_simple(const tl_ring *ring, tl_error *err)
{
    for (uint32_t i = 0; i < ring->count; i++) {
        tl_vec3 a = point_at(ring, i), b = point_at(ring, i + 1);
        for (uint32_t j = i + 2; j < ring->count - (i == 0); j++) {
            tl_vec3 c = point_at(ring, j), d = point_at(ring, j + 1);
            if (edges_meet(a, b, c, d))
                return tl_fail(err, TL_ERR_BAD_VALUE,
                               "the prism crosses or touches itself: its edge from [%g, %g] to "
                               "[%g, %g] meets the one from [%g, %g] to [%g, %g]",
                               a.x, a.y, b.x, b.y, c.x, c.y, d.x, d.y);
        }
    }
    return TL_OK;
}

static double twice_the_area(const tl_ring *ring)
{
    double sum = 0;
    for (uint32_t i = 2; i < ring->count; i++)
        sum += turn(point_at(ring, 0), point_at(ring, i - 1), point_at(ring, i));
    return sum;
}

static bool turns_inward(const tl_ring *ring, tl_vec3 a, tl_vec3 b, tl_vec3 c)
{
    return ring->winding * turn(a, b, c) >= 0;
}

/* May the corner after `place` be cut off? */
static bool ear_follows(const tl_ring *ring, uint32_t place)
{
    tl_vec3 a = point_at(ring, place), b = point_at(ring, place + 1), c = point_at(ring, place + 2);
    if (!turns_inward(ring, a, b, c))
        return false;
    if (turn(a, b, c) == 0)
        return true;
    for (uint32_t i = 3; i < ring->count; i++) {
        tl_vec3 p = point_at(ring, place + i);
        if (turns_inward(ring, c, a, p) && turns_inward(ring, a, b, p) &&
            turns_inward(ring, b, c, p))
            return false;
    }
    return true;
}

/* The first place from `start` on that an ear follows. Only rounding can hide them all, among
 * corners that are all but in line; then the flattest does no harm. */
static uint32_t find_ear(const tl_ring *ring, uint32_t start)
{
    uint32_t flattest = 0;
    double least = INFINITY;
    for (uint32_t i = start; i < start + ring->count; i++) {
        if (ear_follows(ring, i))
            return i % ring->count;
        double area = fabs(turn(point_at(ring, i), point_at(ring, i + 1), point_at(ring, i + 2)));
        if (area < least) {
            least = area;
            flattest = i % ring->count;
        }
    }
    return flattest;
}

static bool stays_convex(const tl_ring *ring, const uint16_t *piece, uint32_t count, tl_vec3 added)
{
    const tl_vec3 *points = ring->points;
    return turns_inward(ring, points[piece[count - 2]], points[piece[count - 1]], added) &&
           turns_inward(ring, added, points[piece[0]], points[piece[1]]);
}

/* Cuts off a fan of ears around `place`, and returns the place of the corner where it ended. */
static uint32_t cut_piece(tl_ring *ring, uint32_t place, tl_polygon_sink *sink, void *context)
{
    uint16_t piece[TL_MAX_POINTS] = {corner_at(ring, place), corner_at(ring, place + 1)};
    uint32_t count = 2;
    do {
        piece[count++] = corner_at(ring, place + 2);
        remove_at(ring, place + 1);
        place -= place == ring->count;
    } while (ring->count >= 3 && stays_convex(ring, piece, count, point_at(ring, place + 2)) &&
             ear_follows(ring, place));
    sink(context, piece, count);
    return place + 1;
}

tl_status tl_polygon_cut(const tl_vec3 *points, uint32_t count, tl_polygon_sink *sink,
                         void *context, tl_error *err)
{
    tl_ring ring = {.points = points};
    fill_without_repeats(&ring, count);
    tl_status status = check_simple(&ring, err);
    if (status != TL_OK)
        return status;
    double area = twice_the_area(&ring);
    if (area == 0)
        return tl_fail(err, TL_ERR_BAD_VALUE, "the prism has no area: its points lie on one line");

    ring.winding = area > 0 ? 1 : -1;
    for (uint32_t place = 0; ring.count >= 3;)
        place = cut_piece(&ring, find_ear(&ring, place), sink, context);
    return TL_OK;
}
