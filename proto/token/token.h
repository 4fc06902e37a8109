/* Verifies and creates JSON Web Tokens that are signed with HS256. There is no shared state. No
 * error message contains a token, so all are safe to log. */
#pragma once

#include "base/buffer.h"
#include "schema/session.h"
#include "token/secret.h"

/* Times are seconds since 1970. */
typedef struct tl_claims {
    double expires, not_before;
    const char *name, *id;     /* `sub` and `jti`, or NULL */
    const char *room, *prefab; /* never NULL */
    const char *team;          /* or NULL */
    tl_role role;
    bool has_room, has_pos, has_audience, has_server;
    tl_vec3 pos;
    tl_texts tags, audiences;
    const tl_value *vars; /* or NULL */
    bool is_handover;     /* a node made it, for a player that it handed over */
} tl_claims;

#define TL_DEFAULT_AUDIENCE "tripline"

enum { TL_NOT_BEFORE_LEEWAY = 10 }; /* seconds by which the issuer's clock may be ahead */

double tl_unix_now(void);

/* Verifies that one of the secrets has signed the token, and reads the claims, which borrow from
 * the arena. The caller must also check the audience and the time with the next two functions. All
 * three refuse a token with TL_ERR_UNAUTHORIZED. */
tl_status tl_token_read(const tl_secret *secrets, size_t secret_count, const char *token,
                        tl_arena *arena, tl_claims *out, tl_error *err);
tl_status tl_claims_check_audience(const tl_claims *claims, const char *audience, tl_error *err);
tl_status tl_claims_check_time(const tl_claims *claims, double now, tl_error *err);

/* Anyone could have written these claims, unless the token has been verified before. */
bool tl_token_read_unverified(const char *token, tl_arena *arena, tl_claims *out);

/* Reads claims from a map, without any signature. Unknown claims are ignored. */
tl_status tl_claims_read(const tl_value *map, tl_arena *arena, tl_claims *out, tl_error *err);

enum { TL_PLAYER_TOKEN_SECONDS = 60, TL_BACKEND_TOKEN_SECONDS = 3600 };

/* What a new token allows. Any of the strings may be NULL. */
typedef struct tl_grant {
    const char *name, *role, *room, *prefab;
    uint32_t seconds; /* until it expires */
    bool single_use, is_handover;
    const tl_vec3 *pos; /* or NULL */
    tl_texts tags;
    const char *team;
    const char *server; /* the fingerprint of the server's key, for the claim `srv` */
} tl_grant;

/* Returns the claims of a token that is valid from now on, for any audience. */
tl_value tl_grant_claims(const tl_grant *grant, tl_arena *arena);

/* These return the token in the arena, or NULL if memory runs out. `json` holds the claims. */
char *tl_token_make(const tl_secret *secret, const tl_value *claims, tl_arena *arena);
char *tl_token_sign(const tl_secret *secret, const char *header_json, const tl_buffer *json,
                    tl_arena *arena);
