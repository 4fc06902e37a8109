/* The broad phase: finds the sensor-collider pairs near a batch of searching entities or
 * groups, and passes each pair to the narrow phase. Cache misses dominate the
 * cost, so each pass covers the whole batch and prefetches for the next pass. */
#include "space/neighbours.h"
#include "space/quick_test.h"

/* An entity or a group that is searching for its neighbours. */
typedef struct searcher {
    uint32_t slot;
    uint32_t path_boxes; /* query boxes along its path, except each query's last */
    const tl_entity_motion *motion;
    tl_entity *entity;             /* NULL for a group */
    const tl_group_layout *layout; /* NULL for an entity */
    double travel;                 /* in this tick; infinite if it has a path */
    double search_distance;
} searcher;

/* A pair that its shapes alone could not rule out. */
typedef struct tl_candidate_pair {
    searcher *by;
    uint32_t other_slot;
    tl_volume_kind volume; /* the role of the other entity in this pair */
    tl_entity *other;
    tl_sensor *sensor;         /* for an entity's search */
    const tl_contact *contact; /* likewise, if the pair comes from its contacts */
    tl_quick_result result;    /* for a group's search */
} tl_candidate_pair;

typedef struct search_batch {
    tl_thread_state *thread;
    const tl_world *world;
    searcher searchers[TL_SEARCH_BATCH];
    bool may_have_duplicates; /* several queries may hit the same entity */
} search_batch;

/* A query's tag is the searcher's index times this, plus the kind of volume that it looks for. */
enum { TAGS_PER_SEARCHER = 8 };

static tl_entity *prefetch_entity(const tl_world *world, uint32_t slot)
{
    return tl_entity_prefetch(world, slot, offsetof(tl_entity, serial));
}

static void cover(const search_batch *batch, const searcher *self, tl_volume_kind volume)
{
    const tl_world *world = batch->world;
    tl_thread_state *thread = batch->thread;
    const tl_grid *grid = &world->space.indexes[volume].grid;
    if (self->entity) {
        tl_cover_path(&thread->heap, world, self->entity, tl_shape_seeking(self->entity, volume),
                      grid, &thread->boxes);
        return;
    }
    const tl_group_bound *bound = &self->layout->bounds[volume];
    double margin = bound->exit_margin;
    tl_vec3 half = tl_add(bound->shape.half, (tl_vec3){margin, margin, margin});
    tl_step step = tl_step_of(world, self->motion);
    step.turn = 0; /* the bound is round */
    tl_cover_step(&thread->heap,
                  (tl_bounds){tl_sub(bound->shape.offset, half), tl_add(bound->shape.offset, half)},
                  step, self->search_distance, grid, &thread->boxes);
}

static void add_queries(search_batch *batch, searcher *self, tl_volume_kind volume)
{
    tl_thread_state *thread = batch->thread;
    const tl_spatial_index *index = &batch->world->space.indexes[volume];
    if (!index->grid.occupied_levels)
        return;
    cover(batch, self, volume);
    uint32_t tag = (uint32_t)(self - batch->searchers) * TAGS_PER_SEARCHER + volume;
    TL_EACH (box, thread->boxes)
        TL_APPEND(&thread->heap, thread->search.queries) = (tl_grid_query){*box, &index->grid, tag};
    self->path_boxes += thread->boxes.count - 1;
    batch->may_have_duplicates |= thread->boxes.count > 1 || index->path_proxies.count > 0;
}

TL_PREFETCHER void prefetch_sensors(const tl_entity *entity)
{
    tl_prefetch(entity->components[TL_TRIGGER], sizeof(tl_sensor));
    tl_prefetch(entity->components[TL_INTERACTOR], sizeof(tl_sensor));
    tl_prefetch(TL_FIRST(entity->contacts, tl_contact, in_collider), sizeof(tl_contact));
}

TL_PREFETCHER void prefetch_areas(const tl_entity *entity)
{
    for (tl_component component = TL_TRIGGER; component <= TL_INTERACTOR; component++) {
        const tl_sensor *sensor = (const tl_sensor *)entity->components[component];
        if (!sensor)
            continue;
        tl_prefetch(sensor->area, sizeof *sensor->area);
        tl_prefetch(TL_FIRST(sensor->contacts, tl_contact, in_sensor), sizeof(tl_contact));
    }
}

static void add_all_queries(search_batch *batch, searcher *self)
{
    if (self->entity && !self->entity->path)
        self->travel = tl_step_length(tl_step_of(batch->world, self->motion));
    unsigned volumes = self->layout ? self->layout->volumes : self->motion->volumes;
    unsigned sought =
        self->layout ? self->layout->sought : tl_sought_volumes(self->entity, volumes);
    if (!(volumes & TL_COLLIDER_BIT) && !batch->world->space.any_hits_triggers)
        sought &= ~(unsigned)TL_TRIGGER_BIT;
    for (; sought; sought &= sought - 1)
        add_queries(batch, self, (tl_volume_kind)__builtin_ctz(sought));
}

static uint64_t sort_key(tl_grid_hit hit)
{
    return (uint64_t)hit.tag << 32 | hit.slot;
}

/* Uses Shell sort, since the hits are nearly sorted and a search thread has no arena. */
static void remove_duplicate_hits(tl_grid_search *search)
{
    tl_grid_hit *hits = search->hits.items;
    uint32_t count = search->hits.count, kept = 0;
    for (uint32_t gap = count / 16 + 1; gap > 0; gap = gap == 2 ? 1 : gap * 5 / 11) {
        for (uint32_t i = gap; i < count; i++) {
            tl_grid_hit hit = hits[i];
            uint32_t at = i;
            for (; at >= gap && sort_key(hits[at - gap]) > sort_key(hit); at -= gap)
                hits[at] = hits[at - gap];
            hits[at] = hit;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        if (kept == 0 || sort_key(hits[i]) != sort_key(hits[kept - 1]))
            hits[kept++] = hits[i];
    search->hits.count = kept;
}

/* Only long paths are charged. A short move costs the same for anyone at that position. */
static void count_costs(const search_batch *batch, const searcher *end)
{
    tl_thread_state *thread = batch->thread;
    uint32_t hits[TL_SEARCH_BATCH] = {0};
    TL_EACH (hit, thread->search.hits)
        hits[hit->tag / TAGS_PER_SEARCHER]++;
    for (const searcher *self = batch->searchers; self < end; self++) {
        if (self->path_boxes == 0)
            continue;
        const tl_entity *entity = tl_entity_at(batch->world, self->slot);
        const tl_entity_path *path = entity->path;
        uint64_t legs = path ? (uint64_t)(path->track.last - path->track.first) : 1;
        TL_APPEND(&thread->heap, thread->costs) =
            (tl_search_cost){entity, self->path_boxes + hits[self - batch->searchers] * legs};
    }
}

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
static uint8_t halvings_for(const searcher *self)
{
    float longest = self->motion->safe_distance * (float)(1 << self->motion->halvings);
    float useful = (float)self->search_distance * 1.5F + longest / TL_SAFE_DISTANCE_MAX_MOVES;
    return (useful < longest / 2) + (useful < longest / 4) + (useful < longest / 8);
}

static void keep_clearance(const search_batch *batch, searcher *self, uint32_t other_slot,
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
static void test_hit_quickly(search_batch *batch, tl_grid_hit hit)
{
    const tl_world *world = batch->world;
    searcher *self = &batch->searchers[hit.tag / TAGS_PER_SEARCHER];
    tl_volume_kind volume = hit.tag % TAGS_PER_SEARCHER;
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
        self, hit.slot, volume, prefetch_entity(world, hit.slot), .result = result};
}

static void add_contact(search_batch *batch, searcher *self, const tl_contact *contact,
                        uint32_t other, tl_volume_kind volume)
{
    __builtin_prefetch(contact->sensor);
    TL_APPEND(&batch->thread->heap, batch->thread->candidates) =
        (tl_candidate_pair){self,
                            other,
                            volume,
                            prefetch_entity(batch->world, other),
                            contact->sensor,
                            .contact = contact};
}

static void add_contacts_of_sensor(search_batch *batch, searcher *self, tl_volume_kind volume)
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
static void add_contacts(search_batch *batch, searcher *self)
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

static void test_entity_pair(const search_batch *batch, const tl_candidate_pair *pair)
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
    const searcher *self = pair->by;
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

static void test_group_pair(const search_batch *batch, const tl_candidate_pair *pair)
{
    const tl_world *world = batch->world;
    bool was_tested = tl_motion_of(world, pair->other)->has_summary;
    keep_clearance(batch, pair->by, pair->other_slot, pair->volume,
                   tl_sweep_unsure(batch->thread, world, pair->by->slot, pair->other, pair->volume,
                                   was_tested ? pair->result : test_bound(world, pair)));
}

static searcher searcher_at(const tl_world *world, uint32_t slot)
{
    const tl_entity_motion *motion = &world->entities.motions.items[slot];
    searcher self = {slot, .motion = motion, .travel = INFINITY,
                     .search_distance = motion->safe_distance};
    if (motion->role == TL_UNGROUPED) {
        self.entity = prefetch_entity(world, slot);
    } else {
        self.layout = tl_group_of(world, motion)->layout;
        self.travel = tl_step_length(tl_step_of(world, motion));
    }
    return self;
}

static void find_hits(search_batch *batch, searcher *end)
{
    tl_thread_state *thread = batch->thread;
    for (const searcher *self = batch->searchers; self < end; self++)
        if (self->entity)
            prefetch_sensors(self->entity);
    for (const searcher *self = batch->searchers; self < end; self++)
        if (self->entity)
            prefetch_areas(self->entity);
    for (searcher *self = batch->searchers; self < end; self++)
        add_all_queries(batch, self);
    tl_grid_search_run(&thread->heap, &thread->search);
    if (batch->may_have_duplicates)
        remove_duplicate_hits(&thread->search);
    if (batch->may_have_duplicates && batch->world->costs.list.count > 0)
        count_costs(batch, end);
    TL_EACH (hit, thread->search.hits)
        __builtin_prefetch(&batch->world->entities.motions.items[hit->slot]);
}

void tl_search_batch(tl_thread_state *thread, const tl_world *world, const uint32_t *slots,
                     uint32_t count)
{
    search_batch batch;
    batch.thread = thread;
    batch.world = world;
    batch.may_have_duplicates = false;
    searcher *end = batch.searchers + count;
    for (searcher *self = batch.searchers; self < end; self++, slots++)
        *self = searcher_at(world, *slots);
    find_hits(&batch, end);

    thread->candidates.count = 0;
    TL_EACH (hit, thread->search.hits)
        test_hit_quickly(&batch, *hit);
    uint32_t from_hits = thread->candidates.count;
    for (searcher *self = batch.searchers; self < end; self++)
        if (self->entity)
            add_contacts(&batch, self);
    for (uint32_t i = 0; i < from_hits; i++)
        find_sensor(&thread->candidates.items[i]);
    TL_EACH (pair, thread->candidates)
        (pair->by->entity ? test_entity_pair : test_group_pair)(&batch, pair);
    for (const searcher *self = batch.searchers; self < end; self++) {
        tl_safe_distance_limit *limit =
            limit_safe_distance(thread, self->slot, self->search_distance);
        limit->halvings = halvings_for(self);
        limit->from_own_search = true;
        limit->was_overlap_test = self->entity && self->entity->needs_overlap_test;
    }
}
