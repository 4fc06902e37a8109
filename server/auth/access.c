#include "auth/access.h"

#include "common/memory.h"
#include <sodium.h>

tl_access *tl_access_create(const tl_config *config)
{
    tl_access *access = TL_NEW(tl_access, 1);
    if (!tl_secret_load(&access->secret, config->secret_path, "tripline")) {
        free(access);
        return NULL;
    }
    access->audience = config->token_audience;
    tl_used_tokens_init(&access->used_tokens, config->max_tokens);
    return access;
}

void tl_access_destroy(tl_access *access)
{
    if (!access)
        return;
    tl_used_tokens_release(&access->used_tokens);
    sodium_memzero(access, sizeof *access);
    free(access);
}

static tl_token_use token_use_of(const tl_claims *claims)
{
    tl_token_use use = {.single_use = true, .expires = claims->expires};
    crypto_generichash(use.id.bytes, sizeof use.id.bytes, (const uint8_t *)claims->id,
                       strlen(claims->id), NULL, 0);
    return use;
}

tl_token_use tl_access_token_use(const tl_access *access, const char *token, tl_arena *arena)
{
    tl_claims claims;
    bool is_read =
        access && token && tl_token_read(&access->secret, token, arena, &claims, NULL) == TL_OK;
    return is_read && claims.id ? token_use_of(&claims) : (tl_token_use){0};
}

static void apply_claims(tl_hello *hello, const tl_claims *claims)
{
    hello->role = claims->role;
    hello->room_from_token = claims->has_room;
    if (claims->has_room || !hello->any_room || claims->role != TL_ROLE_BACKEND)
        hello->room = claims->room;
    hello->prefab = claims->prefab;
    hello->tags = claims->tags;
    hello->name = claims->name;
    if (claims->has_pos) {
        hello->has_pos = hello->pos_from_token = true;
        hello->pos = claims->pos;
    }
    if (hello->role != TL_ROLE_PLAYER)
        hello->has_pos = hello->has_yaw = false;
}

/* Unless `use` is NULL, a single-use token is marked as used. */
static tl_status verify_token(tl_access *access, tl_hello *hello, tl_arena *arena,
                              tl_token_use *use, tl_error *err)
{
    if (!hello->token)
        return tl_fail(err, TL_ERR_UNAUTHORIZED, "this server needs a `token` in the hello");
    tl_claims claims;
    tl_status status = tl_token_read(&access->secret, hello->token, arena, &claims, err);
    if (status == TL_OK)
        status = tl_claims_check_audience(&claims, access->audience, err);
    if (status != TL_OK)
        return status;
    /* The claims apply even if the token has expired, because they say which room a resume key
     * belongs to. The front end and the room worker must agree on that room. */
    apply_claims(hello, &claims);

    double now = tl_unix_now();
    status = tl_claims_check_time(&claims, now, err);
    if (status == TL_OK && claims.id) {
        tl_token_use claimed = token_use_of(&claims);
        tl_used_tokens *used = &access->used_tokens;
        status = use ? tl_used_tokens_add(used, claimed.id, claimed.expires, now, err)
                     : tl_used_tokens_check(used, claimed.id, claimed.expires, now, err);
        if (status == TL_OK && use)
            *use = claimed;
    }
    hello->has_valid_token = status == TL_OK;
    hello->name_from_token = status == TL_OK && claims.name;
    hello->vars = status == TL_OK ? claims.vars : NULL;
    return status;
}

static tl_status check_hello(tl_access *access, tl_hello *hello, tl_arena *arena, tl_token_use *use,
                             tl_error *err)
{
    tl_status status = access ? verify_token(access, hello, arena, use, err) : TL_OK;
    if (status == TL_OK || !hello->resume || hello->role == TL_ROLE_BACKEND)
        return status;
    /* A reconnecting player's token is used or expired, so the room checks its resume key. */
    hello->must_resume = true;
    return TL_OK;
}

tl_status tl_access_check(tl_access *access, tl_hello *hello, tl_arena *arena, tl_error *err)
{
    return check_hello(access, hello, arena, NULL, err);
}

tl_status tl_access_admit(tl_access *access, tl_hello *hello, tl_arena *arena, tl_token_use *use,
                          tl_error *err)
{
    *use = (tl_token_use){0};
    return check_hello(access, hello, arena, use, err);
}

void tl_access_refund(tl_access *access, const tl_token_use *use)
{
    if (use->single_use)
        tl_used_tokens_remove(&access->used_tokens, use->id);
}
