#include "space/quick_test.h"

#include "geometry/signed_gap.h"

/* A group whose bound has less clearance than this tests its parts, which may have more. */
#define USEFUL_BOUND_METRES 0.3

_Static_assert(TL_GROUP_MAX_MEMBERS < 64, "each part has a bit");

static bool senses_with_own_shape(const tl_entity *entity, unsigned volumes)
{
    const tl_sensor *trigger = (const tl_sensor *)entity->components[TL_TRIGGER];
    return !(volumes & TL_AREA_BIT) && (!(volumes & TL_TRIGGER_BIT) ||
                                        (!trigger->area && tl_largest_exit_margin(trigger) == 0));
}

void tl_summarise_if_at_rest(tl_world *world, uint32_t slot)
{
    tl_entity_motion *motion = &world->entities.motions.items[slot];
    if (world->avoids_caches || motion->role != TL_UNGROUPED ||
        tl_is_moving_linearly(world, motion))
        return;
    const tl_entity *entity = tl_entity_at(world, slot);
    tl_vec3 centre;
    motion->has_summary = !entity->path && (!entity->is_static || tl_is_fixed(entity)) &&
                          senses_with_own_shape(entity, motion->volumes) &&
                          tl_upright_of(&(tl_body){&entity->shape, {motion->pos, entity->rot}},
                                        &motion->summary, &centre) &&
                          tl_vec3_equal(centre, motion->pos);
}

static tl_body body_of(const tl_world *world, const tl_entity *entity, tl_volume_kind volume)
{
    return (tl_body){tl_volume_shape(entity, volume), tl_pose_of(world, entity)};
}

static double exit_margin_of(const tl_entity *entity, tl_volume_kind volume)
{
    return volume <= TL_VOLUME_AREA
               ? tl_largest_exit_margin((const tl_sensor *)entity->components[volume])
               : 0;
}

double tl_group_clearance(const tl_world *world, const tl_entity_motion *root,
                          const tl_entity *other, tl_volume_kind volume)
{
    const tl_group_bound *bound = &tl_group_of(world, root)->layout->bounds[volume];
    const tl_body own = {&bound->shape, {root->pos, TL_QUAT_IDENTITY}},
                  body = body_of(world, other, volume);
    double margin = bound->exit_margin + exit_margin_of(other, volume);
    tl_signed_gap gap;
    if (!tl_signed_gap_of(&body, &own, &gap))
        return tl_positive_part(tl_clearance(&body, &own, 0, false) - margin);
    /* A part's skin is less than twice its bound's, whatever its rotation. */
    return tl_positive_part(gap.width - 4 * gap.skin - margin) -
           tl_positive_part(-gap.width - bound->inset);
}

/* `other` is NULL if it is no upright primitive. */
TL_ALWAYS_INLINE tl_quick_result test_alone(const tl_world *world, uint32_t slot,
                                            tl_volume_kind volume, const tl_placed_upright *other,
                                            double overrun)
{
    const tl_entity *own = tl_entity_at(world, slot);
    const tl_entity_motion *motion = &world->entities.motions.items[slot];
    if (!(tl_sought_volumes(own, motion->volumes) >> volume & 1))
        return (tl_quick_result){.clearance = INFINITY};
    const tl_sensor *sensor = tl_sensor_seeking(own, volume);
    float clearance =
        own->path || !other
            ? 0
            : tl_upright_clearance(tl_shape_seeking(own, volume), &motion->pos, &own->rot,
                                   sensor ? tl_largest_exit_margin(sensor) : 0, other);
    float choices[] = {fabsf(clearance), INFINITY}; /* a branch could not be predicted */
    bool is_unsure = choices[0] <= overrun;
    return (tl_quick_result){is_unsure, choices[is_unsure], clearance < 0};
}

/* Tests both ends of this tick's move against a volume at rest. Most parts that only walk along a
 * boundary then need no sweep. */
static unsigned lanes_that_stayed_clear(const tl_world *world, const tl_entity_motion *root,
                                        const tl_upright_set *set, tl_floats now,
                                        const tl_placed_upright *other)
{
    if (!tl_is_moving_linearly(world, root))
        return 0;
    const tl_group *group = tl_group_of(world, root);
    return tl_upright_set_stays_clear(
        set, tl_upright_set_clearances(set, &group->from, group->from_yaw, other), now,
        (float)tl_length(tl_sub(root->pos, group->from)),
        (float)tl_yaw_turn_bound(group->from_yaw, root->root.yaw), other->shape);
}

TL_ALWAYS_INLINE tl_quick_result test_group(const tl_world *world, const tl_entity_motion *root,
                                            uint32_t other_slot, tl_volume_kind volume,
                                            const tl_placed_upright *other, double overrun)
{
    const tl_group_layout *layout = tl_group_of(world, root)->layout;
    const tl_group_bound *bound = &layout->bounds[volume];
    const tl_upright_set *sets = tl_sets_of(layout) + bound->first_set;
    if (bound->count > 2 * TL_SET_LANES || bound->has_other_shapes || !other) {
        double clearance =
            fabs(tl_group_clearance(world, root, tl_entity_at(world, other_slot), volume));
        if (clearance > tl_max(overrun, USEFUL_BOUND_METRES))
            return (tl_quick_result){.clearance = tl_distance_as_float(clearance)};
    }

    tl_quick_result result = {.clearance = INFINITY};
    for (uint32_t first = 0; first < bound->count; first += TL_SET_LANES) {
        const tl_upright_set *set = &sets[first / TL_SET_LANES];
        uint32_t lanes = bound->count - first < TL_SET_LANES ? bound->count - first : TL_SET_LANES;
        tl_floats now = other ? tl_upright_set_clearances(set, &root->pos, root->root.yaw, other)
                              : (tl_floats){0};
        unsigned unsure = 0;
        for (uint32_t lane = 0; lane < lanes; lane++)
            unsure |= (unsigned)(fabsf(now[lane]) <= overrun) << lane;
        if (unsure && world->entities.motions.items[other_slot].has_summary)
            unsure &= ~lanes_that_stayed_clear(world, root, set, now, other);
        for (uint32_t lane = 0; lane < lanes; lane++) {
            float choices[] = {fabsf(now[lane]), INFINITY};
            result.clearance = glm_min(result.clearance, choices[unsure >> lane & 1]);
        }
        result.unsure |= (uint64_t)unsure << first;
    }
    return result;
}

tl_quick_result tl_quick_test(const tl_world *world, uint32_t slot, uint32_t other,
                              tl_volume_kind volume, double overrun)
{
    const tl_entity_motion *motions = world->entities.motions.items;
    tl_placed_upright placed = {&motions[other].summary, &motions[other].pos, 0,
                                world->settings.up};
    const tl_placed_upright *upright = &placed;
    tl_upright shape;
    tl_vec3 centre;
    if (!motions[other].has_summary) {
        const tl_entity *entity = tl_entity_at(world, other);
        const tl_body body = body_of(world, entity, volume);
        placed =
            (tl_placed_upright){&shape, &centre, (float)exit_margin_of(entity, volume), placed.up};
        upright = tl_upright_of(&body, &shape, &centre) ? upright : NULL;
    }
    return motions[slot].role == TL_UNGROUPED
               ? test_alone(world, slot, volume, upright, overrun)
               : test_group(world, &motions[slot], other, volume, upright, overrun);
}

static double sweep(tl_thread_state *thread, const tl_world *world, tl_entity *own,
                    tl_entity *other, tl_volume_kind volume)
{
    bool as_collider = volume <= TL_VOLUME_AREA;
    tl_sensor *sensor =
        as_collider ? (tl_sensor *)other->components[volume] : tl_sensor_seeking(own, volume);
    tl_entity *collider = as_collider ? own : other;
    const tl_contact *contact = tl_contact_find(world, sensor, collider);
    const tl_entity_motion *motion = tl_motion_of(world, other);
    bool other_tests_contacts = motion->searches && motion->role == TL_UNGROUPED;
    if (contact ? contact->state == TL_CONTACT_LINGERING || other_tests_contacts
                : tl_ignore_cause(world, sensor, collider))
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
    double clearance = result.clearance;
    for (; result.unsure; result.unsure &= result.unsure - 1) {
        tl_entity *own =
            tl_entity_of_part(world, slot, volume, (unsigned)__builtin_ctzll(result.unsure));
        clearance = tl_min(clearance, sweep(thread, world, own, other, volume));
    }
    return clearance;
}
