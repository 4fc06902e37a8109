#include "commands/change.h"

#include "commands/commands.h"

bool tl_has_any(const tl_value *map, const char *const *keys)
{
    while (*keys && !tl_get(map, *keys))
        keys++;
    return *keys;
}

tl_patch_effects tl_patch_effects_of(const tl_value *patch)
{
    tl_patch_effects effects = {
        .pose = TL_HAS_ANY(patch, "pos", "yaw", "rot", "parent"),
        .descendants = TL_HAS_ANY(patch, "parent", "root", "static", "layer", "scale", "yaw", "rot",
                                  "tags", "interactable", "audience", "team", "motion"),
        .shapes = tl_get(patch, "scale"),
        .collider_filters = TL_HAS_ANY(patch, "tags", "parent", "root")};
    EACH_MEMBER (member, patch)
        effects.shapes |= tl_is_shape_key(member->key.text);
    for (tl_component sensor = TL_TRIGGER; sensor <= TL_INTERACTOR; sensor++)
        effects.sensor_filters[sensor] = TL_HAS_ANY(tl_get(patch, tl_component_names[sensor]),
                                                    "tags", "when", "recheck", "sight");
    return effects;
}

tl_value tl_patch_with_parent(tl_world *world, const tl_entity *entity, const tl_value *patch,
                              const char *parent)
{
    tl_arena *arena = world->scratch;
    tl_value extended = tl_map_copy(arena, patch);
    tl_pose pose = tl_local_pose(world, entity);
    tl_map_add(arena, &extended, "parent", tl_text(parent));
    if (!tl_carrier_of(entity) && !tl_get(patch, "pos"))
        tl_map_add(arena, &extended, "pos", tl_vector(arena, pose.pos));
    if (!tl_carrier_of(entity) && !tl_get(patch, "rot"))
        tl_map_add(arena, &extended, "rot", tl_quat_to_value(arena, pose.rot));
    return extended;
}

static unsigned reshaped_volumes(const tl_value *patch, tl_patch_effects effects)
{
    if (effects.shapes)
        return TL_ALL_VOLUMES;
    return (TL_HAS_ANY(tl_get(patch, "trigger"), "area", "exit_margin") ? TL_TRIGGER_BIT : 0) |
           (TL_HAS_ANY(tl_get(patch, "interactor"), "area") ? TL_AREA_BIT : 0);
}

static bool make_desc(const tl_entity_change *change, tl_checker *checker, uint32_t index,
                      tl_inherited inherited)
{
    const tl_entity *entity = change->tree.items[index];
    tl_value keys = tl_current_keys(change->world, entity, change->world->scratch);
    if (index == 0) {
        tl_value merged = tl_merge_keys(change->world->scratch, &keys, &change->patch);
        if (!tl_check(checker, &tl_entity_keys, TL_CHECK_WHOLE, &merged, &keys))
            return false;
    }
    bool has_children = entity->hierarchy && entity->hierarchy->children.first;
    tl_entity_desc_options options = {entity->name, inherited,
                                      .has_children = has_children || change->literal};
    return tl_entity_desc_make(change->world, checker, &keys, options, &change->descs[index]);
}

tl_status tl_entity_change_prepare(tl_entity_change *change, tl_error *err)
{
    tl_world *world = change->world;
    tl_checker checker = tl_checker_for(world, NULL);
    uint32_t layers = world->components.layers.count;
    change->descs = tl_arena_alloc(world->scratch, change->tree.count * sizeof *change->descs);

    /* The tree is listed breadth first, so the parent's index only moves forward. */
    bool from_file = tl_is_from_world_file(world, change->entity);
    for (uint32_t i = 0, parent_index = 0; i < change->tree.count; i++) {
        while (i > 0 && change->tree.items[parent_index] != tl_parent_of(change->tree.items[i]))
            parent_index++;
        if (!make_desc(change, &checker, i,
                       i > 0 ? change->descs[parent_index].inherited
                             : tl_inherited_from(change->parent, from_file))) {
            tl_roll_back_descs(world, change->descs, i, layers);
            return tl_fail(err, checker.status, "%s", checker.error.message);
        }
    }
    return TL_OK;
}

/* Lists descendants that are attached to a carrier and whose scale changes. They do not follow
 * their parent's pose, but rescaling one moves its own children and riders. */
static tl_entities rescaled_riders(const tl_entity_change *change)
{
    tl_entities riders = {0};
    for (uint32_t i = 1; i < change->tree.count; i++) {
        tl_entity *child = change->tree.items[i];
        if (tl_carrier_of(child) &&
            !tl_vec3_equal(tl_scale_of(child), change->descs[i].inherited.scale))
            TL_APPEND_IN(change->world->scratch, riders) = child;
    }
    return riders;
}

/* Normalising a unit quaternion again can change its last bit, which would count as an override. */
static const tl_quat *rotation_of(const tl_entity_change *change, const tl_entity_desc *desc)
{
    const tl_quat *q = &desc->def.orientation.rot;
    bool is_unit = fabs(q->x * q->x + q->y * q->y + q->z * q->z + q->w * q->w - 1) < 1e-12;
    return change->literal && desc->def.orientation.has_rot && is_unit ? q : &desc->rot;
}

static void replan_motion(const tl_entity_change *change)
{
    const tl_mover *mover = tl_mover_of(change->world, change->entity);
    if (!mover || change->is_step_of_motion ||
        !(change->effects.pose || TL_HAS_ANY(&change->patch, "motion", "scale")))
        return;
    const tl_value *patch = tl_get(&change->patch, "motion");
    bool rescales =
        tl_get(patch, "scale_to") || (tl_get(patch, "scale_seconds") && mover->is_scaling);
    tl_mover_plan(change->world, change->entity,
                  (tl_get(patch, "path") ? TL_RESTART_PATH : 0) |
                      (rescales ? TL_RESTART_SCALING : 0));
}

void tl_entity_change_apply(tl_entity_change *change, uint64_t sender)
{
    tl_world *world = change->world;
    const tl_entity_desc *desc = &change->descs[0];
    const tl_component_state *interactor = tl_component_of(change->entity, TL_INTERACTOR);
    change->was_single_focus = interactor && interactor->spec->interactor.single_focus;
    bool rescaled = !tl_vec3_equal(tl_scale_of(change->entity), desc->inherited.scale);
    tl_pose old_pose = tl_local_pose(world, change->entity);
    bool reparented = change->parent != tl_parent_of(change->entity);
    if (reparented && !tl_pose_parent_of(change->entity))
        tl_ensure_hierarchy_node(world, change->entity)->local = (tl_pose){.rot = old_pose.rot};
    if (reparented)
        tl_mark_changed(world, change->entity, TL_CHANGE_AUDIENCE); /* logs the old parent */
    tl_set_parent(world, change->entity, change->parent);
    tl_entities riders = rescaled_riders(change);
    for (uint32_t i = 0; i < change->tree.count; i++)
        tl_entity_desc_apply(world, change->tree.items[i], &change->descs[i]);
    if (tl_get(&change->patch, "transient"))
        tl_set_transient_owner(world, change->entity, desc->def.transient ? &sender : NULL);

    bool starts_at_path = !change->entity->placed && !tl_pose_parent_of(change->entity) &&
                          tl_is_set(tl_get(tl_get(&change->patch, "motion"), "path"));
    tl_move move = {.pos = tl_get(&change->patch, "pos") || starts_at_path ? &desc->def.pos : NULL,
                    .rot = TL_HAS_ANY(&change->patch, "yaw", "rot") ? rotation_of(change, desc)
                                                                    : NULL};
    if (move.pos)
        tl_pose_history_before_teleport(world, change->entity);
    if (move.pos || move.rot || reparented || rescaled || tl_get(&change->patch, "scale"))
        tl_set_pose(world, change->entity, move);
    TL_EACH (rider, riders)
        tl_set_pose(world, *rider, (tl_move){0});
    tl_refresh_entities(world, change->tree, reshaped_volumes(&change->patch, change->effects));
    TL_EACH (entity, change->tree)
        tl_space_retest(world, *entity);
    replan_motion(change);
}

static void apply_focus_mode(tl_world *world, tl_interactor *interactor, bool was_single)
{
    bool single = interactor->sensor.base.spec->interactor.single_focus;
    tl_mark_focus_dirty(world, interactor);
    if (was_single && !single)
        TL_EACH_LINKED (tl_presence, presence, interactor->sensor.presences, in_sensor)
            presence->new_candidate = presence->candidate;
    tl_entities focused = tl_focused_by(world, interactor);
    for (uint32_t i = 1; single && i < focused.count; i++)
        tl_unfocus(world, interactor, focused.items[i], TL_REASON_REPLACED);
}

static void apply_enabled_key(const tl_entity_change *change, const tl_value *keys,
                              const tl_component *component)
{
    const tl_value *enabled = tl_get(keys, "enabled");
    if (enabled)
        tl_set_enabled(change->world, change->entity, component, tl_enabled_in_patch(enabled));
}

void tl_entity_change_finish(const tl_entity_change *change)
{
    tl_world *world = change->world;
    tl_entity *driver = change->effects.pose ? tl_driver_of(change->entity) : NULL;
    if (driver) /* or else its next move would take the car back */
        tl_emit_teleported(world, driver, tl_next_epoch(driver), (tl_teleport_cause){0});
    tl_end_inactive_contacts(world, change->tree, TL_REASON_DISABLED);
    tl_end_contacts_if_nowhere(world, change->entity);
    tl_refilter_contacts(world, tl_contacts_of(world, change->tree),
                         change->effects.collider_filters);
    for (uint32_t i = 0; i < change->tree.count; i++) {
        for (tl_component sensor = TL_TRIGGER; sensor <= TL_INTERACTOR; sensor++) {
            tl_sensor *state = (tl_sensor *)tl_component_of(change->tree.items[i], sensor);
            if (state)
                tl_refilter_contacts(world, tl_contacts_in(world, state),
                                     i == 0 && change->effects.sensor_filters[sensor]);
        }
    }
    if (tl_trigger_of(change->entity))
        tl_trigger_schedule_update(world, tl_trigger_of(change->entity));
    if (tl_get(&change->patch, "team"))
        tl_recheck_seen_candidates(world, change->tree);
    if (tl_interactor_of(change->entity))
        apply_focus_mode(world, tl_interactor_of(change->entity), change->was_single_focus);

    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        apply_enabled_key(change, tl_get(&change->patch, tl_component_names[component]),
                          &component);
    apply_enabled_key(change, &change->patch, NULL);
}
