/* Despawns an entity with its descendants, and passes changes of `enabled` down the hierarchy. */
#include "rules/rules.h"

void tl_refresh_entities(tl_world *world, tl_entities tree, unsigned changed_volumes)
{
    TL_EACH (item, tree) {
        tl_entity *entity = *item;
        const tl_entity *parent = tl_parent_of(entity);
        entity->live =
            entity->enabled && !entity->despawning && !entity->leaving && (!parent || parent->live);
        tl_notify_entity(world, entity->name);
        tl_space_update(world, entity, changed_volumes);

        /* A collider that is enabled again before its delayed exit is sent stays inside. */
        TL_EACH_LINKED (tl_contact, contact, entity->contacts, in_collider) {
            if (contact->state == TL_CONTACT_LINGERING &&
                tl_collider_is_active(world, contact->sensor, entity)) {
                tl_contact_set_state(world, contact, TL_CONTACT_INSIDE);
                contact->exit_reason = TL_REASON_NONE;
            }
        }
        tl_mark_focus_dirty_around(world, entity);
    }
}

/* The entity's memory stays allocated while a timer or a lingering contact retains it. */
void tl_entity_finish_despawn(tl_world *world, tl_entity *entity)
{
    tl_entity_release_name(world, entity);
    entity->despawned = true;
    tl_identity_retire(world, entity);
    if (!tl_identity_is_known(world, tl_identity(entity))) /* it will not return */
        tl_cooldowns_clear(world, entity);
    tl_set_solid(world, entity, NULL);
    tl_set_spawn_point(world, entity, NULL);
    tl_set_motion(world, entity, NULL, tl_scale_of(entity));
    tl_pose_history_end(world, entity);
    tl_graphs_update_membership(world, entity);
    if (entity->object != entity)
        tl_entity_retain(entity->object);
    if (tl_is_from_world_file(world, entity)) {
        tl_despawned_name name = {tl_atom_acquire(&world->atoms, entity->name),
                                  tl_is_public_in_file(world, entity)};
        TL_APPEND(&world->heap, world->entities.despawned_file_entities) = name;
    }
    world->entities.count--;
    tl_entity_release(world, entity);
}

/* Returns the riders that outlive the tree. */
static tl_entities detach_riders(tl_world *world, tl_entities tree)
{
    tl_entities riders = {0};
    TL_EACH (entity, tree)
        if ((*entity)->hierarchy)
            TL_EACH_LINKED (tl_hierarchy_node, rider, (*entity)->hierarchy->riders, as_rider)
                if (!rider->entity->despawning)
                    TL_APPEND_IN(world->scratch, riders) = rider->entity;
    TL_EACH (rider, riders)
        tl_detach(world, *rider);
    return riders;
}

static void unlink_entity(tl_world *world, tl_entity *entity)
{
    while (entity->hierarchy && entity->hierarchy->riders.first)
        tl_set_carrier(
            world, TL_FIRST(entity->hierarchy->riders, tl_hierarchy_node, as_rider)->entity, NULL);
    if (entity->path && world->phase == TL_PHASE_COMMANDS)
        entity->path = NULL;
    if (tl_carrier_of(entity))
        tl_set_carrier(world, entity, NULL);
    tl_set_parent(world, entity, NULL);
    tl_set_transient_owner(world, entity, NULL);
}

/* The reactions to a player's exits may change the tree, so it is listed again after each. */
static tl_entities tree_after_players_have_left(tl_world *world, tl_entity *top, tl_reason reason)
{
    tl_entities tree = {0};
    for (bool has_changed = true; has_changed && !top->despawning;) {
        tree = tl_with_descendants(world, top);
        has_changed = false;
        TL_EACH (entity, tree) {
            if (!tl_player_of(*entity))
                continue;
            world->callbacks->player_leave(world, tl_player_of(*entity), reason);
            has_changed = true;
        }
    }
    return tree;
}

void tl_despawn(tl_world *world, tl_entity *top, tl_reason reason)
{
    tl_entities tree = tree_after_players_have_left(world, top, reason);
    if (top->despawning)
        return;
    TL_EACH (entity, tree)
        (*entity)->despawning = true;
    tl_refresh_entities(world, tree, 0);
    tl_end_inactive_contacts(world, tree, reason);
    tl_entities riders = detach_riders(world, tree);

    /* A reaction to those exits may have despawned an ancestor, and this tree with it. A projectile
     * of `sweep` gets neither `spawned` nor `despawned`. */
    if (!top->is_shot && !top->despawned)
        tl_emit_entity_event(world, top, &(tl_event){.kind = TL_EVENT_DESPAWNED});
    while (tree.count > 0) {
        tl_entity *entity = tree.items[--tree.count];
        if (entity->despawned)
            continue;
        tl_mark_changed(world, entity, TL_CHANGE_DESPAWNED);
        unlink_entity(world, entity);
        tl_entity_finish_despawn(world, entity);
    }
    TL_EACH (rider, riders)
        tl_end_contacts_if_nowhere(world, *rider);
}
