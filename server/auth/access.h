/* Access control: verifies the token in a hello, which decides the client's role, room and name.
 * Any thread may call it, because the secrets and the used tokens have their own locks. A NULL
 * tl_access stands for a server without a secret, which admits everyone. */
#pragma once

#include "auth/secrets.h"
#include "auth/used_tokens.h"
#include "token/token.h"

typedef struct tl_access {
    tl_secrets *secrets;
    const char *audience; /* a token's `aud` must include this */
    tl_used_tokens used_tokens;
} tl_access;

/* Returns NULL for a server without a secret. */
tl_access *tl_access_create(const tl_config *config, tl_secrets *secrets);
void tl_access_destroy(tl_access *access);

/* A valid token's expiry and, if it is single-use, its id. All zero without a valid token. */
typedef struct tl_token_use {
    bool single_use;
    tl_token_id id;
    double expires;
    bool is_handover; /* a node made the token, for a player that it handed over */
} tl_token_use;

/* Verifies the token and overwrites the hello's fields with its claims, allocated in the arena. A
 * non-backend hello with a resume key passes even without a valid token, with `must_resume` set.
 * The front end lets such a hello reach only a room that it already lists, which checks the key. */
tl_status tl_access_authorize(tl_access *access, tl_hello *hello, tl_arena *arena,
                              tl_token_use *use, tl_error *err);

/* Marks an authorized hello's single-use token as used; refund it if the room refuses the client.
 * If the token has expired or been used meanwhile, the hello fails or gets `must_resume`. */
tl_status tl_access_consume_token(tl_access *access, tl_hello *hello, tl_token_use *use,
                                  tl_error *err);
void tl_access_refund_token(tl_access *access, const tl_token_use *use);
