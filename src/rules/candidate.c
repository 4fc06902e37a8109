/* Decides whether an interactable is a candidate for an interactor's focus. */
#include "rules/rules.h"

/* A line of sight stops this many metres short, so that a wall does not hide its own switch. */
#define SIGHT_GAP 0.003

bool tl_is_used(const tl_interactable *interactable, const char *object)
{
    return interactable->used || (object && tl_atom_set_contains(&interactable->used_by, object));
}

void tl_mark_used(tl_world *world, tl_interactable *interactable, const char *object)
{
    const tl_interactable_def *def = &interactable->base.spec->interactable;
    interactable->used |= def->single_use || def->destroy;
    if (def->once_per_object && object)
        tl_atom_set_add(&world->atoms, &interactable->used_by, object);
}

tl_vec3 tl_area_centre(const tl_world *world, const tl_interactor *interactor)
{
    tl_pose pose = tl_pose_now(world, interactor->sensor.base.entity);
    tl_bounds bounds = tl_shape_bounds(interactor->sensor.area, pose.rot);
    return tl_add(pose.pos, tl_scale(tl_add(bounds.min, bounds.max), 0.5));
}

static tl_vec3 seen_from_above(tl_vec3 direction, tl_up_axis up)
{
    *(up == TL_UP_Y ? &direction.y : &direction.z) = 0;
    return direction;
}

static bool is_ahead(const tl_world *world, const tl_entity *self, const tl_entity *target,
                     double max_angle)
{
    tl_up_axis up = world->settings.up;
    tl_pose pose = tl_pose_now(world, self);
    tl_vec3 forward = seen_from_above(tl_forward(pose.rot, up), up);
    tl_vec3 toward = seen_from_above(tl_sub(tl_pose_now(world, target).pos, pose.pos), up);
    double sine, cosine;
    tl_sincos_degrees(max_angle, &sine, &cosine);
    return tl_dot(forward, toward) >= cosine * tl_length(forward) * tl_length(toward) - 1e-7;
}

static bool is_part_of(const tl_entity *entity, const tl_entity *whole)
{
    while (entity && entity != whole)
        entity = tl_parent_of(entity);
    return entity;
}

static void record_hit(void *hit, double time)
{
    (void)time;
    *(bool *)hit = true;
}

/* Returns the oldest collider in the way, so that the index's order cannot affect the result. */
static const tl_entity *find_blocker(tl_world *world, const tl_interactor *interactor,
                                     const tl_entity *target)
{
    tl_vec3 eye = tl_area_centre(world, interactor);
    tl_vec3 line = tl_sub(tl_pose_now(world, target).pos, eye);
    double length = tl_length(line);
    if (length <= SIGHT_GAP)
        return NULL;
    line = tl_scale(line, 1 - SIGHT_GAP / length);

    tl_shape point;
    tl_shape_create(&(tl_shape_def){.kind = TL_SHAPE_POINT}, (tl_vec3){1, 1, 1}, world->settings.up,
                    &world->heap_allocator, &point, NULL);
    const tl_component_state *state = &interactor->sensor.base;
    const tl_body ray = {&point, {eye, TL_QUAT_IDENTITY}};
    const tl_entity *blocker = NULL;
    const tl_grid_search *near = tl_colliders_near_line(world, eye, tl_add(eye, line));
    world->costs.work += near->hits.count;
    TL_EACH (found, near->hits) {
        const tl_entity *wall = tl_entity_at(world, found->slot);
        if (!tl_has_layer(&state->spec->blockers, wall) || wall->object == state->entity->object ||
            is_part_of(wall, target) || (blocker && blocker->serial < wall->serial))
            continue;
        bool hit = false;
        const tl_body body = {&wall->shape, tl_pose_now(world, wall)};
        tl_sweep_run(&(tl_sweep){&body, &ray, line, .crossed = record_hit, .context = &hit});
        blocker = hit ? wall : blocker;
    }
    return blocker;
}

static tl_filter_result check_view_and_conditions(tl_world *world, const tl_interactor *interactor,
                                                  tl_entity *target)
{
    const tl_component_state *state = &interactor->sensor.base;
    const tl_interactor_def *def = &state->spec->interactor;
    if (def->has_max_angle && !is_ahead(world, state->entity, target, def->max_angle))
        return (tl_filter_result){.cause = TL_CAUSE_ANGLE};
    const tl_entity *blocker =
        def->blocked_by.count ? find_blocker(world, interactor, target) : NULL;
    if (blocker)
        return (tl_filter_result){TL_CAUSE_BLOCKED, blocker->name};

    tl_texts conditions = tl_interactable_def_of(target)->focus_when;
    const char *failed =
        tl_failing_interaction_condition(world, conditions, TL_EVENT_FOCUS, interactor, target);
    return (tl_filter_result){failed ? TL_CAUSE_CONDITION : TL_CAUSE_NONE, failed};
}

tl_filter_result tl_evaluate_candidate(tl_world *world, const tl_interactor *interactor,
                                       tl_entity *target, bool force)
{
    const tl_component_state *state = &interactor->sensor.base;
    const tl_interactable *interactable = tl_interactable_state(target);
    world->costs.work += TL_WORK_PER_CANDIDATE;
    if (!tl_is_on(state) || !(tl_is_on(&interactable->base) || target->despawning))
        return (tl_filter_result){.cause = TL_CAUSE_DISABLED};
    if (tl_is_used(interactable, state->entity->object->name))
        return (tl_filter_result){.cause = TL_CAUSE_USED};

    const tl_presence *presence = tl_presence_find(world, &interactor->sensor, target);
    if (!target->despawning && (force || (presence && presence->forced)))
        return (tl_filter_result){0};
    if (target->despawning || !presence || presence->collider_count == 0)
        return (tl_filter_result){.cause = TL_CAUSE_DISTANCE};
    if (presence->dropped)
        return (tl_filter_result){.cause = TL_CAUSE_DROPPED};
    return check_view_and_conditions(world, interactor, target);
}

const char *tl_failing_interaction_condition(tl_world *world, tl_texts conditions,
                                             tl_event_kind kind, const tl_interactor *interactor,
                                             tl_entity *target)
{
    if (conditions.count == 0)
        return NULL;
    tl_event event = tl_interaction_event(kind, interactor, target);
    event.tick = world->tick;
    tl_reaction_context context = {target, interactor->sensor.base.entity->object, .target = target,
                                   .event = &event};
    return tl_failing_condition(world, conditions, &context);
}
