#include "auth/used_tokens.h"

#include "common/memory.h"
#include "common/thread.h"
#include <math.h>

enum { FIRST_SWEEP = 48 };

#define REFUNDED (-1.0)    /* an `expires` value that marks an entry as unused */
#define SWEEP_INTERVAL 1.0 /* seconds between sweeps while the set is full */

typedef struct used_token {
    tl_token_id id;
    double expires;
} used_token;

void tl_used_tokens_init(tl_used_tokens *self, size_t limit)
{
    *self = (tl_used_tokens){.sweep_threshold = FIRST_SWEEP, .limit = limit};
    tl_mutex_init(&self->lock);
}

void tl_used_tokens_release(tl_used_tokens *self)
{
    uv_mutex_destroy(&self->lock);
    tl_table_free_all(&self->entries);
}

static uint64_t hash_of(tl_token_id id)
{
    uint64_t hash;
    memcpy(&hash, id.bytes, sizeof hash);
    return hash;
}

static bool has_id(const void *token, const void *id)
{
    return memcmp(&((const used_token *)token)->id, id, sizeof(tl_token_id)) == 0;
}

static used_token *find(const tl_used_tokens *self, tl_token_id id)
{
    return tl_table_find(&self->entries, hash_of(id), has_id, &id);
}

static void record_forgotten(tl_used_tokens *self, const used_token *token)
{
    if (token->expires > 0)
        tl_expiry_ranges_add(&self->forgotten, (tl_time_range){token->expires, token->expires});
}

static uint32_t count_unexpired(const tl_table *entries, double now)
{
    uint32_t count = 0;
    const used_token *token;
    for (uint32_t cursor = 0; (token = tl_table_next(entries, &cursor));)
        count += token->expires > now;
    return count;
}

/* Forgets the expired tokens. The others move to a new table, so that the table shrinks too. */
static void sweep(tl_used_tokens *self, double now)
{
    tl_table old = self->entries;
    self->entries = (tl_table){0};
    tl_table_reserve(tl_aborting_allocator, &self->entries, count_unexpired(&old, now));
    used_token *token;
    for (uint32_t cursor = 0; (token = tl_table_next(&old, &cursor));) {
        if (token->expires > now) {
            tl_table_add(tl_aborting_allocator, &self->entries, hash_of(token->id), token);
        } else {
            record_forgotten(self, token);
            free(token);
        }
    }
    free(old.slots);
    self->sweep_threshold = FIRST_SWEEP + 2 * (size_t)self->entries.count;
    self->swept_at = now;
}

static tl_status check(const tl_used_tokens *self, tl_token_id id, double expires, double now,
                       tl_error *err)
{
    const used_token *token = find(self, id);
    if (token && token->expires > now)
        return tl_fail(err, TL_ERR_UNAUTHORIZED, TL_USED_TOKEN_MESSAGE);
    /* Setting the clock back must not make a forgotten token valid again. */
    if (tl_expiry_ranges_include(&self->forgotten, expires))
        return tl_fail(err, TL_ERR_UNAUTHORIZED,
                       "the token had expired before the server's clock was set back");
    return TL_OK;
}

static tl_status add(tl_used_tokens *self, tl_token_id id, double expires, double now,
                     tl_error *err)
{
    bool full = self->entries.count >= self->limit;
    if (full ? fabs(now - self->swept_at) >= SWEEP_INTERVAL
             : self->entries.count >= self->sweep_threshold)
        sweep(self, now);

    used_token *token = find(self, id);
    if (!token && self->entries.count >= self->limit)
        return tl_fail(err, TL_ERR_FULL,
                       "the server remembers %zu used tokens that have not expired (--max-tokens)",
                       self->limit);
    if (token) {
        record_forgotten(self, token); /* a later token may reuse an expired id */
    } else {
        token = TL_NEW(used_token, 1);
        tl_table_add(tl_aborting_allocator, &self->entries, hash_of(id), token);
    }
    *token = (used_token){id, expires};
    return TL_OK;
}

tl_status tl_used_tokens_check(tl_used_tokens *self, tl_token_id id, double expires, double now,
                               tl_error *err)
{
    uv_mutex_lock(&self->lock);
    tl_status status = check(self, id, expires, now, err);
    uv_mutex_unlock(&self->lock);
    return status;
}

tl_status tl_used_tokens_add(tl_used_tokens *self, tl_token_id id, double expires, double now,
                             tl_error *err)
{
    uv_mutex_lock(&self->lock);
    tl_status status = check(self, id, expires, now, err);
    if (status == TL_OK)
        status = add(self, id, expires, now, err);
    uv_mutex_unlock(&self->lock);
    return status;
}

void tl_used_tokens_remove(tl_used_tokens *self, tl_token_id id)
{
    uv_mutex_lock(&self->lock);
    used_token *token = find(self, id);
    if (token)
        token->expires = REFUNDED;
    uv_mutex_unlock(&self->lock);
}
