/* Decides what stands in the way: of a player's own move, of a line of sight, and between a player
 * and a trigger. Only the world's thread calls these functions, and most of them may run Lua. */
#pragma once

#include "motion/motion.h"
#include "rules/rewind.h"
#include "world/body.h"

#define TL_BOUNDS_NAME "$bounds"

/* solid.c. Whether a solid blocks an object: TL_CAUSE_BLOCKED if so, or else why not. */
tl_filter_result tl_solid_effect_on(tl_world *world, tl_entity *solid, tl_entity *object);
bool tl_is_within_bounds(const tl_world *world, tl_vec3 pos);

/* Returns the oldest solid without conditions that a player at `pos` would be inside, or NULL. */
const tl_entity *tl_solid_around(tl_world *world, tl_vec3 pos);

/* A change of the player's body, such as standing up, moves its core. While a solid lies on the way
 * from the core's last place to its new one, the core stays where it was. A rider whom a wall
 * cuts off from the vehicle that a player drives has that vehicle's core. */
tl_core tl_core_of(tl_world *world, const tl_entity *player);

/* Returns the name of the first thing that would stop the player's own move, or NULL. `core` is
 * that of the entity that it moves. */
const char *tl_find_obstacle(tl_world *world, tl_entity *player, const tl_core *core,
                             const tl_move *move);

/* A walker's moves were judged before its carrier's, which may swing the rest of them through a
 * wall. The carrier's own solids do not count. */
bool tl_rest_of_ride_is_clear(tl_world *world, const tl_entity *walker, const tl_core *core);

/* Runs no Lua, so a solid with conditions counts as in the way. The positions are local. */
bool tl_way_is_clear(tl_world *world, tl_entity *player, tl_vec3 from, tl_vec3 to);

/* player_move.c. Applies the player's `tilt`, `max_speed`, the bounds and the solids. A move that
 * breaks them fails with TL_ERR_LIMIT or TL_ERR_BLOCKED, and the player is put back. Unless the
 * host has checked the speed against its own clock, it is checked against the world's ticks. */
tl_status tl_move_as_player(tl_world *world, tl_entity *player, tl_move move, bool is_speed_checked,
                            tl_error *err);
bool tl_speed_limit_of(const tl_world *world, const tl_entity *player, tl_speed_limit *out);

/* sight.c. These check the `max_angle` and the line of sight of an interactor or of a trigger with
 * `sight`. They return TL_CAUSE_ANGLE, TL_CAUSE_BLOCKED with the blocker's name, or no cause. The
 * first narrows `slack`, if that is not NULL, to how long its result holds, and may then give no
 * name. */
tl_filter_result tl_check_interactor_view(tl_world *world, const tl_interactor *interactor,
                                          tl_entity *target, const tl_rewind *rewind,
                                          tl_view_slack *slack);
tl_filter_result tl_check_trigger_view(tl_world *world, const tl_sensor *trigger,
                                       tl_entity *collider);
bool tl_solids_can_hide_from(const tl_world *world, const tl_interactor_def *def);
tl_vec3 tl_sensor_centre(const tl_world *world, const tl_sensor *sensor, const tl_rewind *rewind);

/* A viewer without a body looks from the middle of `sensor`, or from its position if that is NULL.
 */
tl_vec3 tl_eye_of(tl_world *world, const tl_entity *viewer, const tl_sensor *sensor,
                  const tl_rewind *rewind);

/* Those of the target's colliders that were in the area, and have since moved relative to it. */
tl_entities tl_colliders_seen_in_area(tl_world *world, const tl_sensor *area, tl_entity *target,
                                      const tl_rewind *rewind);

/* The nearest point of those of the target's colliders that are in the interactor's area. */
tl_vec3 tl_nearest_point_in_area(tl_world *world, const tl_interactor *interactor,
                                 tl_entity *target, tl_vec3 point);

/* What may block one viewer's lines. */
typedef struct tl_view {
    const tl_entity *viewer;    /* neither it nor its descendants in the same object block */
    const tl_entity *target;    /* neither it nor its descendants block; may be NULL */
    tl_entity *object;          /* the `object` of solids' conditions */
    const tl_layer_set *layers; /* colliders on these layers block; may be NULL */
    enum { TL_NO_SOLIDS, TL_OPAQUE_SOLIDS, TL_ALL_SOLIDS } solids;
    const tl_entity *ignored; /* does not block, though its descendants do; may be NULL */
    const tl_rewind *rewind;  /* may be NULL */
    const tl_entities *near;  /* if not NULL, all that may block, oldest first */
    bool is_shot;             /* nothing that travels with the viewer blocks */
} tl_view;

/* blockers.c. An actor travels with its object, with what it carries, and with what it sits in. */
bool tl_travels_with(const tl_entity *entity, const tl_entity *actor);

/* What may block the view's lines within the ball's way, oldest first, in the scratch arena. */
tl_entities tl_possible_blockers(tl_world *world, const tl_view *view, tl_ball_move around);
bool tl_view_ignores(const tl_view *view, const tl_entity *other);

/* Returns the oldest entity that hides the point, or NULL. See tl_sight_line_init. */
const tl_entity *tl_find_blocker(tl_world *world, const tl_view *view, tl_vec3 eye, tl_vec3 point,
                                 bool has_volume);

typedef struct tl_line_stop {
    tl_entity *solid; /* NULL if the whole line is clear */
    double fraction;
} tl_line_stop;

tl_line_stop tl_find_line_stop(tl_world *world, const tl_view *view, tl_vec3 from, tl_vec3 to);

/* through_walls.c. A player's body may poke through a thin wall, but does not enter a trigger
 * there. tl_watch_for_walls has the player's contacts checked again at the end of the tick. */
tl_filter_result tl_check_wall_between(tl_world *world, const tl_sensor *trigger,
                                       tl_entity *collider);
void tl_watch_for_walls(tl_world *world, tl_entity *player);
void tl_recheck_walls(tl_world *world);
