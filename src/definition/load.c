/* Creates a world's settings, graphs and entities from a world file. */
#include "definition/entity_desc.h"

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

static void create_entities(level_loader *loader)
{
    const tl_blueprint *blueprints = loader->blueprints.items;
    uint32_t count = loader->blueprints.count;
    loader->entities =
        tl_arena_alloc(loader->checker.arena, (count + 1) * sizeof *loader->entities);
    for (uint32_t i = 0; i < count; i++)
        loader->entities[i] =
            blueprints[i].faulty ? NULL : tl_entity_create(loader->world, blueprints[i].name);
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

tl_status tl_world_load(tl_world *world, const tl_value *document, tl_faults *faults, tl_error *err)
{
    level_loader loader = {.world = world, .checker = tl_checker_for(world, NULL)};
    loader.checker.arena = tl_arena_create(&world->heap_allocator);
    loader.checker.faults = faults;
    tl_level level;
    tl_level_read(&loader.checker, document ? document : &(tl_value){.kind = TL_MAP}, &level);

    tl_adopt_level_settings(world, &level);
    tl_vars_assign(world, &world->vars, &level.vars);
    tl_ensure_layer(world, "default");
    tl_graphs_load(world, &level.graphs);

    loader.blueprints = level.entities;
    create_entities(&loader);
    world->entities.last_file_serial = world->entities.last_serial;
    note_public_entities(&loader);
    TL_EACH (mover, world->movers.list) /* see tl_announce_appearance */
        for (tl_entity *each = tl_entity_at(world, mover->slot); each; each = tl_parent_of(each))
            each->appearance_announced = true;
    if (loader.checker.fault_count == 0)
        check_prefabs(&loader, &level.prefabs);
    if (loader.checker.fault_count == 0 &&
        faults) /* it only warns, so a room need not wait for it */
        check_spawn_points(&loader);
    tl_arena_destroy(loader.checker.arena);
    if (loader.checker.fault_count == 0)
        return TL_OK;
    return tl_fail(err, loader.checker.status, "%s", loader.checker.error.message);
}
