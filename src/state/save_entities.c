/* Saves each entity that differs from the world file. Never rename a column: it is on disk. */
#include "state/entity_row.h"

#define COLUMN(name, cell, field) TL_COLUMN(name, cell, tl_entity_row, field)

const tl_column tl_entity_columns[] = {
    {COLUMN("name", NAME, name), .required = true},
    {COLUMN("spawned", FLAG, spawned)},
    {COLUMN("gone", FLAG, despawned)},
    {COLUMN("object", ENTITY, object)},
    {COLUMN("keys", MAP, keys)},
    {COLUMN("layer", NAME, layer)},
    {COLUMN("scale", VECTOR, scale)},
    {COLUMN("static", FLAG, is_static)},
    {COLUMN("tags", LIST, tags)},
    {COLUMN("vars", MAP, vars)},
    {COLUMN("trigger", MAP, components[TL_TRIGGER])},
    {COLUMN("interactor", MAP, components[TL_INTERACTOR])},
    {COLUMN("interactable", MAP, components[TL_INTERACTABLE])},
    {COLUMN("controller", MAP, components[TL_CONTROLLER])},
    {COLUMN("disabled", FLAG, disabled)},
    {COLUMN("described", FLAG, appearance_announced)},
    {COLUMN("transient", FLAG, transient)},
    {COLUMN("sender", BITS, sender)},
    {COLUMN("pos", VECTOR, pose.pos)},
    {COLUMN("rot", ROTATION, pose.rot)},
    {COLUMN("local_pos", VECTOR, local.pos)},
    {COLUMN("local_rot", ROTATION, local.rot)},
    {COLUMN("moved", COUNTER, moved_tick)},
    {COLUMN("epoch", EPOCH, epoch)},
    {COLUMN("moved_by_player", FLAG, moved_by_player)},
    {COLUMN("near_walls", FLAG, watched_for_walls)},
    {COLUMN("travel_paid_until", BITS, travel_paid_until)},
    {COLUMN("has_core", FLAG, last_core.is_set)},
    {COLUMN("core_pos", VECTOR, last_core.pos)},
    {COLUMN("core_offset", VECTOR, last_core.offset)},
    {COLUMN("spawn_turn", COUNTER, spawn_turn)},
    {COLUMN("nowhere", FLAG, nowhere)},
    {COLUMN("fresh", FLAG, needs_overlap_test)},
    {COLUMN("warped", FLAG, teleported)},
    {COLUMN("children", LIST, children)},
    {COLUMN("riders", LIST, riders)},
    {COLUMN("walks", FLAG, walks)},
    {COLUMN("drives", FLAG, drives)},
    {COLUMN("attached", COUNTER, attached_tick)},
    {COLUMN("identity", COUNTER, identity)},
    {COLUMN("hidden_overrides", MAP, hidden[TL_HIDDEN_OVERRIDES])},
    {COLUMN("hidden_gates", LIST, hidden[TL_HIDDEN_GATES])},
    {0}};

static bool has_changed_child(const tl_entity *entity)
{
    if (entity->hierarchy)
        TL_EACH_LINKED (tl_hierarchy_node, child, entity->hierarchy->children, as_child)
            if (child->entity->keys_changed)
                return true;
    return false;
}

static bool is_pristine(const tl_world *world, const tl_entity *entity)
{
    /* Before the first tick, every entity needs an overlap test. */
    if (entity->keys_changed || entity->state_changed || entity->despawned ||
        entity->appearance_announced || tl_moved_tick_of(world, entity) ||
        (entity->needs_overlap_test && world->tick > 1))
        return false;
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        if (entity->components[component] &&
            !tl_component_is_pristine(entity->components[component]))
            return false;
    return !has_changed_child(entity) && !(entity->hierarchy && entity->hierarchy->riders.first);
}

static void save_keys(tl_state_codec *codec, const tl_entity *entity, tl_entity_row *row)
{
    row->keys = tl_value_unpack(codec->arena, entity->keys);
    row->is_static = entity->is_static;
    if (entity->layer > 0)
        row->layer = codec->world->components.layers.items[entity->layer];
    if (!tl_vec3_equal(tl_scale_of(entity), tl_scale_of(NULL)))
        row->scale = tl_scale_of(entity);
}

static void save_extras(tl_state_codec *codec, const tl_entity *entity, tl_entity_row *row)
{
    row->identity = tl_identity(entity);
    for (tl_hidden_kind kind = 0; kind < TL_HIDDEN_KINDS; kind++)
        row->hidden[kind] = tl_hidden_get(codec->world, entity, kind, codec->arena);
    row->vars = tl_vars_value(&tl_extras_of(entity)->vars);
    TL_EACH (tag, tl_extras_of(entity)->tags)
        tl_section_add(codec, &row->tags, tl_text(*tag));
}

static void save_children_and_riders(tl_state_codec *codec, const tl_hierarchy_node *node,
                                     tl_entity_row *row)
{
    if (has_changed_child(node->entity))
        TL_EACH_LINKED (tl_hierarchy_node, child, node->children, as_child)
            tl_section_add(codec, &row->children, tl_text(child->entity->name));
    TL_EACH_LINKED (tl_hierarchy_node, rider, node->riders, as_rider)
        tl_section_add(codec, &row->riders, tl_text(rider->entity->name));
}

static tl_entity_row make_row(tl_state_codec *codec, const tl_entity *entity)
{
    const tl_entity_extras *extras = tl_extras_of(entity);
    const uint64_t *owner = tl_transient_owner_of(entity);
    tl_entity_row row = {
        .name = entity->name,
        .spawned = !tl_is_from_world_file(codec->world, entity),
        .despawned = entity->despawned,
        .object = entity->despawned && entity->object != entity ? entity->object : NULL,
        .disabled = !entity->enabled,
        .appearance_announced = entity->appearance_announced,
        .transient = owner,
        .sender = owner ? *owner : 0,
        .moved_tick = tl_moved_tick_of(codec->world, entity),
        .epoch = entity->epoch,
        .attached_tick = tl_carrier_of(entity) ? entity->hierarchy->attached_tick : 0,
        .walks = tl_rides_as(entity, TL_RIDE_WALK),
        .drives = tl_rides_as(entity, TL_RIDE_DRIVE),
        .moved_by_player = extras->moved_by_player,
        .watched_for_walls = extras->watched_for_walls && !entity->despawned,
        .travel_paid_until = extras->travel_paid_until,
        .last_core = extras->last_core,
        .spawn_turn = extras->spawn_turn,
        .nowhere = !entity->placed,
        .needs_overlap_test = entity->needs_overlap_test && !entity->despawned,
        .teleported = entity->teleported && !entity->despawned};
    if (entity->keys_changed || row.moved_tick) {
        row.pose = tl_pose_of(codec->world, entity);
        if (tl_pose_parent_of(entity))
            row.local = entity->hierarchy->local;
    }
    if (entity->keys_changed)
        save_keys(codec, entity, &row);
    if (entity->state_changed)
        save_extras(codec, entity, &row);
    if (entity->hierarchy)
        save_children_and_riders(codec, entity->hierarchy, &row);
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        if (entity->components[component])
            row.components[component] =
                tl_save_component_state(codec, entity->components[component]);
    return row;
}

void tl_save_entities(tl_state_codec *codec, tl_value *section)
{
    tl_world *world = codec->world;
    codec->row_by_slot =
        tl_arena_alloc(world->scratch, (world->entities.motions.count + 1) * sizeof(uint32_t));
    TL_EACH (entity, codec->all_entities) {
        if (is_pristine(world, *entity))
            continue;
        codec->row_by_slot[(*entity)->slot] = codec->row_entities.count;
        TL_APPEND_IN(world->scratch, codec->row_entities) = *entity;
    }
    TL_EACH (entity, codec->row_entities) {
        tl_entity_row row = make_row(codec, *entity);
        tl_section_add_row(codec, section, tl_entity_columns, &row);
    }
}
