/* Tests the entries of neighbour lists whose clearance is used up.
 *
 * A pair cannot have crossed if its last clearance and its present one add up to more than it has
 * travelled in between. That needs only the two shapes, so contacts are looked up and moves are
 * swept only for the few pairs that fail it. */
#include "geometry/signed_gap.h"
#include "space/neighbours.h"

/* A group whose bound has less clearance than this tests its parts, which may have more. */
#define USEFUL_BOUND_METRES 0.3

typedef struct due_pair {
    uint32_t slot, entry; /* of the list's owner, and in its list */
    tl_entity *other;
} due_pair;

tl_placed_volume tl_place_volume(const tl_world *world, const tl_entity *entity,
                                 tl_volume_kind volume)
{
    double margin = volume <= TL_VOLUME_AREA
                        ? tl_largest_exit_margin((const tl_sensor *)entity->components[volume])
                        : 0;
    return (tl_placed_volume){{tl_volume_shape(entity, volume), tl_pose_of(world, entity)}, margin};
}

/* The distance to the nearest boundary, whichever side of it the pair is on; 0 if it is unknown. */
static double quick_clearance(const tl_body *own, double own_margin, const tl_placed_volume *other)
{
    tl_signed_gap gap;
    if (!tl_signed_gap_of(&other->body, own, &gap))
        return 0;
    double outside = gap.width - 2 * gap.skin - own_margin - other->exit_margin;
    return tl_positive_part(tl_max(outside, -gap.width));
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

/* `overrun` is how far the entity has travelled beyond the pair's last clearance. */
static double test_alone(tl_thread_state *thread, const tl_world *world, const due_pair *pair,
                         tl_volume_kind volume, const tl_placed_volume *other, double overrun)
{
    tl_entity *own = tl_entity_at(world, pair->slot);
    const tl_entity_motion *motion = &world->entities.motions.items[pair->slot];
    if (!(tl_sought_volumes(own, motion->volumes) >> volume & 1))
        return INFINITY;
    const tl_sensor *sensor = tl_sensor_seeking(own, volume);
    const tl_body body = {tl_shape_seeking(own, volume), {motion->pos, own->rot}};
    double clearance =
        own->path ? 0 : quick_clearance(&body, sensor ? tl_largest_exit_margin(sensor) : 0, other);
    return clearance > overrun ? clearance : sweep(thread, world, own, pair->other, volume);
}

static tl_entity *member_at(const tl_world *world, uint32_t slot, uint32_t links)
{
    for (; links > 0; links--)
        slot = tl_next_in_group(world, slot);
    return tl_entity_at(world, slot);
}

static double test_group(tl_thread_state *thread, const tl_world *world, const due_pair *pair,
                         tl_volume_kind volume, const tl_placed_volume *other, double overrun)
{
    const tl_entity_motion *root = &world->entities.motions.items[pair->slot];
    const tl_group_layout *layout = tl_group_of(world, root)->layout;
    const tl_group_bound *bound = &layout->bounds[volume];
    if (bound->count > TL_SET_LANES || other->body.shape->detail) {
        double clearance = fabs(tl_group_clearance(world, root, volume, other));
        if (clearance > tl_max(overrun, USEFUL_BOUND_METRES))
            return clearance;
    }

    double least = INFINITY;
    tl_floats clearances = {0};
    for (uint32_t i = 0; i < bound->count; i++) {
        if (i % TL_SET_LANES == 0)
            clearances = tl_upright_set_clearances(
                &tl_sets_of(layout)[bound->first_set + i / TL_SET_LANES], root->pos, root->root.yaw,
                &other->body, other->exit_margin);
        double clearance = clearances[i % TL_SET_LANES];
        if (clearance <= overrun)
            clearance = sweep(thread, world,
                              member_at(world, pair->slot, layout->parts[bound->first + i].member),
                              pair->other, volume);
        least = tl_min(least, clearance);
    }
    return least;
}

static void test_pair(tl_thread_state *thread, const tl_world *world, const due_pair *pair)
{
    tl_neighbours *list = tl_neighbours_of(world, pair->slot);
    float *distance = &list->distances[pair->entry];
    uint32_t slot = list->slots[pair->entry];
    tl_volume_kind volume = list->volumes[pair->entry];
    const tl_entity_motion *motion = &world->entities.motions.items[slot];
    if (!(motion->volumes >> volume & 1) || motion->searches || motion->role != TL_UNGROUPED) {
        *distance = INFINITY;
        return;
    }
    const tl_placed_volume other =
        list->is_plain[pair->entry]
            ? (tl_placed_volume){.body = {&pair->other->shape, {motion->pos, pair->other->rot}}}
            : tl_place_volume(world, pair->other, volume);
    bool is_group = world->entities.motions.items[pair->slot].role == TL_GROUP_ROOT;
    *distance = tl_distance_as_float(
        is_group ? test_group(thread, world, pair, volume, &other, -*distance)
                 : test_alone(thread, world, pair, volume, &other, -*distance));
}

void tl_test_neighbours(tl_thread_state *thread, const tl_world *world, const uint32_t *slots,
                        uint32_t count)
{
    due_pair pairs[TL_SEARCH_BATCH * TL_MAX_NEIGHBOURS + 1], *end = pairs;
    for (const uint32_t *slot = slots; slot < slots + count; slot++) {
        const tl_entity_motion *motion = &world->entities.motions.items[*slot];
        if (motion->role == TL_GROUP_ROOT)
            __builtin_prefetch(tl_group_of(world, motion));
        else
            tl_entity_prefetch(world, *slot, offsetof(tl_entity, slot));
        const tl_neighbours *list = tl_neighbours_of(world, *slot);
        for (uint32_t entry = 0; entry < TL_MAX_NEIGHBOURS; entry++) {
            *end = (due_pair){*slot, entry, NULL};
            end += list->distances[entry] <= 0;
        }
    }
    for (due_pair *pair = pairs; pair < end; pair++)
        pair->other =
            tl_entity_prefetch(world, tl_neighbours_of(world, pair->slot)->slots[pair->entry],
                               offsetof(tl_entity, object));
    for (const due_pair *pair = pairs; pair < end; pair++)
        test_pair(thread, world, pair);
}
