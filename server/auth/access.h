/* Access control: checks the token in a hello, and decides as what the client may join. Any thread
 * may call it, because only `used_tokens` changes and that has its own lock. A NULL tl_access
 * stands for a server without a secret, which admits everyone. */
#pragma once

#include "auth/used_tokens.h"
#include "common/config.h"
#include "token/token.h"

typedef struct tl_access {
    tl_secret secret;
    const char *audience; /* a token's `aud` must include this */
    tl_used_tokens used_tokens;
} tl_access;

/* On failure it logs the cause and returns NULL. */
tl_access *tl_access_create(const tl_config *config);
void tl_access_destroy(tl_access *access);

/* A valid token's expiry and, if it is single-use, its id. All zero without a valid token. */
typedef struct tl_token_use {
    bool single_use;
    tl_token_id id;
    double expires;
} tl_token_use;

/* Verifies the token, and overwrites the hello's fields with its claims, which are allocated in the
 * arena. The front end calls this, so that an unauthorized client reaches no room. */
tl_status tl_access_authorize(tl_access *access, tl_hello *hello, tl_arena *arena,
                              tl_token_use *use, tl_error *err);

/* Marks the single-use token of a checked hello as used. The token may have expired or been used
 * since the check. Refund it if the room then refuses the client. */
tl_status tl_access_consume_token(tl_access *access, tl_hello *hello, tl_token_use *use,
                                  tl_error *err);
void tl_access_refund_token(tl_access *access, const tl_token_use *use);
