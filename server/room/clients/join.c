#include "room/clients/join.h"

#include "common/joining.h"
#include "room/audience/subscription.h"
#include "room/audience/welcome.h"
#include "room/clients/handover_tokens.h"
#include "room/clients/leave.h"
#include "room/core/roster.h"
#include "room/limits/budget.h"
#include "room/limits/last_positions.h"
#include <inttypes.h>

enum { CROWD_SIZE = 256 }; /* with more players than this, `audience: all` is probably a mistake */

static bool is_free_guest_name(const tl_room *room, const char *name, const char *prefab)
{
    return !tl_name_map_get(&room->player_sessions.by_name, name) &&
           strcmp(tl_world_player_name(room->world, name, prefab, room->context->arena), name) ==
               0 &&
           !tl_world_knows_account(room->world, name);
}

static const char *generate_guest_name(tl_room *room, const char *prefab)
{
    const char *name;
    do
        name = tl_arena_printf(room->context->arena, "player-%" PRIu64, ++room->last_guest_number);
    while (!is_free_guest_name(room, name, prefab));
    return name;
}

/* For a player or observer that has no entity to return to. If its resume key matched no player
 * session, it may join afresh only if it also sent a name or a valid token. */
static tl_status check_fresh_start(const tl_room *room, const tl_hello *hello, bool has_session,
                                   tl_error *err)
{
    bool has_only_resume_key =
        hello->resume && !hello->name && !hello->has_valid_token && !has_session;
    if (hello->must_resume || has_only_resume_key)
        return tl_fail(err, TL_ERR_UNAUTHORIZED, TL_BAD_RESUME_KEY_MESSAGE);
    if (hello->role == TL_ROLE_OBSERVER && !hello->name)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "hello: an observer needs the `name` of its entity, as its token's `sub` if "
                       "it has a token");
    return tl_hello_check_prefab(hello, room->world, err);
}

/* The account is the hello's `name`. If an entity has that name already, a player whose token
 * proves the account joins under another name. Any other player is refused. */
static tl_status choose_entity_name(tl_room *room, const tl_hello *hello, const char **out,
                                    tl_error *err)
{
    if (!hello->name) {
        *out = generate_guest_name(room, hello->prefab);
        return TL_OK;
    }
    *out = hello->role == TL_ROLE_PLAYER
               ? tl_world_player_name(room->world, hello->name, hello->prefab, room->context->arena)
               : hello->name;
    if (tl_name_map_get(&room->player_sessions.by_account, hello->name) ||
        tl_name_map_get(&room->player_sessions.by_name, *out) ||
        (!hello->name_from_token && strcmp(*out, hello->name) != 0))
        return tl_fail(err, TL_ERR_DUPLICATE_NAME, "the name %s is taken",
                       tl_quote(hello->name).text);
    return TL_OK;
}

static tl_status add_to_world(const tl_room_member *member, const tl_hello *hello, bool resumed,
                              tl_error *err)
{
    tl_value fields =
        tl_hello_join_fields(hello, member->name, resumed, member->room->context->arena);
    return tl_room_add_player(member->room, &fields, member->session, err);
}

static tl_status spawn_player(tl_room_member *member, const tl_hello *hello, tl_error *err)
{
    tl_status status = add_to_world(member, hello, false, err);
    member->entity = tl_world_find(member->room->world, member->name);
    return status;
}

static tl_status add_viewer(tl_room_member *member, const tl_viewer_def *def, tl_error *err)
{
    member->viewer = tl_viewer_create(member->room->world, def);
    return member->viewer ? TL_OK : tl_fail(err, TL_ERR_MEMORY, "the room ran out of memory");
}

static tl_status add_players_viewer(tl_room_member *member, const tl_hello *hello, bool spawns,
                                    tl_error *err)
{
    tl_room *room = member->room;
    tl_viewer_def def =
        tl_hello_viewer_def(hello, member->name, spawns, room->world, room->context->arena);
    def.owner = member;
    return add_viewer(member, &def, err);
}

static void warn_if_crowded(tl_room *room)
{
    if (room->warned_of_crowd || room->players.count <= CROWD_SIZE ||
        !(tl_world_settings(room->world)->audience & TL_AUDIENCE_ALL))
        return;
    room->warned_of_crowd = true;
    tl_log_rate_limited(&room->context->warnings,
                        "warning: room %s has more than %d players and `audience: all`, which "
                        "sends every event to each of them; consider near or team",
                        tl_quote(room->name).text, CROWD_SIZE);
}

/* For a player or an observer. The hello's `name` is its account, or NULL for a guest. */
static tl_status admit_player(tl_room *room, tl_session_id session, const tl_hello *hello,
                              const char *entity_name, bool resumed, tl_error *err)
{
    bool spawns = hello->role == TL_ROLE_PLAYER && !resumed;
    tl_spawn_plan plan = {.hello = *hello};
    tl_status status = spawns ? tl_spawn_plan_make(room, hello, &plan, err) : TL_OK;
    if (status != TL_OK)
        return status;

    tl_room_member *member = tl_roster_add(room, session, hello->role, entity_name);
    if (!spawns)
        member->entity = tl_world_find(room->world, entity_name);
    if (hello->role == TL_ROLE_OBSERVER && (!resumed || tl_hello_has_new_token(hello)))
        status = add_to_world(member, hello, resumed, err);
    if (status == TL_OK)
        status = add_players_viewer(member, &plan.hello, spawns, err);
    tl_subscription_set_kinds(member, hello->events);

    /* The welcome is written before the spawn, so that the player sees its arrival as events. It is
     * sent after the spawn, so that a player whom the world refuses gets no welcome. */
    tl_welcome_def welcome = {&plan.hello, tl_resume_key_generate(), .resumed = resumed};
    if (status == TL_OK)
        tl_welcome_write(member, &welcome);
    if (status == TL_OK && spawns)
        status = spawn_player(member, &plan.hello, err);
    if (status != TL_OK) {
        tl_roster_remove(member);
        return status;
    }

    tl_player_session_attach(member, hello->name, &welcome.resume_key);
    tl_handover_tokens_remember(member->player_session, hello);
    if (spawns)
        tl_spawn_plan_apply(&plan, member->player_session);
    else if (hello->role == TL_ROLE_PLAYER && tl_hello_has_new_token(hello))
        add_to_world(member, hello, true, NULL);
    tl_welcome_send(member);
    warn_if_crowded(room);
    return TL_OK;
}

/* The new connection takes over a player session, and disconnects the session's old connection. */
static tl_status readmit_player(tl_player_session *existing, tl_session_id session, tl_hello hello,
                                tl_error *err)
{
    /* The names are copied, because the player session may be freed below. */
    tl_room *room = existing->room;
    tl_arena *arena = room->context->arena;
    const char *entity_name = tl_arena_strdup(arena, existing->name);
    hello.name = existing->account ? tl_arena_strdup(arena, existing->account) : NULL;
    hello.role = existing->role;

    /* A player whose entity has been despawned starts afresh. */
    bool resumed =
        hello.role == TL_ROLE_OBSERVER || tl_is_entity(tl_world_find(room->world, entity_name));
    tl_status status = resumed ? TL_OK : check_fresh_start(room, &hello, true, err);
    if (status != TL_OK)
        return status;
    if (existing->member) {
        tl_room_member_disconnect(existing->member, TL_ERR_REPLACED,
                                  "this player has joined on another connection");
        tl_room_member_detach(existing->member);
    }
    if (!resumed)
        tl_player_session_end(existing);
    return admit_player(room, session, &hello, entity_name, resumed, err);
}

static tl_status admit_backend(tl_room *room, tl_session_id session, const tl_hello *hello,
                               tl_error *err)
{
    tl_room_member *member = tl_roster_add(room, session, TL_ROLE_BACKEND, NULL);
    tl_status status =
        hello->viewpoint
            ? add_viewer(member, &(tl_viewer_def){hello->viewpoint, .owner = member}, err)
            : TL_OK;
    if (status != TL_OK) {
        tl_roster_remove(member);
        return status;
    }
    tl_subscription_set_kinds(member, hello->events);
    tl_welcome_backend(member, hello);
    return TL_OK;
}

static tl_status admit(tl_room *room, tl_session_id session, const tl_hello *hello, tl_error *err)
{
    tl_status status = tl_hello_check_fields_for_role(hello, err);
    if (status != TL_OK)
        return status;
    if (hello->role == TL_ROLE_BACKEND)
        return admit_backend(room, session, hello, err);
    tl_player_session *existing = tl_player_session_for_hello(room, hello);
    if (existing)
        return readmit_player(existing, session, *hello, err);

    const char *entity_name = NULL;
    status = check_fresh_start(room, hello, false, err);
    if (status == TL_OK)
        status = choose_entity_name(room, hello, &entity_name, err);
    return status == TL_OK ? admit_player(room, session, hello, entity_name, false, err) : status;
}

tl_status tl_room_join(tl_room *room, tl_session_id session, const tl_join_request *request,
                       tl_error *err)
{
    const tl_hello *hello = &request->hello;
    /* Skip the load budget for a backend, which has none, and for a client with neither a valid
     * token nor a valid resume key, which must not drain the budget of the account it names. */
    if (hello->role == TL_ROLE_BACKEND ||
        (hello->must_resume && !tl_player_session_for_hello(room, hello)))
        return admit(room, session, hello, err);

    tl_join_charge charge;
    tl_status status = tl_budget_begin_join(room, hello, request->address, &charge, err);
    if (status != TL_OK)
        return status;
    /* The join is charged if it got as far as writing a welcome, even if it was then refused. */
    tl_buffer *welcome = &room->context->packet;
    tl_buffer_recycle(welcome);
    status = admit(room, session, hello, err);
    if (welcome->size > 0)
        tl_budget_charge_join(room, session, &charge, welcome->size);
    return status;
}
