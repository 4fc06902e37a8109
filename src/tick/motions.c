/* The phases of a tick that run each entity's `motion`, and announce what it does. */
#include "commands/change.h"
#include "tick/tick.h"

/* The list's entities need no retaining: one is freed only in the tick after its despawn. */
static void plan_interrupted(tl_world *world)
{
    tl_entities *waiting = &world->movers.to_plan;
    tl_sort_unique(world, waiting);
    TL_EACH (entity, *waiting) {
        const tl_mover *mover = tl_mover_of(world, *entity);
        if (!mover || !mover->is_interrupted)
            continue;
        bool was_described = tl_mover_is_active(mover) || mover->is_outdated;
        tl_mover_plan(world, *entity, 0);
        if (was_described || tl_mover_is_active(mover))
            tl_announce_appearance(world, TL_EVENT_CONFIGURED, *entity);
    }
    waiting->count = 0;
}

static tl_status set_scale(tl_world *world, tl_entity *entity, tl_vec3 scale, tl_error *err)
{
    tl_value patch = TL_MAP_OF(world->scratch, {"scale", tl_vector(world->scratch, scale)});
    tl_entity_change change = {world,
                               entity,
                               tl_parent_of(entity),
                               patch,
                               tl_patch_effects_of(&patch),
                               tl_with_descendants(world, entity),
                               .literal = true,
                               .is_step_of_motion = true};
    tl_status status = tl_entity_change_prepare(&change, err);
    if (status == TL_OK)
        tl_entity_change_apply(&change, 0);
    return status;
}

static void step_scale(tl_world *world, tl_entity *entity)
{
    tl_mover *mover = tl_mover_of(world, entity);
    double end = (double)world->tick;
    bool arrives = end >= mover->scale_ends;
    tl_vec3 scale =
        arrives ? mover->def.scale_to
                : tl_lerp(mover->scale_from, mover->def.scale_to,
                          (end - mover->planned_at) / (mover->scale_ends - mover->planned_at));
    tl_error err;
    tl_status status = set_scale(world, entity, scale, &err);
    mover->is_scaling = status == TL_OK && !arrives;
    if (status != TL_OK) {
        tl_report_error(world, entity, status, "its `scale_to` has stopped: %s", err.message);
        tl_announce_appearance(world, TL_EVENT_CONFIGURED, entity);
    } else if (arrives) {
        TL_APPEND(&world->heap, world->movers.arrivals) =
            (tl_arrival){entity, .time = tl_max(mover->scale_ends - (end - 1), 0)};
    }
}

static void step_scales(tl_world *world)
{
    tl_entities scaling = {0};
    TL_EACH (mover, world->movers.list)
        if (mover->is_scaling && !mover->is_paused)
            TL_APPEND_IN(world->scratch, scaling) = tl_entity_at(world, mover->slot);
    world->movers.may_be_scaling = scaling.count > 0;
    tl_sort_unique(world, &scaling);
    TL_EACH (entity, scaling) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        step_scale(world, *entity);
        tl_arena_rewind(world->scratch, mark);
    }
}

void tl_begin_motions(tl_world *world)
{
    plan_interrupted(world);
    if (world->movers.may_be_scaling)
        step_scales(world);
    if (world->movers.may_be_active)
        tl_run_movers(world);
}

static bool is_earlier(const void *first, const void *second)
{
    const tl_arrival *a = first, *b = second;
    return a->time != b->time ? a->time < b->time : a->entity->serial < b->entity->serial;
}

void tl_announce_arrivals(tl_world *world)
{
    if (world->movers.arrivals.count == 0)
        return;
    TL_SORT(world->scratch, world->movers.arrivals, is_earlier);
    TL_EACH (arrival, world->movers.arrivals) {
        tl_entity *entity = arrival->entity;
        if (entity->despawning || arrival->is_missed)
            continue;
        tl_event event = {TL_EVENT_ARRIVED, .index = arrival->point,
                          .at = (double)tl_instant(arrival->time) / TL_INSTANTS};
        tl_emit_entity_event(world, entity, &event);
        const tl_mover *mover = tl_mover_of(world, entity);
        if (mover && mover->on_arrive)
            tl_run_reaction(world, mover->on_arrive->controller.on_activate,
                            &(tl_reaction_context){entity, .subject = entity,
                                                   .spec = mover->on_arrive, .event = &event});
    }
    world->movers.arrivals.count = 0;
    tl_update_dirty_focus(world);
}
