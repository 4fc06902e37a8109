/* The set of single-use tokens that this process knows to be used. Each stays in the set at least
 * until it expires. It has a lock, so any thread may call it. Times are seconds since 1970. */
#pragma once

#include "auth/expiry_ranges.h"
#include "base/table.h"
#include <uv.h>

/* A hash of a token's `jti`, so that all ids have one size and none is stored as it was sent. */
typedef struct tl_token_id {
    uint8_t bytes[16];
} tl_token_id;

#define TL_USED_TOKEN_MESSAGE "the token has been used, and is good only once"

typedef struct tl_used_tokens {
    uv_mutex_t lock;
    tl_table entries;              /* includes the expired ones that have not been swept yet */
    size_t sweep_threshold, limit; /* both are entry counts */
    double swept_at;
    tl_expiry_ranges forgotten;
} tl_used_tokens;

void tl_used_tokens_init(tl_used_tokens *tokens, size_t limit);
void tl_used_tokens_release(tl_used_tokens *tokens);

/* Both fail with TL_ERR_UNAUTHORIZED if the token has been used. Adding fails with TL_ERR_FULL
 * while the set holds `limit` unexpired tokens, because no token may be forgotten early. */
tl_status tl_used_tokens_check(tl_used_tokens *tokens, tl_token_id id, double expires, double now,
                               tl_error *err);
tl_status tl_used_tokens_add(tl_used_tokens *tokens, tl_token_id id, double expires, double now,
                             tl_error *err);
void tl_used_tokens_remove(tl_used_tokens *tokens, tl_token_id id);
