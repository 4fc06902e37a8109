/* A room member is one connection that has joined a room: a player, an observer or a backend. It
 * ends with the connection, unlike its tl_player_session. Only the room worker's thread uses it. */
#pragma once

#include "common/packets.h"
#include "room/core/player_session.h"
#include "room/core/recent_path.h"
#include "room/core/worker_context.h"
#include "schema/commands.h"

/* A player's latest move, held back because the player is at --max-moves or over its budget. */
typedef struct tl_held_move {
    enum { TL_HELD_NOTHING, TL_HELD_POSITION, TL_HELD_COMMAND } kind;
    tl_position position;
    tl_buffer command_bytes;   /* the `move` command as MessagePack */
    tl_command command_fields; /* the same command, checked; its pointers are not valid */
} tl_held_move;

/* Consecutive moves that were dropped for having the same epoch from before a teleport. */
typedef struct tl_stale_moves {
    uint64_t since; /* when the first was dropped; 0 if the latest move was not stale */
    uint32_t epoch;
    bool reported; /* the player has been sent an error about these moves */
} tl_stale_moves;

/* Where a player was before the `pos` of one or more presses moved it. */
typedef struct tl_press_detour {
    tl_vec3 from;
    uint32_t epoch;
} tl_press_detour;

typedef struct tl_subscription {
    uint64_t event_kinds;   /* TL_EVENT_BIT of each */
    tl_name_map entities;   /* empty means all entities */
    tl_arena *entity_names; /* owns the strings in `entities` */

    double position_rate;   /* Hz, or 0 for no positions */
    bool needs_full_report; /* the next report must include objects at rest */
    uint64_t reported_tick; /* of the last report of positions, or 0 */
    uint32_t phase;         /* the ticks by which its periods begin early */
    size_t index;           /* in its room's `position_subscribers`, if it has a rate */
} tl_subscription;

struct tl_room_member {
    /* The fields that each position packet touches come first, so that they are prefetched. */
    tl_session_id session;
    tl_room *room;
    tl_entity_id entity; /* zero for a backend, and for an observer whose entity does not exist */
    tl_role role;
    uint32_t receive_stamp;            /* when its latest packet was due (stall_detector.h), or 0 */
    uint32_t move_count;               /* moves made while `ticks_run` equalled `move_count_tick` */
    uint32_t uncharged_messages;       /* not yet charged to --max-messages */
    bool flooded;                      /* it is being disconnected, and its packets are ignored */
    bool maybe_over_budget;            /* a hint; tl_budget_may_act gives the answer */
    bool is_on_press_detour;           /* its latest move came with a press */
    uint32_t corners_seen;             /* the `total` of the latest trail that was submitted */
    tl_player_session *player_session; /* NULL for a backend */
    tl_recent_path recent_path;
    uint64_t budget_id; /* 0 for a backend */
    uint64_t move_count_tick;
    tl_stale_moves stale;
    tl_held_move held;
    tl_press_detour press_detour;
    tl_rate_limiter command_limiter, error_limiter;

    char *name;          /* of its entity; NULL for a backend */
    size_t index;        /* in its room's `players` or `backends` */
    uint64_t joined_seq; /* its snapshot covers all events up to this one */
    tl_viewer *viewer;   /* NULL for a backend, unless its hello has `as` */
    tl_subscription subscription;

    /* The encoded events that the member will be sent this tick, their count and size in bytes. */
    TL_ARRAY(tl_event_mask) selection;
    uint32_t selection_count;
    size_t selection_size;
};

static inline tl_sender tl_room_member_sender(const tl_room_member *member)
{
    return (tl_sender){.id = member->session,
                       .player = member->name,
                       .observer = member->role == TL_ROLE_OBSERVER};
}

/* The sender id that owns the member's entities. After a resume, it is an earlier connection's. */
static inline tl_session_id tl_room_member_owner_session(const tl_room_member *member)
{
    return member->player_session ? member->player_session->owner_session : member->session;
}

/* Queues a reply that the server makes itself. It is sent after the events of the coming tick. */
void tl_room_member_queue_reply(tl_room_member *member, tl_event_kind kind, const tl_value *ref);
void tl_room_member_queue_result(tl_room_member *member, const tl_value *details,
                                 const tl_value *ref);

/* Sends an `error` after the room's earlier output to the member, and closes the connection. */
void tl_room_member_disconnect(const tl_room_member *member, tl_status status, const char *reason);
