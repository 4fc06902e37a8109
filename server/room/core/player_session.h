/* A player's place in a room: its name and its entity, which can outlast a connection, and the key
 * that proves a new connection to be the same player. */
#pragma once

#include "common/mailbox.h"
#include "common/name_map.h"
#include "room/limits/last_positions.h"
#include "schema/session.h"

typedef struct tl_room tl_room;
typedef struct tl_room_member tl_room_member;

/* Hex digits. The first part finds the place and is no secret; the rest is 192 random bits. */
enum { TL_KEY_HANDLE = 16, TL_KEY_LENGTH = TL_KEY_HANDLE + 48 };

typedef struct tl_resume_key {
    char text[TL_KEY_LENGTH + 1];
} tl_resume_key;

typedef struct tl_player_session {
    tl_room *room;
    tl_room_member *member; /* NULL while the player is away */
    char *name;
    char *account; /* its token's `sub`, or else its hello's `name`; NULL for a guest */
    tl_role role;
    tl_session_id patron; /* the session that the world knows as its entity's owner */
    tl_resume_key key;
    char *token; /* in a cluster, the last good one that it came with; or NULL */
    char handle[TL_KEY_HANDLE + 1];

    /* Kept here, or each new connection would bring a new burst. */
    tl_speed_limiter pace;
    uint64_t payer; /* names its budget */
    bool leaves_trail;

    /* While the player is away. */
    uint64_t away_since;
    uint32_t room_number; /* under which the gate still counts it */
    struct tl_player_session *earlier, *later;
} tl_player_session;

typedef struct tl_player_sessions {
    tl_name_map by_name, by_account, by_handle;
    tl_player_session *first_away, *last_away;
    uint32_t away;
    tl_trails trails;
} tl_player_sessions;

tl_resume_key tl_resume_key_make(void);

/* The place that the hello's key or token gives it a right to, or NULL. */
tl_player_session *tl_player_session_claimed(const tl_room *room, const tl_hello *hello);

/* Gives a member the place of its name, which must have no member, or a new one. */
void tl_player_session_take(tl_room_member *member, const char *account, const tl_resume_key *key);

/* Its member is about to go; the player is away from now on. */
void tl_player_session_keep(tl_player_session *place, uint32_t room_number);

void tl_player_session_give_up(
    tl_player_session *place); /* the player leaves the world, and the place is freed */

/* Gives up the places whose grace is over, or with `all` those of everyone who is away. */
void tl_player_sessions_expire(tl_room *room, bool all);

void tl_player_session_free(tl_player_session *place); /* without a word to the world */
void tl_player_sessions_release(
    tl_player_sessions *places); /* of a room that has no members left */
