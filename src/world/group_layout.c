/* Describes the shapes of a rigid group, and shares one description among equal groups. */
#include "geometry/piece.h"
#include "world/body.h"
#include "world/world.h"

static size_t size_for(uint32_t parts)
{
    uint32_t sets = parts / TL_SET_LANES + TL_VOLUME_COUNT;
    return sizeof(tl_group_layout) + parts * sizeof(tl_group_part) +
           (sets < parts ? sets : parts) * sizeof(tl_upright_set);
}

static unsigned size_class_for(uint32_t parts)
{
    return parts <= 1 ? 0 : 32 - (unsigned)__builtin_clz(parts - 1);
}

_Static_assert((TL_GROUP_MAX_MEMBERS + 1) * TL_VOLUME_COUNT <= 1 << (TL_GROUP_SIZE_CLASSES - 1),
               "the largest layout has a pool");

static tl_pose pose_relative_to_root(const tl_entity *entity)
{
    const tl_entity *parent = tl_parent_of(entity);
    return parent ? tl_pose_to_world(pose_relative_to_root(parent), tl_scale_of(parent),
                                     entity->hierarchy->local)
                  : (tl_pose){.rot = TL_QUAT_IDENTITY};
}

static double height_of(tl_vec3 point, tl_up_axis up)
{
    return up == TL_UP_Y ? point.y : point.z;
}

static tl_vec3 centre_of(const tl_group_part *part)
{
    return tl_point_in_pose(part->pose, part->shape.offset);
}

static double centre_radius(const tl_group_part *part)
{
    return tl_length(tl_horizontal(centre_of(part), part->shape.up));
}

static double surface_turn_radius(const tl_group_part *part)
{
    return tl_shape_turn_radii(&part->shape, tl_is_yaw_only(part->pose.rot, part->shape.up))
        .surface;
}

/* How far the part reaches from the root's axis. */
static double outer_radius(const tl_group_part *part)
{
    double surface = surface_turn_radius(part);
    return centre_radius(part) + (surface > 0 ? surface : part->shape.half.x);
}

static void fit_bound(tl_group_bound *bound, const tl_group_part *parts, tl_up_axis up)
{
    double radius = 0, low = INFINITY, high = -INFINITY;
    for (const tl_group_part *part = parts; part < parts + bound->count; part++) {
        tl_bounds box = tl_shape_bounds(&part->shape, part->pose.rot);
        low = tl_min(low, height_of(tl_add(part->pose.pos, box.min), up));
        high = tl_max(high, height_of(tl_add(part->pose.pos, box.max), up));
        radius = tl_max(radius, outer_radius(part));
        bound->exit_margin = tl_max(bound->exit_margin, part->exit_margin);
    }
    double middle = (low + high) / 2, half = (high - low) / 2;
    bound->shape.kind = TL_SHAPE_CYLINDER;
    bound->shape.up = up;
    bound->shape.half = tl_from_y_up((tl_vec3){radius, half, radius}, up);
    bound->shape.offset = tl_from_y_up((tl_vec3){0, middle, 0}, up);

    for (const tl_group_part *part = parts; part < parts + bound->count; part++) {
        tl_vec3 to_rim = {radius + centre_radius(part),
                          half + fabs(height_of(centre_of(part), up) - middle), 0};
        /* A primitive contains its own centre, but another shape may not. */
        double to_part = part->shape.detail ? tl_length(part->shape.half) : 0;
        bound->inset = tl_max(bound->inset, tl_length(to_rim) + to_part);
    }
}

/* Layouts are compared as bytes, so this leaves the padding zero. */
static void add_part(tl_group_layout *layout, const tl_entity *entity, uint32_t member,
                     tl_volume_kind sought)
{
    const tl_sensor *sensor = tl_sensor_seeking(entity, sought);
    const tl_shape *shape = tl_shape_seeking(entity, sought);
    tl_group_part *part = memset(&layout->parts[layout->part_count++], 0, sizeof *part);
    part->shape.kind = shape->kind;
    part->shape.up = shape->up;
    part->shape.half = shape->half;
    part->shape.offset = shape->offset;
    part->shape.detail = shape->detail;
    part->pose = pose_relative_to_root(entity);
    part->exit_margin = sensor ? tl_largest_exit_margin(sensor) : 0;
    part->member = member;
}

static tl_group_layout *describe(tl_world *world, tl_entities entities)
{
    tl_group_layout *layout =
        tl_arena_alloc(world->scratch, size_for(entities.count * TL_VOLUME_COUNT));
    memset(layout, 0, sizeof *layout);
    for (tl_volume_kind kind = 0; kind < TL_VOLUME_COUNT; kind++) {
        tl_group_bound *bound = &layout->bounds[kind];
        bound->first = layout->part_count;
        for (uint32_t i = 0; i < entities.count; i++) {
            unsigned volumes = tl_motion_of(world, entities.items[i])->volumes;
            layout->volumes |= volumes;
            if (tl_sought_volumes(entities.items[i], volumes) >> kind & 1)
                add_part(layout, entities.items[i], i, kind);
        }
        bound->count = layout->part_count - bound->first;
        layout->sought |= (unsigned)(bound->count > 0) << kind;
    }
    return layout;
}

static bool has_same_parts(const void *item, const void *key)
{
    const tl_group_layout *a = item, *b = key;
    bool same = a->part_count == b->part_count && a->volumes == b->volumes;
    for (tl_volume_kind kind = 0; kind < TL_VOLUME_COUNT; kind++)
        same &= a->bounds[kind].count == b->bounds[kind].count;
    return same && memcmp((const char *)a->parts, b->parts, a->part_count * sizeof *a->parts) == 0;
}

static void derive_from_parts(tl_group_layout *layout, tl_up_axis up)
{
    uint32_t sets = 0;
    for (tl_group_bound *bound = layout->bounds; bound < layout->bounds + TL_VOLUME_COUNT;
         bound++) {
        const tl_group_part *parts = layout->parts + bound->first;
        if (bound->count > 0)
            fit_bound(bound, parts, up);
        bound->first_set = sets;
        for (uint32_t i = 0; i < bound->count; i++) {
            sets += i % TL_SET_LANES == 0;
            tl_upright_set_put(&tl_sets_of(layout)[sets - 1], (int)(i % TL_SET_LANES),
                               &(tl_body){&parts[i].shape, parts[i].pose}, parts[i].exit_margin);
            bound->has_other_shapes |= !tl_sets_of(layout)[sets - 1].is_used[i % TL_SET_LANES];
            layout->turn_radius = tl_max(layout->turn_radius,
                                         centre_radius(&parts[i]) + surface_turn_radius(&parts[i]));
        }
    }
}

tl_group_layout *tl_group_layout_acquire(tl_world *world, tl_entities entities)
{
    tl_groups *groups = &world->paths.groups;
    tl_group_layout *wanted = describe(world, entities);
    size_t part_bytes = wanted->part_count * sizeof *wanted->parts;
    wanted->hash = tl_hash(wanted->parts, part_bytes);
    tl_group_layout *layout = tl_table_find(&groups->layouts, wanted->hash, has_same_parts, wanted);
    if (!layout) {
        unsigned size_class = size_class_for(wanted->part_count);
        layout = tl_pool_alloc(&world->heap, &groups->layout_pools[size_class],
                               size_for(1U << size_class));
        memcpy(layout, wanted, sizeof *layout + part_bytes);
        derive_from_parts(layout, world->settings.up);
        tl_table_add(world->heap_allocator, &groups->layouts, layout->hash, layout);
    }
    layout->ref_count++;
    return layout;
}

void tl_group_layout_release(tl_world *world, tl_group_layout *layout)
{
    if (--layout->ref_count > 0)
        return;
    tl_groups *groups = &world->paths.groups;
    unsigned size_class = size_class_for(layout->part_count);
    tl_table_remove(&groups->layouts, layout->hash, layout);
    tl_pool_free(&groups->layout_pools[size_class], layout, size_for(1U << size_class));
}
