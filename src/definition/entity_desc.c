#include "definition/entity_desc.h"

tl_inherited tl_inherited_from(const tl_entity *parent, bool is_static)
{
    if (!parent)
        return (tl_inherited){.scale = {1, 1, 1}, .is_static = is_static};
    return (tl_inherited){tl_scale_of(parent), (int)parent->layer, parent->is_static};
}

typedef struct desc_builder {
    tl_world *world;
    tl_checker *checker;
    const char *name;
    tl_entity_desc *desc;
} desc_builder;

static int register_layer(const desc_builder *builder, const char *layer, const tl_value *at)
{
    int index = tl_ensure_layer(builder->world, layer);
    if (index >= 0)
        return index;
    tl_checker_fault(builder->checker, at, TL_ERR_LIMIT,
                     "layer %s is one more than the %u of a room (--max-layers)",
                     tl_quote(layer).text, builder->world->limits.layers);
    return 0;
}

static void make_shape(const desc_builder *builder, const tl_shape_def *def, const tl_value *at,
                       tl_shape *out)
{
    if (def->kind == TL_SHAPE_NONE)
        return;
    tl_error err;
    tl_status status =
        tl_shape_create(def, builder->desc->inherited.scale, builder->world->settings.up,
                        &builder->world->heap_allocator, out, &err);
    if (status != TL_OK) {
        *out = (tl_shape){0};
        tl_checker_fault(builder->checker, at, status, "entity %s: %s",
                         tl_quote(builder->name).text, err.message);
    }
}

static void make_component(const desc_builder *builder, tl_component component,
                           const tl_value *keys)
{
    tl_component_spec read = {0};
    tl_read_struct(tl_component_keys[component], keys, &read.base, builder->world->scratch);
    builder->desc->enabled[component] = read.base.enabled;
    if (component != TL_TRIGGER && component != TL_INTERACTOR)
        return;

    bool is_trigger = component == TL_TRIGGER;
    builder->desc->ids[component] = is_trigger ? read.trigger.id : read.interactor.id;
    make_shape(builder, is_trigger ? &read.trigger.area : &read.interactor.area,
               tl_get(keys, "area"), &builder->desc->areas[component]);
    tl_texts layers = is_trigger ? read.trigger.filter.layers : read.interactor.filter.layers;
    TL_EACH (layer, layers)
        register_layer(builder, *layer, tl_get(keys, "layers"));
    if (!is_trigger)
        TL_EACH (layer, read.interactor.blocked_by)
            register_layer(builder, *layer, tl_get(keys, "blocked_by"));
}

static void inherit(const desc_builder *builder, tl_inherited from)
{
    tl_entity_desc *desc = builder->desc;
    const tl_entity_def *def = &desc->def;
    desc->inherited = from;
    if (def->has_static || def->motion)
        desc->inherited.is_static = def->is_static && !def->motion;
    if (def->layer)
        desc->inherited.layer = register_layer(builder, def->layer, tl_get(&desc->keys, "layer"));

    tl_vec3 own_scale = from.scale;
    if (!tl_scale_in_rotated_frame(from.scale, desc->rot, &own_scale)) {
        const tl_value *turn = tl_get(&desc->keys, def->orientation.has_yaw ? "yaw" : "rot");
        tl_checker_fault(
            builder->checker, turn, TL_ERR_BAD_VALUE,
            "entity %s is turned within a parent of uneven scale, which would shear it",
            tl_quote(builder->name).text);
        own_scale = from.scale;
    }
    desc->inherited.scale = tl_mul_components(own_scale, def->scale);
}

bool tl_entity_desc_make(tl_world *world, tl_checker *checker, const tl_value *keys,
                         tl_entity_desc_options options, tl_entity_desc *out)
{
    uint32_t faults = checker->fault_count;
    *out = (tl_entity_desc){.keys = *keys};
    const desc_builder builder = {world, checker, options.name, out};
    tl_entity_def *def = &out->def;
    tl_read_struct(&tl_entity_keys, keys, def, world->scratch);
    out->rot = tl_quat_from_orientation(&def->orientation, world->settings.up);
    if (options.inherited_is_final)
        out->inherited = options.inherited;
    else
        inherit(&builder, options.inherited);
    if (def->motion) {
        tl_default_to_path_start(world->scratch, def);
        tl_check_motion(world, checker, options.name, out,
                        options.inherited_is_final ? tl_scale_of(NULL) : options.inherited.scale);
    }

    if (def->shape.kind == TL_SHAPE_NONE && !options.has_children &&
        (options.spawned || def->components[TL_INTERACTABLE]))
        def->shape.kind = TL_SHAPE_POINT;
    const tl_value *points = tl_get(keys, "points");
    make_shape(&builder, &def->shape, points ? points : tl_get(keys, "shape"), &out->shape);

    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        if (def->components[component])
            make_component(&builder, component, def->components[component]);
    if (checker->fault_count == faults)
        return true;
    tl_entity_desc_discard(world, out);
    return false;
}

void tl_entity_desc_discard(tl_world *world, tl_entity_desc *desc)
{
    tl_shape_destroy(&desc->shape, &world->heap_allocator);
    tl_shape_destroy(&desc->areas[TL_TRIGGER], &world->heap_allocator);
    tl_shape_destroy(&desc->areas[TL_INTERACTOR], &world->heap_allocator);
}

void tl_roll_back_descs(tl_world *world, tl_entity_desc *descs, uint32_t count, uint32_t layers)
{
    for (uint32_t i = 0; i < count; i++)
        tl_entity_desc_discard(world, &descs[i]);
    tl_layers_truncate(world, layers);
}

/* These entity keys live in dedicated fields or shared specs, so `entity->keys` omits them. */
static bool is_stored_elsewhere(const char *key)
{
    static const char *const keys[] = {
        "name", "pos",  "yaw",      "rot",     "parent",     "children",     "enabled",
        "tags", "vars", "joinable", "trigger", "interactor", "interactable", "controller"};
    for (size_t i = 0; i < TL_COUNT(keys); i++)
        if (key[0] == keys[i][0] && strcmp(key, keys[i]) == 0)
            return true;
    return false;
}

static void store_keys(tl_world *world, tl_entity *entity, const tl_entity_desc *desc)
{
    tl_value kept = tl_map();
    EACH_MEMBER (member, &desc->keys)
        if (!is_stored_elsewhere(member->key.text))
            tl_map_add(world->scratch, &kept, member->key.text, member->value);
    if (desc->shape.kind == TL_SHAPE_POINT && !tl_get(&kept, "shape"))
        tl_map_add(world->scratch, &kept, "shape", tl_text("point"));

    tl_entity_set_keys(world, entity, &kept);
}

static void apply_component(tl_world *world, tl_entity *entity, tl_component component,
                            const tl_entity_desc *desc)
{
    const tl_value *keys = desc->def.components[component];
    tl_component_state *state = entity->components[component];
    if (!keys) {
        if (state)
            state->present = false;
        return;
    }
    if (!state)
        state = tl_component_create(world, entity, component);
    if (!state->present)
        state->enabled = desc->enabled[component];
    state->present = true;
    state->id = desc->ids[component];

    tl_component_spec *spec = tl_spec_acquire(world, component, keys);
    tl_spec_release(world, state->spec);
    state->spec = spec;
    if (component == TL_TRIGGER || component == TL_INTERACTOR)
        tl_sensor_set_area(world, (tl_sensor *)state, &desc->areas[component]);
}

void tl_apply_tags_and_vars(tl_world *world, tl_entity *entity, const tl_entity_def *def)
{
    tl_assign_tags(world, entity, def->tags);
    tl_vars_assign(world, &entity->extras->vars, def->vars);
}

/* Returns whether the audience or the team has changed. */
static bool apply_audience(tl_world *world, tl_entity *entity, const tl_entity_def *def)
{
    const char *old_team = tl_extras_of(entity)->team;
    if (def->audience == tl_extras_of(entity)->audience && !def->team && !old_team)
        return false;
    tl_entity_extras *extras = tl_ensure_extras(world, entity);
    extras->team = def->team ? tl_atom_acquire(&world->atoms, def->team) : NULL;
    bool has_changed = extras->audience != def->audience || extras->team != old_team;
    extras->audience = def->audience;
    if (old_team)
        tl_atom_release(&world->atoms, old_team);
    return has_changed;
}

static void apply_extras(tl_world *world, tl_entity *entity, const tl_entity_def *def)
{
    if (!entity->extras && def->tags.count == 0 && !def->vars && !def->max_speed &&
        !def->has_core && !def->tilt)
        return;
    tl_apply_tags_and_vars(world, entity, def);
    tl_entity_extras *extras = entity->extras;
    extras->max_speed = tl_max_speed_in(def->max_speed);
    extras->may_tilt = def->tilt;
    tl_heap_free(&world->heap, extras->core);
    extras->core = NULL;
    if (def->has_core)
        extras->core =
            memcpy(tl_heap_alloc(&world->heap, sizeof def->core), &def->core, sizeof def->core);
}

static void apply_solid(tl_world *world, tl_entity *entity, const tl_value *key)
{
    tl_solid_def solid;
    if (tl_is_set(key))
        tl_read_struct(&tl_solid_keys, key, &solid, world->scratch);
    bool had_solids = world->space.solid_count > 0;
    tl_set_solid(world, entity, tl_is_set(key) ? &solid : NULL);
    if (!had_solids && world->space.solid_count > 0)
        tl_poll_all_candidates(world);
}

void tl_entity_desc_apply(tl_world *world, tl_entity *entity, tl_entity_desc *desc)
{
    bool may_change_viewers = apply_audience(world, entity, &desc->def) ||
                              entity->is_static != desc->inherited.is_static ||
                              entity->root != desc->def.root;
    tl_mark_changed(world, entity, may_change_viewers ? TL_CHANGE_AUDIENCE : TL_CHANGE_OTHER);
    tl_notify_entity(world, entity->name);
    entity->keys_changed = entity->state_changed = true;
    entity->layer = (unsigned)desc->inherited.layer;
    entity->is_static = desc->inherited.is_static;
    entity->root = desc->def.root;
    entity->object = tl_find_object(entity);
    if (!tl_vec3_equal(desc->inherited.scale, tl_scale_of(entity)))
        tl_ensure_hierarchy_node(world, entity)->scale = desc->inherited.scale;

    tl_shape_destroy(&entity->shape, &world->heap_allocator);
    entity->shape = desc->shape;
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        apply_component(world, entity, component, desc);
    apply_extras(world, entity, &desc->def);
    apply_solid(world, entity, desc->def.solid);
    tl_set_spawn_point(world, entity, desc->def.spawn_point);
    tl_set_motion(world, entity, desc->def.motion, desc->def.scale);
    if (desc->def.actions)
        tl_pose_histories_expect_actions(world);
    store_keys(world, entity, desc);
    tl_graphs_update_membership(world, entity);
}

void tl_entity_init(tl_world *world, tl_entity *entity, tl_entity_desc *desc, bool placed)
{
    tl_mark_changed(world, entity, TL_CHANGE_CREATED);
    tl_entity_desc_apply(world, entity, desc);
    const tl_entity *parent = tl_parent_of(entity);
    entity->enabled = desc->def.enabled;
    entity->live = entity->enabled && (!parent || parent->live);
    entity->placed = parent ? parent->placed : placed;

    tl_pose pose = {desc->def.pos, desc->rot};
    if (parent) {
        entity->hierarchy->local = pose;
        tl_pose base = tl_pose_of(world, parent);
        pose = tl_pose_to_world(base, tl_scale_of(parent), pose);
    }
    tl_motion_of(world, entity)->pos = pose.pos;
    entity->rot = pose.rot;
    tl_mover_plan(world, entity, 0);
    tl_space_update(world, entity, 0);
}
