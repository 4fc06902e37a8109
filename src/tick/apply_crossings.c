/* Playing the tick through in order of time: crossings, then the focus, then waiting commands. */
#include "tick/tick.h"

static uint64_t round_of(tl_time_key beat)
{
    return beat >> 20;
}

static void set_clock(tl_world *world, tl_time_key beat, double time)
{
    world->instant = (uint32_t)(beat >> 40);
    world->now = (tl_moment){time, tl_substep_after_round(round_of(beat) & TL_SEQUENCE_LAST)};
}

/* A reaction may have disabled, moved or reshaped either side since the crossing was found. */
static bool still_counts(const tl_world *world, const tl_crossing *crossing)
{
    const tl_sensor *sensor = crossing->sensor;
    return tl_sensor_is_active(world, sensor) &&
           tl_collider_is_active(world, sensor, crossing->collider) &&
           !(sensor->base.entity->frozen_volumes & tl_sensor_bit(sensor)) &&
           !(crossing->collider->frozen_volumes & tl_bits_seen_by(sensor));
}

static void cross(tl_world *world, const tl_crossing *crossing)
{
    tl_sensor *sensor = crossing->sensor;
    if (!still_counts(world, crossing))
        return;
    world->instant = (uint32_t)(crossing->time_key >> 40);
    world->now = crossing->at;
    if (world->costs.list.count > 0)
        tl_costs_charge_crossing(world, crossing);
    tl_contact *contact = tl_contact_find(world, sensor, crossing->collider);
    if (!crossing->entry && contact)
        tl_contact_end(world, contact, crossing->teleport ? TL_REASON_TELEPORTED : TL_REASON_LEFT);
    if (!crossing->entry || contact || tl_ignore_cause(world, sensor, crossing->collider))
        return;
    if (tl_is_area(sensor))
        tl_area_begin_contact(world, (tl_interactor *)sensor, crossing->collider);
    else
        tl_trigger_begin_contact(world, (tl_trigger *)sensor, crossing->collider);
}

/* Crossings come in order of time, which is no order in memory. */
enum { LOOK_AHEAD = 4 };

TL_PREFETCHER void fetch(const tl_world *world, const tl_crossing *crossing)
{
    tl_entity_prefetch(world, crossing->sensor_slot, sizeof(tl_entity));
    tl_entity_prefetch(world, crossing->collider_slot, sizeof(tl_entity));
    tl_prefetch(crossing->sensor, sizeof(tl_trigger));
}

/* An object stays inside when one of its colliders exits in the round in which another enters. */
static tl_sensor_pairs keep_swapping_objects(tl_world *world, const tl_crossing *first,
                                             const tl_crossing *end)
{
    tl_sensor_pairs kept = {0};
    for (const tl_crossing *crossing = first; !first->entry && crossing < end; crossing++) {
        if (!crossing->entry || !crossing->collider->hierarchy || tl_is_area(crossing->sensor))
            continue;
        tl_entity *object = crossing->collider->object;
        tl_presence *presence = tl_presence_find(world, crossing->sensor, object);
        if (presence && !presence->swapping_colliders) {
            presence->swapping_colliders = true;
            TL_APPEND_IN(world->scratch, kept) = (tl_sensor_pair){crossing->sensor, object};
        }
    }
    return kept;
}

static const tl_crossing *cross_round(tl_world *world, const tl_crossing *first,
                                      const tl_crossing *last_of_tick)
{
    const tl_crossing *end = first + 1;
    while (end <= last_of_tick && round_of(end->time_key) == round_of(first->time_key))
        end++;
    tl_sensor_pairs kept = keep_swapping_objects(world, first, end);
    for (const tl_crossing *crossing = first; crossing < end; crossing++) {
        if (last_of_tick - crossing >= LOOK_AHEAD)
            fetch(world, crossing + LOOK_AHEAD);
        if (last_of_tick - crossing >= LOOK_AHEAD / 2)
            tl_contact_prefetch(world, crossing[LOOK_AHEAD / 2].sensor,
                                crossing[LOOK_AHEAD / 2].collider);
        cross(world, crossing);
    }
    TL_EACH (pair, kept)
        tl_trigger_exit_if_outside(world, (tl_trigger *)pair->sensor, pair->entity);
    return end;
}

static void end_wait(tl_world *world, const tl_path_command *wait)
{
    const tl_entity_path *trip = wait->position.path;
    const tl_path_stop *stop = &trip->stops.items[wait->position.stop];
    if (wait->resolved)
        tl_update_dirty_focus(world);
    set_clock(world, wait->time_key, stop->point.at.time);
    if (wait->resolved) {
        const tl_resolved_command *order = wait->resolved;
        tl_costs_charge_command(world, order->command.disconnected ? order->entity : order->player);
        tl_execute_deferred(world, wait->resolved);
        tl_update_dirty_focus(world);
    } else if ((!trip->cancelled || stop->epoch == trip->entity->epoch) &&
               !trip->entity->despawned) {
        /* Even a voided one, if no later one tells the player which epoch its moves need. */
        tl_emit_teleported(world, trip->entity, stop->epoch, stop->too_fast);
    }
}

void tl_apply_crossings(tl_world *world)
{
    const tl_crossings crossings = world->space.crossings;
    const tl_deferred_commands *agenda = world->deferred;
    uint32_t crossed = 0, waited = 0;
    uint64_t round = 0; /* the first also settles what commands have changed */
    tl_costs_add_searches(world);
    while (crossed < crossings.count || waited < agenda->in_paths.count) {
        tl_time_key crossing =
            crossed < crossings.count ? crossings.items[crossed].time_key : UINT64_MAX;
        tl_time_key wait =
            waited < agenda->in_paths.count ? agenda->in_paths.items[waited].time_key : UINT64_MAX;
        uint64_t next = round_of(wait < crossing ? wait : crossing);
        if (next != round && world->rules.dirty_interactors.count > 0)
            tl_update_dirty_focus(world);
        round = next;

        tl_arena_mark mark = tl_arena_save(world->scratch);
        if (wait < crossing)
            end_wait(world, &agenda->in_paths.items[waited++]);
        else
            crossed = (uint32_t)(cross_round(world, crossings.items + crossed,
                                             crossings.items + crossings.count - 1) -
                                 crossings.items);
        tl_arena_rewind(world->scratch, mark);
    }
    tl_update_dirty_focus(world);
    tl_costs_pause(world);
    world->deferred->in_paths.count = 0;
}
