#include "space/quick_test.h"

#include "geometry/signed_gap.h"

/* A group whose bound has less clearance than this tests its parts, which may have more. */
#define USEFUL_BOUND_METRES 0.3

_Static_assert(TL_GROUP_MAX_MEMBERS < 64, "each part has a bit");

tl_placed_volume tl_place_volume(const tl_world *world, const tl_entity *entity,
                                 tl_volume_kind volume)
{
    double margin = volume <= TL_VOLUME_AREA
                        ? tl_largest_exit_margin((const tl_sensor *)entity->components[volume])
                        : 0;
    return (tl_placed_volume){{tl_volume_shape(entity, volume), tl_pose_of(world, entity)}, margin};
}

double tl_group_clearance(const tl_world *world, const tl_entity_motion *root,
                          tl_volume_kind volume, const tl_placed_volume *other)
{
    const tl_group_bound *bound = &tl_group_of(world, root)->layout->bounds[volume];
    const tl_body body = {&bound->shape, {root->pos, TL_QUAT_IDENTITY}};
    double margin = bound->exit_margin + other->exit_margin;
    tl_signed_gap gap;
    if (!tl_signed_gap_of(&other->body, &body, &gap))
        return tl_positive_part(tl_clearance(&other->body, &body, 0, false) - margin);
    /* A part's skin is less than twice its bound's, whatever its rotation. */
    return tl_positive_part(gap.width - 4 * gap.skin - margin) -
           tl_positive_part(-gap.width - bound->inset);
}

static tl_quick_result test_alone(const tl_world *world, uint32_t slot, tl_volume_kind volume,
                                  const tl_placed_volume *other, double overrun)
{
    const tl_entity *own = tl_entity_at(world, slot);
    const tl_entity_motion *motion = &world->entities.motions.items[slot];
    if (!(tl_sought_volumes(own, motion->volumes) >> volume & 1))
        return (tl_quick_result){INFINITY, 0};
    const tl_sensor *sensor = tl_sensor_seeking(own, volume);
    const tl_body body = {tl_shape_seeking(own, volume), {motion->pos, own->rot}};
    tl_signed_gap gap;
    if (own->path || !tl_signed_gap_of(&other->body, &body, &gap))
        return (tl_quick_result){INFINITY, 1};
    double margin = other->exit_margin + (sensor ? tl_largest_exit_margin(sensor) : 0);
    double clearance = tl_max(gap.width - 2 * gap.skin - margin, -gap.width);
    return clearance > overrun ? (tl_quick_result){clearance, 0} : (tl_quick_result){INFINITY, 1};
}

tl_quick_result tl_quick_test(const tl_world *world, uint32_t slot, tl_volume_kind volume,
                              const tl_placed_volume *other, double overrun)
{
    const tl_entity_motion *root = &world->entities.motions.items[slot];
    if (root->role == TL_UNGROUPED)
        return test_alone(world, slot, volume, other, overrun);
    const tl_group_layout *layout = tl_group_of(world, root)->layout;
    const tl_group_bound *bound = &layout->bounds[volume];
    const tl_upright_set *sets = tl_sets_of(layout) + bound->first_set;
    if (bound->count > TL_SET_LANES || bound->has_other_shapes || other->body.shape->detail) {
        double clearance = fabs(tl_group_clearance(world, root, volume, other));
        if (clearance > tl_max(overrun, USEFUL_BOUND_METRES))
            return (tl_quick_result){clearance, 0};
    }

    tl_quick_result result = {INFINITY, 0};
    tl_floats clearances = {0};
    for (uint32_t i = 0; i < bound->count; i++) {
        if (i % TL_SET_LANES == 0)
            clearances =
                tl_upright_set_clearances(&sets[i / TL_SET_LANES], root->pos, root->root.yaw,
                                          &other->body, other->exit_margin);
        double choices[] = {clearances[i % TL_SET_LANES], INFINITY};
        bool is_unsure = choices[0] <= overrun;
        result.clearance = tl_min(result.clearance, choices[is_unsure]);
        result.unsure |= (uint64_t)is_unsure << i;
    }
    return result;
}

static double sweep(tl_thread_state *thread, const tl_world *world, tl_entity *own,
                    tl_entity *other, tl_volume_kind volume)
{
    bool as_collider = volume <= TL_VOLUME_AREA;
    tl_sensor *sensor =
        as_collider ? (tl_sensor *)other->components[volume] : tl_sensor_seeking(own, volume);
    tl_entity *collider = as_collider ? own : other;
    const tl_contact *contact = tl_contact_find(world, sensor, collider);
    if (contact ? contact->state == TL_CONTACT_LINGERING : tl_ignore_cause(world, sensor, collider))
        return INFINITY;
    return tl_sweep_pair(thread, world, sensor, collider, tl_exit_margin(sensor, contact),
                         contact != NULL);
}

tl_entity *tl_entity_of_part(const tl_world *world, uint32_t slot, tl_volume_kind volume,
                             unsigned part)
{
    const tl_entity_motion *root = &world->entities.motions.items[slot];
    if (root->role == TL_GROUP_ROOT) {
        const tl_group_layout *layout = tl_group_of(world, root)->layout;
        for (uint32_t links = layout->parts[layout->bounds[volume].first + part].member; links > 0;
             links--)
            slot = tl_next_in_group(world, slot);
    }
    return tl_entity_at(world, slot);
}

double tl_sweep_unsure(tl_thread_state *thread, const tl_world *world, uint32_t slot,
                       tl_entity *other, tl_volume_kind volume, tl_quick_result result)
{
    for (; result.unsure; result.unsure &= result.unsure - 1) {
        tl_entity *own =
            tl_entity_of_part(world, slot, volume, (unsigned)__builtin_ctzll(result.unsure));
        result.clearance = tl_min(result.clearance, sweep(thread, world, own, other, volume));
    }
    return result.clearance;
}
