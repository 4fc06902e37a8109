/* From a hello to a member with its welcome, and out again. */
#include "room/core/room.h"

#include "room/audience/catch_up.h"
#include "room/audience/subscription.h"
#include "room/clients/handover_tokens.h"
#include <inttypes.h>
#include <stdio.h>

enum { CROWD = 256 }; /* players, from which `audience: all` is probably a mistake */

static bool is_free_for(const tl_room *room, const char *name, const char *prefab)
{
    return !tl_name_map_get(&room->places.by_name, name) &&
           strcmp(tl_world_player_name(room->world, name, prefab, room->venue->arena), name) == 0;
}

static const char *make_up_name(tl_room *room, const char *prefab)
{
    enum { SIZE = 32 };
    char *name = tl_arena_alloc(room->venue->arena, SIZE);
    do
        snprintf(name, SIZE, "player-%" PRIu64, ++room->names_made_up);
    while (!is_free_for(room, name, prefab) || tl_world_knows_account(room->world, name));
    return name;
}

static tl_status check_prefab(const tl_room *room, const char *name, tl_error *err)
{
    const tl_value *joinable = tl_get(tl_world_prefab(room->world, name), "joinable");
    if (strcmp(name, TL_PLAYER_PREFAB) == 0 || (joinable && joinable->boolean))
        return TL_OK;
    if (!tl_world_prefab(room->world, name))
        return tl_fail(err, TL_ERR_BAD_VALUE, "no prefab is named %s", tl_quote(name).text);
    return tl_fail(err, TL_ERR_FORBIDDEN, "prefab %s does not have `joinable: true`",
                   tl_quote(name).text);
}

static tl_status check_fields(const tl_hello *hello, tl_error *err)
{
    bool spawns = hello->has_pos || hello->has_yaw || strcmp(hello->prefab, TL_PLAYER_PREFAB) != 0;
    if (hello->role != TL_ROLE_PLAYER && spawns)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "hello: `prefab`, `pos` and `yaw` are for role player");
    if (hello->role == TL_ROLE_BACKEND && hello->resume)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "hello: a backend resumes with `after`, not `resume`");
    if (hello->role != TL_ROLE_BACKEND && hello->after)
        return tl_fail(err, TL_ERR_BAD_VALUE, "hello: `after` is for role backend");
    if (hello->role == TL_ROLE_BACKEND && hello->incarnation && !hello->after)
        return tl_fail(err, TL_ERR_BAD_VALUE, "hello: `incarnation` needs `after`");
    return TL_OK;
}

/* A player or observer that has no entity to return to. */
static tl_status check_newcomer(const tl_room *room, const tl_hello *hello, bool has_place,
                                tl_error *err)
{
    bool has_only_a_key = hello->resume && !hello->name && !hello->has_valid_token && !has_place;
    if (hello->must_resume || has_only_a_key)
        return tl_fail(err, TL_ERR_UNAUTHORIZED, TL_BAD_KEY_MESSAGE);
    if (hello->role == TL_ROLE_OBSERVER && !hello->name)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "hello: an observer needs the `name` of its entity, as its token's `sub` if "
                       "it has a token");
    return check_prefab(room, hello->prefab, err);
}

/* An account that a token proves is let in under another name if its own is taken. */
static tl_status choose_name(tl_room *room, const tl_hello *hello, const char **out, tl_error *err)
{
    if (!hello->name) {
        *out = make_up_name(room, hello->prefab);
        return TL_OK;
    }
    *out = hello->role == TL_ROLE_PLAYER
               ? tl_world_player_name(room->world, hello->name, hello->prefab, room->venue->arena)
               : hello->name;
    if (tl_name_map_get(&room->places.by_account, hello->name) ||
        tl_name_map_get(&room->places.by_name, *out) ||
        (!hello->name_from_token && strcmp(*out, hello->name) != 0))
        return tl_fail(err, TL_ERR_DUPLICATE_NAME, "the name %s is taken",
                       tl_quote(hello->name).text);
    return TL_OK;
}

/* A client sends its old token again beside its key. */
static bool is_new_token(const tl_hello *hello)
{
    return hello->has_valid_token && (hello->vars || !hello->resume);
}

static tl_value join_fields(const tl_room_member *member, const tl_hello *hello)
{
    tl_arena *arena = member->room->venue->arena;
    tl_value fields = tl_map(), tags = tl_list();
    tl_map_add(arena, &fields, "name", tl_text(member->name));
    tl_map_add(arena, &fields, "prefab", tl_text(hello->prefab));
    if (hello->name)
        tl_map_add(arena, &fields, "account", tl_text(hello->name));
    if (hello->has_pos)
        tl_map_add(arena, &fields, "pos", tl_vector(arena, hello->pos));
    if (hello->has_yaw)
        tl_map_add(arena, &fields, "yaw", tl_float(hello->yaw));
    for (uint32_t i = 0; i < hello->tags.count; i++)
        tl_list_add(arena, &tags, tl_text(hello->tags.items[i]));
    if (tags.size > 0)
        tl_map_add(arena, &fields, "tags", tags);
    if (hello->vars)
        tl_map_add(arena, &fields, "vars", *hello->vars);
    return fields;
}

/* For a token with which a player takes its entity over. */
static void apply_claims(const tl_room_member *member, const tl_hello *hello)
{
    tl_value fields = join_fields(member, hello);
    tl_map_add(member->room->venue->arena, &fields, "resumed", tl_bool(true));
    tl_room_add_player(member->room, &fields, member->session, NULL);
}

static tl_status spawn_player(tl_room_member *member, const tl_hello *hello, tl_error *err)
{
    tl_value fields = join_fields(member, hello);
    tl_status status = tl_room_add_player(member->room, &fields, member->session, err);
    tl_entity_id entity = tl_world_find(member->room->world, member->name);
    if (status == TL_OK && tl_is_entity(entity))
        tl_roster_bind(member, entity, false);
    return status;
}

static void warn_of_a_crowd(tl_room *room)
{
    if (room->crowd_warned || room->players.count <= CROWD ||
        tl_world_settings(room->world)->audience != TL_AUDIENCE_ALL)
        return;
    room->crowd_warned = true;
    tl_log_rate_limited(
        &room->venue->warnings,
        "warning: room %s has more than %d players and `audience: all`, which sends "
        "every event to each of them; consider near, inside or actor",
        tl_quote(room->name).text, CROWD);
}

static void send_greeting(const tl_room_member *member)
{
    tl_worker_context *venue = member->room->venue;
    tl_thread_message letter = {TL_MESSAGE_SEND, TL_DELIVER_GREETING, member->session,
                                venue->packet.size};
    tl_mailbox_write(member->room->outbox, letter, venue->packet.bytes);
}

static void admit_backend(tl_room *room, tl_session_id session, const tl_hello *hello)
{
    tl_greeting greeting = {.hello = hello};
    greeting.resumed = hello->after && tl_catch_up_check(room, hello, &greeting.expired) == TL_OK;
    tl_room_member *member = tl_roster_add(room, session, TL_ROLE_BACKEND, NULL);
    tl_subscribe_to_events(member, hello->events);
    tl_greeting_write(member, &greeting, &room->venue->packet);
    send_greeting(member);
    if (greeting.resumed)
        tl_catch_up(member, member->joined_seq);
}

/* The hello's `name` is its account, or NULL for a guest; `name` is its entity's. */
static tl_status admit_player(tl_room *room, tl_session_id session, const tl_hello *hello,
                              const char *name, bool resumed, tl_error *err)
{
    tl_room_member *member = tl_roster_add(room, session, hello->role, name);
    tl_subscribe_to_events(member, hello->events);
    bool spawns = hello->role == TL_ROLE_PLAYER && !resumed;
    tl_entity_id entity = tl_world_find(room->world, name);
    if (!spawns && tl_is_entity(entity))
        tl_roster_bind(member, entity, true);

    /* Written before the spawn, so that a player hears of its own arrival as events; sent after it,
     * so that a refused one gets no welcome. */
    tl_spawn_plan arrival =
        spawns ? tl_trail_pick_up(room, hello) : (tl_spawn_plan){.hello = *hello};
    tl_greeting greeting = {&arrival.hello, tl_resume_key_make(), resumed,
                            .is_placed_by_room = arrival.is_placed_by_room};
    tl_greeting_write(member, &greeting, &room->venue->packet);
    tl_status status = spawns ? spawn_player(member, &arrival.hello, err) : TL_OK;
    if (status != TL_OK) {
        tl_roster_remove(member);
        return status;
    }
    tl_player_session_take(member, hello->name, &greeting.key);
    tl_player_session_keep_token(member->place, hello);
    if (spawns)
        tl_trail_go_on(member->place, &arrival);
    else if (hello->role == TL_ROLE_PLAYER && is_new_token(hello))
        apply_claims(member, hello);
    send_greeting(member);
    warn_of_a_crowd(room);
    return TL_OK;
}

/* The member goes and its entity stays, with nobody to keep a key down. */
static void step_out(tl_room_member *member)
{
    tl_value release = tl_map();
    tl_map_add(member->room->venue->arena, &release, "op", tl_text("release"));
    tl_sender sender = tl_member_sender(member);
    tl_member_release_move(member);
    tl_room_submit(member->room, &release, &sender, NULL);
    member->place->member = NULL;
    member->place = NULL;
    tl_roster_remove(member);
}

static tl_status readmit(tl_player_session *place, tl_session_id session, tl_hello hello,
                         tl_error *err)
{
    tl_room *room = place->room;
    tl_arena *arena = room->venue->arena;
    const char *name = tl_arena_text(arena, place->name, strlen(place->name));
    hello.name =
        place->account ? tl_arena_text(arena, place->account, strlen(place->account)) : NULL;
    hello.role = place->role;
    /* A player whose entity has been despawned starts anew. */
    bool resumed =
        place->role == TL_ROLE_OBSERVER || tl_is_entity(tl_world_find(room->world, place->name));
    tl_status status = resumed ? TL_OK : check_newcomer(room, &hello, true, err);
    if (status != TL_OK)
        return status;

    if (place->member) {
        tl_member_dismiss(place->member, TL_ERR_REPLACED,
                          "this player has joined on another connection");
        step_out(place->member);
    }
    if (!resumed)
        tl_player_session_give_up(place);
    return admit_player(room, session, &hello, name, resumed, err);
}

tl_status tl_room_join(tl_room *room, tl_session_id session, const tl_hello *hello, tl_error *err)
{
    tl_status status = check_fields(hello, err);
    if (status != TL_OK)
        return status;
    if (hello->role == TL_ROLE_BACKEND) {
        admit_backend(room, session, hello);
        return TL_OK;
    }
    tl_player_session *place = tl_player_session_claimed(room, hello);
    if (place)
        return readmit(place, session, *hello, err);
    const char *name = NULL;
    status = check_newcomer(room, hello, false, err);
    if (status == TL_OK)
        status = choose_name(room, hello, &name, err);
    return status == TL_OK ? admit_player(room, session, hello, name, false, err) : status;
}

void tl_room_leave(tl_room_member *member, const tl_thread_message *letter)
{
    tl_room *room = member->room;
    tl_player_session *place = member->place;
    tl_arena_reset(room->venue->arena);
    if (place && letter->kind == TL_MESSAGE_CONNECTION_LOST &&
        tl_world_settings(room->world)->reconnect_grace > 0) {
        step_out(member);
        tl_player_session_keep(place, letter->detail);
        return;
    }
    tl_member_release_move(member);
    tl_trail_leave(place);
    tl_room_disconnect(room, tl_member_owner(member));
    tl_roster_remove(member);
    tl_worker_context_vacate(room->venue, letter->detail);
}
