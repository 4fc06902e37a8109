/* Distances to a box, without the library's geometry. */
#include "rewind/rewind.h"

double distance_to_box(tl_body box, tl_vec3 point)
{
    tl_vec3 local = tl_rotate(tl_quat_inverse(box.pose.rot), tl_sub(point, middle_of(box)));
    tl_vec3 out = tl_sub(tl_abs(local), box.shape->half);
    return tl_length((tl_vec3){fmax(out.x, 0), fmax(out.y, 0), fmax(out.z, 0)}) +
           fmin(fmax(out.x, fmax(out.y, out.z)), 0);
}

/* The distance is convex along a line, so a ternary search finds its least value. */
double least_distance_to_box(tl_body box, tl_vec3 from, tl_vec3 to)
{
    for (int step = 0; step < 30; step++) {
        tl_vec3 first = tl_lerp(from, to, 1.0 / 3), second = tl_lerp(from, to, 2.0 / 3);
        if (distance_to_box(box, first) < distance_to_box(box, second))
            to = second;
        else
            from = first;
    }
    return distance_to_box(box, from);
}
