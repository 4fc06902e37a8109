/* The broad phase: finds the sensor-collider pairs near a batch of searching entities or
 * groups, and passes each pair to the narrow phase. Cache misses dominate the
 * cost, so each pass covers the whole batch and prefetches for the next pass. */
#include "space/neighbours.h"
#include "space/quick_test.h"

/* A dirty entity that is searching for its neighbours. */
typedef struct dirty_entity {
    tl_entity *entity;
    const tl_entity_motion *motion;
    const tl_group_layout *layout; /* NULL unless it is the root of a group */
    double safe_distance;
    uint32_t path_boxes; /* query boxes along its path, except each query's last */
} dirty_entity;

typedef struct tl_candidate_pair {
    dirty_entity *searcher;
    tl_entity *own, *other; /* `own` is the searcher's entity, or a member of its group */
    tl_sensor *sensor;
    const tl_contact *contact;
    tl_volume_kind volume; /* the role of `other` in this pair */
} tl_candidate_pair;

typedef struct search_batch {
    tl_thread_state *thread;
    const tl_world *world;
    dirty_entity searchers[TL_SEARCH_BATCH];
    bool may_have_duplicates; /* several queries may hit the same entity */
} search_batch;

/* A query's tag is the searcher's index times this, plus the kind of volume that it looks for. */
enum { TAGS_PER_SEARCHER = 8 };

static tl_entity *prefetch_entity(const tl_world *world, uint32_t slot)
{
    return tl_entity_prefetch(world, slot, offsetof(tl_entity, serial));
}

static void cover(const search_batch *batch, const dirty_entity *searcher, tl_volume_kind volume)
{
    const tl_world *world = batch->world;
    tl_thread_state *thread = batch->thread;
    const tl_grid *grid = &world->space.indexes[volume].grid;
    if (!searcher->layout) {
        tl_cover_path(&thread->heap, world, searcher->entity,
                      tl_shape_seeking(searcher->entity, volume), grid, &thread->boxes);
        return;
    }
    const tl_shape *bound = &searcher->layout->bounds[volume].shape;
    tl_step step = tl_step_of(world, searcher->motion);
    step.turn = 0; /* the bound is round */
    tl_cover_step(
        &thread->heap,
        (tl_bounds){tl_sub(bound->offset, bound->half), tl_add(bound->offset, bound->half)}, step,
        searcher->safe_distance, grid, &thread->boxes);
}

static void add_queries(search_batch *batch, dirty_entity *searcher, tl_volume_kind volume)
{
    tl_thread_state *thread = batch->thread;
    const tl_spatial_index *index = &batch->world->space.indexes[volume];
    if (!index->grid.occupied_levels)
        return;
    cover(batch, searcher, volume);
    uint32_t tag = (uint32_t)(searcher - batch->searchers) * TAGS_PER_SEARCHER + volume;
    TL_EACH (box, thread->boxes)
        TL_APPEND(&thread->heap, thread->search.queries) = (tl_grid_query){*box, &index->grid, tag};
    searcher->path_boxes += thread->boxes.count - 1;
    batch->may_have_duplicates |= thread->boxes.count > 1 || index->path_proxies.count > 0;
}

TL_PREFETCHER void prefetch_sensors(const dirty_entity *searcher)
{
    tl_prefetch(searcher->entity->components[TL_TRIGGER], sizeof(tl_sensor));
    tl_prefetch(searcher->entity->components[TL_INTERACTOR], sizeof(tl_sensor));
}

TL_PREFETCHER void prefetch_areas(const dirty_entity *searcher)
{
    for (tl_component component = TL_TRIGGER; component <= TL_INTERACTOR; component++) {
        const tl_sensor *sensor = (const tl_sensor *)searcher->entity->components[component];
        if (!sensor)
            continue;
        tl_prefetch(sensor->area, sizeof *sensor->area);
        tl_prefetch(TL_FIRST(sensor->contacts, tl_contact, in_sensor), sizeof(tl_contact));
    }
}

static void add_all_queries(search_batch *batch, dirty_entity *searcher)
{
    const tl_entity *entity = searcher->entity;
    const tl_group_layout *layout = searcher->layout;
    unsigned volumes = layout ? layout->volumes : searcher->motion->volumes;
    unsigned sought = layout ? layout->sought : tl_sought_volumes(entity, volumes);
    if (!(volumes & TL_COLLIDER_BIT) && !batch->world->space.any_hits_triggers)
        sought &= ~(unsigned)TL_TRIGGER_BIT;
    for (; sought; sought &= sought - 1)
        add_queries(batch, searcher, (tl_volume_kind)__builtin_ctz(sought));
    TL_EACH_IN_GROUP (slot, batch->world, entity->slot)
        tl_prefetch(TL_FIRST(tl_entity_at(batch->world, slot)->contacts, tl_contact, in_collider),
                    offsetof(tl_contact, since));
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
static void count_costs(const search_batch *batch, const dirty_entity *end)
{
    tl_thread_state *thread = batch->thread;
    uint32_t hits[TL_SEARCH_BATCH] = {0};
    TL_EACH (hit, thread->search.hits)
        hits[hit->tag / TAGS_PER_SEARCHER]++;
    for (const dirty_entity *searcher = batch->searchers; searcher < end; searcher++) {
        const tl_entity_path *path = searcher->entity->path;
        uint64_t legs = path ? (uint64_t)(path->track.last - path->track.first) : 1;
        if (searcher->path_boxes > 0)
            TL_APPEND(&thread->heap, thread->costs) = (tl_search_cost){
                searcher->entity, searcher->path_boxes + hits[searcher - batch->searchers] * legs};
    }
}

static void add_pairs_for_hits(search_batch *batch)
{
    tl_thread_state *thread = batch->thread;
    TL_EACH (hit, thread->search.hits) {
        dirty_entity *searcher = &batch->searchers[hit->tag / TAGS_PER_SEARCHER];
        TL_APPEND(&thread->heap, thread->candidates) = (tl_candidate_pair){
            searcher, searcher->entity, prefetch_entity(batch->world, hit->slot),
            .volume = hit->tag % TAGS_PER_SEARCHER};
    }
}

static void add_pairs_for_sensor(search_batch *batch, dirty_entity *searcher, tl_entity *own,
                                 tl_volume_kind volume)
{
    tl_sensor *sensor = tl_sensor_seeking(own, volume);
    TL_EACH_LINKED (tl_contact, contact, sensor->contacts, in_sensor)
        TL_APPEND(&batch->thread->heap, batch->thread->candidates) = (tl_candidate_pair){
            searcher, own,     prefetch_entity(batch->world, contact->collider_slot),
            sensor,   contact, volume};
}

/* An existing contact is always tested, however far apart its two entities have moved. */
static void add_pairs_for_contacts(search_batch *batch, dirty_entity *searcher, tl_entity *own)
{
    TL_EACH_LINKED (tl_contact, contact, own->contacts, in_collider) {
        __builtin_prefetch(contact->sensor);
        TL_APPEND(&batch->thread->heap, batch->thread->candidates) = (tl_candidate_pair){
            searcher,        own,     prefetch_entity(batch->world, contact->sensor_slot),
            contact->sensor, contact, TL_VOLUME_TRIGGER};
    }
    unsigned volumes = tl_motion_of(batch->world, own)->volumes;
    if (volumes & TL_TRIGGER_BIT)
        add_pairs_for_sensor(batch, searcher, own, TL_VOLUME_COLLIDER);
    if (volumes & TL_AREA_BIT)
        add_pairs_for_sensor(batch, searcher, own, TL_VOLUME_INTERACTABLE);
}

static void find_sensor(tl_candidate_pair *pair)
{
    pair->sensor = pair->volume <= TL_VOLUME_AREA
                       ? (tl_sensor *)pair->other->components[pair->volume]
                       : tl_sensor_seeking(pair->own, pair->volume);
    tl_prefetch(pair->sensor, sizeof(tl_sensor));
}

/* A contact does not record in which index its other side is. */
static tl_volume_kind volume_of(const tl_world *world, const tl_candidate_pair *pair)
{
    if (pair->contact && pair->volume == TL_VOLUME_TRIGGER && tl_is_area(pair->sensor))
        return TL_VOLUME_AREA;
    bool is_trigger = tl_motion_of(world, pair->other)->volumes & TL_TRIGGER_COLLIDER_BIT;
    return pair->volume == TL_VOLUME_COLLIDER && is_trigger ? TL_VOLUME_TRIGGER_COLLIDER
                                                            : pair->volume;
}

static tl_safe_distance_limit *limit_safe_distance(tl_thread_state *thread, uint32_t slot,
                                                   double safe_distance)
{
    tl_safe_distance_limit *limit = &TL_APPEND(&thread->heap, thread->limits);
    *limit = (tl_safe_distance_limit){.slot = slot,
                                      .safe_distance = tl_distance_as_float(safe_distance)};
    return limit;
}

/* Clearance cannot grow faster than the entity travels, so after a short safe distance the next
 * search can use a smaller radius. Returns how many times to halve that radius. */
static uint8_t halvings_for(const dirty_entity *searcher)
{
    float longest = searcher->motion->safe_distance * (float)(1 << searcher->motion->halvings);
    float useful = (float)searcher->safe_distance * 1.5F + longest / TL_SAFE_DISTANCE_MAX_MOVES;
    return (useful < longest / 2) + (useful < longest / 4) + (useful < longest / 8);
}

/* Looks in the searcher's own contacts, which are in the cache, and not in the other entity's. */
static bool has_contact(const tl_world *world, const tl_candidate_pair *pair,
                        const tl_entity *collider)
{
    if (collider == pair->own)
        return tl_contact_find(world, pair->sensor, collider);
    int budget = 4;
    TL_EACH_LINKED (tl_contact, contact, pair->sensor->contacts, in_sensor)
        if (contact->collider == collider || --budget == 0)
            return budget > 0 || tl_contact_find(world, pair->sensor, collider);
    return false;
}

static void keep_clearance(const search_batch *batch, const tl_candidate_pair *pair,
                           double clearance)
{
    const tl_world *world = batch->world;
    dirty_entity *searcher = pair->searcher;
    uint32_t other = tl_root_slot(world, pair->other->slot);
    double other_share = tl_search_distance(world, other);
    if (other_share == 0 && clearance < searcher->safe_distance &&
        tl_motion_of(world, pair->other)->role == TL_UNGROUPED)
        clearance = tl_neighbours_add(tl_neighbours_of(world, searcher->entity->slot), pair->other,
                                      volume_of(world, pair), tl_distance_as_float(clearance));

    /* The two entities share the clearance. The other keeps its search distance, up to half of the
     * clearance or whatever the searcher does not need. */
    if (other_share > 0 && other_share > clearance / 2 &&
        other_share > clearance - searcher->safe_distance) {
        other_share = clearance - tl_min(searcher->safe_distance, clearance / 2);
        limit_safe_distance(batch->thread, other, other_share);
    }
    searcher->safe_distance = tl_min(searcher->safe_distance, clearance - other_share);
}

static void test_pair(const search_batch *batch, const tl_candidate_pair *pair)
{
    const tl_world *world = batch->world;
    const tl_contact *contact = pair->contact;
    tl_entity *collider = pair->volume <= TL_VOLUME_AREA ? pair->own : pair->other;
    if (contact
            ? contact->state == TL_CONTACT_LINGERING
            : has_contact(world, pair, collider) || tl_ignore_cause(world, pair->sensor, collider))
        return;
    keep_clearance(batch, pair,
                   tl_sweep_pair(batch->thread, world, pair->sensor, collider,
                                 tl_exit_margin(pair->sensor, contact), contact != NULL));
}

/* Whether the group's bound has stayed clear of the other volume, so that no part needs a test. */
static bool test_bound(const search_batch *batch, const tl_candidate_pair *pair)
{
    const tl_world *world = batch->world;
    if (pair->other->path || tl_root_slot(world, pair->other->slot) == pair->own->slot)
        return false;
    const tl_placed_volume other = tl_place_volume(world, pair->other, pair->volume);
    double clearance = tl_group_clearance(world, pair->searcher->motion, pair->volume, &other);
    double travel = tl_step_length(tl_step_of(world, pair->searcher->motion)) +
                    tl_step_length(tl_step_of(world, tl_root_motion(world, pair->other->slot)));
    if (clearance <= travel)
        return false;
    keep_clearance(batch, pair, clearance);
    return true;
}

static void test_parts(const search_batch *batch, tl_candidate_pair pair)
{
    const tl_world *world = batch->world;
    uint32_t root = pair.own->slot;
    TL_EACH_IN_GROUP (slot, world, root) {
        pair.own = tl_entity_at(world, slot);
        if (tl_sought_volumes(pair.own, tl_motion_of(world, pair.own)->volumes) >> pair.volume &
            1) {
            find_sensor(&pair);
            test_pair(batch, &pair);
        }
    }
}

/* Such a pair's contacts agree with its shapes, and are all among the hits. */
static bool is_group_and_resting(const tl_world *world, const tl_candidate_pair *pair)
{
    const tl_entity_motion *motion = tl_motion_of(world, pair->other);
    if (!pair->searcher->layout || motion->role != TL_UNGROUPED || motion->searches ||
        tl_search_distance(world, pair->other->slot) > 0)
        return false;
    return pair->searcher->layout->bounds[volume_of(world, pair)].exit_margin == 0 &&
           (pair->volume > TL_VOLUME_AREA || tl_largest_exit_margin(pair->sensor) == 0);
}

static void test_group_quickly(const search_batch *batch, const tl_candidate_pair *pair)
{
    const tl_world *world = batch->world;
    uint32_t root = pair->own->slot;
    const tl_placed_volume other = tl_place_volume(world, pair->other, pair->volume);
    double travel = tl_step_length(tl_step_of(world, pair->searcher->motion));
    keep_clearance(batch, pair,
                   tl_sweep_unsure(batch->thread, world, root, pair->other, pair->volume,
                                   tl_quick_test(world, root, pair->volume, &other, travel)));
}

static void test_candidate(const search_batch *batch, const tl_candidate_pair *pair)
{
    /* If both entities are searching, the collider's search tests the pair. */
    if (pair->volume > TL_VOLUME_AREA && tl_root_motion(batch->world, pair->other->slot)->searches)
        return;
    if (is_group_and_resting(batch->world, pair)) {
        if (!pair->contact)
            test_group_quickly(batch, pair);
    } else if (pair->contact || !pair->searcher->layout) {
        test_pair(batch, pair);
    } else if (!test_bound(batch, pair)) {
        test_parts(batch, *pair);
    }
}

static dirty_entity searcher_at(const tl_world *world, uint32_t slot)
{
    const tl_entity_motion *motion = &world->entities.motions.items[slot];
    dirty_entity searcher = {prefetch_entity(world, slot), motion,
                             .safe_distance = motion->safe_distance};
    if (motion->role == TL_GROUP_ROOT) {
        searcher.layout = tl_group_of(world, motion)->layout;
        for (uint32_t member = slot; (member = tl_next_in_group(world, member)) != slot;)
            __builtin_prefetch(&tl_entity_at(world, member)->contacts);
    }
    return searcher;
}

void tl_search_batch(tl_thread_state *thread, const tl_world *world, const uint32_t *slots,
                     uint32_t count)
{
    search_batch batch;
    batch.thread = thread;
    batch.world = world;
    batch.may_have_duplicates = false;
    dirty_entity *end = batch.searchers + count;
    for (dirty_entity *searcher = batch.searchers; searcher < end; searcher++, slots++)
        *searcher = searcher_at(world, *slots);
    for (const dirty_entity *searcher = batch.searchers; searcher < end; searcher++)
        prefetch_sensors(searcher);
    for (const dirty_entity *searcher = batch.searchers; searcher < end; searcher++)
        prefetch_areas(searcher);
    for (dirty_entity *searcher = batch.searchers; searcher < end; searcher++)
        add_all_queries(&batch, searcher);
    tl_grid_search_run(&thread->heap, &thread->search);
    if (batch.may_have_duplicates)
        remove_duplicate_hits(&thread->search);
    if (batch.may_have_duplicates && world->costs.list.count > 0)
        count_costs(&batch, end);

    thread->candidates.count = 0;
    add_pairs_for_hits(&batch);
    for (dirty_entity *searcher = batch.searchers; searcher < end; searcher++)
        TL_EACH_IN_GROUP (slot, world, searcher->entity->slot)
            add_pairs_for_contacts(&batch, searcher, tl_entity_at(world, slot));
    for (uint32_t i = 0; i < thread->search.hits.count; i++)
        find_sensor(&thread->candidates.items[i]);
    TL_EACH (pair, thread->candidates)
        test_candidate(&batch, pair);
    for (const dirty_entity *searcher = batch.searchers; searcher < end; searcher++) {
        tl_safe_distance_limit *limit =
            limit_safe_distance(thread, searcher->entity->slot, searcher->safe_distance);
        limit->halvings = halvings_for(searcher);
        limit->from_own_search = true;
        limit->was_overlap_test = searcher->entity->needs_overlap_test;
    }
}
