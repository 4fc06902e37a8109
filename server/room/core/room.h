/* The data of one room: its world, its connected clients, and the state of the other room modules.
 * Only the room worker's thread touches it. Before it is loaded and after a failure, a room has no
 * world and no members. */
#pragma once

#include "common/room_clock.h"
#include "host/kick_api.h"
#include "room/core/feed.h"
#include "room/core/member.h"
#include "room/core/world_override.h"

typedef TL_ARRAY(tl_room_member *) tl_room_member_list;

/* A reply that the server makes itself, such as `pong`. Its bytes are in `reply_bytes`. */
typedef struct tl_queued_reply {
    tl_session_id session;
    size_t size;
} tl_queued_reply;

/* The load budgets, which limit the work that each player causes (limits/budget.h). */
typedef struct tl_budget_table {
    TL_ARRAY(struct tl_player_budget *) all; /* indexed by the low 32 bits of a budget's id */
    TL_ARRAY(uint32_t) free_indexes;
    tl_name_map by_key;
    size_t next_to_sweep;
    uint64_t created; /* budgets so far; gives the high 32 bits of an id */
} tl_budget_table;

/* Where and when players with a `max_speed` left, to check how far away they rejoin. */
typedef struct tl_last_positions {
    tl_name_map by_account;
    TL_ARRAY(struct tl_last_position *) ring;
    size_t oldest;
    uint64_t default_paid_until; /* for the speed limiter of an account that has no entry */
} tl_last_positions;

/* The resume keys of the latest kicked sessions (clients/kick.h). */
typedef struct tl_revoked_keys {
    tl_name_map by_id;
    TL_ARRAY(struct tl_revoked_key *) ring;
    size_t oldest;
} tl_revoked_keys;

struct tl_room {
    tl_worker_context *context;
    tl_world *world;
    uint64_t ticks_run; /* ticks that really ran, not counting those skipped while asleep */
    tl_world_override *world_override; /* NULL if the room uses the server's world file */
    tl_room_gauges *gauges;

    /* Everything that reveals the room's state to a client is written here. With storage (--data or
     * --nats) it is the journal's held output, otherwise the worker's mailbox to the front end. */
    tl_mailbox *outbox;
    struct tl_room_journal *journal; /* with storage, while the room has a world */
    struct tl_room_opening *opening; /* with storage, while the world is being recovered */

    tl_room_clock clock;
    uint64_t clock_read_at; /* by tl_coarse_now */
    bool warned_of_clock;

    /* For the scheduler. */
    bool awake;
    double phase; /* when in a tick period the room ticks, from 0 to 1 */
    tl_tick_schedule schedule;
    uint64_t last_tick_duration;

    char *name;
    char incarnation[17];
    tl_room_member_list players, backends; /* `players` includes observers */
    tl_name_map members_by_name;
    tl_player_sessions player_sessions;
    tl_revoked_keys revoked_keys;
    tl_last_positions last_positions;
    tl_budget_table budgets;
    tl_history history;
    uint64_t last_guest_number; /* the N of the latest name "player-N" */
    bool warned_of_crowd;

    TL_ARRAY(tl_session_id) sessions_with_held_move;
    TL_ARRAY(tl_queued_reply) replies;
    tl_buffer reply_bytes;

    uint64_t player_event_kinds; /* TL_EVENT_BIT of each kind that any viewer has ever asked for */
    tl_room_member_list position_subscribers;
    uint64_t last_busy_tick; /* the last tick in which anything may have moved */
    bool positions_pending;  /* a subscriber still awaits a report, so the room must not sleep */
};

static inline bool tl_same_entity(tl_entity_id a, tl_entity_id b)
{
    return a.slot == b.slot && a.generation == b.generation;
}

static inline bool tl_is_entity(tl_entity_id id)
{
    return !tl_same_entity(id, (tl_entity_id){0});
}

/* The stored form of the world file that the room uses. Only for a server with storage. */
static inline const tl_level_blob *tl_room_level_blob(const tl_room *room)
{
    return room->world_override ? &room->world_override->blob : &room->context->level_blob;
}
