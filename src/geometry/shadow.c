/* Proves that a box hides the whole of a target, without testing any one line. */
#include "geometry/probe.h"

/* The target must be this far behind the face, and the lines this far inside its edges. */
#define MARGIN_METRES 0.01

enum { HALVINGS = 3 };

/* All is in the box's frame, with the eye on the positive side of each axis. */
typedef struct shadow_test {
    double eye[3], face[3], centre[3], half[3];
} shadow_test;

/* Whether each line from within `slack` of the eye to the target's bounds passes through the face.
 */
static bool face_hides(const shadow_test *test, int axis, double slack)
{
    double before = test->eye[axis] - test->face[axis],
           behind = test->face[axis] - test->centre[axis];
    double least_behind = behind - test->half[axis], most_behind = behind + test->half[axis];
    double fractions[] = {(before - slack) / (before - slack + most_behind),
                          (before + slack) / (before + slack + least_behind)};
    bool hides = true;
    for (int other = (axis + 1) % 3; other != axis; other = (other + 1) % 3) {
        for (int i = 0; i < 2; i++) {
            double middle =
                test->eye[other] + (test->centre[other] - test->eye[other]) * fractions[i];
            double spread = slack + (test->half[other] - slack) * fractions[i];
            hides &= fabs(middle) + spread < test->face[other] - MARGIN_METRES;
        }
    }
    return hides;
}

static void store(double out[3], tl_vec3 vector)
{
    out[0] = vector.x;
    out[1] = vector.y;
    out[2] = vector.z;
}

double tl_shadow_depth(const tl_body *blocker, tl_vec3 eye, const tl_body *target, double limit)
{
    if (blocker->shape->detail || blocker->shape->kind != TL_SHAPE_BOX)
        return -1;
    tl_quat inverse = tl_quat_inverse(blocker->pose.rot);
    tl_vec3 local_eye =
        tl_sub(tl_rotate(inverse, tl_sub(eye, blocker->pose.pos)), blocker->shape->offset);
    tl_vec3 origin = tl_sub(tl_rotate(inverse, tl_sub(target->pose.pos, blocker->pose.pos)),
                            blocker->shape->offset);
    tl_centred_box bounds = tl_bounds_to_centred_box(
        tl_shape_bounds(target->shape, tl_quat_mul(inverse, target->pose.rot)));
    tl_vec3 signs = {copysign(1, local_eye.x), copysign(1, local_eye.y), copysign(1, local_eye.z)};
    shadow_test test;
    store(test.eye, tl_abs(local_eye));
    store(test.face, blocker->shape->half);
    store(test.centre, tl_mul_components(tl_add(origin, bounds.centre), signs));
    store(test.half, bounds.half);

    for (int axis = 0; axis < 3; axis++) {
        double slack = tl_min(test.eye[axis] - test.face[axis] - MARGIN_METRES, limit);
        if (slack < 0 || test.centre[axis] + test.half[axis] > test.face[axis] - MARGIN_METRES ||
            !face_hides(&test, axis, 0))
            continue;
        for (int i = 0; i <= HALVINGS; i++, slack /= 2)
            if (face_hides(&test, axis, slack))
                return slack;
        return 0;
    }
    return -1;
}
