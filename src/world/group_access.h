/* Finds the parts of a rigid group in a world. See group.h. */
#pragma once

#include "world/world.h"

/* The slot whose move and safe distance stand for this one's: its group's root, or itself. */
static inline uint32_t tl_root_slot(const tl_world *world, uint32_t slot)
{
    const tl_entity_motion *motion = &world->entities.motions.items[slot];
    return motion->role == TL_GROUP_MEMBER ? motion->member.root : slot;
}

static inline tl_entity_motion *tl_root_motion(const tl_world *world, uint32_t slot)
{
    return &world->entities.motions.items[tl_root_slot(world, slot)];
}

static inline tl_group *tl_group_of(const tl_world *world, const tl_entity_motion *root)
{
    return &world->paths.groups.list.items[root->root.group];
}

/* A group's slots form a ring, with parents before their children. An ungrouped slot is alone. */
static inline uint32_t tl_next_in_group(const tl_world *world, uint32_t slot)
{
    const tl_entity_motion *motion = &world->entities.motions.items[slot];
    return motion->role == TL_GROUP_MEMBER ? motion->member.next
           : motion->role == TL_GROUP_ROOT ? tl_group_of(world, motion)->first_member
                                           : slot;
}

#define TL_EACH_IN_GROUP(slot, world, root)                                                        \
    for (uint32_t slot = (root), slot##_is_first = true; slot##_is_first || slot != (root);        \
         slot##_is_first = false, slot = tl_next_in_group(world, slot))

/* Members usually have consecutive slots, so this guesses where the first few are. */
TL_PREFETCHER void tl_prefetch_members(const tl_world *world, uint32_t root)
{
    const tl_entity_motion *motions = world->entities.motions.items;
    uint32_t first = tl_next_in_group(world, root);
    if (first != root && first + 2 <= world->entities.motions.count)
        tl_prefetch(&motions[first], 2 * sizeof *motions);
}

/* Prefetches what tl_entity_at reads. */
TL_PREFETCHER void tl_prefetch_slot(const tl_world *world, uint32_t slot)
{
    if (slot < world->entities.template_slots)
        __builtin_prefetch(
            &world->entities.directory[slot / TL_PAGE_ENTITIES][slot % TL_PAGE_ENTITIES]);
}

/* This tick's linear move of an entity or of its group. */
typedef struct tl_step {
    tl_vec3 from, to; /* the root's positions */
    double turn;      /* metres by which its turn may have moved any volume further */
} tl_step;

static inline tl_step tl_step_of(const tl_world *world, const tl_entity_motion *root)
{
    if (!tl_is_moving_linearly(world, root))
        return (tl_step){root->pos, root->pos, 0};
    if (root->role == TL_UNGROUPED)
        return (tl_step){root->from, root->pos, 0};
    const tl_group *group = tl_group_of(world, root);
    return (tl_step){group->from, root->pos,
                     root->root.turn_radius * tl_yaw_turn_bound(group->from_yaw, root->root.yaw)};
}

static inline double tl_step_length(tl_step step)
{
    return tl_length(tl_sub(step.to, step.from)) + step.turn;
}
