/* Gives a client the team of its token for as long as it is connected. */
#include "absent/capture.h"

static void refresh_entity_named(tl_world *world, const char *name)
{
    tl_entity *entity = tl_entity_named(world, name);
    tl_entities tree = entity ? tl_with_descendants(world, entity) : (tl_entities){0};
    TL_EACH (each, tree)
        tl_mark_changed(world, *each, TL_CHANGE_AUDIENCE);
    tl_recheck_seen_candidates(world, tree);
}

void tl_participant_join(tl_world *world, const tl_join *join, uint64_t sender)
{
    tl_participant *participant = tl_participant_named(world, join->name);
    if (participant && participant->sender != sender) { /* a player that is leaving in this tick */
        tl_participant_leave(world, participant);
        participant = NULL;
    }
    if (!participant && !join->team && !join->is_observer)
        return;
    if (!participant)
        participant = tl_participant_create(world, join->name, sender);
    tl_participant_set_team(world, participant, join->team);
    refresh_entity_named(world, join->name);
}

void tl_participant_leave(tl_world *world, tl_participant *participant)
{
    refresh_entity_named(world, participant->name);
    tl_participant_destroy(world, participant);
}

typedef struct team_query {
    const char *account, *prefab, *team;
    tl_arena *arena;
} team_query;

static tl_status find_starting_team(tl_world *world, void *job, tl_error *err)
{
    (void)err;
    team_query *query = job;
    tl_value keys = tl_map();
    tl_map_add_text(world->scratch, &keys, "team",
                    tl_get_text(tl_get(&world->prefabs, query->prefab), "team"));
    const tl_absent_record *record = query->account && world->settings.remember
                                         ? tl_absent_with_account(world, query->account)
                                         : NULL;
    if (record)
        keys =
            tl_apply_overrides(world->scratch, &keys,
                               &tl_absent_unpack(world, record).items[0].overrides, TL_PLAY_WINS);
    const char *team = tl_get_text(&keys, "team");
    /* If the account is still leaving, its record is not written yet, and no team is the safe
     * guess. */
    if (team && !(query->account && tl_player_with_account(world, query->account)))
        query->team = tl_arena_strdup(query->arena, team);
    return TL_OK;
}

const char *tl_world_starting_team(tl_world *world, const char *account, const char *prefab,
                                   tl_arena *arena)
{
    team_query query = {account, prefab, .arena = arena};
    tl_guarded_call(world, find_starting_team, &query, NULL);
    return query.team;
}
