/* The search for crossings. Lanes read the world side by side, and each writes only to itself. */
#include "world/world.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Lanes take batches as they go. Below a few of those, waking a thread costs more than it saves. */
enum { BATCH = 64, FEWEST_SHARED = 8 * BATCH };

typedef struct search {
    const tl_world *world;
    atomic_uint next;
} search;

/* One roused entity's part in it. */
typedef struct seeker {
    tl_lane *lane;
    const tl_world *world;
    tl_entity *entity;
    double leash;
} seeker;

static void cut_leash(tl_lane *lane, uint32_t slot, double leash)
{
    TL_APPEND(&lane->heap, lane->cuts) = (struct tl_cut){slot, (float)(leash * (1 - 1e-6))};
}

/* The two share their clearance: the other keeps its leash, up to a half. */
static void test(seeker *s, tl_sensor *sensor, tl_entity *collider, const tl_contact *contact)
{
    double clearance = tl_cross_pair(s->lane, s->world, sensor, collider,
                                     tl_exit_margin(sensor, contact), contact != NULL);
    const tl_entity *other = collider == s->entity ? sensor->base.entity : collider;
    double theirs = tl_motion_of(s->world, other)->leash;
    if (theirs > clearance / 2 && theirs > clearance - s->leash) {
        theirs = clearance - (s->leash < clearance / 2 ? s->leash : clearance / 2);
        cut_leash(s->lane, other->slot, theirs);
    }
    if (s->leash > clearance - theirs)
        s->leash = clearance - theirs;
}

static void test_stranger(seeker *s, tl_sensor *sensor, tl_entity *collider)
{
    if (!tl_blindness(s->world, sensor, collider) && !tl_contact_find(s->world, sensor, collider))
        test(s, sensor, collider, NULL);
}

/* Shell sort: lists are short, and a lane has no arena to merge in. */
static void drop_repeats(tl_slots *slots)
{
    uint32_t *items = slots->items, kept = 0;
    for (uint32_t gap = slots->count / 3 + 1; gap > 0; gap = gap == 2 ? 1 : gap * 5 / 11) {
        for (uint32_t i = gap; i < slots->count; i++) {
            uint32_t slot = items[i], at = i;
            for (; at >= gap && items[at - gap] > slot; at -= gap)
                items[at] = items[at - gap];
            items[at] = slot;
        }
    }
    for (uint32_t i = 0; i < slots->count; i++)
        if (kept == 0 || items[i] != items[kept - 1])
            items[kept++] = items[i];
    slots->count = kept;
}

static tl_slots neighbours(const seeker *s, const tl_shape *shape, tl_volume volume)
{
    tl_lane *lane = s->lane;
    const tl_index *index = &s->world->space.indexes[volume];
    lane->candidates.count = 0;
    if (!index->grid.occupied)
        return lane->candidates;
    tl_cover_path(&lane->heap, s->world, s->entity, shape, &lane->boxes);
    TL_EACH (box, lane->boxes)
        tl_grid_query(&lane->heap, &index->grid, box, &lane->candidates);
    if (lane->boxes.count > 1 || index->legs.count > 0)
        drop_repeats(&lane->candidates);
    return lane->candidates;
}

static void seek_sensors(seeker *s, tl_volume volume, tl_component component)
{
    tl_slots slots = neighbours(s, &s->entity->shape, volume);
    TL_EACH (slot, slots)
        test_stranger(s, (tl_sensor *)tl_entity_at(s->world, *slot)->components[component],
                      s->entity);
}

/* Where both are roused, the pair is the collider's. */
static void seek_colliders(seeker *s, tl_sensor *sensor, tl_volume volume)
{
    tl_slots slots = neighbours(s, tl_sensor_shape(sensor), volume);
    TL_EACH (slot, slots)
        if (!s->world->population.motions.items[*slot].roused)
            test_stranger(s, sensor, tl_entity_at(s->world, *slot));
}

static void seek_as_sensor(seeker *s, tl_component component)
{
    tl_sensor *sensor = (tl_sensor *)s->entity->components[component];
    TL_EACH_LINKED (tl_contact, contact, sensor->contacts, in_sensor)
        if (contact->standing != TL_LINGERING && !tl_motion_of(s->world, contact->collider)->roused)
            test(s, sensor, contact->collider, contact);

    if (component == TL_INTERACTOR) {
        seek_colliders(s, sensor, TL_VOLUME_HANDLE);
        return;
    }
    seek_colliders(s, sensor, TL_VOLUME_BODY);
    if (sensor->base.spec->trigger.filter.hits_triggers)
        seek_colliders(s, sensor, TL_VOLUME_SHELL);
}

static void seek(tl_lane *lane, const tl_world *world, uint32_t slot)
{
    const tl_motion *motion = &world->population.motions.items[slot];
    seeker s = {lane, world, tl_entity_at(world, slot), motion->leash};
    unsigned volumes = motion->volumes;

    TL_EACH_LINKED (tl_contact, contact, s.entity->contacts, in_collider)
        if (contact->standing != TL_LINGERING)
            test(&s, contact->sensor, s.entity, contact);
    if (volumes & TL_BODY_BIT || (volumes & TL_SHELL_BIT && world->space.shells_seen))
        seek_sensors(&s, TL_VOLUME_TRIGGER, TL_TRIGGER);
    if (volumes & TL_HANDLE_BIT)
        seek_sensors(&s, TL_VOLUME_AREA, TL_INTERACTOR);
    if (volumes & TL_TRIGGER_BIT)
        seek_as_sensor(&s, TL_TRIGGER);
    if (volumes & TL_AREA_BIT)
        seek_as_sensor(&s, TL_INTERACTOR);

    if (s.leash < motion->leash)
        cut_leash(lane, slot, s.leash);
}

static void seek_batches(search *job, tl_lane *lane)
{
    const tl_slots *roused = &job->world->space.roused;
    for (uint32_t first; (first = atomic_fetch_add(&job->next, BATCH)) < roused->count;)
        for (uint32_t i = first; i < first + BATCH && i < roused->count; i++)
            seek(lane, job->world, roused->items[i]);
}

static void run_lane(void *data, uint32_t index)
{
    search *job = data;
    tl_lane *lane = &job->world->space.lanes[index];
    jmp_buf escape;
    lane->heap.escape = &escape;
    if (setjmp(escape) == 0)
        seek_batches(job, lane);
    lane->heap.escape = NULL;
}

static bool crossing_precedes(const void *first, const void *second)
{
    const tl_crossing *a = first, *b = second;
    if (a->beat != b->beat)
        return a->beat < b->beat;
    if (a->sensor_rank != b->sensor_rank)
        return a->sensor_rank < b->sensor_rank;
    return a->collider_rank < b->collider_rank;
}

/* The shortest cut wins and crossings are sorted, so it does not matter which lane found what. */
static void collect(tl_world *world, tl_lane *lane)
{
    if (lane->heap.spent)
        tl_heap_give_up(&world->heap);
    TL_EACH (cut, lane->cuts) {
        float *leash = &world->population.motions.items[cut->slot].leash;
        *leash = cut->leash < *leash ? cut->leash : *leash;
    }
    TL_EACH (crossing, lane->crossings)
        TL_APPEND(&world->heap, world->space.crossings) = *crossing;
    lane->cuts.count = lane->crossings.count = 0;
}

void tl_find_crossings(tl_world *world)
{
    tl_space *space = &world->space;
    space->crossings.count = 0;
    if (space->roused.count == 0)
        return;
    tl_indexes_prepare(world);

    search job = {.world = world};
    uint32_t lanes = space->roused.count < FEWEST_SHARED ? 1 : space->workers.lanes;
    if (lanes > 1)
        space->workers.run(space->workers.context, run_lane, &job, lanes);
    else
        run_lane(&job, 0);
    for (uint32_t i = 0; i < lanes; i++)
        collect(world, &space->lanes[i]);
    TL_SORT(world->scratch, space->crossings, crossing_precedes);

    tl_indexes_tidy(world);
    TL_EACH (slot, space->roused) {
        world->population.motions.items[*slot].roused = false;
        tl_entity *entity = tl_entity_at(world, *slot);
        if (entity->fresh && !entity->frozen)
            entity->fresh = entity->warped = false;
    }
    space->roused.count = 0;
}
