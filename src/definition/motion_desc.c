/* Checks the parts of a `motion` that its schema cannot, and describes one to clients. */
#include "definition/entity_desc.h"

void tl_default_to_path_start(tl_arena *arena, tl_entity_def *def)
{
    if (def->has_pos || !tl_get(def->motion, "path"))
        return;
    tl_motion_def motion;
    tl_read_struct(&tl_motion_keys, def->motion, &motion, arena);
    def->pos = motion.path.items[0];
    def->has_pos = true;
}

/* The mean time of a leg and its wait, in a path that repeats. */
static double seconds_per_arrival(const tl_motion_def *def)
{
    bool bounces = def->repeat == TL_REPEAT_BOUNCE;
    uint32_t legs = def->path.count - bounces;
    double seconds = 0;
    for (uint32_t i = 0; i < legs; i++) {
        uint32_t next = (i + 1) % def->path.count;
        seconds += tl_length(tl_sub(def->path.items[next], def->path.items[i])) / def->speed +
                   (tl_wait_at(def, i) + tl_wait_at(def, next)) / 2;
    }
    return seconds / legs;
}

void tl_check_motion(tl_world *world, tl_checker *checker, const char *name,
                     const tl_entity_desc *desc, tl_vec3 parent_scale)
{
    const tl_value *at = desc->def.motion;
    tl_motion_def def;
    tl_read_struct(&tl_motion_keys, at, &def, world->scratch);
    if (def.repeat != TL_REPEAT_ONCE && def.path.count > 1 && def.speed > 0 &&
        seconds_per_arrival(&def) * TL_MAX_ARRIVALS < 1)
        tl_checker_fault(checker, at, TL_ERR_LIMIT,
                         "entity %s would reach over %d points of its path a second; give it a "
                         "longer path, a lower speed or a wait",
                         tl_quote(name).text, TL_MAX_ARRIVALS);

    tl_quat diagonal = tl_quat_from_yaw(45, world->settings.up);
    tl_vec3 scale;
    if ((def.spin != 0 || def.face) &&
        !tl_scale_in_rotated_frame(parent_scale,
                                   def.face ? diagonal : tl_quat_mul(desc->rot, diagonal), &scale))
        tl_checker_fault(
            checker, at, TL_ERR_BAD_VALUE,
            "entity %s would turn within a parent of uneven scale, which would shear it",
            tl_quote(name).text);
}

static void add_path(tl_arena *arena, const tl_mover *mover, tl_value *map)
{
    const tl_motion_def *def = &mover->def;
    tl_value points = tl_list(), waits = tl_list();
    for (uint32_t i = 0; i < def->path.count; i++) {
        tl_list_add(arena, &points, tl_vector(arena, def->path.items[i]));
        tl_list_add(arena, &waits, tl_float(def->wait.items[i]));
    }
    tl_map_add(arena, map, "path", points);
    tl_map_add(arena, map, "speed", tl_float(def->speed));
    tl_map_add(arena, map, "wait", waits);
    tl_map_add(arena, map, "repeat", tl_text(tl_repeat_names[def->repeat]));
    tl_map_add(arena, map, "next", tl_int(mover->next));
    tl_map_add(arena, map, "backward", tl_bool(mover->backward));
    tl_map_add(arena, map, "departs", tl_float(mover->departs));
    if (def->face)
        tl_map_add(arena, map, "yaw", tl_float(mover->yaw + 0.0));
}

tl_value tl_describe_motion(const tl_world *world, const tl_entity *entity, tl_arena *arena)
{
    const tl_mover *mover = tl_mover_of(world, entity);
    tl_pose pose = tl_local_pose_after_moves(world, entity);
    /* A tilt lasts until it departs. */
    if (tl_mover_faces(mover) && tl_is_yaw_only(pose.rot, world->settings.up))
        pose.rot = tl_quat_from_yaw(mover->yaw, world->settings.up);
    tl_value map =
        TL_MAP_OF(arena, {"tick_rate", tl_float(mover->tick_rate)},
                  {"pos", tl_vector(arena, mover->is_travelling ? mover->from : pose.pos)},
                  {"rot", tl_quat_to_value(arena, mover->spins ? mover->rot : pose.rot)});
    if (mover->is_travelling)
        add_path(arena, mover, &map);
    if (mover->spins) {
        tl_map_add(arena, &map, "spin", tl_float(mover->def.spin));
        tl_map_add(arena, &map, "spin_tick", tl_float(mover->planned_at));
    }
    if (mover->is_scaling) {
        tl_map_add(arena, &map, "scale_from", tl_vector(arena, mover->scale_from));
        tl_map_add(arena, &map, "scale_to", tl_vector(arena, mover->def.scale_to));
        tl_map_add(arena, &map, "scale_start", tl_float(mover->planned_at));
        tl_map_add(arena, &map, "scale_end", tl_float(mover->scale_ends));
    }
    return map;
}
