/* Rules out crossings from the shapes alone, without looking up contacts or sweeping moves. A pair
 * cannot have crossed if its last clearance and its present one add up to more than it has
 * travelled in between. These functions only read the world, so search threads may call them. */
#pragma once

#include "space/space.h"

/* A volume at the end of the tick's moves. */
typedef struct tl_placed_volume {
    tl_body body;
    double exit_margin;
} tl_placed_volume;

tl_placed_volume tl_place_volume(const tl_world *world, const tl_entity *entity,
                                 tl_volume_kind volume);

/* A clearance that holds for all of a group's parts that seek this kind of volume. It is positive
 * if all are outside `other`, negative if all are inside, and 0 if that is not known. */
double tl_group_clearance(const tl_world *world, const tl_entity_motion *root,
                          tl_volume_kind volume, const tl_placed_volume *other);

typedef struct tl_quick_result {
    double clearance; /* the least among the parts that cannot have crossed */
    uint64_t unsure;  /* a bit for each other part that seeks this kind of volume */
} tl_quick_result;

/* Tests an entity, which is one part, or a group against a volume at rest. `overrun` is how far it
 * has travelled beyond the pair's last clearance. */
tl_quick_result tl_quick_test(const tl_world *world, uint32_t slot, tl_volume_kind volume,
                              const tl_placed_volume *other, double overrun);

tl_entity *tl_entity_of_part(const tl_world *world, uint32_t slot, tl_volume_kind volume,
                             unsigned part);

/* Records the crossings of the unsure parts, and returns the clearance of all parts. */
double tl_sweep_unsure(tl_thread_state *thread, const tl_world *world, uint32_t slot,
                       tl_entity *other, tl_volume_kind volume, tl_quick_result result);
