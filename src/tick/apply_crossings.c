/* Applies a tick's crossings and deferred commands in time order. Within a round (a group of
 * simultaneous events; see tl_moment), crossings come first, then focus changes, then commands. */
#include "tick/tick.h"

static uint64_t round_of(tl_time_key time_key)
{
    return time_key >> 20;
}

/* A reaction may have disabled, moved or reshaped either side since the crossing was found. */
static bool is_still_valid(const tl_world *world, const tl_crossing *crossing)
{
    const tl_sensor *sensor = crossing->sensor;
    return tl_sensor_is_active(world, sensor) &&
           tl_collider_is_active(world, sensor, crossing->collider) &&
           !(sensor->base.entity->frozen_volumes & tl_sensor_bit(sensor)) &&
           !(crossing->collider->frozen_volumes & tl_bits_seen_by(sensor));
}

static void apply_crossing(tl_world *world, const tl_crossing *crossing)
{
    tl_sensor *sensor = crossing->sensor;
    if (!is_still_valid(world, crossing))
        return;
    world->instant = (uint32_t)(crossing->time_key >> 40);
    world->now = crossing->at;
    if (world->costs.list.count > 0)
        tl_costs_charge_crossing(world, crossing);
    tl_contact *contact = tl_contact_find(world, sensor, crossing->collider);
    if (!crossing->entry && !crossing->teleport && contact &&
        contact->refusal.cause == TL_CAUSE_BLOCKED) {
        /* The way may have opened since it was refused, and this is its last chance to enter. */
        tl_trigger_recheck_blocked(world, contact);
        contact = tl_contact_find(world, sensor, crossing->collider);
    }
    if (!crossing->entry && contact) {
        world->space.last_exit = crossing;
        tl_contact_end(world, contact, crossing->teleport ? TL_REASON_TELEPORTED : TL_REASON_LEFT);
    }
    if (!crossing->entry || contact || tl_ignore_cause(world, sensor, crossing->collider))
        return;
    if (tl_is_area(sensor))
        tl_area_begin_contact(world, (tl_interactor *)sensor, crossing->collider);
    else
        tl_trigger_filter_contact(world, tl_contact_create(world, sensor, crossing->collider));
}

/* Crossings are sorted by time, so their entities are scattered in memory and are prefetched. */
enum { LOOK_AHEAD = 6 };

TL_PREFETCHER void prefetch_track(const tl_entity_path *path)
{
    if (path && path->track.first)
        tl_prefetch(path->track.first, 2 * sizeof(tl_waypoint));
}

/* Each step follows the pointers that an earlier one has fetched. `left` counts the later ones. */
TL_PREFETCHER void prefetch_crossings(const tl_world *world, const tl_crossing *crossing,
                                      ptrdiff_t left)
{
    if (left < LOOK_AHEAD)
        return;
    const tl_crossing *far = crossing + LOOK_AHEAD, *near = crossing + LOOK_AHEAD / 2;
    tl_entity_prefetch(world, far->sensor_slot, sizeof(tl_entity));
    tl_entity_prefetch(world, far->collider_slot, sizeof(tl_entity));
    tl_prefetch(far->sensor, sizeof(tl_trigger));
    tl_contact_prefetch(world, near->sensor, near->collider);
    tl_prefetch(near->collider->path, sizeof(tl_entity_path));
    prefetch_track(crossing[1].collider->path);
}

TL_PREFETCHER void prefetch_commands(const tl_path_command *waiting, uint32_t left)
{
    if (left < LOOK_AHEAD)
        return;
    tl_path_position near = waiting[LOOK_AHEAD / 2].position;
    tl_prefetch(waiting[LOOK_AHEAD].position.path, sizeof(tl_entity_path));
    tl_prefetch(near.path->entity, sizeof(tl_entity));
    tl_prefetch(&near.path->stops.items[near.stop], sizeof(tl_path_stop));
    prefetch_track(near.path);
}

/* An object stays inside when one of its colliders exits in the round in which another enters. */
static tl_sensor_pairs mark_collider_swaps(tl_world *world, const tl_crossing *first,
                                           const tl_crossing *end)
{
    tl_sensor_pairs swapping = {0};
    for (const tl_crossing *crossing = first; !first->entry && crossing < end; crossing++) {
        if (!crossing->entry || !crossing->collider->hierarchy || tl_is_area(crossing->sensor))
            continue;
        tl_entity *object = crossing->collider->object;
        tl_presence *presence = tl_presence_find(world, crossing->sensor, object);
        if (presence && !presence->swapping_colliders) {
            presence->swapping_colliders = true;
            TL_APPEND_IN(world->scratch, swapping) = (tl_sensor_pair){crossing->sensor, object};
        }
    }
    return swapping;
}

static const tl_crossing *apply_round(tl_world *world, const tl_crossing *first,
                                      const tl_crossing *last_of_tick)
{
    const tl_crossing *end = first + 1;
    while (end <= last_of_tick && round_of(end->time_key) == round_of(first->time_key))
        end++;
    tl_sensor_pairs swapping = mark_collider_swaps(world, first, end);
    for (const tl_crossing *crossing = first; crossing < end; crossing++) {
        prefetch_crossings(world, crossing, last_of_tick - crossing);
        apply_crossing(world, crossing);
    }
    TL_EACH (pair, swapping)
        tl_trigger_exit_if_outside(world, (tl_trigger *)pair->sensor, pair->entity);
    /* Focus is chosen after the round's teleports, even if its last crossing was found at rest. */
    uint32_t after = tl_substep_after_round(round_of(first->time_key) & TL_SEQUENCE_LAST);
    world->now.substep = world->now.substep > after ? world->now.substep : after;
    return end;
}

static void run_path_command(tl_world *world, const tl_path_command *waiting)
{
    const tl_entity_path *path = waiting->position.path;
    const tl_path_stop *stop = &path->stops.items[waiting->position.stop];
    if (waiting->resolved)
        tl_update_dirty_focus(world);
    world->instant = (uint32_t)(waiting->time_key >> 40);
    uint32_t round = round_of(waiting->time_key) & TL_SEQUENCE_LAST;
    world->now = (tl_moment){stop->point.at.time, tl_substep_after_round(round)};
    if (waiting->resolved) {
        const tl_resolved_command *resolved = waiting->resolved;
        tl_costs_charge_command(world, resolved->command.disconnected ? resolved->entity
                                                                      : resolved->player);
        tl_execute_deferred(world, waiting->resolved);
        tl_update_dirty_focus(world);
    } else if ((!path->cancelled || stop->epoch == path->entity->epoch) &&
               !path->entity->despawned) {
        /* A reaction may have attached it on its way here. */
        bool ends_ride = !stop->cause.reason && !path->cancelled && tl_carrier_of(path->entity);
        if (ends_ride)
            tl_detach(world, path->entity);
        /* A cancelled teleport is announced too, if no later one tells the player its new epoch. */
        tl_emit_teleported(world, path->entity, ends_ride ? path->entity->epoch : stop->epoch,
                           stop->cause);
    }
}

/* The search may have met shared entities, which a contact must not point at. */
static void own_crossed_entities(tl_world *world)
{
    TL_EACH (crossing, world->space.crossings) {
        if (crossing->collider_slot < world->entities.template_slots)
            crossing->collider = tl_own(world, crossing->collider);
        /* The lowest bit of the order marks an interactor's area, which is never shared. */
        if (crossing->sensor_slot < world->entities.template_slots &&
            crossing->sensor_order % 2 == 0)
            crossing->sensor =
                (tl_sensor *)tl_own(world, tl_entity_at(world, crossing->sensor_slot))
                    ->components[TL_TRIGGER];
    }
}

void tl_apply_crossings(tl_world *world)
{
    if (world->world_template)
        own_crossed_entities(world);
    const tl_crossings crossings = world->space.crossings;
    const tl_deferred_commands *deferred = world->deferred;
    uint32_t crossings_done = 0, commands_done = 0;
    uint64_t round = 0; /* round 0 also covers the commands' changes of focus */
    world->now = (tl_moment){0, tl_substep_after_round(0)};
    tl_costs_add_searches(world);
    while (crossings_done < crossings.count || commands_done < deferred->in_paths.count) {
        tl_time_key crossing = crossings_done < crossings.count
                                   ? crossings.items[crossings_done].time_key
                                   : UINT64_MAX;
        tl_time_key command = commands_done < deferred->in_paths.count
                                  ? deferred->in_paths.items[commands_done].time_key
                                  : UINT64_MAX;
        uint64_t next = round_of(command < crossing ? command : crossing);
        if (next != round && world->rules.dirty_interactors.count > 0)
            tl_update_dirty_focus(world);
        round = next;

        tl_arena_mark mark = tl_arena_save(world->scratch);
        if (command < crossing) {
            const tl_path_command *waiting = &deferred->in_paths.items[commands_done++];
            prefetch_commands(waiting, deferred->in_paths.count - commands_done);
            run_path_command(world, waiting);
        } else {
            crossings_done = (uint32_t)(apply_round(world, crossings.items + crossings_done,
                                                    crossings.items + crossings.count - 1) -
                                        crossings.items);
        }
        tl_arena_rewind(world->scratch, mark);
    }
    tl_update_dirty_focus(world);
    tl_costs_pause(world);
    world->space.last_exit = NULL;
    world->deferred->in_paths.count = 0;
}
