/* Where entities are, at any moment of a tick.
 *
 * Most paths are a glide: one straight move, kept in the entity's tl_motion. Any other is a trip: a
 * list of stops, which at the start of the step becomes a track through the world. */
#pragma once

#include "space/space.h"

typedef struct tl_move {
    const tl_vec3 *pos; /* relative to the base; either may be NULL */
    const tl_quat *rot;
    bool teleport, too_fast;
} tl_move;

/* path.c: the moves of this tick. */
tl_status tl_move_check(const tl_entity *entity, tl_move move, tl_error *err);
void tl_move_entity(tl_world *world, tl_entity *entity, tl_move move);
tl_bookmark tl_bookmark_path(tl_world *world, tl_entity *entity);
uint32_t tl_bookmark_round(tl_bookmark mark);
void tl_announce_teleport(tl_world *world, tl_entity *entity, uint32_t epoch, bool too_fast);

/* plan.c: from stops to tracks, and back to rest. */
void tl_plan_paths(tl_world *world);
tl_track tl_plan_so_far(tl_world *world, tl_entity *entity);
void tl_finish_paths(tl_world *world);

/* place.c: changes of pose that take effect at once. */
tl_pose tl_pose_under(tl_pose base, tl_vec3 scale, tl_pose local);
tl_pose tl_pose_relative_to(tl_pose base, tl_vec3 scale, tl_pose pose);
void tl_place(tl_world *world, tl_entity *entity, tl_move move);
void tl_attach(tl_world *world, tl_entity *entity, tl_entity *carrier, const tl_vec3 *pos);
void tl_detach(tl_world *world, tl_entity *entity);

static inline bool tl_may_glide(const tl_world *world, const tl_motion *motion)
{
    return motion->plain && !tl_is_gliding(world, motion) && !tl_is_reacting(world);
}

/* Touches one cache line, and allocates nothing. Returns whether that rouses the entity. */
static inline bool tl_glide_alone(tl_motion *motion, uint64_t tick, tl_vec3 pos)
{
    double metres = tl_length(tl_sub(pos, motion->pos));
    motion->from = motion->pos;
    motion->pos = pos;
    motion->moved_tick = tick;
    motion->glided = true;
    return tl_leash_spend(motion, metres);
}

static inline void tl_glide(tl_world *world, uint32_t slot, tl_vec3 pos)
{
    world->paths.glided = true;
    if (tl_glide_alone(&world->population.motions.items[slot], world->tick, pos))
        world->space.roused.items[world->space.roused.count++] = slot;
}
