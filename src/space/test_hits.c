/* Tests what the broad phase has found: first by shapes alone, and then by the narrow phase. */
#include "space/quick_test.h"
#include "space/searchers.h"

/* A pair that its shapes alone could not rule out. */
typedef struct tl_candidate_pair {
    tl_searcher *by;
    uint32_t other_slot;
    tl_volume_kind volume; /* the role of the other entity in this pair */
    tl_entity *other;
    tl_sensor *sensor;         /* for an entity's search */
    const tl_contact *contact; /* likewise, if the pair comes from its contacts */
    tl_quick_result result;    /* for a group's search */
} tl_candidate_pair;

static tl_safe_distance_limit *limit_safe_distance(tl_thread_state *thread, uint32_t slot,
                                                   double safe_distance)
{
    tl_safe_distance_limit *limit = &TL_APPEND(&thread->heap, thread->limits);
    *limit = (tl_safe_distance_limit){.slot = slot,
                                      .safe_distance = tl_distance_as_float(safe_distance)};
    return limit;
}

/* Clearance cannot grow faster than the entity travels, so after a short search distance the next
 * search can use a smaller radius. Returns how many times to halve that radius. */
static uint8_t halvings_for(const tl_searcher *self)
{
    float longest = self->motion->safe_distance * (float)(1 << self->motion->halvings);
    float useful = (float)self->search_distance * 1.5F + longest / TL_SAFE_DISTANCE_MAX_MOVES;
    return (useful < longest / 2) + (useful < longest / 4) + (useful < longest / 8);
}

static void keep_clearance(const tl_searchers *batch, tl_searcher *self, uint32_t other_slot,
                           tl_volume_kind volume, double clearance)
{
    const tl_world *world = batch->world;
    uint32_t other = tl_root_slot(world, other_slot);
    double other_share = tl_search_distance(world, other);
    if (other_share == 0 && clearance < self->search_distance &&
        world->entities.motions.items[other].role == TL_UNGROUPED)
        clearance = tl_neighbours_add(tl_neighbours_of(world, self->slot), other, volume,
                                      tl_distance_as_float(clearance));

    /* The two entities share the clearance. The other keeps its search distance, up to half of the
     * clearance or whatever the searcher does not need. */
    if (other_share > 0 && other_share > clearance / 2 &&
        other_share > clearance - self->search_distance) {
        other_share = clearance - tl_min(self->search_distance, clearance / 2);
        limit_safe_distance(batch->thread, other, other_share);
    }
    self->search_distance = tl_min(self->search_distance, clearance - other_share);
}

/* If both sides are searching, the collider's search tests the pair. */
static bool is_left_to_collider(const tl_world *world, tl_volume_kind volume, uint32_t other)
{
    return volume > TL_VOLUME_AREA && tl_root_motion(world, other)->searches;
}

/* An entity may be searching because it has changed, so its shapes only show that a pair is apart.
 * A group's contacts always agree with its shapes. */
static void test_hit_quickly(tl_searchers *batch, tl_grid_hit hit)
{
    const tl_world *world = batch->world;
    tl_searcher *self = &batch->items[hit.tag / TL_TAGS_PER_SEARCHER];
    tl_volume_kind volume = hit.tag % TL_TAGS_PER_SEARCHER;
    if (is_left_to_collider(world, volume, hit.slot) || tl_root_slot(world, hit.slot) == self->slot)
        return;
    tl_quick_result result = {UINT64_MAX, .clearance = INFINITY};
    if (world->entities.motions.items[hit.slot].has_summary && self->travel < INFINITY) {
        result = tl_quick_test(world, self->slot, hit.slot, volume, self->travel);
        if (!result.unsure && !result.overlaps) {
            keep_clearance(batch, self, hit.slot, volume, result.clearance);
            return;
        }
    }
    if (self->layout)
        tl_prefetch_members(world, self->slot);
    TL_APPEND(&batch->thread->heap, batch->thread->candidates) = (tl_candidate_pair){
        self, hit.slot, volume, tl_prefetch_for_search(world, hit.slot), .result = result};
}

static void add_contact(tl_searchers *batch, tl_searcher *self, const tl_contact *contact,
                        uint32_t other, tl_volume_kind volume)
{
    __builtin_prefetch(contact->sensor);
    TL_APPEND(&batch->thread->heap, batch->thread->candidates) =
        (tl_candidate_pair){self,
                            other,
                            volume,
                            tl_prefetch_for_search(batch->world, other),
                            contact->sensor,
                            .contact = contact};
}

static void add_contacts_of_sensor(tl_searchers *batch, tl_searcher *self, tl_volume_kind volume)
{
    const tl_world *world = batch->world;
    TL_EACH_LINKED (tl_contact, contact, tl_sensor_seeking(self->entity, volume)->contacts,
                    in_sensor) {
        uint32_t other = contact->collider_slot;
        if (!is_left_to_collider(world, volume, other) ||
            world->entities.motions.items[other].role != TL_UNGROUPED)
            add_contact(batch, self, contact, other, volume);
    }
}

/* An entity tests all its contacts, however far it has jumped. A group never jumps, and boxes
 * include exit margins, so its contacts are among its hits or are left to the entity that has. */
static void add_contacts(tl_searchers *batch, tl_searcher *self)
{
    TL_EACH_LINKED (tl_contact, contact, self->entity->contacts, in_collider)
        add_contact(batch, self, contact, contact->sensor_slot, TL_VOLUME_TRIGGER);
    if (self->motion->volumes & TL_TRIGGER_BIT)
        add_contacts_of_sensor(batch, self, TL_VOLUME_COLLIDER);
    if (self->motion->volumes & TL_AREA_BIT)
        add_contacts_of_sensor(batch, self, TL_VOLUME_INTERACTABLE);
}

static void find_sensor(tl_candidate_pair *pair)
{
    if (pair->volume <= TL_VOLUME_AREA)
        pair->sensor = (tl_sensor *)pair->other->components[pair->volume];
    else if (pair->by->entity)
        pair->sensor = tl_sensor_seeking(pair->by->entity, pair->volume);
    tl_prefetch(pair->sensor, sizeof(tl_sensor));
}

/* A contact does not record in which index its other side is. */
static tl_volume_kind volume_of(const tl_world *world, const tl_candidate_pair *pair)
{
    if (pair->volume == TL_VOLUME_TRIGGER && tl_is_area(pair->sensor))
        return TL_VOLUME_AREA;
    bool is_trigger = tl_motion_of(world, pair->other)->volumes & TL_TRIGGER_COLLIDER_BIT;
    return pair->volume == TL_VOLUME_COLLIDER && is_trigger ? TL_VOLUME_TRIGGER_COLLIDER
                                                            : pair->volume;
}

/* Looks in the searcher's own contacts, which are in the cache, and not in the other entity's. */
static bool has_contact(const tl_world *world, const tl_candidate_pair *pair,
                        const tl_entity *collider)
{
    if (collider == pair->by->entity)
        return tl_contact_find(world, pair->sensor, collider);
    int budget = 4;
    TL_EACH_LINKED (tl_contact, contact, pair->sensor->contacts, in_sensor)
        if (contact->collider == collider || --budget == 0)
            return budget > 0 || tl_contact_find(world, pair->sensor, collider);
    return false;
}

static void test_entity_pair(const tl_searchers *batch, const tl_candidate_pair *pair)
{
    const tl_world *world = batch->world;
    const tl_contact *contact = pair->contact;
    tl_entity *collider = pair->volume <= TL_VOLUME_AREA ? pair->by->entity : pair->other;
    if (contact
            ? contact->state == TL_CONTACT_LINGERING
            : has_contact(world, pair, collider) || tl_ignore_cause(world, pair->sensor, collider))
        return;
    keep_clearance(batch, pair->by, pair->other_slot, volume_of(world, pair),
                   tl_sweep_pair(batch->thread, world, pair->sensor, collider,
                                 tl_exit_margin(pair->sensor, contact), contact != NULL));
}

/* For a volume without a summary, which may be moving. */
static tl_quick_result test_bound(const tl_world *world, const tl_candidate_pair *pair)
{
    const tl_searcher *self = pair->by;
    const tl_entity_motion *other_root = tl_root_motion(world, pair->other_slot);
    tl_quick_result result = {UINT64_MAX >> (64 - self->layout->bounds[pair->volume].count),
                              .clearance = INFINITY};
    if (pair->other->path)
        return result;
    double travel = self->travel + tl_step_length(tl_step_of(world, other_root));
    if (!other_root->searches)
        return tl_quick_test(world, self->slot, pair->other_slot, pair->volume, travel);
    double clearance = tl_group_clearance(world, self->motion, pair->other, pair->volume);
    return clearance > travel ? (tl_quick_result){.clearance = tl_distance_as_float(clearance)}
                              : result;
}

static void test_group_pair(const tl_searchers *batch, const tl_candidate_pair *pair)
{
    const tl_world *world = batch->world;
    bool was_tested = tl_motion_of(world, pair->other)->has_summary;
    keep_clearance(batch, pair->by, pair->other_slot, pair->volume,
                   tl_sweep_unsure(batch->thread, world, pair->by->slot, pair->other, pair->volume,
                                   was_tested ? pair->result : test_bound(world, pair)));
}

void tl_test_hits(tl_searchers *batch)
{
    tl_thread_state *thread = batch->thread;
    thread->candidates.count = 0;
    TL_EACH (hit, thread->search.hits)
        test_hit_quickly(batch, *hit);
    uint32_t from_hits = thread->candidates.count;
    for (tl_searcher *self = batch->items; self < batch->end; self++)
        if (self->entity)
            add_contacts(batch, self);
    for (uint32_t i = 0; i < from_hits; i++)
        find_sensor(&thread->candidates.items[i]);
    TL_EACH (pair, thread->candidates)
        (pair->by->entity ? test_entity_pair : test_group_pair)(batch, pair);
    for (const tl_searcher *self = batch->items; self < batch->end; self++) {
        tl_safe_distance_limit *limit =
            limit_safe_distance(thread, self->slot, self->search_distance);
        limit->halvings = halvings_for(self);
        limit->from_own_search = true;
        limit->was_overlap_test = self->entity && self->entity->needs_overlap_test;
    }
}
