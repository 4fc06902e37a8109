/* What a server asks of a world. */
#include "commands/order.h"

const tl_settings *tl_world_settings(const tl_world *world)
{
    return &world->settings;
}

const tl_value *tl_world_prefab(const tl_world *world, const char *name)
{
    return tl_get(&world->prefabs, name);
}

uint64_t tl_world_seq(const tl_world *world)
{
    return world->seq;
}

uint64_t tl_world_published_seq(const tl_world *world)
{
    TL_EACH (entry, world->ledger->entries)
        if (entry->event.seq)
            return entry->event.seq - 1;
    return world->seq;
}

const tl_route *tl_world_route(const tl_world *world, size_t index)
{
    return tl_world_event(world, index) ? &world->published->entries.items[index].route : NULL;
}

typedef struct refusal {
    tl_reply reply;
    tl_status status;
    const char *message;
} refusal;

static tl_status refuse(tl_world *world, void *job, tl_error *err)
{
    (void)err;
    const refusal *r = job;
    tl_begin_tick(world);
    tl_reply_error(world, r->reply, r->status, r->message);
    return TL_OK;
}

void tl_world_refuse(tl_world *world, uint64_t sender, const tl_value *ref, tl_status status,
                     const char *message)
{
    tl_guard(world, refuse, &(refusal){{sender, ref}, status, message}, NULL);
}

bool tl_world_is_idle(const tl_world *world)
{
    const tl_rules *rules = &world->rules;
    const tl_agenda *agenda = world->agenda;
    bool nothing_given = world->stage != TL_STAGE_AMENDED && world->ledger->entries.count == 0 &&
                         !world->paths.glided && world->paths.trips.count == 0 &&
                         world->space.roused.count == 0 && agenda->closing.count == 0 &&
                         agenda->shots.count == 0;
    bool nothing_due = rules->busy.count == 0 && rules->unsettled.count == 0 &&
                       rules->watching.count == 0 && !rules->holds.first &&
                       rules->timers.queue.count == 0 && tl_graphs_are_idle(world);
    return nothing_given && nothing_due && world->published->entries.count == 0;
}

void tl_world_skip(tl_world *world, uint64_t ticks)
{
    world->tick += ticks;
    if (ticks > 0)
        world->stage = TL_STAGE_BARE;
}

void tl_world_set_limits(tl_world *world, const tl_limits *limits)
{
    uint32_t memory_mib = world->limits.memory_mib;
    world->limits = *limits;
    world->limits.memory_mib = memory_mib;
}

static bool is_leaving(const tl_entity *entity)
{
    return tl_player_of(entity) && tl_player_of(entity)->disconnected;
}

static tl_status disconnect(tl_world *world, void *job, tl_error *err)
{
    tl_begin_tick(world);
    uint64_t sender = *(const uint64_t *)job;
    tl_player *player = tl_player_with_sender(world, sender);
    if (player && !player->disconnected)
        tl_player_disconnect(world, player);
    tl_entities transients = tl_transients_of(world, sender);
    TL_EACH (entity, transients)
        if (!(*entity)->unnamed && !is_leaving(*entity))
            tl_do_despawn(
                world,
                &(tl_order){{.op = TL_OP_DESPAWN, .disconnected = true}, *entity, .leaves = true},
                err);
    return TL_OK;
}

tl_status tl_world_disconnect(tl_world *world, uint64_t sender)
{
    return tl_guard(world, disconnect, &sender, NULL);
}

static tl_entity *existing(const tl_world *world, tl_entity_id id)
{
    tl_entity *entity = world->heap.spent ? NULL : tl_entity_of(world, id);
    return entity && !entity->gone ? entity : NULL;
}

bool tl_world_locate(const tl_world *world, tl_entity_id entity, tl_whereabouts *out)
{
    const tl_entity *found = existing(world, entity);
    if (!found)
        return false;
    const tl_motion *motion = tl_motion_of(world, found);
    *out = (tl_whereabouts){.name = found->name,
                            .object = tl_id_of(world, found->object),
                            .placed = found->placed,
                            .pos = motion->pos,
                            .yaw = tl_quat_yaw(found->rot, world->settings.up),
                            .epoch = found->epoch,
                            .moved_tick = motion->moved_tick};
    return true;
}

bool tl_world_lacks_tag(const tl_world *world, tl_entity_id entity, const char *tag)
{
    const tl_entity *found = existing(world, entity);
    return found && !tl_has_tag(found, tag);
}

void tl_world_expect_move(const tl_world *world, tl_entity_id entity)
{
    if (entity.slot < world->population.motions.count)
        tl_entity_fetch(world, entity.slot, sizeof(tl_entity));
}

uint32_t tl_world_epoch(const tl_world *world, tl_entity_id entity)
{
    const tl_entity *found = existing(world, entity);
    return found ? found->epoch : 0;
}

bool tl_world_speed_limit(const tl_world *world, tl_entity_id entity, tl_speed_limit *out)
{
    const tl_entity *found = world->population.any_max_speed ? existing(world, entity) : NULL;
    if (!found || !found->traits || !found->traits->has_max_speed || !found->placed ||
        found->is_static || found->boarding || tl_carrier_of(found))
        return false;
    const tl_trip *trip = found->trip;
    tl_pose last =
        trip ? trip->stops.items[trip->stops.count - 1].point.pose : tl_local_pose(world, found);
    *out = (tl_speed_limit){found->traits->max_speed, last.pos, tl_scale_of(tl_parent_of(found))};
    return true;
}

static const tl_sensor *trigger_sensor(const tl_world *world, tl_entity_id id)
{
    const tl_entity *entity = existing(world, id);
    return entity ? (const tl_sensor *)tl_trigger_of(entity) : NULL;
}

void tl_world_each_inside(const tl_world *world, tl_entity_id trigger, tl_entity_visitor *visit,
                          void *context)
{
    const tl_sensor *sensor = trigger_sensor(world, trigger);
    if (sensor)
        TL_EACH_LINKED (tl_presence, presence, sensor->presences, in_sensor)
            if (presence->announced)
                visit(context, tl_id_of(world, presence->who));
}

bool tl_world_is_inside(const tl_world *world, tl_entity_id trigger, tl_entity_id object)
{
    const tl_sensor *sensor = trigger_sensor(world, trigger);
    const tl_entity *who = sensor ? tl_entity_of(world, object) : NULL;
    const tl_presence *presence = who ? tl_presence_find(world, sensor, who) : NULL;
    return presence && presence->announced;
}

void tl_world_each_moved(const tl_world *world, uint64_t tick, tl_entity_visitor *visit,
                         void *context)
{
    for (uint32_t slot = 0; !world->heap.spent && slot < world->population.motions.count; slot++) {
        if (world->population.motions.items[slot].moved_tick <= tick)
            continue;
        const tl_entity *entity = tl_entity_at(world, slot);
        if (entity->object == entity && entity->placed && !entity->gone)
            visit(context, tl_id_of(world, entity));
    }
}
