/* Keeps each moving entity's neighbour list, and derives its safe distance from that. */
#include "space/neighbours.h"
#include "space/quick_test.h"

_Static_assert(sizeof(tl_neighbours) == TL_CACHE_LINE, "a list is one line");

enum { LOOK_AHEAD = 24 };

static tl_neighbours *ensure_list(tl_world *world, uint32_t slot)
{
    tl_space *space = &world->space;
    uint32_t page = slot / TL_NEIGHBOUR_PAGE_LISTS;
    while (space->neighbour_pages.count <= page)
        TL_APPEND(&world->heap, space->neighbour_pages) = NULL;
    if (!space->neighbour_pages.items[page])
        space->neighbour_pages.items[page] = tl_pool_alloc(
            &world->heap, &space->neighbour_pool, TL_NEIGHBOUR_PAGE_LISTS * sizeof(tl_neighbours));
    return tl_neighbours_of(world, slot);
}

static void add_to_distances(tl_neighbours *list, float metres)
{
    for (int i = 0; i < TL_MAX_NEIGHBOURS; i++)
        list->distances[i] += metres;
}

/* Only an entity that has moved is likely to move again, so any other gets no safe distance. */
static void begin_search(tl_world *world, uint32_t slot, tl_entity_motion *motion)
{
    const tl_entity_path *path = NULL;
    if (motion->moved_tick == world->tick && !motion->moved_linearly)
        path = tl_entity_at(world, slot)->path;
    double travel = path ? path->travel : tl_step_length(tl_step_of(world, motion));
    motion->safe_distance =
        world->avoids_caches
            ? 0
            : glm_min((float)travel * TL_SAFE_DISTANCE_MAX_MOVES, TL_SAFE_DISTANCE_MAX_METRES) /
                  (float)(1 << motion->halvings);
    motion->searches = true;
    motion->has_summary = false;
    bool is_group = motion->role == TL_GROUP_ROOT;
    if ((is_group ? tl_group_of(world, motion)->layout->volumes : motion->volumes) &
        TL_INTERACTABLE_BIT)
        TL_EACH_IN_GROUP (each, world, slot)
            tl_invalidate_views_of(tl_entity_at(world, each));
    if (motion->safe_distance > 0) {
        tl_neighbours *list = ensure_list(world, slot);
        for (int i = 0; i < TL_MAX_NEIGHBOURS; i++)
            list->distances[i] = INFINITY;
    }
}

void tl_neighbours_begin(tl_world *world)
{
    tl_space *space = &world->space;
    tl_entity_motion *motions = world->entities.motions.items;
    uint32_t *slots = space->dirty.items, count = space->dirty.count;
    TL_RESERVE(&world->heap, space->due, count);
    space->dirty.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count)
            tl_prefetch_neighbours(world, slots[i + LOOK_AHEAD]);
        uint32_t slot = slots[i];
        tl_entity_motion *motion = &motions[slot];
        float search_distance = motion->has_neighbours ? tl_search_distance(world, slot) : 0;
        motion->has_neighbours = false;
        if (search_distance > 0) {
            add_to_distances(tl_neighbours_of(world, slot), motion->safe_distance);
            motion->safe_distance = search_distance;
            space->due.items[space->due.count++] = slot;
        } else {
            begin_search(world, slot, motion);
            slots[space->dirty.count++] = slot;
        }
    }
}

static void mark_clean(tl_world *world, uint32_t slot)
{
    tl_entity_motion *motion = &world->entities.motions.items[slot];
    motion->dirty = motion->searches = false;
    if (motion->safe_distance <= 0) {
        tl_summarise_if_at_rest(world, slot);
        return;
    }
    tl_neighbours *list = tl_neighbours_of(world, slot);
    float least = motion->safe_distance;
    for (int i = 0; i < TL_MAX_NEIGHBOURS; i++)
        least = glm_min(least, list->distances[i]);
    add_to_distances(list, -least);
    list->search_distance = motion->safe_distance - least;
    motion->safe_distance = least;
    motion->has_neighbours = true;
}

static void mark_all_clean(tl_world *world, tl_slots *slots)
{
    for (uint32_t i = 0; i < slots->count; i++) {
        if (i + LOOK_AHEAD < slots->count)
            tl_prefetch_neighbours(world, slots->items[i + LOOK_AHEAD]);
        mark_clean(world, slots->items[i]);
    }
    slots->count = 0;
}

void tl_neighbours_end(tl_world *world)
{
    mark_all_clean(world, &world->space.dirty);
    mark_all_clean(world, &world->space.due);
}

void tl_limit_search_distance(tl_world *world, uint32_t slot, float metres)
{
    tl_entity_motion *motion = &world->entities.motions.items[slot];
    float safe_distance = glm_min(motion->safe_distance, metres);
    if (motion->has_neighbours) {
        tl_neighbours *list = tl_neighbours_of(world, slot);
        list->search_distance = glm_min(tl_search_distance(world, slot), metres) - safe_distance;
        add_to_distances(list, motion->safe_distance - safe_distance);
    }
    motion->safe_distance = safe_distance;
}

float tl_neighbours_add(tl_neighbours *list, uint32_t other, tl_volume_kind volume, float metres)
{
    int farthest = 0;
    for (int i = 0; i < TL_MAX_NEIGHBOURS; i++) {
        farthest = list->distances[i] > list->distances[farthest] ? i : farthest;
        if (list->distances[i] == INFINITY) /* entries are filled in order */
            break;
        if (list->slots[i] == other && list->volumes[i] == volume) {
            list->distances[i] = glm_min(list->distances[i], metres);
            return INFINITY;
        }
    }
    float evicted = list->distances[farthest];
    if (evicted <= metres)
        return metres;
    list->distances[farthest] = metres;
    list->slots[farthest] = other;
    list->volumes[farthest] = (uint8_t)volume;
    return evicted;
}
