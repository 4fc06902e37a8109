/* From a batch of roused entities to the pairs that they are in.
 *
 * The work is waiting for memory, not arithmetic. So each step runs over the whole batch, and asks
 * for what the next step will read. */
#include "space/space.h"

/* A roused entity. */
typedef struct seeker {
    tl_entity *entity;
    const tl_entity_motion *motion;
    double leash;
    uint32_t pieces; /* of its path that were searched for, besides the last */
} seeker;

/* A pair to be tested. */
typedef struct tl_candidate_pair {
    seeker *seeker;
    tl_entity *other;
    tl_sensor *sensor;
    const tl_contact *contact;
    tl_volume_kind volume; /* the other's */
} tl_candidate_pair;

typedef struct batch {
    tl_thread_state *lane;
    const tl_world *world;
    seeker seekers[TL_SEARCH_BATCH];
    bool repeats; /* some probes may hit one entity twice */
} batch;

/* A probe's tag is its seeker, and the index that it looks in. */
enum { TAGS_A_SEEKER = 8 };

static tl_entity *fetch(const tl_world *world, uint32_t slot)
{
    return tl_entity_prefetch(world, slot, offsetof(tl_entity, serial));
}

static void probe(batch *b, seeker *s, const tl_shape *shape, tl_volume_kind volume)
{
    tl_thread_state *lane = b->lane;
    const tl_spatial_index *index = &b->world->space.indexes[volume];
    if (!index->grid.occupied_levels)
        return;
    tl_cover_path(&lane->heap, b->world, s->entity, shape, &index->grid, &lane->boxes);
    uint32_t tag = (uint32_t)(s - b->seekers) * TAGS_A_SEEKER + volume;
    TL_EACH (box, lane->boxes)
        TL_APPEND(&lane->heap, lane->search.queries) = (tl_grid_query){*box, &index->grid, tag};
    s->pieces += lane->boxes.count - 1;
    b->repeats |= lane->boxes.count > 1 || index->path_proxies.count > 0;
}

TL_PREFETCHER void fetch_sensors(const seeker *s)
{
    tl_prefetch(s->entity->components[TL_TRIGGER], sizeof(tl_sensor));
    tl_prefetch(s->entity->components[TL_INTERACTOR], sizeof(tl_sensor));
}

TL_PREFETCHER void fetch_areas(const seeker *s)
{
    for (tl_component component = TL_TRIGGER; component <= TL_INTERACTOR; component++) {
        const tl_sensor *sensor = (const tl_sensor *)s->entity->components[component];
        if (!sensor)
            continue;
        tl_prefetch(sensor->area, sizeof *sensor->area);
        tl_prefetch(TL_CONTAINER_OF(sensor->contacts.first, tl_contact, in_sensor),
                    sizeof(tl_contact));
    }
}

static void send_probes(batch *b, seeker *s)
{
    const tl_entity *entity = s->entity;
    unsigned volumes = s->motion->volumes;
    if (volumes & TL_COLLIDER_BIT ||
        (volumes & TL_TRIGGER_COLLIDER_BIT && b->world->space.any_hits_triggers))
        probe(b, s, &entity->shape, TL_VOLUME_TRIGGER);
    if (volumes & TL_INTERACTABLE_BIT)
        probe(b, s, &entity->shape, TL_VOLUME_AREA);
    if (volumes & TL_TRIGGER_BIT) {
        const tl_shape *shape = tl_volume_shape(entity, TL_VOLUME_TRIGGER);
        probe(b, s, shape, TL_VOLUME_COLLIDER);
        if (entity->components[TL_TRIGGER]->spec->trigger.filter.hits_triggers)
            probe(b, s, shape, TL_VOLUME_TRIGGER_COLLIDER);
    }
    if (volumes & TL_AREA_BIT)
        probe(b, s, tl_volume_shape(entity, TL_VOLUME_AREA), TL_VOLUME_INTERACTABLE);
    tl_prefetch(TL_CONTAINER_OF(entity->contacts.first, tl_contact, in_collider),
                sizeof(tl_contact));
}

static uint64_t order_of(tl_grid_hit hit)
{
    return (uint64_t)hit.tag << 32 | hit.slot;
}

/* Shell sort: the hits are in order of tag already, and a lane has no arena to merge in. */
static void drop_repeats(tl_grid_search *search)
{
    tl_grid_hit *hits = search->hits.items;
    uint32_t count = search->hits.count, kept = 0;
    for (uint32_t gap = count / 16 + 1; gap > 0; gap = gap == 2 ? 1 : gap * 5 / 11) {
        for (uint32_t i = gap; i < count; i++) {
            tl_grid_hit hit = hits[i];
            uint32_t at = i;
            for (; at >= gap && order_of(hits[at - gap]) > order_of(hit); at -= gap)
                hits[at] = hits[at - gap];
            hits[at] = hit;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        if (kept == 0 || order_of(hits[i]) != order_of(hits[kept - 1]))
            hits[kept++] = hits[i];
    search->hits.count = kept;
}

/* A short step costs what anybody's would in that place, so only long paths are counted. */
static void count_costs(const batch *b, const seeker *end)
{
    tl_thread_state *lane = b->lane;
    uint32_t hits[TL_SEARCH_BATCH] = {0};
    TL_EACH (hit, lane->search.hits)
        hits[hit->tag / TAGS_A_SEEKER]++;
    for (const seeker *s = b->seekers; s < end; s++) {
        const tl_entity_path *trip = s->entity->path;
        uint64_t legs = trip ? (uint64_t)(trip->track.last - trip->track.first) : 1;
        if (s->pieces > 0)
            TL_APPEND(&lane->heap, lane->costs) =
                (tl_search_cost){s->entity, s->pieces + hits[s - b->seekers] * legs};
    }
}

static void match_hits(batch *b)
{
    tl_thread_state *lane = b->lane;
    TL_EACH (hit, lane->search.hits)
        TL_APPEND(&lane->heap, lane->candidates) =
            (tl_candidate_pair){&b->seekers[hit->tag / TAGS_A_SEEKER], fetch(b->world, hit->slot),
                                .volume = hit->tag % TAGS_A_SEEKER};
}

static void match_contacts_in(batch *b, seeker *s, tl_component component)
{
    tl_sensor *sensor = (tl_sensor *)s->entity->components[component];
    TL_EACH_LINKED (tl_contact, contact, sensor->contacts, in_sensor)
        TL_APPEND(&b->lane->heap, b->lane->candidates) = (tl_candidate_pair){
            s, fetch(b->world, contact->collider_slot), sensor, contact, TL_VOLUME_COLLIDER};
}

/* A contact is tested wherever its two have gone. */
static void match_contacts(batch *b, seeker *s)
{
    TL_EACH_LINKED (tl_contact, contact, s->entity->contacts, in_collider) {
        __builtin_prefetch(contact->sensor);
        TL_APPEND(&b->lane->heap, b->lane->candidates) = (tl_candidate_pair){
            s, fetch(b->world, contact->sensor_slot), contact->sensor, contact, TL_VOLUME_TRIGGER};
    }
    if (s->motion->volumes & TL_TRIGGER_BIT)
        match_contacts_in(b, s, TL_TRIGGER);
    if (s->motion->volumes & TL_AREA_BIT)
        match_contacts_in(b, s, TL_INTERACTOR);
}

static void find_sensor(tl_candidate_pair *match)
{
    const tl_entity *owner = match->volume <= TL_VOLUME_AREA ? match->other : match->seeker->entity;
    bool is_area = match->volume == TL_VOLUME_AREA || match->volume == TL_VOLUME_INTERACTABLE;
    match->sensor = (tl_sensor *)owner->components[is_area ? TL_INTERACTOR : TL_TRIGGER];
    tl_prefetch(match->sensor, sizeof(tl_sensor));
}

static tl_safe_distance_limit *cut_leash(tl_thread_state *lane, uint32_t slot, double leash)
{
    tl_safe_distance_limit *cut = &TL_APPEND(&lane->heap, lane->limits);
    *cut = (tl_safe_distance_limit){.slot = slot, .safe_distance = (float)(leash * (1 - 1e-6))};
    return cut;
}

/* Clearance cannot grow faster than the entity travels, so after a short leash it is no use looking
 * far for the next. */
static uint8_t caution_for(const seeker *s)
{
    float longest = s->motion->safe_distance * (float)(1 << s->motion->halvings);
    float useful = (float)s->leash * 1.5F + longest / TL_SAFE_DISTANCE_MAX_STEPS;
    return (useful < longest / 2) + (useful < longest / 4) + (useful < longest / 8);
}

/* The seeker's contacts are in the cache, and the other's are not. */
static bool is_known(const tl_world *world, const tl_candidate_pair *match,
                     const tl_entity *collider)
{
    if (collider == match->seeker->entity)
        return tl_contact_find(world, match->sensor, collider);
    int patience = 4;
    TL_EACH_LINKED (tl_contact, contact, match->sensor->contacts, in_sensor)
        if (contact->collider == collider || --patience == 0)
            return patience > 0 || tl_contact_find(world, match->sensor, collider);
    return false;
}

static void test(const batch *b, const tl_candidate_pair *match)
{
    seeker *s = match->seeker;
    const tl_world *world = b->world;
    const tl_contact *contact = match->contact;
    bool as_collider = match->volume <= TL_VOLUME_AREA;
    tl_entity *collider = as_collider ? s->entity : match->other;
    const tl_entity_motion *motion = tl_motion_of(world, match->other);
    /* Where both are roused, the pair is the collider's. */
    if (!as_collider && motion->dirty)
        return;
    if (contact
            ? contact->state == TL_CONTACT_LINGERING
            : is_known(world, match, collider) || tl_ignore_cause(world, match->sensor, collider))
        return;

    double clearance = tl_sweep_pair(b->lane, world, match->sensor, collider,
                                     tl_exit_margin(match->sensor, contact), contact != NULL);
    /* The two share their clearance: the other keeps its leash, up to a half. */
    double theirs = motion->safe_distance;
    if (theirs > 0 && theirs > clearance / 2 && theirs > clearance - s->leash) {
        theirs = clearance - tl_min(s->leash, clearance / 2);
        cut_leash(b->lane, match->other->slot, theirs);
    }
    s->leash = tl_min(s->leash, clearance - theirs);
}

void tl_search_batch(tl_thread_state *lane, const tl_world *world, const uint32_t *slots,
                     uint32_t count)
{
    batch b;
    b.lane = lane;
    b.world = world;
    b.repeats = false;
    seeker *end = b.seekers + count;
    for (seeker *s = b.seekers; s < end; s++, slots++)
        *s = (seeker){fetch(world, *slots), &world->entities.motions.items[*slots], 0, 0};
    for (const seeker *s = b.seekers; s < end; s++)
        fetch_sensors(s);
    for (const seeker *s = b.seekers; s < end; s++)
        fetch_areas(s);
    for (seeker *s = b.seekers; s < end; s++) {
        s->leash = s->motion->safe_distance;
        send_probes(&b, s);
    }
    tl_grid_search_run(&lane->heap, &lane->search);
    if (b.repeats)
        drop_repeats(&lane->search);
    if (b.repeats && world->costs.list.count > 0)
        count_costs(&b, end);

    lane->candidates.count = 0;
    match_hits(&b);
    for (seeker *s = b.seekers; s < end; s++)
        match_contacts(&b, s);
    for (uint32_t i = 0; i < lane->search.hits.count; i++)
        find_sensor(&lane->candidates.items[i]);
    TL_EACH (match, lane->candidates)
        test(&b, match);
    for (const seeker *s = b.seekers; s < end; s++) {
        tl_safe_distance_limit *cut = cut_leash(lane, s->entity->slot, s->leash);
        cut->halvings = caution_for(s);
        cut->from_own_search = true;
        cut->was_overlap_test = s->entity->needs_overlap_test;
    }
}
