/* Rules out crossings from the shapes alone, without looking up contacts or sweeping moves. A pair
 * cannot have crossed if its last clearance and its present one add up to more than it has
 * travelled in between. These functions only read the world, so search threads may call them. */
#pragma once

#include "space/space.h"

/* Only the world's thread calls this, for an entity that has just been left without a safe
 * distance. */
void tl_summarise_if_at_rest(tl_world *world, uint32_t slot);

/* A clearance that holds for all of a group's parts that seek this kind of volume. It is positive
 * if all are outside `other`, negative if all are inside, and 0 if that is not known. */
double tl_group_clearance(const tl_world *world, const tl_entity_motion *root,
                          const tl_entity *other, tl_volume_kind volume);

typedef struct tl_quick_result {
    uint64_t unsure; /* a bit for each part that seeks this kind of volume, and may have crossed */
    float clearance; /* the least among the other parts */
    bool overlaps;   /* an ungrouped entity is inside */
} tl_quick_result;

/* Tests an entity, which is one part, or a group against a volume that has no path. `overrun` is
 * how far they have travelled beyond their last clearance. If the volume has a summary, its entity
 * is usually not read. */
tl_quick_result tl_quick_test(const tl_world *world, uint32_t slot, uint32_t other,
                              tl_volume_kind volume, double overrun);

tl_entity *tl_entity_of_part(const tl_world *world, uint32_t slot, tl_volume_kind volume,
                             unsigned part);

/* Records the crossings of the unsure parts, and returns the clearance of all parts. */
double tl_sweep_unsure(tl_thread_state *thread, const tl_world *world, uint32_t slot,
                       tl_entity *other, tl_volume_kind volume, tl_quick_result result);
