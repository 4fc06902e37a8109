/* The move that nearly every entity makes in nearly every tick. */
#pragma once

#include "world/world.h"

static inline bool tl_is_yaw_only(tl_quat rot, tl_up up)
{
    return rot.x == 0 && (up == TL_UP_Y ? rot.z : rot.y) == 0;
}

static inline bool tl_is_gliding(const tl_world *world, const tl_motion *motion)
{
    return motion->glided && motion->moved_tick == world->tick;
}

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
