/* The players of a `tripline run` script. Each has what a server keeps for a connection: an id to
 * which the world addresses replies, and a view that decides what it hears and may name. */
#pragma once

#include "base/array.h"
#include "common/name_map.h"
#include "host/interest_api.h"

enum { TL_SCRIPT_BACKEND = 1 }; /* the sender of a command without `as` */

typedef struct tl_script_player {
    char *name;
    tl_sender sender;
    tl_viewer *viewer;    /* NULL after a kick */
    uint64_t event_kinds; /* the TL_EVENT_BIT of each kind that it has asked for */
} tl_script_player;

/* Zero-initialise it, then set `world`. */
typedef struct tl_script_players {
    tl_world *world;
    tl_name_map by_name;
    TL_ARRAY(tl_script_player *) all;
    uint64_t connections; /* so far; each has a sender id of its own */
} tl_script_players;

/* Joins a player or an observer. If `snapshot` is not NULL, it gets the details of the snapshot
 * that a server would send. */
tl_status tl_script_players_join(tl_script_players *players, const tl_value *hello, tl_arena *arena,
                                 tl_value *snapshot, tl_error *err);

/* Submits a command that has an `as`. An entity that has not joined becomes a player by it. A
 * refusal is also an `error` among the coming tick's events. */
tl_status tl_script_players_submit(tl_script_players *players, const tl_value *command,
                                   tl_arena *arena, tl_error *err);

const tl_script_player *tl_script_player_named(const tl_script_players *players, const char *name);

/* For a player that the world has kicked. It hears nothing and can do nothing until it rejoins. */
void tl_script_players_disconnect(tl_script_players *players, const char *name);

void tl_script_players_release(tl_script_players *players);
