#include "rules/focus_updates.h"

void tl_queue_focus_update(tl_world *world, tl_interactor *interactor)
{
    if (!interactor->focus_dirty)
        TL_APPEND(&world->heap, world->rules.dirty_interactors) = interactor->sensor.base.entity;
    interactor->focus_dirty = true;
}

void tl_mark_focus_dirty(tl_world *world, tl_interactor *interactor)
{
    interactor->cache.is_valid = false;
    tl_queue_focus_update(world, interactor);
}

void tl_mark_target_changed(tl_world *world, tl_interactor *interactor, tl_entity *target)
{
    tl_focus_cache *cache = &interactor->cache;
    cache->is_valid &= !cache->changed || cache->changed == target;
    cache->changed = target;
    tl_queue_focus_update(world, interactor);
}

void tl_mark_focus_dirty_around(tl_world *world, const tl_entity *target)
{
    TL_EACH_LINKED (tl_presence, presence, target->presences, in_entity)
        if (tl_is_area(presence->sensor))
            tl_mark_focus_dirty(world, (tl_interactor *)presence->sensor);
}

void tl_recheck_seen_candidates(tl_world *world, tl_entities tree)
{
    TL_EACH (entity, tree) {
        tl_mark_focus_dirty_around(world, *entity);
        if (tl_interactor_of(*entity))
            tl_mark_focus_dirty(world, tl_interactor_of(*entity));
    }
}

/* Angle, sight, distance and conditions can change without a crossing. */
bool tl_target_needs_poll(const tl_world *world, const tl_interactor *interactor,
                          const tl_entity *target)
{
    const tl_interactor_def *def = &interactor->sensor.base.spec->interactor;
    return def->has_max_angle || def->blocked_by.count || tl_solids_can_hide_from(world, def) ||
           def->prefer == TL_PREFER_NEAREST || tl_interactable_def_of(target)->focus_when.count > 0;
}

void tl_poll_interactor(tl_world *world, tl_interactor *interactor)
{
    if (!interactor->polled)
        TL_APPEND(&world->heap, world->rules.polled_interactors) = interactor->sensor.base.entity;
    interactor->polled = true;
}

/* The table's order has no effect, because polled interactors are updated oldest first. */
void tl_poll_all_candidates(tl_world *world)
{
    uint32_t cursor = 0;
    for (const tl_presence *presence;
         (presence = tl_table_next(&world->rules.contacts.presences, &cursor));) {
        tl_interactor *interactor = (tl_interactor *)presence->sensor;
        if (presence->candidate && tl_target_needs_poll(world, interactor, presence->entity))
            tl_poll_interactor(world, interactor);
    }
}

enum { LOOK_AHEAD = 3, PREFETCH_STAGES = 4 };

static void check_expiry(const tl_world *world, tl_interactor *interactor)
{
    interactor->cache.is_expired = !tl_focus_cache_holds(world, interactor);
}

/* Each stage follows the pointers that the one before it has fetched, a few interactors earlier. */
TL_PREFETCHER void prefetch_update(const tl_world *world, const tl_entity *entity, int stage)
{
    const tl_interactor *interactor = tl_interactor_state(entity);
    if (stage == 0) {
        tl_prefetch(interactor, sizeof *interactor);
        __builtin_prefetch(tl_motion_of(world, entity));
        return;
    }
    const tl_presence *presence = TL_FIRST(interactor->sensor.presences, tl_presence, in_sensor);
    if (!interactor->cache.is_expired || !presence)
        return;
    if (stage == 1) {
        tl_prefetch(presence, sizeof *presence);
        tl_prefetch(entity, sizeof *entity);
    } else if (stage == 2) {
        tl_prefetch(presence->entity, sizeof *presence->entity);
        tl_prefetch(interactor->sensor.area, sizeof(tl_shape));
        tl_prefetch(entity->extras, offsetof(tl_entity_extras, near_solids));
        tl_prefetch(entity->hierarchy, sizeof(tl_hierarchy_node));
    } else {
        tl_prefetch(tl_interactable_state(presence->entity), sizeof(tl_interactable));
        __builtin_prefetch(tl_motion_of(world, presence->entity));
    }
}

void tl_update_dirty_focus(tl_world *world)
{
    tl_entities *waiting = &world->rules.dirty_interactors;
    while (waiting->count > 0) {
        uint32_t count = waiting->count;
        TL_SORT(world->scratch, *waiting, tl_entity_is_older);
        for (uint32_t i = 0; i < count; i++) {
            for (int stage = 0; stage < PREFETCH_STAGES; stage++) {
                uint32_t ahead = i + (PREFETCH_STAGES - stage) * LOOK_AHEAD;
                if (ahead >= count)
                    continue;
                if (stage == 1) /* the later stages skip an interactor whose cache holds */
                    check_expiry(world, tl_interactor_state(waiting->items[ahead]));
                prefetch_update(world, waiting->items[ahead], stage);
            }
            tl_interactor *interactor = tl_interactor_state(waiting->items[i]);
            interactor->focus_dirty = false;
            tl_update_focus(world, interactor);
        }
        waiting->count -= count;
        memmove(waiting->items, waiting->items + count, waiting->count * sizeof *waiting->items);
    }
    world->rules.focus_pass++;
}

void tl_poll_interactors(tl_world *world)
{
    const tl_entities polled = world->rules.polled_interactors;
    for (uint32_t i = 0; i < polled.count; i++) {
        if (i + 4 * LOOK_AHEAD < polled.count)
            tl_prefetch(&polled.items[i + 4 * LOOK_AHEAD]->slot,
                        offsetof(tl_entity, name) - offsetof(tl_entity, slot));
        if (i + 2 * LOOK_AHEAD < polled.count)
            tl_prefetch(tl_interactor_state(polled.items[i + 2 * LOOK_AHEAD]),
                        sizeof(tl_interactor));
        tl_interactor *interactor = tl_interactor_state(polled.items[i]);
        interactor->polled = false;
        /* Only judging all targets shows whether any still needs polling. */
        interactor->cache.is_expired |= interactor->cache.is_partial || interactor->cache.changed;
        tl_queue_focus_update(world, interactor);
    }
    world->rules.polled_interactors.count = 0;
    tl_update_dirty_focus(world);
}
