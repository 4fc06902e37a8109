#include "bots/world/atlas.h"

#include "bots/memory.h"
#include "level/file.h"
#include <stdlib.h>
#include <string.h>

/* The rules allow a millimetre, and one part in a million of what is large. */
#define SLACK 0.004
#define RELATIVE_SLACK 4e-6

static void add_name(atlas *world, site *entity)
{
    uint32_t number = world->named.count;
    TL_APPEND_WITH(checked_allocator, world->named) = entity;
    tl_name_table_add(&world->names, entity->name, strlen(entity->name), number);
    if (tl_arena_failed(world->arena))
        checked(NULL);
}

static site *find(const atlas *world, const char *name, size_t size)
{
    uint32_t number = tl_name_table_find(&world->names, name, size);
    return number == TL_NO_NAME ? NULL : world->named.items[number];
}

site *atlas_find(const atlas *world, const char *name)
{
    return name ? find(world, name, strlen(name)) : NULL;
}

site *atlas_add_spawned(atlas *world, const char *name)
{
    site *entity = atlas_find(world, name);
    if (!entity) {
        entity = zeroed(world->arena, 1, sizeof *entity);
        entity->name = checked(tl_arena_text(world->arena, name, strlen(name)));
        add_name(world, entity);
    }
    entity->spawned = entity->changeable = entity->resettable = true;
    return entity;
}

bool atlas_explains(const atlas *world, const char *name)
{
    /* Only the topmost of what is spawned is announced. */
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++) {
        const site *ancestor = find(world, name, (size_t)(slash - name));
        if (ancestor && ancestor->spawned)
            return true;
    }
    return world->players_carry_triggers;
}

static bool is_changeable(const site *entity)
{
    return entity && (entity->changeable || is_changeable(entity->parent));
}

bool site_is_predictable(const site *trigger)
{
    return trigger->plain && !is_changeable(trigger);
}

bool site_is_resettable(const site *trigger)
{
    return trigger && (trigger->resettable || site_is_resettable(trigger->parent));
}

static double lever_of(const node *entity)
{
    const node *parent = entity->parent;
    return parent ? norm(minus(entity->where.origin, parent->where.origin)) + lever_of(parent) : 0;
}

static void describe_trigger(atlas *world, site *out, const node *entity, const tl_trigger_def *def,
                             const tl_settings *settings)
{
    out->is_trigger = true;
    out->audience = def->base.audience ? def->base.audience : settings->audience;
    out->filters_tags = def->filter.tags.count > 0;
    out->exit_margin = def->exit_margin;
    out->sees =
        out->audience == TL_AUDIENCE_BACKEND ? 0 : body_seen_by(&world->player, &def->filter);
    out->prompt = entity->is_static && def->dwell == 0 && !def->recheck;
    out->plain = entity->is_static && entity->enabled && def->base.enabled && !def->once &&
                 def->dwell == 0 && def->when.count == 0 && out->shape.measurable &&
                 world->player.measurable;

    double offset = norm(minus(box_centre(out->bounds), entity->where.origin));
    out->slack = SLACK + RELATIVE_SLACK * (norm(box_size(out->bounds)) + offset + lever_of(entity));
    world->trigger_count++;
}

static void add_landmark(atlas *world, site *entity)
{
    box reach = box_around((tl_vec3){0}, entity->exit_margin + entity->slack);
    world->landmarks[world->landmark_count++] =
        (tree_item){.bounds = box_sum(entity->bounds, reach), .data = entity};
}

static void describe(atlas *world, site *out, const node *entity, const tl_settings *settings)
{
    tl_trigger_def trigger;
    bool is_trigger = node_trigger(world->arena, entity, &trigger);
    const tl_value *interactable = entity->def.components[TL_INTERACTABLE];
    const tl_value *destroy = tl_get(interactable, "destroy");
    out->name = entity->blueprint->name;
    out->parent = entity->parent ? &world->sites[entity->blueprint->parent] : NULL;
    out->is_interactable = interactable != NULL;
    out->changeable = destroy && destroy->boolean;
    add_name(world, out);
    if (!is_trigger && !interactable)
        return;

    bool has_area = is_trigger && trigger.area.kind != TL_SHAPE_NONE;
    out->shape =
        solid_create(world->arena, has_area ? &trigger.area : &entity->def.shape, &entity->where);
    out->bounds = out->shape.bounds;
    if (is_trigger)
        describe_trigger(world, out, entity, &trigger, settings);
    add_landmark(world, out);
}

static void survey(atlas *world, const tl_level *level)
{
    const node *nodes = scene_create(world->arena, &level->entities, world->up);
    world->site_count = level->entities.count;
    world->sites = zeroed(world->arena, world->site_count, sizeof(site));
    world->landmarks = zeroed(world->arena, world->site_count + 1, sizeof(tree_item));
    for (uint32_t i = 0; i < world->site_count; i++)
        describe(world, &world->sites[i], &nodes[i], &level->settings);

    if (world->landmark_count == 0) {
        site *field = zeroed(world->arena, 1, sizeof *field);
        field->bounds = box_around((tl_vec3){0}, 20);
        add_landmark(world, field);
    }
    tree_arrange(world->landmarks, world->landmark_count);
    atlas_mark_doubts(world, level);
}

bool atlas_load(const char *path, const char *prefab, atlas *out)
{
    *out = (atlas){.arena = checked(tl_arena_create(NULL)), .prefab = prefab};
    out->names.arena = out->arena;
    tl_checker checker = {.arena = out->arena,
                          .faults = checked(tl_faults_create(NULL)),
                          .limits = &tl_highest_limits};
    tl_value document;
    tl_level level;
    bool sound = tl_world_file_load(out->arena, path, checker.limits, checker.faults, &document,
                                    NULL) == TL_OK &&
                 tl_level_read(&checker, &document, &level) &&
                 body_create(&checker, &level, prefab, &out->player);
    if (sound) {
        out->up = level.settings.up;
        survey(out, &level);
    } else {
        tl_faults_print(stderr, path, checker.faults);
    }
    tl_faults_destroy(checker.faults);
    if (tl_arena_failed(out->arena))
        checked(NULL);
    return sound;
}

void atlas_destroy(atlas *world)
{
    free(world->named.items);
    tl_arena_destroy(world->arena);
}
