#include "bots/world/model.h"

#include "bots/util/alloc.h"
#include "level/world_file.h"
#include <stdlib.h>
#include <sys/stat.h>

/* These cover the server's stated precision: a millimetre, plus a millionth of a shape's extent. */
#define TOLERANCE 0.004
#define RELATIVE_TOLERANCE 4e-6

#define BOUNDS_MARGIN 0.01
#define EXTENT_MARGIN 20.0 /* Bots roam this many metres beyond the outermost entity. */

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
    entity->spawned = entity->may_change = true;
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

bool bot_is_player_name(const char *name)
{
    return tl_after_prefix(name, "player-") && !strchr(name, '/');
}

static bool may_change(const bot_entity *entity)
{
    return entity && (entity->may_change || may_change(entity->parent));
}

bool bot_entity_is_predictable(const bot_entity *trigger)
{
    return trigger->is_geometric && !may_change(trigger);
}

bool bot_entity_is_fixed_solid(const bot_entity *solid)
{
    if (solid->is_door)
        return false;
    for (const bot_entity *entity = solid; entity; entity = entity->parent) {
        if (!entity->enabled || entity->may_change)
            return false;
    }
    return true;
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
                         const tl_trigger_def *def)
{
    tl_audience own = def->base.audience, audience = own ? own : world->player.audience;
    /* An announcement does not overrule a player's own `audience`. */
    bool hides_players =
        world->player.has_own_audience && !(world->player.audience & TL_AUDIENCE_ALL);
    bool hides_itself = world->player.audience == TL_AUDIENCE_BACKEND && (hides_players || !own);
    bool is_silent = out->is_hidden || hides_itself || own == TL_AUDIENCE_BACKEND;
    out->is_trigger = true;
    out->tells_everyone = audience & TL_AUDIENCE_ALL && !out->seen_with && !hides_players;
    out->filters_tags = def->filter.tags.count > 0;
    out->needs_sight = def->sight;
    out->exit_margin = def->exit_margin;
    out->detected_colliders = is_silent ? 0 : bot_body_filter(&world->player, &def->filter);
    out->fires_at_once = entity->is_static && def->dwell == 0 && !def->recheck && !def->sight;
    /* A bot is not told what happens to a trigger while that is out of its view. */
    bool may_be_out_of_date = out->seen_with && !out->is_hidden;
    out->is_geometric = !may_be_out_of_date && entity->is_static && entity->enabled &&
                        def->base.enabled && !def->once && def->dwell == 0 &&
                        def->when.count == 0 && out->shape.has_distance &&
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

static bool is_spawn_point_for(const bot_body *player, const tl_value *spawn_point)
{
    const char *tag = tl_as_text(spawn_point);
    return tag ? tl_texts_have(player->tags, tag) : tl_is_set(spawn_point);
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
    out->is_in_file = true;
    out->node = entity;
    add_name(world, out);
    bot_entity_read_audience(world, out, entity, settings);
    bot_solids_add(world->arena, &world->solids, out, entity);
    world->has_doors |= out->is_door;
    world->solids_may_move |= out->is_solid && !entity->is_static;
    if (entity->enabled && is_spawn_point_for(&world->player, entity->def.spawn_point)) {
        world->has_spawn_point = true;
        world->extent = aabb_union(world->extent, aabb_around(entity->transform.origin, 0));
    }
    if (!is_trigger && !interactable)
        return;

    bool has_area = is_trigger && trigger.area.kind != TL_SHAPE_NONE;
    out->shape = bot_shape_create(world->arena, has_area ? &trigger.area : &entity->def.shape,
                                  &entity->transform);
    if (is_trigger)
        init_trigger(world, out, entity, &trigger);
    if (!out->is_hidden)
        add_destination(world, out);
}

/* The margin leaves room for the rounding of a trail's corners. */
static bot_aabb limits_of(const tl_settings *settings)
{
    if (!settings->has_bounds)
        return aabb_around((tl_vec3){0}, TL_MAX_COORDINATE - 1);
    bot_aabb box = {settings->bounds.min, settings->bounds.max};
    tl_vec3 margin =
        aabb_clamp(aabb_around((tl_vec3){0}, BOUNDS_MARGIN), vec_scale(aabb_size(box), 0.5));
    return (bot_aabb){vec_add(box.low, margin), vec_sub(box.high, margin)};
}

static void measure_extent(bot_world *world)
{
    bot_aabb all = world->extent;
    TL_EACH (piece, world->solids)
        all = aabb_union(all, piece->bounds);
    for (uint32_t i = 0; i < world->destination_count; i++)
        all = aabb_union(all, world->destinations[i].bounds);
    if (all.low.x > all.high.x)
        all = aabb_around(aabb_clamp(world->limits, (tl_vec3){0}), 0);
    all = aabb_sweep(all, aabb_around((tl_vec3){0}, EXTENT_MARGIN));
    world->extent =
        (bot_aabb){aabb_clamp(world->limits, all.low), aabb_clamp(world->limits, all.high)};
}

static void mark_ancestors_of_solids(bot_world *world)
{
    for (uint32_t i = 0; i < world->entity_count; i++) {
        bot_entity *entity = &world->entities[i];
        for (bot_entity *above = entity; entity->is_solid && above; above = above->parent)
            above->contains_solid = true;
    }
}

static void build_model(bot_world *world, const tl_level *level)
{
    world->nodes = bot_scene_create(world->arena, &level->entities, world->up);
    world->entity_count = level->entities.count;
    world->entities = BOT_NEW(world->arena, bot_entity, world->entity_count);
    world->destinations = BOT_NEW(world->arena, bot_bvh_node, world->entity_count + 1);
    world->prefabs = level->prefabs;
    world->limits = limits_of(&level->settings);
    world->extent = AABB_EMPTY;
    for (uint32_t i = 0; i < world->entity_count; i++)
        init_entity(world, &world->entities[i], &world->nodes[i], &level->settings);
    mark_ancestors_of_solids(world);
    measure_extent(world);
    bot_bvh_build(world->solids.items, world->solids.count);

    if (world->destination_count == 0) {
        bot_entity *open_area = BOT_NEW(world->arena, bot_entity, 1);
        open_area->shape.bounds = world->extent;
        add_destination(world, open_area);
    }
    bot_bvh_build(world->destinations, world->destination_count);
    bot_world_mark_unpredictable(world, level);
    bot_world_read_range(world, &level->settings);
}

static uint64_t stamp_of(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return 0;
    const int64_t parts[] = {(int64_t)file.st_ino, file.st_size, file.st_mtim.tv_sec,
                             file.st_mtim.tv_nsec};
    return tl_hash(parts, sizeof parts);
}

bool bot_world_is_outdated(const bot_world *world)
{
    return stamp_of(world->path) != world->file_stamp;
}

bool bot_world_load(const char *path, const bot_identity *identity, bot_world *out)
{
    *out = (bot_world){.arena = tl_arena_create(&bot_allocator),
                       .path = path,
                       .file_stamp = stamp_of(path),
                       .prefab = identity->prefab};
    out->names.arena = out->arena;
    tl_checker checker = {.arena = out->arena,
                          .faults = tl_faults_create(&bot_allocator),
                          .limits = &tl_highest_limits};
    tl_value document;
    tl_level level;
    bool is_valid = tl_world_file_load(out->arena, path, checker.limits, checker.faults, &document,
                                       NULL) == TL_OK &&
                    tl_level_read(&checker, &document, &level) &&
                    bot_body_create(&checker, &level, identity, &out->player);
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
