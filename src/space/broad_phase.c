/* The broad phase: looks up a batch of searching entities and groups in the indexes. */
#include "space/searchers.h"

static void cover(const tl_searchers *batch, const tl_searcher *self, tl_volume_kind volume)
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

static void add_queries(tl_searchers *batch, tl_searcher *self, tl_volume_kind volume)
{
    tl_thread_state *thread = batch->thread;
    const tl_spatial_index *index = &batch->world->space.indexes[volume];
    if (!index->grid.occupied_levels)
        return;
    cover(batch, self, volume);
    uint32_t tag = (uint32_t)(self - batch->items) * TL_TAGS_PER_SEARCHER + volume;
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

static void add_all_queries(tl_searchers *batch, tl_searcher *self)
{
    if (self->entity && !self->entity->path)
        self->travel = tl_step_length(tl_step_of(batch->world, self->motion));
    unsigned volumes = self->entity ? self->motion->volumes : self->layout->volumes;
    unsigned sought =
        self->entity ? tl_sought_volumes(self->entity, volumes) : self->layout->sought;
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
static void count_costs(const tl_searchers *batch)
{
    tl_thread_state *thread = batch->thread;
    uint32_t hits[TL_SEARCH_BATCH] = {0};
    TL_EACH (hit, thread->search.hits)
        hits[hit->tag / TL_TAGS_PER_SEARCHER]++;
    for (const tl_searcher *self = batch->items; self < batch->end; self++) {
        if (self->path_boxes == 0)
            continue;
        const tl_entity *entity = tl_entity_at(batch->world, self->slot);
        const tl_entity_path *path = entity->path;
        uint64_t legs = path ? (uint64_t)(path->track.last - path->track.first) : 1;
        TL_APPEND(&thread->heap, thread->costs) =
            (tl_search_cost){entity, self->path_boxes + hits[self - batch->items] * legs};
    }
}

static tl_searcher searcher_at(const tl_world *world, uint32_t slot)
{
    const tl_entity_motion *motion = &world->entities.motions.items[slot];
    tl_searcher self = {slot, .motion = motion, .travel = INFINITY,
                        .search_distance = motion->safe_distance};
    if (motion->role == TL_UNGROUPED) {
        self.entity = tl_prefetch_for_search(world, slot);
    } else {
        self.layout = tl_group_of(world, motion)->layout;
        self.travel = tl_step_length(tl_step_of(world, motion));
    }
    return self;
}

static void find_hits(tl_searchers *batch)
{
    tl_thread_state *thread = batch->thread;
    for (const tl_searcher *self = batch->items; self < batch->end; self++)
        if (self->entity)
            prefetch_sensors(self->entity);
    for (const tl_searcher *self = batch->items; self < batch->end; self++)
        if (self->entity)
            prefetch_areas(self->entity);
    for (tl_searcher *self = batch->items; self < batch->end; self++)
        add_all_queries(batch, self);
    tl_grid_search_run(&thread->heap, &thread->search);
    if (batch->may_have_duplicates)
        remove_duplicate_hits(&thread->search);
    if (batch->may_have_duplicates && batch->world->costs.list.count > 0)
        count_costs(batch);
    TL_EACH (hit, thread->search.hits)
        __builtin_prefetch(&batch->world->entities.motions.items[hit->slot]);
}

void tl_search_batch(tl_thread_state *thread, const tl_world *world, const uint32_t *slots,
                     uint32_t count)
{
    tl_searchers batch;
    batch.thread = thread;
    batch.world = world;
    batch.may_have_duplicates = false;
    batch.end = batch.items + count;
    for (tl_searcher *self = batch.items; self < batch.end; self++, slots++)
        *self = searcher_at(world, *slots);
    find_hits(&batch);
    tl_test_hits(&batch);
}
