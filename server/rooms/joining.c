/* From a hello to a member with its welcome, and out again. */
#include "rooms/room.h"

#include "audience/subscription.h"
#include "resume/catching_up.h"
#include "resume/passes.h"
#include <inttypes.h>
#include <stdio.h>

enum { CROWD = 256 }; /* players, from which `audience: all` is probably a mistake */

#define PLAYER_PREFAB "player"

static bool name_is_taken(const tl_room *room, const char *name)
{
    return tl_lookup_get(&room->places.by_name, name) ||
           tl_is_entity(tl_world_find(room->world, name));
}

static const char *make_up_name(tl_room *room)
{
    enum { SIZE = 32 };
    char *name = tl_arena_alloc(room->venue->arena, SIZE);
    do
        snprintf(name, SIZE, "player-%" PRIu64, ++room->names_made_up);
    while (name_is_taken(room, name));
    return name;
}

static tl_status check_prefab(const tl_room *room, const char *name, tl_error *err)
{
    const tl_value *joinable = tl_get(tl_world_prefab(room->world, name), "joinable");
    if (strcmp(name, PLAYER_PREFAB) == 0 || (joinable && joinable->boolean))
        return TL_OK;
    if (!tl_world_prefab(room->world, name))
        return tl_fail(err, TL_ERR_BAD_VALUE, "no prefab is named %s", tl_quote(name).text);
    return tl_fail(err, TL_ERR_FORBIDDEN, "prefab %s does not have `joinable: true`",
                   tl_quote(name).text);
}

static tl_status check_fields(const tl_hello *hello, tl_error *err)
{
    bool spawns = hello->has_pos || hello->has_yaw || strcmp(hello->prefab, PLAYER_PREFAB) != 0;
    if (hello->role != TL_ROLE_PLAYER && spawns)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "hello: `prefab`, `pos` and `yaw` are for role player");
    if (hello->role == TL_ROLE_BACKEND && hello->resume)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "hello: a backend resumes with `after`, not `resume`");
    if (hello->role != TL_ROLE_BACKEND && (hello->after || hello->incarnation))
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "hello: `after` and `incarnation` are for role backend");
    if (hello->incarnation && !hello->after)
        return tl_fail(err, TL_ERR_BAD_VALUE, "hello: `incarnation` needs `after`");
    return TL_OK;
}

/* A player or observer that has no entity to return to. It may still have a `claimed` place. */
static tl_status check_newcomer(const tl_room *room, const tl_hello *hello, const tl_place *claimed,
                                tl_error *err)
{
    if (hello->must_resume || (hello->resume && !hello->name && !claimed))
        return tl_fail(err, TL_ERR_UNAUTHORIZED, TL_BAD_KEY_MESSAGE);
    if (hello->role == TL_ROLE_OBSERVER && !hello->name)
        return tl_fail(err, TL_ERR_BAD_VALUE, "hello: an observer needs the `name` of its entity");

    bool taken = hello->name && (hello->role == TL_ROLE_PLAYER
                                     ? name_is_taken(room, hello->name)
                                     : tl_lookup_get(&room->places.by_name, hello->name) != NULL);
    if (taken && !claimed)
        return tl_fail(err, TL_ERR_DUPLICATE_NAME, "the name %s is taken",
                       tl_quote(hello->name).text);
    return check_prefab(room, hello->prefab, err);
}

static void add_default_player_keys(tl_arena *arena, tl_value *keys)
{
    tl_value area = tl_map(), interactor = tl_map();
    tl_map_add(arena, &area, "shape", tl_text("sphere"));
    tl_map_add(arena, &area, "radius", tl_float(2));
    tl_map_add(arena, &interactor, "area", area);

    tl_map_add(arena, keys, "shape", tl_text("capsule"));
    tl_map_add(arena, keys, "radius", tl_float(0.4));
    tl_map_add(arena, keys, "height", tl_float(1.8));
    tl_map_add(arena, keys, "interactor", interactor);
}

/* A token's tags add to the prefab's, on which the world's filters depend. */
static tl_value player_tags(tl_arena *arena, const tl_value *prefab, tl_texts granted)
{
    const tl_value *own = tl_get(prefab, "tags");
    tl_value tags = tl_list();
    if (!prefab)
        tl_list_add(arena, &tags, tl_text("player"));
    for (uint32_t i = 0; own && own->kind == TL_LIST && i < own->size; i++)
        tl_list_add(arena, &tags, own->items[i]);
    for (uint32_t i = 0; i < granted.count; i++)
        tl_list_add(arena, &tags, tl_text(granted.items[i]));
    return tags;
}

static tl_status spawn_player(tl_room_member *member, const tl_hello *hello, tl_error *err)
{
    tl_world *world = member->room->world;
    tl_arena *arena = member->room->venue->arena;
    tl_value spawn = tl_map();
    tl_map_add(arena, &spawn, "op", tl_text("spawn"));
    tl_map_add(arena, &spawn, "name", tl_text(member->name));
    tl_map_add(arena, &spawn, "transient", tl_bool(true));
    const tl_value *prefab = tl_world_prefab(world, hello->prefab);
    if (!prefab || hello->tags.count > 0)
        tl_map_add(arena, &spawn, "tags", player_tags(arena, prefab, hello->tags));
    if (prefab)
        tl_map_add(arena, &spawn, "prefab", tl_text(hello->prefab));
    else
        add_default_player_keys(arena, &spawn);
    if (hello->has_pos)
        tl_map_add(arena, &spawn, "pos", tl_vector(arena, hello->pos));
    if (hello->has_yaw)
        tl_map_add(arena, &spawn, "yaw", tl_float(hello->yaw));

    /* With a backend's rights, since a player may not spawn. */
    tl_status status =
        tl_room_submit(member->room, &spawn, &(tl_sender){.id = member->session}, err);
    tl_entity_id entity = tl_world_find(world, member->name);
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
    tl_log_sparingly(&room->venue->warnings,
                     "warning: room %s has more than %d players and `audience: all`, which sends "
                     "every event to each of them; consider near, inside or actor",
                     tl_quote(room->name).text, CROWD);
}

static void send_greeting(const tl_room_member *member)
{
    tl_venue *venue = member->room->venue;
    tl_letter letter = {TL_LETTER_SEND, TL_DELIVER_GREETING, member->session, venue->packet.size};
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

static tl_status admit_player(tl_room *room, tl_session_id session, const tl_hello *hello,
                              bool resumed, tl_error *err)
{
    const char *name = hello->name ? hello->name : make_up_name(room);
    tl_room_member *member = tl_roster_add(room, session, hello->role, name);
    tl_subscribe_to_events(member, hello->events);
    tl_entity_id entity = tl_world_find(room->world, name);
    if (tl_is_entity(entity))
        tl_roster_bind(member, entity, true);

    /* Written before the spawn, so that a player hears of its own arrival as events; sent after it,
     * so that a refused one gets no welcome. */
    tl_greeting greeting = {.hello = hello, .key = tl_resume_key_make(), .resumed = resumed};
    tl_greeting_write(member, &greeting, &room->venue->packet);
    bool spawns = hello->role == TL_ROLE_PLAYER && !resumed;
    tl_arrival arrival = tl_trail_pick_up(room, hello);
    tl_status status = spawns ? spawn_player(member, &arrival.hello, err) : TL_OK;
    if (status != TL_OK) {
        tl_roster_remove(member);
        return status;
    }
    tl_place_take(member, &greeting.key);
    tl_place_keep_token(member->place, hello);
    if (spawns)
        tl_trail_go_on(member->place, &arrival);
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

static tl_status readmit(tl_place *place, tl_session_id session, tl_hello hello, tl_error *err)
{
    tl_room *room = place->room;
    hello.name = tl_arena_text(room->venue->arena, place->name, strlen(place->name));
    hello.role = place->role;
    /* A player whose entity has been despawned starts anew. */
    bool resumed =
        place->role == TL_ROLE_OBSERVER || tl_is_entity(tl_world_find(room->world, place->name));
    tl_status status = resumed ? TL_OK : check_newcomer(room, &hello, place, err);
    if (status != TL_OK)
        return status;

    if (place->member) {
        tl_member_dismiss(place->member, TL_ERR_REPLACED,
                          "this player has joined on another connection");
        step_out(place->member);
    }
    if (!resumed)
        tl_place_give_up(place);
    return admit_player(room, session, &hello, resumed, err);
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
    tl_place *place = tl_place_claimed(room, hello);
    if (place)
        return readmit(place, session, *hello, err);
    status = check_newcomer(room, hello, NULL, err);
    return status == TL_OK ? admit_player(room, session, hello, false, err) : status;
}

void tl_room_leave(tl_room_member *member, const tl_letter *letter)
{
    tl_room *room = member->room;
    tl_place *place = member->place;
    tl_arena_reset(room->venue->arena);
    if (place && letter->kind == TL_LETTER_LEAVE &&
        tl_world_settings(room->world)->reconnect_grace > 0) {
        step_out(member);
        tl_place_keep(place, letter->detail);
        return;
    }
    tl_member_release_move(member);
    tl_trail_leave(place);
    if (place)
        tl_place_disconnect(place);
    else
        tl_room_disconnect(room, member->session);
    tl_roster_remove(member);
    tl_venue_vacate(room->venue, letter->detail);
}
