/* Creates a world's settings, graphs and entities from a world file. */
#include "definition/entity_desc.h"
#include "world/sharing.h"

typedef struct level_loader {
    tl_world *world;
    tl_checker checker;
    tl_blueprints blueprints;
    tl_entity **entities; /* by blueprint; NULL for a faulty one */
} level_loader;

/* Parents are initialised first, wherever they are in the file. */
static void init_entity(level_loader *loader, uint32_t index)
{
    const tl_blueprint *blueprint = &loader->blueprints.items[index];
    tl_entity *entity = loader->entities[index];
    if (entity->visited)
        return;
    if (blueprint->parent != TL_NO_PARENT)
        init_entity(loader, blueprint->parent);
    entity->visited = true;

    tl_arena_mark mark = tl_arena_save(loader->world->scratch);
    tl_entity_desc_options options = {.name = blueprint->name,
                                      .inherited = tl_inherited_from(tl_parent_of(entity), true),
                                      .has_children = blueprint->has_children};
    tl_entity_desc desc;
    if (tl_entity_desc_make(loader->world, &loader->checker, &blueprint->keys, options, &desc))
        tl_entity_init(loader->world, entity, &desc, true);
    tl_arena_rewind(loader->world->scratch, mark);
}

/* A world that has a template has a slot for each of the file's entities already. */
static tl_entity *create_entity(tl_world *world, const char *name)
{
    if (!world->world_template)
        return tl_entity_create(world, name);
    tl_entity *entity = tl_entity_replace(world, tl_peek_named(world, name));
    *tl_motion_of(world, entity) = (tl_entity_motion){.generation = 1};
    return entity;
}

static void create_entities(level_loader *loader)
{
    const tl_blueprint *blueprints = loader->blueprints.items;
    uint32_t count = loader->blueprints.count;
    loader->entities =
        tl_arena_alloc(loader->checker.arena, (count + 1) * sizeof *loader->entities);
    for (uint32_t i = 0; i < count; i++)
        loader->entities[i] =
            blueprints[i].faulty ? NULL : create_entity(loader->world, blueprints[i].name);
    for (uint32_t i = 0; i < count; i++)
        if (loader->entities[i] && blueprints[i].parent != TL_NO_PARENT)
            tl_set_parent(loader->world, loader->entities[i],
                          loader->entities[blueprints[i].parent]);
    for (uint32_t i = 0; i < count; i++)
        if (loader->entities[i])
            init_entity(loader, i);
    for (uint32_t i = 0; i < count; i++)
        if (loader->entities[i])
            loader->entities[i]->visited = loader->entities[i]->keys_changed =
                loader->entities[i]->state_changed = false;
}

static void note_public_entities(const level_loader *loader)
{
    tl_world *world = loader->world;
    bool *is_public = tl_arena_alloc(world->level_arena, loader->blueprints.count + 1);
    for (uint32_t i = 0; i < loader->blueprints.count; i++)
        is_public[i] = loader->entities[i] && tl_is_public(world, loader->entities[i]);
    world->entities.public_in_file = is_public;
}

/* A fault in a prefab's shape should be reported at load, not at the first spawn. */
static void check_prefabs(level_loader *loader, const tl_value *prefabs)
{
    tl_world *world = loader->world;
    EACH_MEMBER (prefab, prefabs) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        tl_value keys =
            TL_MAP_OF(world->scratch, {"name", tl_text("prefab")}, {"prefab", prefab->key});

        /* A prefab that is incomplete by itself is skipped, because its users may complete it. */
        tl_checker quiet = tl_checker_for(world, NULL);
        tl_blueprints blueprints = {0};
        if (tl_flatten_spawn(&quiet, prefabs, &keys, &blueprints)) {
            tl_entity_desc_options options = {.name = prefab->key.text,
                                              .inherited = tl_inherited_from(NULL, false)};
            tl_entity_desc desc;
            TL_EACH (blueprint, blueprints)
                if (tl_entity_desc_make(world, &loader->checker, &blueprint->keys, options, &desc))
                    tl_entity_desc_discard(world, &desc);
        }
        tl_arena_rewind(world->scratch, mark);
    }
}

static void check_spawn_points(level_loader *loader)
{
    tl_world *world = loader->world;
    for (uint32_t i = 0; i < loader->blueprints.count; i++) {
        const tl_entity *entity = loader->entities[i];
        if (!tl_extras_of(entity)->spawn_point)
            continue;
        const tl_value *keys = &loader->blueprints.items[i].keys;
        tl_vec3 pos = tl_pose_of(world, entity).pos;
        const tl_entity *solid = tl_solid_around(world, pos);
        if (!tl_is_within_bounds(world, pos))
            tl_checker_warn(&loader->checker, keys, "the spawn point %s is outside the bounds",
                            tl_quote(entity->name).text);
        else if (solid)
            tl_checker_warn(&loader->checker, keys, "the spawn point %s is inside the solid %s",
                            tl_quote(entity->name).text, tl_quote(solid->name).text);
    }
}

void tl_adopt_level_settings(tl_world *world, const tl_level *level)
{
    tl_value settings = tl_value_copy(world->level_arena, &level->settings_keys);
    world->settings = (tl_settings){0};
    tl_read_struct(&tl_settings_keys, &settings, &world->settings, world->level_arena);
    world->prefabs = tl_value_copy(world->level_arena, &level->prefabs);
}

static uint32_t top_slot_of(const tl_entity *entity)
{
    while (tl_parent_of(entity))
        entity = tl_parent_of(entity);
    return entity->slot;
}

/* The level has no fault, so each entity's slot is the index of its blueprint. */
static tl_blueprints unshared_blueprints(const level_loader *loader)
{
    tl_arena *scratch = loader->checker.arena, *arena = loader->world->level_arena;
    uint32_t count = loader->blueprints.count, kept_count = 0;
    bool *is_unshared_top = tl_arena_zeroed(scratch, count + 1);
    for (uint32_t i = 0; i < count; i++)
        is_unshared_top[top_slot_of(loader->entities[i])] |=
            !tl_may_share(loader->world, loader->entities[i]);
    uint32_t *new_index = tl_arena_alloc(scratch, (count + 1) * sizeof *new_index);
    for (uint32_t i = 0; i < count; i++)
        new_index[i] =
            is_unshared_top[top_slot_of(loader->entities[i])] ? kept_count++ : UINT32_MAX;

    tl_blueprints kept = {tl_arena_alloc(arena, (kept_count + 1) * sizeof *kept.items), kept_count};
    for (uint32_t i = 0; i < count; i++) {
        const tl_blueprint *old = &loader->blueprints.items[i];
        if (new_index[i] != UINT32_MAX)
            kept.items[new_index[i]] =
                (tl_blueprint){loader->entities[i]->name, tl_value_copy(arena, &old->keys),
                               old->parent == TL_NO_PARENT ? TL_NO_PARENT : new_index[old->parent],
                               .has_children = old->has_children};
    }
    return kept;
}

static level_loader begin_loading(tl_world *world)
{
    level_loader loader = {.world = world, .checker = tl_checker_for(world, NULL)};
    loader.checker.arena = tl_arena_create(&world->heap_allocator);
    return loader;
}

static void create_contents(level_loader *loader, const tl_level *level)
{
    tl_world *world = loader->world;
    tl_vars_assign(world, &world->vars, &level->vars);
    tl_graphs_load(world, &level->graphs);
    loader->blueprints = level->entities;
    create_entities(loader);
    TL_EACH (mover, world->movers.list) /* see tl_announce_appearance */
        for (tl_entity *each = tl_entity_at(world, mover->slot); each; each = tl_parent_of(each))
            each->appearance_announced = true;
}

static tl_status end_loading(level_loader *loader, tl_error *err)
{
    tl_arena_destroy(loader->checker.arena);
    if (loader->checker.fault_count == 0)
        return TL_OK;
    return tl_fail(err, loader->checker.status, "%s", loader->checker.error.message);
}

tl_status tl_world_load_unshared(tl_world *world, const tl_level *unshared, tl_error *err)
{
    level_loader loader = begin_loading(world);
    create_contents(&loader, unshared);
    return end_loading(&loader, err);
}

tl_status tl_world_load(tl_world *world, const tl_value *document, tl_faults *faults,
                        tl_level *unshared, tl_error *err)
{
    level_loader loader = begin_loading(world);
    loader.checker.faults = faults;
    tl_level level;
    tl_level_read(&loader.checker, document ? document : &(tl_value){.kind = TL_MAP}, &level);

    tl_adopt_level_settings(world, &level);
    tl_ensure_layer(world, "default");
    create_contents(&loader, &level);
    world->entities.last_file_serial = world->entities.last_serial;
    note_public_entities(&loader);
    if (loader.checker.fault_count == 0)
        check_prefabs(&loader, &level.prefabs);
    if (loader.checker.fault_count == 0 &&
        faults) /* it only warns, so a room need not wait for it */
        check_spawn_points(&loader);
    if (loader.checker.fault_count == 0 && unshared)
        *unshared = (tl_level){.vars = tl_value_copy(world->level_arena, &level.vars),
                               .graphs = tl_value_copy(world->level_arena, &level.graphs),
                               .entities = unshared_blueprints(&loader)};
    return end_loading(&loader, err);
}
