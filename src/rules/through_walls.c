/* Keeps a player out of a trigger that its body reaches only by poking through a wall. */
#include "rules/rules.h"

enum { CHORDS_OF_A_TURN = 16 };

/* A contact is checked when it begins and when it or the tick ends. In between, a cheat could walk
 * in by the door and out again, so this follows the core since the contact was last refused. Only
 * its middle counts, because the rest may touch a trigger by resting on a flat wall or in a crack.
 */
static bool core_has_passed_through(const tl_world *world, const tl_contact *contact,
                                    const tl_body *volume, tl_core core)
{
    if (!contact || contact->refusal.cause != TL_CAUSE_BLOCKED)
        return false;
    double since = contact->refused_at - (double)world->tick;
    tl_track_storage storage;
    tl_track track = tl_track_of(world, contact->collider->object, &storage);
    for (const tl_waypoint *leg = track.first; leg < track.last; leg++) {
        double from = tl_max(leg->at.time, since), to = tl_min(leg[1].at.time, world->now.time);
        if (from >= to)
            continue;
        /* One chord of a turn could cut through the wall that the core went round. */
        int chords = leg[1].curve.turn_rate > 0 ? CHORDS_OF_A_TURN : 1;
        tl_track rest = {leg, track.last, track.parts};
        tl_ball_move ball = {.to = tl_point_in_pose(tl_pose_on_leg(rest, from), core.offset)};
        for (int i = 1; i <= chords; i++) {
            ball.from = ball.to;
            ball.to = tl_point_in_pose(tl_pose_on_leg(rest, from + (to - from) * i / chords),
                                       core.offset);
            if (tl_ball_touches(volume, ball))
                return true;
        }
    }
    return false;
}

tl_filter_result tl_check_wall_between(tl_world *world, const tl_sensor *trigger,
                                       tl_entity *collider)
{
    tl_entity *player = collider->object;
    if (!tl_is_player(player))
        return (tl_filter_result){0};
    const tl_body volume = {tl_sensor_shape(trigger), tl_pose_now(world, trigger->base.entity)};
    tl_core core = tl_core_of(world, player);
    tl_vec3 centre = tl_point_in_pose(tl_pose_now(world, player), core.offset);
    tl_vec3 nearest = tl_nearest_point(&volume, centre);

    /* The player may move on in this tick, and a door may close on a core that is outside. */
    bool is_inside = tl_vec3_equal(nearest, centre);
    if (!is_inside || world->phase != TL_PHASE_END)
        tl_watch_for_walls(world, player);
    if (is_inside)
        return (tl_filter_result){0};

    /* A wall that is itself the trigger, such as an electric fence, does not shield the player. */
    const tl_view view = {player, .object = player, .solids = TL_ALL_SOLIDS,
                          .ignored = trigger->base.entity};
    bool has_volume = volume.shape->kind != TL_SHAPE_POINT;
    const tl_entity *wall = tl_find_blocker(world, &view, centre, nearest, has_volume);
    if (!wall)
        return (tl_filter_result){0};

    /* An outstretched collider may touch another part of the trigger, which is in the open. */
    tl_vec3 touched = tl_nearest_point(
        &volume, tl_point_in_pose(tl_pose_now(world, collider), collider->shape.offset));
    if ((!tl_vec3_equal(touched, nearest) &&
         !tl_find_blocker(world, &view, centre, touched, has_volume)) ||
        core_has_passed_through(world, tl_contact_find(world, trigger, collider), &volume, core))
        return (tl_filter_result){0};
    return (tl_filter_result){TL_CAUSE_BLOCKED, wall->name};
}

void tl_watch_for_walls(tl_world *world, tl_entity *player)
{
    if (!player->extras->watched_for_walls)
        TL_APPEND(&world->heap, world->rules.players_near_walls) = player;
    player->extras->watched_for_walls = true;
}

/* Each pass prefetches what the next one reads. */
static void prefetch_contacts(const tl_world *world, tl_entity *const *players, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        tl_prefetch(players[i], sizeof(tl_entity));
    for (uint32_t i = 0; i < count; i++) {
        tl_prefetch(players[i]->extras, offsetof(tl_entity_extras, near_solids));
        tl_prefetch(TL_FIRST(players[i]->contacts, tl_contact, in_collider), sizeof(tl_contact));
        __builtin_prefetch(tl_motion_of(world, players[i]));
    }
    for (uint32_t i = 0; i < count; i++) {
        TL_EACH_LINKED (tl_contact, contact, players[i]->contacts, in_collider) {
            tl_prefetch(contact->sensor, sizeof(tl_sensor));
            tl_entity_prefetch(world, contact->sensor_slot, sizeof(tl_entity));
        }
    }
}

void tl_recheck_walls(tl_world *world)
{
    tl_entities *players = &world->rules.players_near_walls;
    uint32_t count = players->count;
    if (count == 0)
        return;
    TL_EACH (player, *players)
        __builtin_prefetch(&(*player)->serial);
    TL_SORT(world->scratch, *players, tl_entity_is_older);
    for (uint32_t i = 0; i < count; i++) {
        if (i % TL_SEARCH_BATCH == 0)
            prefetch_contacts(world, players->items + i,
                              count - i < TL_SEARCH_BATCH ? count - i : TL_SEARCH_BATCH);
        tl_entity *player = players->items[i];
        player->extras->watched_for_walls = false;
        tl_arena_mark mark = tl_arena_save(world->scratch);
        tl_sensor_pairs pairs = tl_contacts_of(world, tl_with_descendants(world, player));
        for (tl_contact *contact; (contact = tl_next_contact(world, &pairs));)
            if (!tl_is_area(contact->sensor) && contact->collider->object == player)
                tl_trigger_recheck_blocked(world, contact);
        tl_arena_rewind(world->scratch, mark);
    }
    players->count -= count;
    memmove(players->items, players->items + count, players->count * sizeof *players->items);
}
