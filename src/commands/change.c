#include "commands/change.h"

#include "commands/commands.h"
#include "level/level.h"

bool tl_has_any(const tl_value *map, const char *const *keys)
{
    while (*keys && !tl_get(map, *keys))
        keys++;
    return *keys;
}

tl_patch_effects tl_patch_effects_of(const tl_value *patch)
{
    tl_patch_effects r = {.pose = TL_HAS_ANY(patch, "pos", "yaw", "rot", "parent"),
                          .descendants = TL_HAS_ANY(patch, "parent", "root", "static", "layer",
                                                    "scale", "yaw", "rot", "tags", "interactable"),
                          .shapes = tl_get(patch, "scale"),
                          .collider_filters = TL_HAS_ANY(patch, "tags", "parent", "root")};
    for (uint32_t i = 0; i < patch->size; i++)
        r.shapes |= tl_is_shape_key(patch->members[i].key.text);
    for (tl_component sensor = TL_TRIGGER; sensor <= TL_INTERACTOR; sensor++)
        r.sensor_filters[sensor] =
            TL_HAS_ANY(tl_get(patch, tl_component_names[sensor]), "tags", "when", "recheck");
    return r;
}

tl_value tl_patch_with_parent(tl_world *world, const tl_entity *entity, const tl_value *patch,
                              const char *parent)
{
    tl_arena *arena = world->scratch;
    tl_value whole = tl_map_copy(arena, patch);
    tl_pose pose = tl_local_pose(world, entity);
    tl_map_add(arena, &whole, "parent", tl_text(parent));
    if (!tl_carrier_of(entity) && !tl_get(patch, "pos"))
        tl_map_add(arena, &whole, "pos", tl_vector(arena, pose.pos));
    if (!tl_carrier_of(entity) && !tl_get(patch, "rot"))
        tl_map_add(arena, &whole, "rot", tl_quaternion(arena, pose.rot));
    return whole;
}

static unsigned reshaped_volumes(const tl_value *patch, tl_patch_effects r)
{
    if (r.shapes)
        return TL_ALL_VOLUMES;
    return (TL_HAS_ANY(tl_get(patch, "trigger"), "area", "exit_margin") ? TL_TRIGGER_BIT : 0) |
           (TL_HAS_ANY(tl_get(patch, "interactor"), "area") ? TL_AREA_BIT : 0);
}

static bool make_outfit(const tl_entity_change *c, tl_checker *checker, uint32_t index,
                        tl_inherited heritage)
{
    const tl_entity *entity = c->tree.items[index];
    tl_value keys = tl_current_keys(c->world, entity, c->world->scratch);
    if (index == 0) {
        tl_value merged = tl_merge_keys(c->world->scratch, &keys, &c->patch);
        if (!tl_check(checker, &tl_entity_keys, TL_CHECK_WHOLE, &merged, &keys))
            return false;
    }
    bool has_children = entity->hierarchy && entity->hierarchy->children.first;
    tl_entity_desc_options fitting = {entity->name, heritage,
                                      .has_children = has_children || c->literal};
    return tl_entity_desc_make(c->world, checker, &keys, fitting, &c->descs[index]);
}

tl_status tl_entity_change_prepare(tl_entity_change *c, tl_error *err)
{
    tl_world *world = c->world;
    tl_checker checker = tl_checker_for(world, NULL);
    uint32_t layers = world->components.layers.count;
    c->descs = tl_arena_alloc(world->scratch, c->tree.count * sizeof *c->descs);

    /* The tree is listed level by level, so the parent's place in it only moves forward. */
    bool from_file = tl_is_from_world_file(world, c->entity);
    for (uint32_t i = 0, up = 0; i < c->tree.count; i++) {
        while (i > 0 && c->tree.items[up] != tl_parent_of(c->tree.items[i]))
            up++;
        if (!make_outfit(c, &checker, i,
                         i > 0 ? c->descs[up].inherited
                               : tl_inherited_from(c->parent, from_file))) {
            tl_entity_descs_roll_back(world, c->descs, i, layers);
            return tl_fail(err, checker.status, "%s", checker.error.message);
        }
    }
    return TL_OK;
}

/* They do not follow their parent's pose, but its scale does move what is on them. */
static tl_entities rescaled_riders(const tl_entity_change *c)
{
    tl_entities riders = {0};
    for (uint32_t i = 1; i < c->tree.count; i++) {
        tl_entity *part = c->tree.items[i];
        if (tl_carrier_of(part) && !tl_vec3_equal(tl_scale_of(part), c->descs[i].inherited.scale))
            TL_APPEND_IN(c->world->scratch, riders) = part;
    }
    return riders;
}

/* Normalising a unit quaternion again can change its last bit, which would count as an override. */
static const tl_quat *rotation_of(const tl_entity_change *c, const tl_entity_desc *own)
{
    const tl_quat *q = &own->def.turn.rot;
    bool is_unit = fabs(q->x * q->x + q->y * q->y + q->z * q->z + q->w * q->w - 1) < 1e-12;
    return c->literal && own->def.turn.has_rot && is_unit ? q : &own->rot;
}

void tl_entity_change_apply(tl_entity_change *c, uint64_t sender)
{
    tl_world *world = c->world;
    const tl_entity_desc *own = &c->descs[0];
    const tl_component_state *interactor = tl_component_of(c->entity, TL_INTERACTOR);
    c->was_single_focus = interactor && interactor->spec->interactor.single_focus;
    bool rescaled = !tl_vec3_equal(tl_scale_of(c->entity), own->inherited.scale);
    tl_pose was = tl_local_pose(world, c->entity);
    bool adopted = c->parent != tl_parent_of(c->entity);
    if (adopted && !tl_pose_parent_of(c->entity))
        tl_ensure_hierarchy_node(world, c->entity)->local = (tl_pose){.rot = was.rot};
    tl_set_parent(world, c->entity, c->parent);
    tl_entities riders = rescaled_riders(c);
    for (uint32_t i = 0; i < c->tree.count; i++)
        tl_entity_desc_apply(world, c->tree.items[i], &c->descs[i]);
    if (tl_get(&c->patch, "transient"))
        tl_set_transient_owner(world, c->entity, own->def.transient ? &sender : NULL);

    tl_move move = {.pos = tl_get(&c->patch, "pos") ? &own->def.pos : NULL,
                    .rot = TL_HAS_ANY(&c->patch, "yaw", "rot") ? rotation_of(c, own) : NULL};
    if (move.pos || move.rot || adopted || rescaled || tl_get(&c->patch, "scale"))
        tl_set_pose(world, c->entity, move);
    TL_EACH (rider, riders)
        tl_set_pose(world, *rider, (tl_move){0});
    tl_refresh_entities(world, c->tree, reshaped_volumes(&c->patch, c->effects));
    TL_EACH (entity, c->tree)
        tl_space_retest(world, *entity);
}

static void refocus(tl_world *world, tl_interactor *interactor, bool was_single)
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

static void switch_as_told(const tl_entity_change *c, const tl_value *keys,
                           const tl_component *component)
{
    const tl_value *enabled = tl_get(keys, "enabled");
    if (enabled)
        tl_set_enabled(c->world, c->entity, component, tl_enabled_in_patch(enabled));
}

void tl_entity_change_finish(const tl_entity_change *c)
{
    tl_world *world = c->world;
    tl_end_inactive_contacts(world, c->tree, TL_REASON_DISABLED);
    tl_end_contacts_if_nowhere(world, c->entity);
    tl_refilter_contacts(world, tl_contacts_of(world, c->tree), c->effects.collider_filters);
    for (uint32_t i = 0; i < c->tree.count; i++) {
        for (tl_component sensor = TL_TRIGGER; sensor <= TL_INTERACTOR; sensor++) {
            tl_sensor *state = (tl_sensor *)tl_component_of(c->tree.items[i], sensor);
            if (state)
                tl_refilter_contacts(world, tl_contacts_in(world, state),
                                     i == 0 && c->effects.sensor_filters[sensor]);
        }
    }
    if (tl_trigger_of(c->entity))
        tl_trigger_schedule_update(world, tl_trigger_of(c->entity));
    if (tl_interactor_of(c->entity))
        refocus(world, tl_interactor_of(c->entity), c->was_single_focus);

    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        switch_as_told(c, tl_get(&c->patch, tl_component_names[component]), &component);
    switch_as_told(c, &c->patch, NULL);
}
