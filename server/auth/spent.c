/* An open hash table. Nothing is taken out of it but by a sweep, which makes it anew. */
#include "auth/spent.h"

#include "common/loop.h"
#include "common/memory.h"
#include <math.h>

enum { LEAST_CAPACITY = 64 };

#define REFUNDED (-1.0)
#define SWEEP_INTERVAL 1.0 /* seconds, while it is full */

typedef struct tl_spent_entry {
    tl_token_id id;
    double expires; /* 0 where the place is free */
} entry;

void tl_spent_init(tl_spent *spent, size_t limit)
{
    *spent = (tl_spent){
        .entries = TL_NEW(entry, LEAST_CAPACITY), .capacity = LEAST_CAPACITY, .limit = limit};
    tl_uv_require(uv_mutex_init(&spent->lock), "make a lock");
}

void tl_spent_release(tl_spent *spent)
{
    uv_mutex_destroy(&spent->lock);
    free(spent->entries);
}

static entry *place_of(const tl_spent *spent, tl_token_id id)
{
    size_t at;
    memcpy(&at, id.bytes, sizeof at);
    for (;; at++) {
        entry *place = &spent->entries[at & (spent->capacity - 1)];
        if (place->expires == 0 || memcmp(&place->id, &id, sizeof id) == 0)
            return place;
    }
}

static void forget(tl_spent *spent, const entry *token)
{
    if (token->expires > 0)
        tl_expiries_add(&spent->forgotten, (tl_time_range){token->expires, token->expires});
}

static void sweep(tl_spent *spent, double now)
{
    entry *old = spent->entries, *end = old + spent->capacity;
    spent->count = 0;
    for (const entry *token = old; token < end; token++)
        spent->count += token->expires > now;
    spent->capacity = LEAST_CAPACITY;
    while (spent->capacity < 2 * spent->count)
        spent->capacity *= 2;
    spent->entries = TL_NEW(entry, spent->capacity);
    for (const entry *token = old; token < end; token++) {
        if (token->expires > now)
            *place_of(spent, token->id) = *token;
        else
            forget(spent, token);
    }
    spent->swept_at = now;
    free(old);
}

static tl_status check(const tl_spent *spent, tl_token_id id, double expires, double now,
                       tl_error *err)
{
    if (place_of(spent, id)->expires > now)
        return tl_fail(err, TL_ERR_UNAUTHORIZED, TL_USED_TOKEN_MESSAGE);
    /* A clock that is set back must not bring a forgotten token to life. */
    if (tl_expiries_include(&spent->forgotten, expires))
        return tl_fail(err, TL_ERR_UNAUTHORIZED,
                       "the token had expired before the server's clock was set back");
    return TL_OK;
}

static tl_status add(tl_spent *spent, tl_token_id id, double expires, double now, tl_error *err)
{
    bool full = spent->count >= spent->limit;
    if (full ? fabs(now - spent->swept_at) >= SWEEP_INTERVAL
             : spent->count >= spent->capacity / 4 * 3)
        sweep(spent, now);
    entry *place = place_of(spent, id);
    if (place->expires == 0 && spent->count >= spent->limit)
        return tl_fail(err, TL_ERR_FULL,
                       "the server remembers %zu used tokens that have not expired (--max-tokens)",
                       spent->limit);
    spent->count += place->expires == 0;
    forget(spent, place); /* an id may come again in a later token */
    *place = (entry){id, expires};
    return TL_OK;
}

tl_status tl_spent_check(tl_spent *spent, tl_token_id id, double expires, double now, tl_error *err)
{
    uv_mutex_lock(&spent->lock);
    tl_status status = check(spent, id, expires, now, err);
    uv_mutex_unlock(&spent->lock);
    return status;
}

tl_status tl_spent_add(tl_spent *spent, tl_token_id id, double expires, double now, tl_error *err)
{
    uv_mutex_lock(&spent->lock);
    tl_status status = check(spent, id, expires, now, err);
    if (status == TL_OK)
        status = add(spent, id, expires, now, err);
    uv_mutex_unlock(&spent->lock);
    return status;
}

void tl_spent_remove(tl_spent *spent, tl_token_id id)
{
    uv_mutex_lock(&spent->lock);
    entry *place = place_of(spent, id);
    if (place->expires != 0)
        place->expires = REFUNDED;
    uv_mutex_unlock(&spent->lock);
}
