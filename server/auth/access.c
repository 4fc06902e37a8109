#include "auth/access.h"

#include "common/memory.h"
#include <sodium.h>

tl_access *tl_access_create(const tl_config *config, tl_secrets *secrets)
{
    if (!tl_config_has_secret(config))
        return NULL;
    tl_access *access = TL_NEW(tl_access, 1);
    access->secrets = secrets;
    access->audience = config->token_audience;
    tl_used_tokens_init(&access->used_tokens, config->max_tokens);
    return access;
}

void tl_access_destroy(tl_access *access)
{
    if (!access)
        return;
    tl_used_tokens_release(&access->used_tokens);
    free(access);
}

static void apply_claims(tl_hello *hello, const tl_claims *claims)
{
    hello->role = claims->role;
    hello->room_from_token = claims->has_room;
    if (claims->has_room || !hello->any_room || claims->role != TL_ROLE_BACKEND)
        hello->room = claims->room;
    hello->prefab = claims->prefab;
    hello->tags = claims->tags;
    hello->team = claims->team;
    hello->name = claims->name;
    hello->name_from_token = claims->name;
    hello->vars = claims->vars;
    hello->has_valid_token = true;
    if (claims->has_pos) {
        hello->has_pos = hello->pos_from_token = true;
        hello->pos = claims->pos;
    }
    if (hello->role != TL_ROLE_PLAYER)
        hello->has_pos = hello->has_yaw = false;
}

/* A player may resume long after its token's secret was removed, and its hello may name its room
 * only in that token. These are fields that the client could have put in the hello itself. */
static void locate_session(tl_hello *hello, tl_arena *arena)
{
    tl_claims claims;
    if (!hello->resume || !tl_token_read_unverified(hello->token, arena, &claims))
        return;
    hello->role = claims.role;
    hello->name = claims.name;
    if (claims.has_room)
        hello->room = claims.room;
}

static tl_status verify_token(tl_access *access, tl_hello *hello, tl_arena *arena,
                              tl_token_use *use, tl_error *err)
{
    if (!hello->token)
        return tl_fail(err, TL_ERR_UNAUTHORIZED, "this server needs a `token` in the hello");
    tl_claims claims;
    tl_token_secrets secrets = tl_secrets_for_tokens(access->secrets);
    tl_status status =
        tl_token_read(secrets.items, secrets.count, hello->token, arena, &claims, err);
    if (status == TL_OK)
        status = tl_claims_check_audience(&claims, access->audience, err);
    else
        locate_session(hello, arena);
    if (status != TL_OK)
        return status;
    /* Apply the claims even if the token has expired: a resuming client still needs their room. */
    apply_claims(hello, &claims);
    *use = (tl_token_use){
        .single_use = claims.id, .expires = claims.expires, .is_handover = claims.is_handover};
    double now = tl_unix_now();
    status = tl_claims_check_time(&claims, now, err);
    if (status != TL_OK || !claims.id)
        return status;
    crypto_generichash(use->id.bytes, sizeof use->id.bytes, (const uint8_t *)claims.id,
                       strlen(claims.id), NULL, 0);
    return tl_used_tokens_check(&access->used_tokens, use->id, use->expires, now, err);
}

/* The token is missing, forged, expired or used; the last two are normal on a reconnect. A hello
 * with a resume key may go on, but only to resume that key's player session. */
static tl_status fall_back_to_resume(tl_status status, tl_hello *hello, tl_token_use *use)
{
    *use = (tl_token_use){0};
    hello->has_valid_token = hello->name_from_token = false;
    hello->tags = (tl_texts){0};
    hello->vars = NULL;
    hello->team = NULL;
    hello->must_resume = hello->resume && hello->role != TL_ROLE_BACKEND;
    return hello->must_resume ? TL_OK : status;
}

tl_status tl_access_authorize(tl_access *access, tl_hello *hello, tl_arena *arena,
                              tl_token_use *use, tl_error *err)
{
    *use = (tl_token_use){0};
    tl_status status = access ? verify_token(access, hello, arena, use, err) : TL_OK;
    return status == TL_OK ? TL_OK : fall_back_to_resume(status, hello, use);
}

tl_status tl_access_consume_token(tl_access *access, tl_hello *hello, tl_token_use *use,
                                  tl_error *err)
{
    if (!hello->has_valid_token)
        return TL_OK;
    double now = tl_unix_now();
    tl_status status = tl_claims_check_time(&(tl_claims){.expires = use->expires}, now, err);
    if (status == TL_OK && use->single_use)
        status = tl_used_tokens_add(&access->used_tokens, use->id, use->expires, now, err);
    return status == TL_OK ? TL_OK : fall_back_to_resume(status, hello, use);
}

void tl_access_refund_token(tl_access *access, const tl_token_use *use)
{
    if (use->single_use)
        tl_used_tokens_remove(&access->used_tokens, use->id);
}
