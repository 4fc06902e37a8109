/* A session as its room knows it. */
#pragma once

#include "common/name_map.h"
#include "common/packets.h"
#include "room/core/player_session.h"
#include "room/core/worker_context.h"

typedef struct tl_room tl_room;

/* The move that stands last in a tick whose other places are taken, or that awaits the budget. */
typedef struct tl_held_move {
    enum { TL_HELD_NOTHING, TL_HELD_POSITION, TL_HELD_COMMAND } kind;
    tl_position position;
    tl_buffer command; /* MessagePack */
} tl_held_move;

/* A run of dropped moves that all carry one old epoch. */
typedef struct tl_staleness {
    uint64_t since; /* 0: the last move was not stale */
    uint32_t epoch;
    bool told;
} tl_staleness;

typedef struct tl_subscription {
    uint64_t events;      /* TL_EVENT_BIT of each kind */
    tl_name_map entities; /* empty: all */
    tl_arena *entity_names;
    double position_rate;   /* Hz, or 0 */
    uint64_t reported_tick; /* of the last report of positions; 0 before the first */
    bool reported_placed;   /* whether its own entity was anywhere then, */
    tl_vec3 reported_from;  /* and where */
    bool wants_all;         /* a report of what is at rest too, when its budget allows */
} tl_subscription;

/* A trigger that the member's object has entered and not exited. */
typedef struct tl_visit {
    tl_entity_id trigger;
    tl_audience audience;
} tl_visit;

struct tl_room_member {
    /* All that a position touches comes first, to share a cache line. */
    tl_session_id session;
    tl_room *room;
    tl_entity_id entity; /* zero for a backend, and for an observer that awaits its entity */
    tl_role role;
    uint32_t stamp;    /* the gate's, on its last packet, or 0: see access/pace.h */
    uint32_t moves;    /* since the room took step number `moves_step` */
    uint32_t messages; /* that access/flood.c has yet to charge it for */
    bool cut_off;
    bool overdrawn; /* it may be: tl_budget_may_act knows */
    uint64_t payer; /* names that budget; 0 for a backend */
    uint64_t moves_step;
    tl_staleness stale;

    tl_held_move held;
    tl_rate_limiter commands, limit_errors;
    char *name;               /* of its entity; NULL for a backend */
    tl_player_session *place; /* NULL for a backend */
    size_t index;             /* in its room's players or backends */
    uint64_t joined_seq;      /* its snapshot holds all up to here */
    tl_subscription wants;
    TL_ARRAY(tl_visit) visits;

    TL_ARRAY(tl_event_mask) share; /* of this tick's events */
    uint32_t share_count;
    size_t share_size;
};

static inline tl_sender tl_member_sender(const tl_room_member *member)
{
    return (tl_sender){.id = member->session,
                       .player = member->name,
                       .observer = member->role == TL_ROLE_OBSERVER};
}

/* The sender that the world knows its entities by: after a resume, an earlier session. */
static inline tl_session_id tl_member_owner(const tl_room_member *member)
{
    return member->place ? member->place->patron : member->session;
}

/* input.c: what a client sends after its hello. */
void tl_member_receive(tl_room_member *member, const uint8_t *bytes, size_t size);
void tl_member_run(tl_room_member *member, tl_packet_commands commands);
void tl_member_refuse_oversized(tl_room_member *member);

/* Counts a command against a player's rate. Past it, the player is told and this returns false. */
bool tl_member_may_command(tl_room_member *member, const tl_value *ref);
void tl_member_refuse(tl_room_member *member, tl_status status, const char *message);

/* Refuses the command with this `ref`. With NULL, it tells the player at most once a second. */
void tl_member_tell_of_overdraft(tl_room_member *member, const tl_value *ref);

/* moves.c: a player's moves, which have a limit of their own. */
void tl_member_take_position(tl_room_member *member, const uint8_t *bytes, size_t size);
bool tl_member_take_move(tl_room_member *member, const tl_value *move); /* false: it is no good */
void tl_member_press(tl_room_member *member, const tl_value *press);    /* it may carry a move */

/* These give the world what is held, unless the player's budget is overdrawn. */
void tl_member_release_move(tl_room_member *member);
void tl_room_release_moves(tl_room *room);
