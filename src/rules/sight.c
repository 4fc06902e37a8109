/* Decides whether an interactor, or a trigger with `sight`, can see a collider. */
#include "rules/rules.h"
#include "rules/view_slack.h"

/* A collider is seen if one of these samples is: its nearest point, its middle, or its points that
 * are nearest to the eight corners of a box just inside its bounds. */
enum { NEAREST_SAMPLE, MIDDLE_SAMPLE, FIRST_CORNER_SAMPLE, SAMPLE_COUNT = FIRST_CORNER_SAMPLE + 8 };
#define CORNER_FRACTION 0.9

static int sample_count(const tl_body *body)
{
    return body->shape->kind == TL_SHAPE_POINT ? 1 : SAMPLE_COUNT;
}

static tl_vec3 sample_point(const tl_body *body, int sample, tl_vec3 eye)
{
    if (sample == NEAREST_SAMPLE && body->shape->kind != TL_SHAPE_POINT)
        return tl_nearest_point(body, eye);
    tl_vec3 local = body->shape->offset;
    if (sample >= FIRST_CORNER_SAMPLE) {
        int corner = sample - FIRST_CORNER_SAMPLE;
        tl_vec3 signs = {corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1};
        local =
            tl_add(local, tl_mul_components(body->shape->half, tl_scale(signs, CORNER_FRACTION)));
    }
    return tl_nearest_point(body, tl_point_in_pose(body->pose, local));
}

tl_vec3 tl_sensor_centre(const tl_world *world, const tl_sensor *sensor, const tl_rewind *rewind)
{
    tl_pose pose = tl_seen_pose(world, rewind, sensor->base.entity);
    tl_bounds bounds = tl_shape_bounds(tl_sensor_shape(sensor), pose.rot);
    return tl_add(pose.pos, tl_scale(tl_add(bounds.min, bounds.max), 0.5));
}

/* A level may be one object, whose walls and floor are no part of a guard that stands in it. So
 * apart from a player, the viewer is the nearest entity with a body, from the sensor upward. */
static const tl_entity *viewer_of(const tl_sensor *sensor)
{
    const tl_entity *entity = sensor->base.entity, *object = entity->object;
    if (tl_is_player(object))
        return object;
    while (entity != object && tl_parent_of(entity) && !tl_is_body_shape(entity))
        entity = tl_parent_of(entity);
    /* An interactor without any collider, such as a hand, looks from its object's body. */
    bool uses_object = tl_is_area(sensor) && !tl_body_of(sensor->base.entity);
    return tl_is_body_shape(entity) || uses_object ? entity : sensor->base.entity;
}

/* Only a player's core is sure to be on the right side of a wall. So if the middle of its body has
 * poked through one, as when it crouches under a beam, it looks from the core. */
tl_vec3 tl_eye_of(tl_world *world, const tl_entity *viewer, const tl_sensor *sensor,
                  const tl_rewind *rewind)
{
    tl_entity *actor = viewer->object;
    const tl_entity *body = tl_body_of(viewer);
    tl_vec3 eye = body     ? tl_point_in_pose(tl_seen_pose(world, rewind, body), body->shape.offset)
                  : sensor ? tl_sensor_centre(world, sensor, rewind)
                           : tl_seen_pose(world, rewind, viewer).pos;
    if (!tl_is_player(actor))
        return eye;
    tl_vec3 core =
        tl_point_in_pose(tl_seen_pose(world, rewind, actor), tl_core_of(world, actor).offset);
    const tl_view view = {actor, .object = actor, .solids = TL_ALL_SOLIDS, .rewind = rewind};
    return tl_find_blocker(world, &view, core, eye, true) ? core : eye;
}

/* Names what hides the first body's nearest point, if every sample of all is hidden. */
static tl_filter_result check_samples(tl_world *world, const tl_sensor *sensor, const tl_view *view,
                                      const tl_body *bodies, uint32_t count)
{
    tl_vec3 eye = tl_eye_of(world, view->viewer, sensor, view->rewind);
    const tl_entity *first = NULL;
    for (const tl_body *body = bodies; body < bodies + count; body++) {
        for (int sample = 0; sample < sample_count(body); sample++) {
            const tl_entity *blocker = tl_find_blocker(
                world, view, eye, sample_point(body, sample, eye), sample_count(body) > 1);
            if (!blocker)
                return (tl_filter_result){0};
            first = first ? first : blocker;
        }
    }
    return (tl_filter_result){first ? TL_CAUSE_BLOCKED : TL_CAUSE_NONE, tl_name_of(first)};
}

/* The angle has one more sample: the point nearest to the far side of the area, straight ahead. It
 * finds a long counter that runs past the player at a slant. */
static tl_vec3 far_side_of(const tl_sensor *sensor, tl_pose pose)
{
    tl_up_axis up = sensor->area->up;
    tl_vec3 forward = tl_horizontal(tl_forward(pose.rot, up), up),
            half = tl_horizontal(sensor->area->half, up);
    return tl_add(pose.pos, tl_scale(forward, tl_max(tl_max(half.x, half.y), half.z)));
}

static tl_vec3 angle_sample(const tl_body *body, int sample, tl_vec3 eye, tl_vec3 far_side)
{
    return sample < sample_count(body) ? sample_point(body, sample, eye)
                                       : tl_nearest_point(body, far_side);
}

static bool is_any_sample_ahead(const tl_world *world, const tl_sensor *sensor, tl_pose pose,
                                const tl_look *look)
{
    tl_up_axis up = world->settings.up;
    tl_vec3 forward = tl_horizontal(tl_forward(pose.rot, up), up),
            far_side = far_side_of(sensor, pose);
    double sine, cosine;
    tl_sincos_degrees(sensor->base.spec->interactor.max_angle, &sine, &cosine);
    for (const tl_body *body = look->bodies; body < look->bodies + look->count; body++) {
        for (int sample = sample_count(body); sample >= 0; sample--) {
            tl_vec3 toward =
                tl_horizontal(tl_sub(angle_sample(body, sample, pose.pos, far_side), pose.pos), up);
            if (tl_dot(forward, toward) >= cosine * tl_length(forward) * tl_length(toward) - 1e-7)
                return true;
        }
    }
    return false;
}

static tl_entities colliders_in_area(tl_world *world, const tl_sensor *area, tl_entity *target)
{
    if (!target->hierarchy) { /* its presence is in the cache, and its contact is not */
        const tl_presence *presence = tl_presence_find(world, area, target);
        tl_entity **only = tl_arena_alloc(world->scratch, sizeof *only);
        *only = target;
        return (tl_entities){only, presence && presence->collider_count > 0, 1};
    }
    tl_entities tree = tl_with_descendants(world, target), colliders = {tree.items, 0, tree.count};
    TL_EACH (entity, tree) {
        const tl_contact *contact = tl_contact_find(world, area, *entity);
        if (contact && contact->presence && contact->presence->entity == target)
            colliders.items[colliders.count++] = *entity;
    }
    return colliders;
}

tl_entities tl_colliders_seen_in_area(tl_world *world, const tl_sensor *area, tl_entity *target,
                                      const tl_rewind *rewind)
{
    const tl_body volume = {area->area, tl_seen_pose(world, rewind, area->base.entity)};
    tl_entities tree = tl_with_descendants(world, target), colliders = {tree.items, 0, tree.count};
    world->costs.work += tree.count;
    TL_EACH (entity, tree) {
        if (!tl_collider_is_active(world, area, *entity) ||
            tl_interactable_entity_of(*entity) != target || tl_ignore_cause(world, area, *entity) ||
            tl_filter_collider(world, area, *entity).cause ||
            !(rewind->is_carried || tl_has_moved_since(world, rewind, *entity)))
            continue;
        const tl_body body = tl_seen_body(world, rewind, *entity);
        if (tl_distance(&volume, &body) == 0)
            colliders.items[colliders.count++] = *entity;
    }
    return colliders;
}

tl_vec3 tl_nearest_point_in_area(tl_world *world, const tl_interactor *interactor,
                                 tl_entity *target, tl_vec3 point)
{
    tl_entities colliders = colliders_in_area(world, &interactor->sensor, target);
    tl_vec3 best = tl_pose_now(world, target).pos; /* for a target that was focused by force */
    TL_EACH (collider, colliders) {
        tl_vec3 nearest =
            tl_nearest_point(&(tl_body){&(*collider)->shape, tl_pose_now(world, *collider)}, point);
        if (collider == colliders.items ||
            tl_length(tl_sub(nearest, point)) < tl_length(tl_sub(best, point)))
            best = nearest;
    }
    return best;
}

bool tl_solids_can_hide_from(const tl_world *world, const tl_interactor_def *def)
{
    bool is_empty_list = def->blocked_by.items && def->blocked_by.count == 0;
    return world->space.solid_count > 0 && !is_empty_list;
}

/* Samples turn with their collider, which may spin unnoticed unless it is fixed or summarised. */
static void rely_on_samples(const tl_world *world, tl_view_slack *slack, tl_entities colliders)
{
    TL_EACH (collider, colliders)
        slack->is_volatile |=
            !tl_motion_of(world, *collider)->has_summary && !tl_is_fixed(*collider);
}

static tl_quick_answer judge_angle_by_samples(const tl_sensor *sensor, const tl_look *look,
                                              tl_pose pose)
{
    const tl_body *body = look->bodies;
    if (look->count != 1 || body->shape->detail || !tl_is_yaw_only(pose.rot, body->shape->up))
        return TL_NOT_SURE;
    tl_vec3 samples[SAMPLE_COUNT + 1], far_side = far_side_of(sensor, pose);
    int count = sample_count(body) + 1;
    for (int sample = 0; sample < count; sample++)
        samples[sample] = angle_sample(body, sample, pose.pos, far_side);
    return tl_is_any_surely_ahead(look, pose, sensor->base.spec->interactor.max_angle, samples,
                                  count, far_side);
}

static bool is_ahead(const tl_world *world, const tl_sensor *sensor, const tl_look *look,
                     tl_entities colliders, const tl_rewind *rewind)
{
    tl_pose pose = tl_seen_pose(world, rewind, sensor->base.entity);
    if (!look->slack)
        return is_any_sample_ahead(world, sensor, pose, look);
    tl_quick_answer answer =
        tl_is_surely_ahead(look, pose, sensor->base.spec->interactor.max_angle);
    if (answer == TL_NOT_SURE) {
        rely_on_samples(world, look->slack, colliders);
        answer = judge_angle_by_samples(sensor, look, pose);
    }
    if (answer != TL_NOT_SURE)
        return answer == TL_SURELY;
    look->slack->angle = 0;
    return is_any_sample_ahead(world, sensor, pose, look);
}

/* The two places that tl_eye_of may choose, whether or not the object is a player yet. Returns
 * false if they are not fixed points of the object. */
static bool find_eyes(const tl_world *world, const tl_entity *viewer, tl_vec3 eyes[2])
{
    const tl_entity *body = tl_body_of(viewer);
    if (!body || viewer != viewer->object || tl_carrier_of(viewer))
        return false;
    const tl_last_core *last = &tl_extras_of(viewer)->last_core;
    tl_vec3 core = tl_defined_core(viewer).offset;
    tl_pose pose = tl_pose_now(world, viewer);
    eyes[0] =
        tl_point_in_pose(body == viewer ? pose : tl_pose_now(world, body), body->shape.offset);
    eyes[1] = tl_point_in_pose(pose, core);
    return !last->is_set || tl_vec3_equal(last->offset, core);
}

static tl_filter_result use_last_sight(tl_view_slack *slack)
{
    const tl_sight_verdict *verdict = &slack->last_sight;
    slack->sight = glm_min(slack->sight, verdict->slack);
    slack->eye_radius = glm_max(slack->eye_radius, verdict->eye_radius);
    slack->sight_radius = glm_max(slack->sight_radius, verdict->sight_radius);
    return (tl_filter_result){.cause = verdict->is_blocked ? TL_CAUSE_BLOCKED : TL_CAUSE_NONE};
}

static tl_filter_result check_sight(tl_world *world, const tl_sensor *sensor, tl_view view,
                                    const tl_look *look, tl_entities colliders)
{
    if (!look->slack)
        return check_samples(world, sensor, &view, look->bodies, look->count);
    tl_vec3 eyes[2];
    if (view.layers || look->count == 0 || !find_eyes(world, view.viewer, eyes)) {
        look->slack->is_volatile = true;
        return check_samples(world, sensor, &view, look->bodies, look->count);
    }

    /* One search serves every line from either eye to any sample. */
    tl_ball_move around = {eyes[0], tl_centre_of(look->bodies),
                           tl_length(tl_sub(eyes[1], eyes[0]))};
    for (const tl_body *body = look->bodies; body < look->bodies + look->count; body++)
        around.radius = tl_max(around.radius, tl_length(tl_sub(tl_centre_of(body), around.to)) +
                                                  tl_length(body->shape->half));
    around.radius += 2 * TL_SIGHT_SLIT_METRES + TL_MAX_SIGHT_SLACK_METRES;
    const tl_entities near = tl_possible_blockers(world, &view, around);
    view.near = &near;
    bool may_run_lua = false; /* which can report an error, so it must not be skipped */
    TL_EACH (solid, near) {
        may_run_lua |= (*solid)->extras->solid.conditional;
        look->slack->is_volatile |= !(*solid)->extras->solid.is_indexed_as_static;
    }
    float radius = (float)(tl_max(tl_length(tl_sub(around.from, look->pivot)),
                                  tl_length(tl_sub(around.to, look->pivot))) +
                           around.radius);
    look->slack->sight_radius = glm_max(look->slack->sight_radius, radius);
    if (!may_run_lua) {
        look->slack->last_sight = tl_judge_sight_quickly(world, look, &view, eyes);
        look->slack->last_sight.sight_radius = radius;
    }
    if (look->slack->last_sight.target == view.target)
        return use_last_sight(look->slack);

    rely_on_samples(world, look->slack, colliders);
    look->slack->sight = 0;
    /* A first move as a player can change which eye counts, without changing the pose. */
    look->slack->is_volatile |=
        may_run_lua || (!tl_is_player(view.viewer) && !tl_vec3_equal(eyes[0], eyes[1]));
    return check_samples(world, sensor, &view, look->bodies, look->count);
}

static tl_look look_at(tl_world *world, const tl_sensor *sensor, tl_entities colliders,
                       const tl_rewind *rewind, tl_view_slack *slack)
{
    tl_body *bodies = tl_arena_alloc(world->scratch, (colliders.count + 1) * sizeof *bodies);
    for (uint32_t i = 0; i < colliders.count; i++)
        bodies[i] = tl_seen_body(world, rewind, colliders.items[i]);
    if (!slack)
        return (tl_look){bodies, .count = colliders.count};
    TL_EACH (collider, colliders)
        slack->is_volatile |= !tl_is_at_rest(world, *collider);
    slack->depends_on_pose = true;
    const tl_entity *root = tl_entity_at(world, tl_root_slot(world, sensor->base.entity->slot));
    return (tl_look){bodies, colliders.count, tl_position_now(world, root), slack};
}

tl_filter_result tl_check_interactor_view(tl_world *world, const tl_interactor *interactor,
                                          tl_entity *target, const tl_rewind *rewind,
                                          tl_view_slack *slack)
{
    const tl_sensor *sensor = &interactor->sensor;
    const tl_component_spec *spec = sensor->base.spec;
    bool sees_solids = tl_solids_can_hide_from(world, &spec->interactor);
    bool has_blockers = spec->interactor.blocked_by.count > 0;
    if (!sees_solids && !has_blockers && !spec->interactor.has_max_angle)
        return (tl_filter_result){0};

    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_entities colliders = rewind ? tl_colliders_seen_in_area(world, sensor, target, rewind)
                                   : colliders_in_area(world, sensor, target);
    const tl_look look = look_at(world, sensor, colliders, rewind, slack);
    tl_filter_result result = {0};
    if (spec->interactor.has_max_angle && !is_ahead(world, sensor, &look, colliders, rewind))
        result.cause = TL_CAUSE_ANGLE;
    else if (slack && slack->last_sight.target == target)
        result = use_last_sight(slack);
    else if (sees_solids || has_blockers)
        result = check_sight(world, sensor,
                             (tl_view){viewer_of(sensor), target, sensor->base.entity->object,
                                       .layers = has_blockers ? &spec->blockers : NULL,
                                       .solids = sees_solids ? TL_OPAQUE_SOLIDS : TL_NO_SOLIDS,
                                       .rewind = rewind},
                             &look, colliders);
    tl_arena_rewind(world->scratch, mark);
    return result;
}

tl_filter_result tl_check_trigger_view(tl_world *world, const tl_sensor *trigger,
                                       tl_entity *collider)
{
    const tl_view view = {viewer_of(trigger), collider->object, collider->object,
                          .solids = TL_OPAQUE_SOLIDS};
    const tl_body body = tl_seen_body(world, NULL, collider);
    return check_samples(world, trigger, &view, &body, 1);
}
