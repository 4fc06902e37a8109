/* x */
#include "rules/rules.h"

void tl_refresh(tl_world *world, tl_entities tree, unsigned changed_volumes)
{
    TL_EACH (member, tree) {
        tl_entity *entity = *member;
        const tl_entity *parent = tl_parent_of(entity);
        entity->live =
            entity->enabled && !entity->going && !entity->leaving && (!parent || parent->live);
        tl_space_update(world, entity, changed_volumes);

        /* What comes back before the trigger's sweep has never been away. */
        TL_EACH_LINKED (tl_contact, contact, entity->contacts, in_collider) {
            if (contact->standing == TL_LINGERING &&
                tl_collider_takes_part(world, contact->sensor, entity)) {
                tl_contact_stand(world, contact, TL_INSIDE);
                contact->parting = TL_REASON_NONE;
            }
        }
        tl_unsettle_around(world, entity);
    }
}

/* What still names it, such as a timer, may keep its memory for longer. */
void tl_entity_retire(tl_world *world, tl_entity *entity)
{
    tl_entity_unname(world, entity);
    entity->gone = true;
    tl_identity_retire(world, entity);
    tl_graphs_follow(world, entity);
    if (entity->object != entity)
        tl_entity_pin(entity->object);
    if (tl_is_of_file(world, entity)) {
        const char *name = tl_atom_hold(&world->atoms, entity->name);
        TL_APPEND(&world->heap, world->population.missing) = name;
    }
    world->population.count--;
    tl_entity_unpin(world, entity);
}

static void cut_ties(tl_world *world, tl_entity *entity, tl_entities *riders)
{
    while (entity->family && entity->family->riders.first) {
        tl_entity *rider = TL_ITEM(entity->family->riders.first, tl_family, as_rider)->self;
        TL_APPEND_IN(world->scratch, *riders) = rider;
        tl_detach(world, rider);
    }
    if (entity->trip && world->phase == TL_PHASE_COMMANDS)
        entity->trip = NULL;
    if (tl_carrier_of(entity))
        tl_set_carrier(world, entity, NULL);
    tl_set_parent(world, entity, NULL);
    tl_set_patron(world, entity, NULL);
}

/* The reactions to a player's exits may change the tree, so it is listed again after each. */
static tl_entities tree_after_players_have_left(tl_world *world, tl_entity *top, tl_reason reason)
{
    tl_entities tree = {0};
    for (bool has_changed = true; has_changed && !top->going;) {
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
    if (top->going)
        return;
    TL_EACH (entity, tree)
        (*entity)->going = true;
    tl_refresh(world, tree, 0);
    tl_withdraw(world, tree, reason);

    /* A reaction to those exits may have despawned an ancestor, and these with it. */
    if (!top->is_shot && !top->gone)
        tl_announce_entity(world, TL_EVENT_DESPAWNED, top);
    tl_entities riders = {0};
    while (tree.count > 0) {
        tl_entity *entity = tree.items[--tree.count];
        if (entity->gone)
            continue;
        cut_ties(world, entity, &riders);
        tl_entity_retire(world, entity);
    }
    TL_EACH (rider, riders)
        tl_withdraw_if_nowhere(world, *rider);
}
