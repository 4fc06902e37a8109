#include "views/trajectory.h"

static double number_of(const tl_value *motion, const char *key)
{
    return tl_as_number(tl_get(motion, key), 0);
}

static traveller traveller_of(tl_arena *arena, const tl_value *motion, tl_up_axis up)
{
    const tl_value *path = tl_get(motion, "path"), *wait = tl_get(motion, "wait");
    tl_vec3 *points = tl_arena_alloc(arena, path->size * sizeof *points);
    double *waits = tl_arena_alloc(arena, path->size * sizeof *waits);
    for (uint32_t i = 0; i < path->size; i++) {
        points[i] = vector_of(&path->items[i]);
        waits[i] = tl_as_number(&wait->items[i], 0);
    }
    const char *repeat = tl_get_text(motion, "repeat");
    return (traveller){{.path = {points, path->size},
                        .wait = {waits, path->size},
                        .speed = number_of(motion, "speed"),
                        .repeat = same(repeat, "loop")     ? TL_REPEAT_LOOP
                                  : same(repeat, "bounce") ? TL_REPEAT_BOUNCE
                                                           : TL_REPEAT_ONCE,
                        .face = tl_get(motion, "yaw")},
                       number_of(motion, "tick_rate"),
                       up,
                       vector_of(tl_get(motion, "pos")),
                       number_of(motion, "yaw"),
                       (uint32_t)number_of(motion, "next"),
                       .is_on_path = true,
                       .backward = tl_get_flag(motion, "backward")};
}

void follow_trajectory(tl_arena *arena, const tl_value *motion, tl_up_axis up, double tick,
                       tl_pose *pose)
{
    if (tl_get(motion, "path")) {
        traveller path = traveller_of(arena, motion, up);
        traveller_advance(&path, tick - number_of(motion, "departs"));
        pose->pos = path.pos;
        if (path.def.face)
            pose->rot = tick > number_of(motion, "departs") ? tl_quat_from_yaw(path.yaw, up)
                                                            : quat_of(tl_get(motion, "rot"));
    }
    if (tl_get(motion, "spin")) {
        double seconds = (tick - number_of(motion, "spin_tick")) / number_of(motion, "tick_rate");
        pose->rot = tl_quat_mul(quat_of(tl_get(motion, "rot")),
                                tl_quat_from_yaw(number_of(motion, "spin") * seconds, up));
    }
}
