/* Going on without those who were connected. */
#include "commands/order.h"
#include "state/state.h"

/* Their numbers may be given to others. */
static void forget_senders(tl_world *world)
{
    TL_EACH_LINKED (tl_hold, hold, world->rules.holds, in_world)
        hold->sender = 0;
    TL_EACH (shot, world->agenda->shots)
        (*shot)->reply = (tl_reply){0};
}

static void drop_focus(tl_world *world, tl_interactor *interactor)
{
    tl_cancel_holds(world, interactor, NULL);
    tl_entities focused = tl_focused_by(world, interactor);
    TL_EACH (target, focused)
        tl_disqualify(world, interactor, *target, TL_REASON_RESTART);
}

/* What a filter refused, `reset` forgot or a dwell awaits was never inside, and stays as it is. */
static void empty_trigger(tl_world *world, tl_trigger *trigger)
{
    tl_pairs pairs = tl_contacts_in(world, &trigger->sensor);
    TL_EACH (pair, pairs) {
        tl_contact *contact = tl_contact_find(world, pair->sensor, pair->entity);
        if (!contact || !contact->presence)
            continue;
        tl_space_retest(world, pair->entity);
        tl_trigger_part(world, contact, TL_REASON_RESTART);
    }
}

void tl_end_all_ties(tl_world *world)
{
    forget_senders(world);
    TL_EACH_LINKED (tl_player, player, world->players.in_order, in_order)
        tl_player_note_pose(world, player);
    tl_entities everyone = tl_everyone(world);
    TL_EACH (entity, everyone) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        if (tl_interactor_of(*entity))
            drop_focus(world, tl_interactor_of(*entity));
        if (tl_trigger_of(*entity))
            empty_trigger(world, tl_trigger_of(*entity));
        tl_arena_rewind(world->scratch, mark);
    }
}

void tl_despawn_transients(tl_world *world)
{
    tl_entities everyone = tl_everyone(world);
    TL_EACH (entity, everyone)
        if (tl_patron_of(*entity) || tl_player_of(*entity))
            tl_despawn(world, *entity, TL_REASON_RESTART);
    /* A reaction may have spawned one of them anew. */
    for (tl_player *player;
         (player = TL_ITEM(world->players.in_order.first, tl_player, in_order));) {
        player->disconnected = true;
        if (player->entity)
            tl_despawn(world, player->entity, TL_REASON_RESTART);
        else
            tl_player_destroy(world, player);
    }
}

static tl_status restart(tl_world *world, void *job, tl_error *err)
{
    (void)job;
    tl_status status = tl_check_between_ticks(world, TL_STAGE_AMENDED, err);
    if (status != TL_OK)
        return status;
    world->stage = TL_STAGE_AMENDED;
    tl_end_all_ties(world);
    tl_despawn_transients(world);
    return TL_OK;
}

tl_status tl_world_restart(tl_world *world, tl_error *err)
{
    return tl_guard(world, restart, NULL, err);
}
