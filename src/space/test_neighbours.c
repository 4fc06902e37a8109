/* Tests the entries of neighbour lists whose clearance is used up. Cache misses would dominate the
 * cost, so each pass covers the whole batch and prefetches for the next pass. */
#include "space/neighbours.h"
#include "space/quick_test.h"

typedef struct due_pair {
    uint32_t slot, entry; /* of the list's owner, and in its list */
    tl_neighbours *list;
    tl_entity *other, *own; /* `own` has the first unsure part */
    tl_quick_result result;
} due_pair;

static due_pair *list_due_pairs(const tl_world *world, const uint32_t *slots, uint32_t count,
                                due_pair *end)
{
    for (const uint32_t *slot = slots; slot < slots + count; slot++) {
        const tl_entity_motion *motion = &world->entities.motions.items[*slot];
        if (motion->role == TL_GROUP_ROOT)
            __builtin_prefetch(tl_group_of(world, motion));
        else
            tl_prefetch(tl_entity_at(world, *slot), offsetof(tl_entity, slot));
        tl_neighbours *list = tl_neighbours_of(world, *slot);
        unsigned due = 0;
        for (int entry = 0; entry < TL_MAX_NEIGHBOURS; entry++)
            due |= (unsigned)(list->distances[entry] <= 0) << entry;
        for (; due; due &= due - 1, end++) {
            end->slot = *slot;
            end->entry = (uint32_t)__builtin_ctz(due);
            end->list = list;
            __builtin_prefetch(&world->entities.motions.items[list->slots[end->entry]]);
        }
    }
    return end;
}

static tl_quick_result test_quickly(const tl_world *world, const due_pair *pair)
{
    const tl_neighbours *list = pair->list;
    tl_volume_kind volume = list->volumes[pair->entry];
    const tl_entity_motion *motion = &world->entities.motions.items[list->slots[pair->entry]];
    if (!(motion->volumes >> volume & 1) ||
        tl_root_motion(world, list->slots[pair->entry])->searches)
        return (tl_quick_result){.clearance = INFINITY}; /* the entry is outdated */
    return tl_quick_test(world, pair->slot, list->slots[pair->entry], volume,
                         -list->distances[pair->entry]);
}

/* An ungrouped entity's area is two pointers away. A group has a copy of it in its layout. */
TL_PREFETCHER void prefetch_areas(const tl_world *world, const due_pair *pairs, const due_pair *end)
{
    const tl_entity *owners[TL_SEARCH_BATCH * TL_MAX_NEIGHBOURS];
    size_t count = 0;
    for (const due_pair *pair = pairs; pair < end; pair++) {
        const tl_entity_motion *motion = &world->entities.motions.items[pair->slot];
        if (motion->role == TL_UNGROUPED && motion->volumes & TL_AREA_BIT &&
            pair->list->volumes[pair->entry] == TL_VOLUME_INTERACTABLE) {
            owners[count] = tl_entity_at(world, pair->slot);
            __builtin_prefetch(&owners[count++]->components[TL_INTERACTOR]);
        }
    }
    for (size_t i = 0; i < count; i++)
        tl_prefetch(owners[i]->components[TL_INTERACTOR], sizeof(tl_sensor));
    for (size_t i = 0; i < count; i++)
        tl_prefetch(tl_sensor_seeking(owners[i], TL_VOLUME_INTERACTABLE)->area, sizeof(tl_shape));
}

TL_PREFETCHER void prefetch_slots(const tl_world *world, const due_pair *pair)
{
    tl_prefetch_slot(world, pair->list->slots[pair->entry]);
    tl_prefetch_slot(world, pair->slot);
    tl_prefetch_members(world, pair->slot);
}

TL_PREFETCHER void prefetch_entities(const tl_world *world, due_pair *pair)
{
    pair->own = tl_entity_of_part(world, pair->slot, pair->list->volumes[pair->entry],
                                  (unsigned)__builtin_ctzll(pair->result.unsure));
    pair->other =
        tl_entity_prefetch(world, pair->list->slots[pair->entry], offsetof(tl_entity, name));
    tl_prefetch(pair->own, sizeof *pair->own);
    tl_prefetch(&tl_entity_at(world, pair->slot)->slot,
                offsetof(tl_entity, extras) - offsetof(tl_entity, slot));
}

TL_PREFETCHER void prefetch_contacts(const tl_world *world, const due_pair *pair)
{
    tl_volume_kind volume = pair->list->volumes[pair->entry];
    bool as_collider = volume <= TL_VOLUME_AREA;
    const tl_entity *collider = as_collider ? pair->own : pair->other;
    const tl_sensor *sensor = as_collider ? (const tl_sensor *)pair->other->components[volume]
                                          : tl_sensor_seeking(pair->own, volume);
    tl_prefetch(sensor, sizeof *sensor);
    tl_prefetch(TL_FIRST(collider->contacts, tl_contact, in_collider), sizeof(tl_contact));
    if (pair->own->slot != pair->slot) {
        tl_prefetch(pair->own->hierarchy, sizeof(tl_hierarchy_node));
        __builtin_prefetch(&tl_entity_at(world, pair->slot)->hierarchy->scale);
    }
}

static void sweep(tl_thread_state *thread, const tl_world *world, const due_pair *pair)
{
    double clearance = tl_sweep_unsure(thread, world, pair->slot, pair->other,
                                       pair->list->volumes[pair->entry], pair->result);
    pair->list->distances[pair->entry] = tl_distance_as_float(clearance);
}

void tl_test_neighbours(tl_thread_state *thread, const tl_world *world, const uint32_t *slots,
                        uint32_t count)
{
    due_pair pairs[TL_SEARCH_BATCH * TL_MAX_NEIGHBOURS];
    due_pair *unsure[TL_COUNT(pairs)], **unsure_end = unsure;
    const due_pair *end = list_due_pairs(world, slots, count, pairs);
    prefetch_areas(world, pairs, end);
    for (due_pair *pair = pairs; pair < end; pair++) {
        pair->result = test_quickly(world, pair);
        pair->list->distances[pair->entry] = pair->result.clearance;
        *unsure_end = pair;
        unsure_end += pair->result.unsure != 0;
    }
    for (due_pair **pair = unsure; pair < unsure_end; pair++)
        prefetch_slots(world, *pair);
    for (due_pair **pair = unsure; pair < unsure_end; pair++)
        prefetch_entities(world, *pair);
    for (due_pair **pair = unsure; pair < unsure_end; pair++)
        prefetch_contacts(world, *pair);
    for (due_pair **pair = unsure; pair < unsure_end; pair++)
        sweep(thread, world, *pair);
}
