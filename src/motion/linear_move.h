/* The fast path of nearly every move: an entity's or a group's only straight move in a tick. It
 * touches one or two cache lines and allocates nothing, so threads may record the moves of
 * different entities at once. */
#pragma once

#include "space/space.h"

/* What a move needs of its world. In a local variable, it stays in registers during a loop. */
typedef struct tl_move_context {
    const tl_world *world;
    tl_entity_motion *motions;
    tl_group *groups;
    uint64_t tick;
    uint32_t clock;
} tl_move_context;

static inline tl_move_context tl_move_context_of(const tl_world *world)
{
    return (tl_move_context){world, world->entities.motions.items, world->paths.groups.list.items,
                             world->tick, world->paths.clock};
}

static inline bool tl_may_move_linearly(const tl_world *world, const tl_entity_motion *motion)
{
    return motion->can_move_linearly && !tl_is_moving_linearly(world, motion) &&
           !tl_is_too_late_for_search(world);
}

/* Whether a linear move may also give the entity any yaw. */
static inline bool tl_may_turn_linearly(const tl_entity_motion *motion)
{
    return (motion->role == TL_GROUP_ROOT) | motion->ignores_yaw;
}

/* Between ticks, whether a command's move needs no other check. */
TL_ALWAYS_INLINE bool tl_is_free_to_move(const tl_entity_motion *motion, uint64_t tick, bool turns)
{
    return motion->can_move_linearly && !motion->has_mover && motion->moved_tick != tick &&
           (!turns || tl_may_turn_linearly(motion));
}

/* `yaw` may be NULL. The move is number `index` since the context was made; see tl_count_moves.
 * Returns true if the entity has become dirty. */
TL_ALWAYS_INLINE bool tl_record_linear_move(const tl_move_context *context, uint32_t slot,
                                            tl_vec3 pos, const tl_yaw *yaw, uint32_t index)
{
    tl_entity_motion *motion = &context->motions[slot];
    tl_vec3 from = motion->pos;
    double metres = tl_length(tl_sub(pos, from));
    if (motion->role == TL_UNGROUPED) {
        motion->from = from;
        if (yaw)
            tl_entity_at(context->world, slot)->rot =
                tl_yaw_to_quat(*yaw, context->world->settings.up);
    } else {
        tl_group *group = &context->groups[motion->root.group];
        tl_yaw from_yaw = motion->root.yaw;
        group->from = from;
        group->from_yaw = from_yaw;
        group->spin_rate = 0;
        group->order = context->clock + 2 * index + 1;
        if (yaw) {
            metres += motion->root.turn_radius * tl_yaw_turn_bound(from_yaw, *yaw);
            motion->root.yaw = *yaw;
        }
    }
    motion->pos = pos;
    motion->moved_tick = context->tick;
    motion->moved_linearly = true;
    return tl_safe_distance_consume(motion, metres);
}

/* A linear move takes an odd time of tl_tick_paths.clock, so that no path ties with it. */
static inline void tl_count_moves(tl_world *world, const tl_move_context *context, size_t count)
{
    world->paths.clock = context->clock + 2 * (uint32_t)count;
}

TL_ALWAYS_INLINE void tl_move_linearly(tl_world *world, uint32_t slot, tl_vec3 pos,
                                       const tl_yaw *yaw)
{
    const tl_move_context context = tl_move_context_of(world);
    world->paths.any_linear_move = true;
    tl_mark_moved(world, slot);
    if (tl_record_linear_move(&context, slot, pos, yaw, 0))
        world->space.dirty.items[world->space.dirty.count++] = slot;
    tl_count_moves(world, &context, 1);
}
