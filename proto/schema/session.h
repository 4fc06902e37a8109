/* The commands that are about a connection and not about a world. */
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

    const char *token, *resume, *incarnation; /* or NULL */
    const tl_value *after;                    /* a TL_INT, or NULL */
    bool any_room, wants_snapshot;

    /* For whoever has checked its token to set. */
    tl_texts tags;        /* for its entity, beside its prefab's */
    const tl_value *vars; /* to set on it, or NULL */
    bool has_valid_token;
    bool name_from_token; /* a good token names this player */
    bool pos_from_token;  /* and gives its `pos` */
    bool room_from_token; /* its token names the room */
    bool must_resume;     /* a token is needed and missing, so only `resume` can let it in */
} tl_hello;

/* What a world is told of a player that joins. It is stored in the journal. */
typedef struct tl_join {
    const char *name, *prefab;
    const char *account;   /* NULL for a guest */
    bool has_pos, has_yaw; /* without them, it starts as the room remembers it */
    tl_vec3 pos;
    double yaw;
    tl_texts tags; /* for this visit only */
    bool resumed;  /* it has its entity already, and a new token: only `tags` and `vars` count */
    const tl_value *vars; /* set over those that it has; or NULL */
} tl_join;

extern const tl_record tl_join_keys;

/* What is absent stays as it was. */
typedef struct tl_subscribe {
    const tl_value *ref;
    bool has_events, has_positions;
    uint64_t events;
    tl_texts entities; /* `items` is NULL if absent; an empty list stops narrowing */
    double positions;  /* Hz, up to 240; 0 is off */
} tl_subscribe;

/* As tl_command_read, which for these two ops checks the same but fills in only `op` and `ref`.
 * Another `version` is TL_ERR_VERSION, whatever else is wrong. */
bool tl_hello_read(tl_checker *checker, const tl_value *value, tl_hello *out);
bool tl_subscribe_read(tl_checker *checker, const tl_value *value, tl_subscribe *out);
