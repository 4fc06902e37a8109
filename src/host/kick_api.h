/* What a host needs to close the connections of kicked clients, and to refuse banned ones. Only the
 * thread that owns the world may make these calls. */
#pragma once

#include "schema/events.h"
#include <tripline/tripline.h>

/* Why a client must go, or may not join. */
typedef struct tl_kick {
    tl_status code;     /* TL_ERR_KICKED or TL_ERR_BANNED; TL_OK if there is no kick */
    const char *reason; /* or NULL */
    double ban;         /* the seconds of ban that are left, or 0 */

    /* Only in tl_world_kicks. */
    const char *name; /* of the client's entity */
    uint64_t sender;  /* that it joined as */
    bool has_pos;
    tl_vec3 pos; /* where a player was, since its entity is gone */
} tl_kick;

/* The players and observers that the last tick has kicked. The world has already disconnected them.
 * The list is valid until the next tick. */
const tl_kick *tl_world_kicks(const tl_world *world, size_t *count);

typedef struct tl_applicant {
    const char *account; /* NULL for a guest */
    const char *name;    /* the entity that it would take over, or NULL */
    bool is_returning;   /* it continues an earlier session, so it may have missed its kick */
} tl_applicant;

/* The kick or ban that keeps a client out. It borrows from the world until the next command. */
tl_kick tl_world_find_kick(const tl_world *world, tl_applicant applicant);

/* Writes a line for a person to read, and returns the kick's code. */
tl_status tl_kick_describe(const tl_kick *kick, tl_error *err);

/* The `error` that the client is sent. It borrows from the kick's texts and from the arena. */
tl_event tl_kick_error(const tl_kick *kick, tl_arena *arena);
