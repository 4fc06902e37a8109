/* A room: a world, and the clients in it. It belongs to its runner's thread. */
#pragma once

#include "room/core/feed.h"
#include "room/core/member.h"
#include "room/core/own_world.h"
#include "room/limits/budget.h"

typedef TL_ARRAY(tl_room_member *) tl_members;

/* What the room knows of one of the world's entity slots. */
typedef struct tl_figure {
    /* It outlives the session, so that a player's last events are still a player's. */
    tl_session_id session; /* 0 unless the entity of `generation` is a player's object */
    uint32_t generation;
    bool announced;    /* all were told of it, before its observer came */
    uint32_t visitors; /* members that have a visit to this trigger */
} tl_figure;

/* A reply that the server makes itself, waiting in `answer_bytes` for the end of the tick. */
typedef struct tl_answer {
    tl_session_id session;
    size_t size;
} tl_answer;

/* For all strangers who join before the next tick. */
typedef struct tl_shared_snapshot {
    tl_buffer bytes; /* empty if there is none */
    uint64_t seq;
    bool place_matters; /* so it is only for those who are nowhere */
} tl_shared_snapshot;

typedef struct tl_room_journal tl_room_journal;
typedef struct tl_opening tl_opening;

struct tl_room {
    tl_worker_context *venue;
    tl_world *world; /* NULL until it is loaded, and once it has run out of memory */
    uint64_t steps;  /* that it has run, unlike those that it slept through */

    tl_own_world *own; /* NULL: it has the venue's world file */
    tl_room_gauges *gauges;

    tl_mailbox *outbox;    /* all that clients learn of the room leaves through here */
    tl_room_journal *kept; /* with --data, while it has a world */
    tl_opening *opening;   /* with --data, while its world is being read */

    /* Kept by the runner. */
    bool awake;
    double phase;
    tl_tick_schedule beat;
    uint64_t last_tick_took;

    char *name;
    char incarnation[17];
    tl_members players, backends; /* observers are among the players */
    tl_name_map by_name;
    tl_player_sessions places;
    tl_budgets budgets;
    tl_history history;
    TL_ARRAY(tl_figure) figures; /* by entity slot */
    uint64_t names_made_up;
    bool crowd_warned;
    tl_shared_snapshot shared_snapshot;

    TL_ARRAY(tl_session_id) holders; /* of a held move */
    TL_ARRAY(tl_answer) answers;
    tl_buffer answer_bytes;

    uint64_t player_events; /* each kind that any player has asked for */
    uint32_t position_subscribers;
    uint64_t last_busy_tick; /* in which anything can have moved */
    bool positions_owed;
};

/* room.c */
tl_room *tl_room_create(tl_worker_context *venue, const char *name,
                        tl_room_gauges *gauges); /* without a world */
tl_world_def tl_room_world_def(const tl_room *room);
void tl_room_destroy(tl_room *room);
tl_status tl_room_load(tl_room *room, tl_error *err);
void tl_room_adopt(tl_room *room, tl_world *world);
void tl_room_tick(tl_room *room);
bool tl_room_may_sleep(const tl_room *room);

/* Right after a tick. If memory runs out the room fails; any other failure changes nothing. */
tl_status tl_room_revise(tl_room *room, const tl_revision *revision, tl_error *err);
tl_status tl_room_assign(tl_room *room, tl_own_world *own, tl_error *err); /* which it takes over */
void tl_room_log_revision(const tl_room *room, tl_revision_counts counts);

/* Both dismiss everyone and end the world: after a last tick for the exits, or at once. */
void tl_room_say_goodbye(tl_room *room, tl_status status, const char *message);
void tl_room_fail(tl_room *room, tl_status status, const char *cause);

/* Queues a reply behind the coming tick's events. */
void tl_room_answer(tl_room_member *member, tl_event_kind kind, const tl_value *ref);

/* joining.c. A refused join changes nothing. */
tl_status tl_room_join(tl_room *room, tl_session_id session, const tl_hello *hello, tl_error *err);
void tl_room_leave(tl_room_member *member,
                   const tl_thread_message *letter); /* a LEAVE or a GOODBYE */

/* What a welcome says beyond the hello and the room. */
typedef struct tl_greeting {
    const tl_hello *hello;
    tl_resume_key key; /* empty for a backend */
    bool resumed;
    bool is_placed_by_room; /* the hello's pose is the remembered one */
    tl_error expired;       /* why a backend cannot have what it missed; else empty */
} tl_greeting;

/* greeting.c: replaces the contents of `packet`, and sets the member's `joined_seq`. */
void tl_greeting_write(tl_room_member *member, const tl_greeting *greeting, tl_buffer *packet);

/* roster.c: who is in the room, and which entity is whose. */
tl_room_member *tl_roster_add(tl_room *room, tl_session_id session, tl_role role, const char *name);
void tl_roster_remove(tl_room_member *member); /* and frees it */
void tl_roster_bind(tl_room_member *member, tl_entity_id entity, bool announced);
const tl_figure *tl_roster_figure(const tl_room *room,
                                  tl_entity_id entity); /* a player's, or NULL */
tl_room_member *tl_roster_member_of(const tl_room *room, tl_entity_id entity);

void tl_roster_begin_visit(tl_room_member *member, tl_visit visit);
bool tl_roster_end_visit(tl_room_member *member, tl_entity_id trigger); /* false: it had none */
bool tl_roster_has_visitors(const tl_room *room, tl_entity_id trigger);

static inline bool tl_same_entity(tl_entity_id a, tl_entity_id b)
{
    return a.slot == b.slot && a.generation == b.generation;
}

static inline bool tl_is_entity(tl_entity_id id)
{
    return !tl_same_entity(id, (tl_entity_id){0});
}
