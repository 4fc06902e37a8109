/* From a world file to a world. */
#include "definition/entity_desc.h"

typedef struct loader {
    tl_world *world;
    tl_checker checker;
    tl_blueprints blueprints;
    tl_entity **entities; /* by blueprint; NULL for a faulty one */
} loader;

/* Parents go first, wherever they stand in the file. */
static void dress(loader *l, uint32_t index)
{
    const tl_blueprint *blueprint = &l->blueprints.items[index];
    tl_entity *entity = l->entities[index];
    if (entity->visited)
        return;
    if (blueprint->parent != TL_NO_PARENT)
        dress(l, blueprint->parent);
    entity->visited = true;

    tl_arena_mark mark = tl_arena_save(l->world->scratch);
    tl_entity_desc_options fitting = {.name = blueprint->name,
                                      .inherited = tl_inherited_from(tl_parent_of(entity), true),
                                      .has_children = blueprint->has_children};
    tl_entity_desc outfit;
    if (tl_entity_desc_make(l->world, &l->checker, &blueprint->keys, fitting, &outfit))
        tl_entity_init(l->world, entity, &outfit, true);
    tl_arena_rewind(l->world->scratch, mark);
}

static void populate(loader *l)
{
    const tl_blueprint *blueprints = l->blueprints.items;
    uint32_t count = l->blueprints.count;
    l->entities = tl_arena_alloc(l->checker.arena, (count + 1) * sizeof *l->entities);
    for (uint32_t i = 0; i < count; i++)
        l->entities[i] =
            blueprints[i].faulty ? NULL : tl_entity_create(l->world, blueprints[i].name);
    for (uint32_t i = 0; i < count; i++)
        if (l->entities[i] && blueprints[i].parent != TL_NO_PARENT)
            tl_set_parent(l->world, l->entities[i], l->entities[blueprints[i].parent]);
    for (uint32_t i = 0; i < count; i++)
        if (l->entities[i])
            dress(l, i);
    for (uint32_t i = 0; i < count; i++)
        if (l->entities[i])
            l->entities[i]->visited = l->entities[i]->keys_changed = l->entities[i]->state_changed =
                false;
}

/* A prefab's shape can be wrong too, and that should not wait for the first spawn. */
static void try_prefabs(loader *l, const tl_value *prefabs)
{
    tl_world *world = l->world;
    for (uint32_t i = 0; i < prefabs->size; i++) {
        const tl_member *prefab = &prefabs->members[i];
        tl_arena_mark mark = tl_arena_save(world->scratch);
        tl_value keys = tl_map();
        tl_map_add(world->scratch, &keys, "name", tl_text("prefab"));
        tl_map_add(world->scratch, &keys, "prefab", prefab->key);

        /* One that is incomplete by itself is for its users to finish. */
        tl_checker quiet = tl_checker_for(world, NULL);
        tl_blueprints parts = {0};
        if (tl_expand(&quiet, prefabs, &keys, &parts)) {
            tl_entity_desc_options fitting = {.name = prefab->key.text,
                                              .inherited = tl_inherited_from(NULL, false)};
            tl_entity_desc outfit;
            TL_EACH (part, parts)
                if (tl_entity_desc_make(world, &l->checker, &part->keys, fitting, &outfit))
                    tl_entity_desc_discard(world, &outfit);
        }
        tl_arena_rewind(world->scratch, mark);
    }
}

void tl_adopt_level_settings(tl_world *world, const tl_level *level)
{
    tl_value settings = tl_value_copy(world->level_arena, &level->settings_keys);
    world->settings = (tl_settings){0};
    tl_read(&tl_settings_keys, &settings, &world->settings, world->level_arena);
    world->prefabs = tl_value_copy(world->level_arena, &level->prefabs);
}

tl_status tl_world_load(tl_world *world, const tl_value *document, tl_faults *faults, tl_error *err)
{
    loader l = {.world = world, .checker = tl_checker_for(world, NULL)};
    l.checker.arena = tl_arena_create(&world->heap_allocator);
    l.checker.faults = faults;
    tl_value empty = tl_map();
    tl_level level;
    tl_level_read(&l.checker, document ? document : &empty, &level);

    tl_adopt_level_settings(world, &level);
    tl_vars_assign(world, &world->vars, &level.vars);
    tl_layer_index(world, "default");
    tl_graphs_load(world, &level.graphs);

    l.blueprints = level.entities;
    populate(&l);
    world->entities.last_file_serial = world->entities.last_serial;
    if (l.checker.fault_count == 0)
        try_prefabs(&l, &level.prefabs);
    tl_arena_destroy(l.checker.arena);
    if (l.checker.fault_count == 0)
        return TL_OK;
    return tl_fail(err, l.checker.status, "%s", l.checker.error.message);
}
