/* A press is accepted exactly if range, angle and sight hold together, now or in what was seen. */
#include "rewind/rewind.h"

#include <inttypes.h>

#define RANGE_TOLERANCE 0.005 /* metres */
#define ANGLE_TOLERANCE 0.5   /* degrees */

typedef enum verdict { NO, MAYBE, YES } verdict;

static verdict both(verdict a, verdict b)
{
    return a < b ? a : b;
}

static verdict either(verdict a, verdict b)
{
    return a > b ? a : b;
}

static verdict is_in_range(tl_body area, tl_body target)
{
    if (tl_distance(&area, &target) > RANGE_TOLERANCE)
        return NO;
    for (int corner = 0; corner < 8; corner++) {
        tl_body nudged = target;
        nudged.pose.pos = tl_add(target.pose.pos, tl_scale(corner_signs(corner), RANGE_TOLERANCE));
        if (tl_distance(&area, &nudged) > 0)
            return MAYBE;
    }
    return YES;
}

static verdict is_within_angle(const scene *at, tl_body target)
{
    const tl_interactor_def *def = &at->player->interactor;
    if (!def->has_max_angle)
        return YES;
    tl_body player = body_in(at, at->player);
    tl_vec3 way =
        tl_rotate(tl_quat_inverse(player.pose.rot), tl_sub(middle_of(target), middle_of(player)));
    /* The manual does not say whether the angle is taken at the player's middle or its `pos`. */
    double offset = hypot(player.shape->offset.x, player.shape->offset.z);
    double metres = hypot(way.x, way.z), radius = tl_length(target.shape->half) + offset;
    double degrees = fabs(atan2(way.x, way.z)) * 180 / M_PI;
    if (metres > offset &&
        degrees + asin(offset / metres) * 180 / M_PI < def->max_angle - ANGLE_TOLERANCE)
        return YES;
    bool is_beyond = metres > radius + 0.01 && degrees - asin(radius / metres) * 180 / M_PI >
                                                   def->max_angle + ANGLE_TOLERANCE;
    return is_beyond ? NO : MAYBE;
}

static verdict is_seen_past(tl_body box, tl_vec3 eye, tl_body target)
{
    if (least_distance_to_box(box, eye, middle_of(target)) > NARROW_GAP_METRES)
        return YES;
    /* A box's shadow is convex, so it holds the target if it holds the corners of its bounds. */
    for (int corner = 0; corner < 8; corner++) {
        tl_vec3 offset = tl_mul_components(target.shape->half, corner_signs(corner));
        tl_vec3 point = tl_add(middle_of(target), tl_rotate(target.pose.rot, offset));
        if (least_distance_to_box(box, eye, point) > -0.02 || distance_to_box(box, point) < 0.02)
            return MAYBE;
    }
    return distance_to_box(box, eye) > 0.02 ? NO : MAYBE;
}

static verdict can_press(const scene *at, const model_entity *entity)
{
    tl_body player = body_in(at, at->player), target = body_in(at, entity);
    verdict result = both(is_in_range((tl_body){&at->player->interactor_area, player.pose}, target),
                          is_within_angle(at, target));
    for (uint32_t i = 0; i < at->model->count && result != NO; i++) {
        const model_entity *solid = &at->model->entities[i];
        if (is_solid(solid) && !tl_get(tl_get(&solid->keys, "solid"), "transparent"))
            result = both(result, is_seen_past(body_in(at, solid), middle_of(player), target));
    }
    return result;
}

static verdict can_press_in_all(const scene readings[READINGS], const model_entity *target)
{
    verdict result = can_press(&readings[0], target);
    return can_press(&readings[1], target) == result ? result : MAYBE;
}

static verdict could_press(const attempt *made, const model_entity *target)
{
    size_t index = (size_t)(target - made->now->model->entities);
    verdict result = can_press_in_all(made->seen, target);
    /* The manual promises a rewind only for a target that moves. */
    bool moves = !tl_vec3_equal(made->seen->poses[index].pos, made->now->poses[index].pos);
    return moves ? result : both(result, MAYBE);
}

static void judge_press(const attempt *made)
{
    const model *m = made->now->model;
    const char *wanted = tl_get_text(made->command, "target"), *pressed = NULL;
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(made->world, i)); i++)
        pressed = event->kind == TL_EVENT_INTERACT ? event->target : pressed;
    for (const model_entity *target = m->entities; target < m->entities + m->count; target++) {
        if (!target->on[TL_INTERACTABLE] || (wanted && !same(wanted, target->name)))
            continue;
        verdict now = can_press_in_all(made->now, target), seen = could_press(made, target);
        if (either(now, seen) == NO && same(pressed, target->name))
            fail_case("tick %" PRIu64 ": %s is pressed, though it is and was out of reach", m->tick,
                      target->name);
        /* The focus follows angle and sight only at the end of a tick. */
        if ((wanted ? either(now, seen) : now == NO ? seen : NO) == YES && !pressed)
            fail_case("tick %" PRIu64 ": the press is denied, though %s %s in reach", m->tick,
                      target->name, now == YES ? "is" : "was");
        count_checked(now == NO && seen == YES);
    }
}

void check_presses(const test_case *input)
{
    judge_attempts(input, judge_press);
}
