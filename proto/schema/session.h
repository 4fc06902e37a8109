/* The commands that concern a connection rather than a world: `hello`, `subscribe` and `history`,
 * and the join that a `hello` leads to. There is no shared state. The structs borrow from their
 * input and from the checker's arena. */
#pragma once

#include "schema/events.h"
#include "schema/schema.h"

typedef enum tl_role { TL_ROLE_PLAYER, TL_ROLE_BACKEND, TL_ROLE_OBSERVER } tl_role;

extern const char *const tl_role_names[]; /* by tl_role */

#define TL_DEFAULT_EVENTS                                                                          \
    (~(TL_EVENT_BIT(TL_EVENT_COLLIDER_ENTER) | TL_EVENT_BIT(TL_EVENT_COLLIDER_STAY) |              \
       TL_EVENT_BIT(TL_EVENT_COLLIDER_EXIT)))

typedef struct tl_hello {
    const tl_value *ref;
    tl_role role;
    const char *name;          /* or NULL */
    const char *room, *prefab; /* never NULL */
    bool has_pos, has_yaw;
    tl_vec3 pos;
    double yaw;
    uint64_t events; /* TL_EVENT_BIT of each kind wanted; TL_DEFAULT_EVENTS if absent */

    const char *token, *resume, *incarnation; /* or NULL; `resume` is the resume key */
    const tl_value *after;                    /* the last `seq` seen, as a TL_INT, or NULL */
    bool any_room, wants_snapshot;
    const char *viewpoint; /* the `as` of a backend, or NULL */

    /* A server with a secret takes these three from the token alone. */
    tl_texts tags;        /* for the player's entity, in addition to its prefab's */
    const tl_value *vars; /* to set on the player's entity, or NULL */
    const char *team;     /* or NULL */

    /* The server sets the remaining fields after it has checked the token. */
    bool has_valid_token;
    bool name_from_token; /* a valid token names this player */
    bool pos_from_token;  /* the token gives `pos` */
    bool room_from_token; /* the token names the room */
    bool must_resume;     /* the token is missing or refused, so only the resume key can admit */
} tl_hello;

/* What a world is given when a player joins. It is stored in the journal. */
typedef struct tl_join {
    const char *name, *prefab;
    const char *account;   /* NULL for a guest */
    bool has_pos, has_yaw; /* if not set, the remembered pose is used */
    tl_vec3 pos;
    double yaw;
    tl_texts tags;    /* added to the entity until the player leaves */
    const char *team; /* overrides the entity's key until the player leaves; may be NULL */
    bool resumed;     /* a new token for an existing entity: its `tags`, `team` and `vars` apply */
    bool is_observer; /* nothing is spawned, and only `name` and `team` apply */
    const tl_value *vars; /* override the entity's vars; may be NULL */
} tl_join;

extern const tl_record tl_join_keys;

/* An absent field leaves that setting of the subscription unchanged. */
typedef struct tl_subscribe {
    const tl_value *ref;
    bool has_events, has_positions;
    uint64_t events;
    tl_texts entities; /* `items` is NULL if absent; an empty list removes the filter */
    double positions;  /* Hz, up to 240; 0 is off */
} tl_subscribe;

enum { TL_DEFAULT_HISTORY_EVENTS = 100, TL_MAX_HISTORY_EVENTS = 1000, TL_MAX_HISTORY_TERMS = 16 };

/* An event must pass every filter that is given. */
typedef struct tl_history_query {
    const tl_value *ref;
    const tl_value *before, *after; /* each a `seq` as a TL_INT, or NULL */
    bool has_events;
    uint64_t events;
    tl_texts entities, contains;
    uint32_t limit;
} tl_history_query;

/* Like tl_command_read, which checks these commands but fills in only `op` and `ref`. An
 * unsupported `version` is TL_ERR_VERSION, whatever else is wrong. */
bool tl_hello_read(tl_checker *checker, const tl_value *value, tl_hello *out);
bool tl_subscribe_read(tl_checker *checker, const tl_value *value, tl_subscribe *out);
bool tl_history_query_read(tl_checker *checker, const tl_value *value, tl_history_query *out);
