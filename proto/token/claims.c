/* Reads, checks and creates the claims of a token. */
#include "token/token.h"

#include "schema/fields.h"
#include <float.h>
#include <math.h>
#include <sodium.h>
#include <time.h>

#define CLAIM(member) .value_at = TL_MEMBER_AT(tl_claims, member)
#define TIME TL_TYPE(NUMBER, .min = -DBL_MAX, .max = DBL_MAX)

/* As seconds this time is in the year 5138, and as milliseconds it is in 1973. */
#define MIN_TIME_IN_MILLISECONDS 1e11

enum { MAX_AUDIENCES = 64 };

static const tl_field claim_fields[] = {
    {TL_KEY("exp", TIME), CLAIM(expires), .flags = TL_REQUIRED},
    {TL_KEY("nbf", TIME), CLAIM(not_before)},
    {TL_KEY("aud", TL_ONE_OR_LIST(&tl_text_type, MAX_AUDIENCES)), CLAIM(audiences)},
    {TL_KEY("sub", TL_NAME_OF(NEW_ENTITY)), CLAIM(name)},
    {TL_KEY("jti", &tl_text_type), CLAIM(id)},
    {TL_KEY("role", TL_CHOICE(tl_role_names, TL_ROLE_PLAYER, TL_ROLE_OBSERVER)), CLAIM(role)},
    {TL_KEY("room", &tl_name_type), CLAIM(room), .default_text = "main"},
    {TL_KEY("prefab", &tl_name_type), CLAIM(prefab), .default_text = "player"},
    {TL_KEY("pos", &tl_position_type), TL_OPTIONAL_AT(tl_claims, pos)},
    {TL_KEY("tags", TL_ONE_OR_LIST(&tl_name_type, TL_MAX_TAGS)), CLAIM(tags)},
    {TL_KEY("team", &tl_name_type), CLAIM(team)},
    {TL_KEY("vars", &tl_vars_type), CLAIM(vars)},
    {TL_KEY("tripline_handover", &tl_bool_type), CLAIM(is_handover)},
};

static const tl_record claim_keys = {TL_FIELDS(claim_fields), .size = sizeof(tl_claims)};

double tl_unix_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

tl_status tl_claims_read(const tl_value *map, tl_arena *arena, tl_claims *out, tl_error *err)
{
    tl_value known = tl_map(), checked;
    for (size_t i = 0; i < TL_COUNT(claim_fields); i++) {
        const tl_value *claim = tl_get(map, claim_fields[i].name);
        if (claim && claim->kind != TL_NULL)
            tl_map_add(arena, &known, claim_fields[i].name, *claim);
    }
    tl_checker checker = {.arena = arena};
    if (!tl_check(&checker, &claim_keys, TL_CHECK_WHOLE, &known, &checked))
        return tl_fail(err, TL_ERR_UNAUTHORIZED, "the token's claim %s", checker.error.message);
    tl_read_struct(&claim_keys, &checked, out, arena);
    out->vars = tl_get(&known, "vars"); /* This keeps the nulls, which checking drops. */
    if (out->vars && !out->id)
        return tl_fail(err, TL_ERR_UNAUTHORIZED,
                       "the token has `vars` but no `jti`, so it could give them again and again");
    out->has_room = tl_get(&known, "room") != NULL;
    out->has_audience = tl_get(&known, "aud") != NULL;
    out->has_server = tl_get_text(map, "srv") != NULL;
    if (out->expires >= MIN_TIME_IN_MILLISECONDS || out->not_before >= MIN_TIME_IN_MILLISECONDS)
        return tl_fail(err, TL_ERR_UNAUTHORIZED,
                       "the token's `%s` looks like milliseconds; it must be seconds since 1970",
                       out->expires >= MIN_TIME_IN_MILLISECONDS ? "exp" : "nbf");
    return tl_arena_failed(arena) ? tl_fail(err, TL_ERR_MEMORY, "no memory for a token") : TL_OK;
}

tl_status tl_claims_check_audience(const tl_claims *claims, const char *audience, tl_error *err)
{
    if (!claims->has_audience || tl_texts_have(claims->audiences, audience))
        return TL_OK;
    return tl_fail(err, TL_ERR_UNAUTHORIZED,
                   "the token's `aud` does not include %s (--token-audience)",
                   tl_quote(audience).text);
}

tl_status tl_claims_check_time(const tl_claims *claims, double now, tl_error *err)
{
    if (now >= claims->expires)
        return tl_fail(err, TL_ERR_UNAUTHORIZED,
                       "the token expired %.10g s ago, by the server's clock",
                       ceil(now - claims->expires));
    if (now + TL_NOT_BEFORE_LEEWAY < claims->not_before)
        return tl_fail(err, TL_ERR_UNAUTHORIZED,
                       "the token's `nbf` is still %.10g s away, by the server's clock",
                       ceil(claims->not_before - now));
    return TL_OK;
}

static const char *random_id(tl_arena *arena)
{
    uint8_t bytes[16];
    char hex[2 * sizeof bytes + 1];
    randombytes_buf(bytes, sizeof bytes);
    return tl_arena_strdup(arena, sodium_bin2hex(hex, sizeof hex, bytes, sizeof bytes));
}

tl_value tl_grant_claims(const tl_grant *grant, tl_arena *arena)
{
    const char *const texts[][2] = {{"sub", grant->name},
                                    {"role", grant->role},
                                    {"room", grant->room},
                                    {"prefab", grant->prefab},
                                    {"team", grant->team},
                                    {"srv", grant->server},
                                    {"jti", grant->single_use ? random_id(arena) : NULL}};
    tl_value claims = tl_map();
    for (size_t i = 0; i < TL_COUNT(texts); i++)
        if (texts[i][1])
            tl_map_add(arena, &claims, texts[i][0], tl_text(texts[i][1]));
    if (grant->is_handover)
        tl_map_add(arena, &claims, "tripline_handover", tl_bool(true));
    if (grant->pos)
        tl_map_add(arena, &claims, "pos", tl_vector(arena, *grant->pos));
    if (grant->tags.count > 0)
        tl_map_add(arena, &claims, "tags", tl_texts_to_list(arena, grant->tags));
    tl_map_add(arena, &claims, "exp", tl_int((int64_t)tl_unix_now() + grant->seconds));
    return claims;
}
