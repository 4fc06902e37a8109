#include "auth/used_tokens.h"

#include "common/loop.h"
#include "common/memory.h"
#include <math.h>

enum { FIRST_SWEEP = 48 };

#define REFUNDED (-1.0)
#define SWEEP_INTERVAL 1.0 /* seconds, while it is full */

typedef struct entry {
    tl_token_id id;
    double expires;
} entry;

void tl_used_tokens_init(tl_used_tokens *spent, size_t limit)
{
    *spent = (tl_used_tokens){.next_sweep = FIRST_SWEEP, .limit = limit};
    tl_uv_require(uv_mutex_init(&spent->lock), "make a lock");
}

void tl_used_tokens_release(tl_used_tokens *spent)
{
    uv_mutex_destroy(&spent->lock);
    tl_table_free_all(&spent->entries);
}

static uint64_t hash_of(tl_token_id id)
{
    uint64_t hash;
    memcpy(&hash, id.bytes, sizeof hash);
    return hash;
}

static bool has_id(const void *token, const void *id)
{
    return memcmp(&((const entry *)token)->id, id, sizeof(tl_token_id)) == 0;
}

static entry *find(const tl_used_tokens *spent, tl_token_id id)
{
    return tl_table_find(&spent->entries, hash_of(id), has_id, &id);
}

static void forget(tl_used_tokens *spent, const entry *token)
{
    if (token->expires > 0)
        tl_expiry_ranges_add(&spent->forgotten, (tl_time_range){token->expires, token->expires});
}

static uint32_t count_unexpired(const tl_table *entries, double now)
{
    uint32_t count = 0;
    const entry *token;
    for (uint32_t cursor = 0; (token = tl_table_next(entries, &cursor));)
        count += token->expires > now;
    return count;
}

/* Moves the unexpired tokens to a new table, so that memory also shrinks. */
static void sweep(tl_used_tokens *spent, double now)
{
    tl_table old = spent->entries;
    spent->entries = (tl_table){0};
    tl_table_reserve(tl_aborting_allocator, &spent->entries, count_unexpired(&old, now));
    entry *token;
    for (uint32_t cursor = 0; (token = tl_table_next(&old, &cursor));) {
        if (token->expires > now) {
            tl_table_add(tl_aborting_allocator, &spent->entries, hash_of(token->id), token);
        } else {
            forget(spent, token);
            free(token);
        }
    }
    free(old.slots);
    spent->next_sweep = FIRST_SWEEP + 2 * (size_t)spent->entries.count;
    spent->swept_at = now;
}

static tl_status check(const tl_used_tokens *spent, tl_token_id id, double expires, double now,
                       tl_error *err)
{
    const entry *token = find(spent, id);
    if (token && token->expires > now)
        return tl_fail(err, TL_ERR_UNAUTHORIZED, TL_USED_TOKEN_MESSAGE);
    /* A clock that is set back must not bring a forgotten token to life. */
    if (tl_expiry_ranges_include(&spent->forgotten, expires))
        return tl_fail(err, TL_ERR_UNAUTHORIZED,
                       "the token had expired before the server's clock was set back");
    return TL_OK;
}

static tl_status add(tl_used_tokens *spent, tl_token_id id, double expires, double now,
                     tl_error *err)
{
    bool full = spent->entries.count >= spent->limit;
    if (full ? fabs(now - spent->swept_at) >= SWEEP_INTERVAL
             : spent->entries.count >= spent->next_sweep)
        sweep(spent, now);

    entry *token = find(spent, id);
    if (!token && spent->entries.count >= spent->limit)
        return tl_fail(err, TL_ERR_FULL,
                       "the server remembers %zu used tokens that have not expired (--max-tokens)",
                       spent->limit);
    if (token) {
        forget(spent, token); /* an id may come again in a later token */
    } else {
        token = TL_NEW(entry, 1);
        tl_table_add(tl_aborting_allocator, &spent->entries, hash_of(id), token);
    }
    *token = (entry){id, expires};
    return TL_OK;
}

tl_status tl_used_tokens_check(tl_used_tokens *spent, tl_token_id id, double expires, double now,
                               tl_error *err)
{
    uv_mutex_lock(&spent->lock);
    tl_status status = check(spent, id, expires, now, err);
    uv_mutex_unlock(&spent->lock);
    return status;
}

tl_status tl_used_tokens_add(tl_used_tokens *spent, tl_token_id id, double expires, double now,
                             tl_error *err)
{
    uv_mutex_lock(&spent->lock);
    tl_status status = check(spent, id, expires, now, err);
    if (status == TL_OK)
        status = add(spent, id, expires, now, err);
    uv_mutex_unlock(&spent->lock);
    return status;
}

void tl_used_tokens_remove(tl_used_tokens *spent, tl_token_id id)
{
    uv_mutex_lock(&spent->lock);
    entry *token = find(spent, id);
    if (token)
        token->expires = REFUNDED;
    uv_mutex_unlock(&spent->lock);
}
