#include "room/core/player_session.h"

#include "room/core/room.h"
#include <sodium.h>

tl_resume_key tl_resume_key_make(void)
{
    uint8_t random[TL_KEY_LENGTH / 2];
    randombytes_buf(random, sizeof random);
    tl_resume_key key;
    sodium_bin2hex(key.text, sizeof key.text, random, sizeof random);
    return key;
}

static tl_player_session *opened_by(const tl_player_sessions *places, const char *key)
{
    if (!key || strlen(key) != TL_KEY_LENGTH)
        return NULL;
    char handle[TL_KEY_HANDLE + 1] = {0};
    memcpy(handle, key, TL_KEY_HANDLE);
    tl_player_session *place = tl_name_map_get(&places->by_handle, handle);
    return place && sodium_memcmp(place->key.text, key, TL_KEY_LENGTH) == 0 ? place : NULL;
}

static bool answers_to(const tl_player_session *place, const char *name)
{
    return strcmp(name, place->name) == 0 || (place->account && strcmp(name, place->account) == 0);
}

tl_player_session *tl_player_session_claimed(const tl_room *room, const tl_hello *hello)
{
    if (hello->role == TL_ROLE_BACKEND)
        return NULL;
    if (hello->name_from_token && hello->name) {
        tl_player_session *place = tl_name_map_get(&room->places.by_account, hello->name);
        return place && place->role == hello->role ? place : NULL;
    }
    tl_player_session *place = opened_by(&room->places, hello->resume);
    return place && (!hello->name || answers_to(place, hello->name)) ? place : NULL;
}

static void end_absence(tl_player_session *place)
{
    tl_player_sessions *places = &place->room->places;
    if (!place->away_since)
        return;
    *(place->earlier ? &place->earlier->later : &places->first_away) = place->later;
    *(place->later ? &place->later->earlier : &places->last_away) = place->earlier;
    places->away--;
    place->away_since = 0;
    tl_worker_context_vacate(place->room->venue, place->room_number);
}

static tl_player_session *create(const tl_room_member *member, const char *account)
{
    tl_player_session *place = TL_NEW(tl_player_session, 1);
    *place = (tl_player_session){.room = member->room,
                                 .name = tl_must_alloc(strdup(member->name)),
                                 .account = account ? tl_must_alloc(strdup(account)) : NULL,
                                 .role = member->role,
                                 .patron = member->session};
    tl_name_map_put(&member->room->places.by_name, place->name, place);
    if (account)
        tl_name_map_put(&member->room->places.by_account, place->account, place);
    return place;
}

void tl_player_session_take(tl_room_member *member, const char *account, const tl_resume_key *key)
{
    tl_player_sessions *places = &member->room->places;
    tl_player_session *place = tl_name_map_get(&places->by_name, member->name);
    if (place)
        tl_name_map_remove(&places->by_handle, place->handle);
    else
        place = create(member, account);
    end_absence(place);
    place->member = member;
    member->place = place;
    place->key = *key;
    memcpy(place->handle, key->text, TL_KEY_HANDLE);
    tl_name_map_put(&places->by_handle, place->handle, place);
}

void tl_player_session_keep(tl_player_session *place, uint32_t room_number)
{
    tl_player_sessions *places = &place->room->places;
    /* Else one client, joining and dropping in a loop, could fill the room with entities. */
    if (places->away >= place->room->venue->config->max_clients)
        tl_player_session_give_up(places->first_away);

    place->away_since = tl_now();
    place->room_number = room_number;
    place->earlier = places->last_away;
    place->later = NULL;
    *(place->earlier ? &place->earlier->later : &places->first_away) = place;
    places->last_away = place;
    places->away++;
}

void tl_player_session_free(tl_player_session *place)
{
    tl_player_sessions *places = &place->room->places;
    end_absence(place);
    if (place->member)
        place->member->place = NULL;
    tl_name_map_remove(&places->by_name, place->name);
    if (place->account)
        tl_name_map_remove(&places->by_account, place->account);
    tl_name_map_remove(&places->by_handle, place->handle);
    sodium_memzero(&place->key, sizeof place->key);
    free(place->token);
    free(place->account);
    free(place->name);
    free(place);
}

void tl_player_session_give_up(tl_player_session *place)
{
    tl_trail_leave(place);
    tl_room_disconnect(place->room, place->patron);
    tl_player_session_free(place);
}

void tl_player_sessions_expire(tl_room *room, bool all)
{
    if (!room->places.first_away)
        return;
    uint64_t grace = all ? 0 : tl_duration(tl_world_settings(room->world)->reconnect_grace);
    uint64_t now = tl_now();
    for (tl_player_session *place = room->places.first_away, *later;
         place && now - place->away_since >= grace; place = later) {
        later = place->later;
        tl_player_session_give_up(place);
    }
}

void tl_player_sessions_release(tl_player_sessions *places)
{
    for (tl_player_session *place = places->first_away, *later; place; place = later) {
        later = place->later;
        tl_player_session_free(place);
    }
    tl_name_map_release(&places->by_name);
    tl_name_map_release(&places->by_account);
    tl_name_map_release(&places->by_handle);
    tl_trails_release(&places->trails);
}
