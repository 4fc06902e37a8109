/* From a hello to a member with its welcome, and out again. */
#include "rooms/room.h"

#include "audience/subscription.h"
#include <inttypes.h>
#include <stdio.h>

enum { CROWD = 256 }; /* players, from which `audience: all` is probably a mistake */

#define PLAYER_PREFAB "player"

static bool name_is_taken(const tl_room *room, const char *name)
{
    return tl_lookup_get(&room->by_name, name) || tl_is_entity(tl_world_find(room->world, name));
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

static tl_status check_hello(const tl_room *room, const tl_hello *hello, tl_error *err)
{
    bool spawns = hello->has_pos || hello->has_yaw || strcmp(hello->prefab, PLAYER_PREFAB) != 0;
    if (hello->role != TL_ROLE_PLAYER && spawns)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "hello: `prefab`, `pos` and `yaw` are for role player");
    if (hello->role == TL_ROLE_BACKEND)
        return TL_OK;
    if (hello->role == TL_ROLE_OBSERVER && !hello->name)
        return tl_fail(err, TL_ERR_BAD_VALUE, "hello: an observer needs the `name` of its entity");

    bool taken = hello->name && (hello->role == TL_ROLE_PLAYER
                                     ? name_is_taken(room, hello->name)
                                     : tl_lookup_get(&room->by_name, hello->name) != NULL);
    if (taken)
        return tl_fail(err, TL_ERR_DUPLICATE_NAME, "the name %s is taken",
                       tl_quote(hello->name).text);
    return check_prefab(room, hello->prefab, err);
}

static void add_default_player_keys(tl_arena *arena, tl_value *keys)
{
    tl_value tags = tl_list(), area = tl_map(), interactor = tl_map();
    tl_list_add(arena, &tags, tl_text("player"));
    tl_map_add(arena, &area, "shape", tl_text("sphere"));
    tl_map_add(arena, &area, "radius", tl_float(2));
    tl_map_add(arena, &interactor, "area", area);

    tl_map_add(arena, keys, "tags", tags);
    tl_map_add(arena, keys, "shape", tl_text("capsule"));
    tl_map_add(arena, keys, "radius", tl_float(0.4));
    tl_map_add(arena, keys, "height", tl_float(1.8));
    tl_map_add(arena, keys, "interactor", interactor);
}

static tl_status spawn_player(tl_room_member *member, const tl_hello *hello, tl_error *err)
{
    tl_world *world = member->room->world;
    tl_arena *arena = member->room->venue->arena;
    tl_value spawn = tl_map();
    tl_map_add(arena, &spawn, "op", tl_text("spawn"));
    tl_map_add(arena, &spawn, "name", tl_text(member->name));
    tl_map_add(arena, &spawn, "transient", tl_bool(true));
    if (tl_world_prefab(world, hello->prefab))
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

tl_status tl_room_join(tl_room *room, tl_session_id session, const tl_hello *hello, tl_error *err)
{
    tl_status status = check_hello(room, hello, err);
    if (status != TL_OK)
        return status;

    const char *name = NULL;
    if (hello->role != TL_ROLE_BACKEND)
        name = hello->name ? hello->name : make_up_name(room);
    tl_room_member *member = tl_roster_add(room, session, hello->role, name);
    tl_subscribe_to_events(member, hello->events);
    if (hello->role == TL_ROLE_OBSERVER && tl_is_entity(tl_world_find(room->world, name)))
        tl_roster_bind(member, tl_world_find(room->world, name), true);

    /* Written before the spawn, so that a player hears of its own arrival as events; sent after it,
     * so that a refused one gets no welcome. */
    tl_buffer *packet = &room->venue->packet;
    tl_greeting_write(member, hello, packet);
    status = hello->role == TL_ROLE_PLAYER ? spawn_player(member, hello, err) : TL_OK;
    if (status != TL_OK) {
        tl_roster_remove(member);
        return status;
    }
    tl_mailbox_write(room->venue->outbox,
                     (tl_letter){TL_LETTER_SEND, TL_DELIVER_GREETING, session, packet->size},
                     packet->bytes);
    warn_of_a_crowd(room);
    return TL_OK;
}

void tl_room_leave(tl_room_member *member)
{
    tl_member_release_move(member);
    tl_room_disconnect(member->room, member->session);
    tl_roster_remove(member);
}
