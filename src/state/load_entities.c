/* Loads entity rows into a world that has just been created from its level. Rows refer to one
 * another, so loading takes several passes over all of them. */
#include "definition/entity_desc.h"
#include "state/entity_row.h"

/* Detaching a rider can leave a hierarchy deeper than commands are allowed to build. */
enum { MAX_DEPTH = 16 * TL_MAX_HIERARCHY };

static bool claim_file_entity(tl_state_codec *codec, const tl_value *row)
{
    tl_entity *entity = NULL;
    const tl_value *name = tl_get(row, "name");
    if (!tl_get_flag(row, "spawned")) {
        if (!tl_as_text(name) || !tl_cell_read(codec, TL_CELL_ENTITY, name, &entity))
            return tl_codec_fail(codec, "the world file has no such entity");
        const tl_entity *last = codec->row ? codec->row_entities.items[codec->row - 1] : NULL;
        if (codec->row > 0 && (!last || last->serial >= entity->serial))
            return tl_codec_fail(codec, "%s is out of order", tl_quote(entity->name).text);
        if (tl_get(row, "keys"))
            tl_set_parent(codec->world, entity, NULL);
    }
    TL_APPEND(&codec->world->heap, codec->row_entities) = entity;
    return true;
}

/* The entity stays allocated through the first tick, and then while anything refers to it. */
static void mark_despawned(tl_world *world, tl_entity *entity)
{
    entity->despawning = true;
    entity->live = false;
    entity->object = entity;
    tl_set_parent(world, entity, NULL);
    tl_space_update(world, entity, 0);
    tl_entity_finish_despawn(world, entity);
}

static bool load_despawned(tl_state_codec *codec, const tl_value *name)
{
    tl_entity *entity;
    if (!tl_as_text(name) || !tl_cell_read(codec, TL_CELL_ENTITY, name, &entity))
        return tl_codec_fail(codec, "the world file has no such entity");
    mark_despawned(codec->world, entity);
    return true;
}

static bool create_spawned(tl_state_codec *codec, const tl_value *row)
{
    tl_world *world = codec->world;
    tl_entity **entity = &codec->row_entities.items[codec->row];
    const tl_value *given = tl_get(row, "name");
    const char *name;
    if (*entity)
        return true;
    if (!given || !tl_cell_read(codec, TL_CELL_NAME, given, &name) || name[0] == '$')
        return tl_codec_fail(codec, "`name` must be a name");
    bool despawned = tl_get_flag(row, "gone");
    if (!despawned && tl_entity_named(world, name))
        return tl_codec_fail(codec, "the name %s is taken", tl_quote(name).text);
    if (!despawned && world->entities.count == TL_MAX_ENTITIES)
        return tl_codec_fail(codec, "a room holds at most %d entities", TL_MAX_ENTITIES);
    *entity = tl_entity_create(world, name);
    if (despawned)
        mark_despawned(world, *entity);
    return true;
}

static bool rebuild_from_keys(tl_state_codec *codec, tl_entity *entity, const tl_entity_row *row,
                              tl_value keys)
{
    tl_world *world = codec->world;
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        if (row->components[component].kind &&
            !tl_add_component_keys(codec, component, &row->components[component], &keys))
            return false;
    int layer = row->layer ? tl_ensure_layer(world, row->layer) : 0;
    if (layer < 0 || row->scale.x <= 0 || row->scale.y <= 0 || row->scale.z <= 0)
        return tl_codec_fail(codec, "its layer or scale is impossible");

    tl_entity_desc_options options = {entity->name,
                                      {row->scale, layer, row->is_static},
                                      .has_children = true,
                                      .inherited_is_final = true};
    tl_checker checker = tl_checker_for(world, NULL);
    tl_entity_desc desc;
    if (!tl_entity_desc_make(world, &checker, &keys, options, &desc))
        return tl_codec_fail(codec, "%s", checker.error.message);
    tl_components_free(world, entity); /* the file may define components that it never had */
    tl_entity_desc_apply(world, entity, &desc);
    return true;
}

static bool load_keys(tl_state_codec *codec, tl_entity *entity, const tl_entity_row *row)
{
    tl_arena *scratch = codec->world->scratch;
    tl_value given = tl_map_copy(scratch, &row->keys), keys;
    tl_map_add(scratch, &given, "tags", row->tags);
    tl_map_add(scratch, &given, "vars", row->vars);
    if (!tl_codec_check_keys(codec, &tl_entity_keys, &given, &keys))
        return false;
    if (row->keys.kind)
        return rebuild_from_keys(codec, entity, row, tl_map_copy(scratch, &keys));
    if (row->spawned)
        return tl_codec_fail(codec, "`keys` is missing");
    if (row->vars.kind) {
        tl_entity_def def;
        tl_read_struct(&tl_entity_keys, &keys, &def, scratch);
        tl_apply_tags_and_vars(codec->world, entity, &def);
        entity->state_changed = true;
    }
    return true;
}

static void load_pose(tl_world *world, tl_entity *entity, const tl_entity_row *row)
{
    tl_entity_motion *motion = tl_motion_of(world, entity);
    if (entity->keys_changed || row->moved_tick) {
        motion->pos = row->pose.pos;
        entity->rot = row->pose.rot;
    }
    motion->moved_tick = row->moved_tick;
    entity->epoch = row->epoch;
    entity->placed = !row->nowhere;
    if (row->moved_by_player || row->watched_for_walls) {
        tl_ensure_extras(world, entity)->moved_by_player = row->moved_by_player;
        entity->extras->travel_paid_until = row->travel_paid_until;
    }
    if (row->last_core.is_set)
        tl_ensure_extras(world, entity)->last_core = row->last_core;
    if (row->spawn_turn)
        tl_ensure_extras(world, entity)->spawn_turn = row->spawn_turn;
    if (row->watched_for_walls && !entity->despawned)
        tl_watch_for_walls(world, entity);
}

static bool read_row(tl_state_codec *codec, const tl_value *map, tl_entity_row *row)
{
    *row = (tl_entity_row){
        .scale = {1, 1, 1}, .pose.rot = TL_QUAT_IDENTITY, .local.rot = TL_QUAT_IDENTITY};
    return tl_row_read(codec, tl_entity_columns, map, row);
}

static bool load_identity_and_hidden(tl_state_codec *codec, tl_entity *entity,
                                     const tl_entity_row *row)
{
    tl_world *world = codec->world;
    if (!tl_check_identity(codec, row->identity, !entity->despawned) ||
        !tl_check_hidden_state(codec, &row->hidden[TL_HIDDEN_OVERRIDES],
                               &row->hidden[TL_HIDDEN_GATES]))
        return false;
    for (tl_hidden_kind kind = 0; kind < TL_HIDDEN_KINDS; kind++)
        tl_hidden_set(world, entity, kind, &row->hidden[kind]);
    if (row->identity && entity->despawned)
        tl_ensure_extras(world, entity)->identity = row->identity;
    else
        tl_identity_set(world, row->identity, entity, NULL);
    return true;
}

static bool load_entity(tl_state_codec *codec, const tl_value *map)
{
    tl_world *world = codec->world;
    tl_entity *entity = codec->row_entities.items[codec->row];
    tl_entity_row row;
    if (!read_row(codec, map, &row) || !load_keys(codec, entity, &row) ||
        !load_identity_and_hidden(codec, entity, &row))
        return false;
    if (row.despawned != entity->despawned || (row.despawned ? row.transient : row.object != NULL))
        return tl_codec_fail(codec, "it has both gone and not gone");
    if (row.moved_tick >= world->tick)
        return tl_codec_fail(codec, "it moved in a tick that is still to come");
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        if (row.components[component].kind &&
            !tl_load_component_state(codec, entity, component, &row.components[component]))
            return false;

    load_pose(world, entity, &row);
    entity->enabled = !row.disabled;
    entity->appearance_announced = row.appearance_announced;
    if (row.transient)
        tl_set_transient_owner(world, entity, &row.sender);
    if (row.object && row.object != entity) {
        entity->object = row.object;
        tl_entity_retain(row.object);
    }
    return true;
}

typedef void link_fn(tl_world *world, tl_entity *entity, tl_entity *pose_parent);

static bool link_all(tl_state_codec *codec, tl_entity *pose_parent, const tl_value *names,
                     link_fn *link)
{
    tl_world *world = codec->world;
    EACH_ITEM (name, names) {
        tl_entity *entity;
        if (!tl_cell_read(codec, TL_CELL_ENTITY, name, &entity) || entity->despawned)
            return tl_codec_fail(codec, "a child or rider is no entity of this room");
        tl_arena_mark mark = tl_arena_save(world->scratch);
        if (tl_depends_on(world, pose_parent, entity))
            return tl_codec_fail(codec, "%s would be under itself", tl_quote(entity->name).text);
        tl_arena_rewind(world->scratch, mark);
        link(world, entity, NULL); /* unlink first, so that it goes to the end of the list */
        link(world, entity, pose_parent);
    }
    return true;
}

static bool load_links(tl_state_codec *codec, const tl_value *row)
{
    tl_entity *entity = codec->row_entities.items[codec->row];
    return link_all(codec, entity, tl_get(row, "children"), tl_set_parent) &&
           link_all(codec, entity, tl_get(row, "riders"), tl_set_carrier);
}

/* Computes the state that entities inherit, and adds them to the graphs and the broad phase. */
static bool activate_tree(tl_state_codec *codec, tl_entity *top)
{
    tl_world *world = codec->world;
    tl_entities tree = tl_with_descendants(world, top);
    TL_EACH (each, tree) {
        tl_entity *entity = *each;
        const tl_entity *parent = tl_parent_of(entity), *pose_parent = tl_pose_parent_of(entity);
        if (top->despawned ? tree.count > 1 : pose_parent && pose_parent->despawned)
            return tl_codec_fail(codec, "something is under an entity that has gone");
        if (tl_depth_of(entity) > MAX_DEPTH)
            return tl_codec_fail(codec, "%s has too many ancestors", tl_quote(entity->name).text);
        if (entity->despawned)
            continue;
        entity->object = tl_find_object(entity);
        entity->live = entity->enabled && (!parent || parent->live);
        tl_graphs_update_membership(world, entity);
        tl_space_update(world, entity, TL_ALL_VOLUMES);
        entity->needs_overlap_test &= world->tick == 1;
    }
    return true;
}

static bool activate_all(tl_state_codec *codec)
{
    tl_world *world = codec->world;
    for (uint32_t slot = 0; slot < world->entities.motions.count; slot++) {
        tl_entity *entity = tl_entity_at(world, slot);
        tl_arena_mark mark = tl_arena_save(world->scratch);
        if (!tl_is_shared(world, slot) && !tl_parent_of(entity) && !activate_tree(codec, entity))
            return false;
        tl_arena_rewind(world->scratch, mark);
    }
    return true;
}

static bool load_motion_flags(tl_state_codec *codec, const tl_value *map)
{
    tl_entity *entity = codec->row_entities.items[codec->row];
    tl_entity_row row;
    if (!read_row(codec, map, &row))
        return false;
    if (tl_pose_parent_of(entity) && (entity->keys_changed || row.moved_tick))
        entity->hierarchy->local = row.local;
    if (tl_carrier_of(entity))
        entity->hierarchy->attached_tick = row.attached_tick;
    if (row.walks || row.drives) {
        if (!tl_carrier_of(entity) || (row.drives && tl_driver_of(tl_carrier_of(entity))))
            return tl_codec_fail(codec, "it has no carrier, or that has another driver");
        tl_set_ride_mode(codec->world, entity, row.drives ? TL_RIDE_DRIVE : TL_RIDE_WALK);
    }
    entity->needs_overlap_test = row.needs_overlap_test;
    entity->teleported = row.teleported && row.needs_overlap_test;
    if (entity->needs_overlap_test)
        tl_space_retest(codec->world, entity);
    return true;
}

bool tl_load_entities(tl_state_codec *codec, const tl_value *rows, const tl_value *despawned)
{
    return tl_section_load(codec, "entities", rows, claim_file_entity) &&
           tl_section_load(codec, "despawned", despawned, load_despawned) &&
           tl_section_load(codec, "entities", rows, create_spawned) &&
           tl_section_load(codec, "entities", rows, load_entity) &&
           tl_section_load(codec, "entities", rows, load_links) && activate_all(codec) &&
           tl_section_load(codec, "entities", rows, load_motion_flags);
}
