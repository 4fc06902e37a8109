/* A player leaves: sends its exits and `left`, stores its record, and may evict the oldest one. */
#include "absent/capture.h"

void tl_player_save_pose(tl_world *world, tl_player *player)
{
    if (player->has_last_pose || !player->entity)
        return;
    player->has_last_pose = true;
    player->placed = player->entity->placed;
    player->last_pose = tl_pose_now(world, player->entity);
    const tl_entity *carrier = tl_carrier_of(player->entity);
    if (carrier)
        player->last_ride = (tl_last_ride){tl_event_copy_text(world, carrier->name),
                                           tl_rides_as(player->entity, TL_RIDE_WALK),
                                           tl_local_pose(world, player->entity).pos};
}

/* Emits `left` or `evicted`. Vars and tags come from the entity `keys`, the rest from `record`. */
static void emit_player_state(tl_world *world, tl_event event, const tl_absent_record *record,
                              const tl_value *keys)
{
    tl_arena *arena = world->scratch;
    tl_value details = tl_map();
    tl_map_add_text(arena, &details, "account", record->account);
    const tl_value *vars = tl_get(keys, "vars"), *tags = tl_get(keys, "tags");
    tl_map_add(arena, &details, "vars", vars ? *vars : tl_map());
    tl_map_add(arena, &details, "tags", tags ? *tags : tl_list());
    if (record->placed) {
        tl_map_add(arena, &details, "pos", tl_vector(arena, record->pose.pos));
        tl_map_add(arena, &details, "yaw",
                   tl_float(tl_quat_yaw(record->pose.rot, world->settings.up)));
    }
    event.entity = tl_event_copy_text(world, record->name);
    event.details = tl_event_copy_value(world, &details);
    tl_emit_event(world, &event, (tl_event_scope){0});
}

static void evict(tl_world *world, tl_absent_record *record)
{
    tl_value keys = tl_absent_player_keys(world, record);
    tl_absent_entities entities = tl_absent_unpack(world, record);
    keys =
        tl_apply_overrides(world->scratch, &keys, &entities.items[0].overrides, TL_DEFINITION_WINS);
    keys = tl_unflatten_keys(world->scratch, &keys);
    emit_player_state(world, (tl_event){.kind = TL_EVENT_EVICTED}, record, &keys);
    tl_absent_discard(world, record);
}

static tl_absent_entities capture_player(tl_world *world, const tl_player *player)
{
    tl_definitions definitions = tl_player_definitions(world, player);
    tl_absent_entities entities = {0};
    tl_capture(world, player->entity, &definitions, NULL, &entities);
    entities.items[0].ride = player->last_ride;

    tl_absent_entities unused_children = tl_absent_unpack(world, player->unused_children);
    TL_EACH (saved, unused_children)
        TL_APPEND_IN(world->scratch, entities) = *saved;
    tl_name_index found = {0};
    TL_EACH (saved, entities)
        if (!saved->spawned)
            tl_name_index_add(world->scratch, &found, saved->name, saved->name);
    TL_EACH (definition, definitions.list)
        if (!tl_name_index_find(&found, definition->name))
            TL_APPEND_IN(world->scratch, entities) =
                (tl_absent_entity){definition->name, .despawned = true};
    return entities;
}

static void remember(tl_world *world, tl_player *player)
{
    tl_absent_entities entities = capture_player(world, player);
    tl_absent_record *record = player->unused_children
                                   ? player->unused_children
                                   : tl_absent_create(world, player->name, player->account);
    player->unused_children = NULL;
    tl_absent_pack(world, record, entities);
    record->prefab = tl_atom_acquire(&world->atoms, player->prefab);
    record->pose = player->last_pose;
    record->placed = player->placed;
    record->has_core = player->placed && world->space.solid_count > 0;
    record->core_offset =
        record->has_core ? tl_core_of(world, player->entity).offset : (tl_vec3){0};
    tl_absent_add(world, record);

    tl_absent_list *all = &world->absences.players;
    if (all->by_name.count > world->limits.remembered)
        evict(world, TL_FIRST(all->in_order, tl_absent_record, in_order));
}

static void detach_from_entity(tl_world *world, tl_player *player)
{
    if (player->disconnected)
        tl_player_destroy(world, player);
    else
        tl_player_set_entity(world, player, NULL);
}

void tl_player_leave(tl_world *world, tl_player *player, tl_reason reason)
{
    tl_entity *entity = player->entity;
    tl_player_save_pose(world, player);
    tl_begin_leaving(world, entity, reason);
    if (!tl_player_of(entity))
        return; /* a reaction despawned the parent, so the player has already left */

    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_value keys = tl_current_keys(world, entity, world->scratch);
    emit_player_state(world, (tl_event){TL_EVENT_LEFT, .reason = reason},
                      &(tl_absent_record){player->name, player->account, .pose = player->last_pose,
                                          .placed = player->placed},
                      &keys);
    if (player->account && !player->forgotten &&
        (player->was_remembered || world->settings.remember))
        remember(world, player);
    tl_arena_rewind(world->scratch, mark);
    detach_from_entity(world, player);
}

void tl_player_despawned(tl_world *world, tl_player *player)
{
    if (player->account)
        tl_absent_discard(world, tl_absent_with_account(world, player->account));
    detach_from_entity(world, player);
}

void tl_despawn_disconnected(tl_world *world, tl_entity *entity)
{
    tl_resolved_command despawn = {
        {.op = TL_OP_DESPAWN, .disconnected = true}, entity, .keeps_player_state = true};
    tl_do_despawn(world, &despawn, NULL);
}

void tl_disconnect_sender(tl_world *world, uint64_t sender)
{
    tl_player *player = tl_player_with_sender(world, sender);
    tl_participant *observer = player ? NULL : tl_participant_with_sender(world, sender);
    if (observer)
        tl_participant_leave(world, observer);
    if (player && !player->disconnected) {
        player->disconnected = true;
        if (player->entity)
            tl_despawn_disconnected(world, player->entity);
        else
            tl_player_destroy(world, player);
    }
    tl_entities transients = tl_transients_of(world, sender);
    TL_EACH (entity, transients) {
        const tl_player *owner = tl_player_of(*entity);
        if (!(*entity)->name_released && !(owner && owner->disconnected))
            tl_despawn_disconnected(world, *entity);
    }
}

static tl_status disconnect(tl_world *world, void *job, tl_error *err)
{
    (void)err;
    tl_begin_tick(world);
    tl_disconnect_sender(world, *(const uint64_t *)job);
    return TL_OK;
}

tl_status tl_world_disconnect(tl_world *world, uint64_t sender)
{
    return tl_guarded_call(world, disconnect, &sender, NULL);
}
