#include "bots/world/model.h"

#include "bots/util/alloc.h"
#include "level/world_file.h"
#include <stdlib.h>

/* These cover the server's stated precision: a millimetre, plus a millionth of a shape's extent. */
#define TOLERANCE 0.004
#define RELATIVE_TOLERANCE 4e-6

static void add_name(bot_world *world, bot_entity *entity)
{
    uint32_t number = world->all_entities.count;
    TL_APPEND_WITH(bot_allocator, world->all_entities) = entity;
    tl_name_table_add(&world->names, entity->name, strlen(entity->name), number);
}

static bot_entity *find_by_name(const bot_world *world, const char *name, size_t size)
{
    uint32_t number = tl_name_table_find(&world->names, name, size);
    return number == TL_NAME_NOT_FOUND ? NULL : world->all_entities.items[number];
}

bot_entity *bot_world_find(const bot_world *world, const char *name)
{
    return name ? find_by_name(world, name, strlen(name)) : NULL;
}

bot_entity *bot_world_add_spawned(bot_world *world, const char *name)
{
    bot_entity *entity = bot_world_find(world, name);
    if (!entity) {
        entity = BOT_NEW(world->arena, bot_entity, 1);
        entity->name = tl_arena_strdup(world->arena, name);
        add_name(world, entity);
    }
    entity->spawned = entity->may_change = entity->may_reset = true;
    return entity;
}

bool bot_world_may_have_spawned(const bot_world *world, const char *name)
{
    /* Only the top entity of a spawned hierarchy is announced, so look for a spawned ancestor. */
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++) {
        const bot_entity *ancestor = find_by_name(world, name, (size_t)(slash - name));
        if (ancestor && ancestor->spawned)
            return true;
    }
    return world->players_carry_triggers;
}

static bool may_change(const bot_entity *entity)
{
    return entity && (entity->may_change || may_change(entity->parent));
}

bool bot_entity_is_predictable(const bot_entity *trigger)
{
    return trigger->is_geometric && !may_change(trigger);
}

bool bot_entity_is_resettable(const bot_entity *trigger)
{
    return trigger && (trigger->may_reset || bot_entity_is_resettable(trigger->parent));
}

/* Sums the offsets from the topmost ancestor down to the entity; rounding error grows with them. */
static double chain_length(const bot_node *entity)
{
    const bot_node *parent = entity->parent;
    if (!parent)
        return 0;
    return vec_distance(entity->transform.origin, parent->transform.origin) + chain_length(parent);
}

static void init_trigger(bot_world *world, bot_entity *out, const bot_node *entity,
                         const tl_trigger_def *def, const tl_settings *settings)
{
    out->is_trigger = true;
    out->audience = def->base.audience ? def->base.audience : settings->audience;
    out->filters_tags = def->filter.tags.count > 0;
    out->exit_margin = def->exit_margin;
    out->detected_colliders =
        out->audience == TL_AUDIENCE_BACKEND ? 0 : bot_body_filter(&world->player, &def->filter);
    out->fires_at_once = entity->is_static && def->dwell == 0 && !def->recheck;
    out->is_geometric = entity->is_static && entity->enabled && def->base.enabled && !def->once &&
                        def->dwell == 0 && def->when.count == 0 && out->shape.has_distance &&
                        world->player.has_distance;

    double offset = vec_distance(aabb_centre(out->shape.bounds), entity->transform.origin);
    out->tolerance = TOLERANCE + RELATIVE_TOLERANCE * (vec_length(aabb_size(out->shape.bounds)) +
                                                       offset + chain_length(entity));
    world->trigger_count++;
}

static void add_destination(bot_world *world, bot_entity *entity)
{
    bot_aabb reach = aabb_around((tl_vec3){0}, entity->exit_margin + entity->tolerance);
    world->destinations[world->destination_count++] =
        (bot_bvh_node){.bounds = aabb_sweep(entity->shape.bounds, reach), .data = entity};
}

static void init_entity(bot_world *world, bot_entity *out, const bot_node *entity,
                        const tl_settings *settings)
{
    tl_trigger_def trigger;
    bool is_trigger = bot_node_read_trigger(world->arena, entity, &trigger);
    const tl_value *interactable = entity->def.components[TL_INTERACTABLE];
    out->name = entity->blueprint->name;
    out->parent = entity->parent ? &world->entities[entity->blueprint->parent] : NULL;
    out->is_interactable = interactable != NULL;
    out->may_change = tl_get_flag(interactable, "destroy");
    add_name(world, out);
    if (!is_trigger && !interactable)
        return;

    bool has_area = is_trigger && trigger.area.kind != TL_SHAPE_NONE;
    out->shape = bot_shape_create(world->arena, has_area ? &trigger.area : &entity->def.shape,
                                  &entity->transform);
    if (is_trigger)
        init_trigger(world, out, entity, &trigger, settings);
    add_destination(world, out);
}

static void build_model(bot_world *world, const tl_level *level)
{
    const bot_node *nodes = bot_scene_create(world->arena, &level->entities, world->up);
    world->entity_count = level->entities.count;
    world->entities = BOT_NEW(world->arena, bot_entity, world->entity_count);
    world->destinations = BOT_NEW(world->arena, bot_bvh_node, world->entity_count + 1);
    for (uint32_t i = 0; i < world->entity_count; i++)
        init_entity(world, &world->entities[i], &nodes[i], &level->settings);

    if (world->destination_count == 0) {
        bot_entity *open_area = BOT_NEW(world->arena, bot_entity, 1);
        open_area->shape.bounds = aabb_around((tl_vec3){0}, 20);
        add_destination(world, open_area);
    }
    bot_bvh_build(world->destinations, world->destination_count);
    bot_world_mark_unpredictable(world, level);
}

bool bot_world_load(const char *path, const char *prefab, bot_world *out)
{
    *out = (bot_world){.arena = tl_arena_create(&bot_allocator), .prefab = prefab};
    out->names.arena = out->arena;
    tl_checker checker = {.arena = out->arena,
                          .faults = tl_faults_create(&bot_allocator),
                          .limits = &tl_highest_limits};
    tl_value document;
    tl_level level;
    bool is_valid = tl_world_file_load(out->arena, path, checker.limits, checker.faults, &document,
                                       NULL) == TL_OK &&
                    tl_level_read(&checker, &document, &level) &&
                    bot_body_create(&checker, &level, prefab, &out->player);
    if (is_valid) {
        out->up = level.settings.up;
        build_model(out, &level);
    } else {
        tl_faults_print(stderr, path, checker.faults);
    }
    tl_faults_destroy(checker.faults);
    return is_valid;
}

void bot_world_destroy(bot_world *world)
{
    free(world->all_entities.items);
    tl_arena_destroy(world->arena);
}
