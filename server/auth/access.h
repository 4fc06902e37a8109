/* Who may join, and as what. Each function takes a NULL access, which lets everyone in. */
#pragma once

#include "auth/used_tokens.h"
#include "common/config.h"
#include "token/token.h"

typedef struct tl_access {
    tl_secret secret;
    const char *audience; /* which a token's `aud` must include */
    tl_used_tokens used_tokens;
} tl_access;

tl_access *tl_access_create(const tl_config *config); /* NULL: it has said why */
void tl_access_destroy(tl_access *access);

/* What a hello has used up. */
typedef struct tl_token_use {
    bool single_use;
    tl_token_id id;
    double expires;
} tl_token_use;

/* Both overrule the hello with its token's claims, which then borrow from the arena. The gate
 * screens it, so that a stranger reaches no room. Its room's runner admits it, which uses the token
 * up, and refunds that if the room refuses it. */
tl_status tl_access_check(tl_access *access, tl_hello *hello, tl_arena *arena, tl_error *err);
tl_status tl_access_admit(tl_access *access, tl_hello *hello, tl_arena *arena, tl_token_use *use,
                          tl_error *err);
void tl_access_refund(tl_access *access, const tl_token_use *use);

/* What a token, which may be NULL, would use up. */
tl_token_use tl_access_token_use(const tl_access *access, const char *token, tl_arena *arena);
