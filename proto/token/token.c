/* Parses, verifies and signs the three parts of a JSON Web Token. */
#include "token/token.h"

#include <sodium.h>

enum { BASE64 = sodium_base64_VARIANT_URLSAFE_NO_PADDING, MAC_SIZE = crypto_auth_hmacsha256_BYTES };

static void compute_mac(const tl_secret *secret, const char *text, size_t size,
                        uint8_t mac[MAC_SIZE])
{
    crypto_auth_hmacsha256_state state = secret->keyed;
    crypto_auth_hmacsha256_update(&state, (const uint8_t *)text, size);
    crypto_auth_hmacsha256_final(&state, mac);
    sodium_memzero(&state, sizeof state);
}

static bool read_json_part(const char *start, const char *end, tl_arena *arena, tl_value *map)
{
    size_t length = (size_t)(end - start), size;
    uint8_t *json = tl_arena_alloc(arena, length + 1);
    return json && sodium_base642bin(json, length, start, length, NULL, &size, NULL, BASE64) == 0 &&
           tl_json_read(arena, (const char *)json, size, map, NULL) == TL_OK && map->kind == TL_MAP;
}

static tl_status check_header(const char *start, const char *end, tl_arena *arena, tl_error *err)
{
    tl_value header;
    if (!read_json_part(start, end, arena, &header))
        return tl_fail(err, TL_ERR_UNAUTHORIZED,
                       "the token's header is not a JSON object in base64url");
    const tl_value *alg = tl_get(&header, "alg"), wanted = tl_text("HS256");
    if (!alg || !tl_value_equal(alg, &wanted))
        return tl_fail(err, TL_ERR_UNAUTHORIZED, "the token's `alg` must be HS256");
    if (tl_get(&header, "crit"))
        return tl_fail(err, TL_ERR_UNAUTHORIZED, "the token's `crit` asks for unknown extensions");
    return TL_OK;
}

static bool is_signed(const tl_secret *secret, const char *token)
{
    uint8_t given[MAC_SIZE], expected[MAC_SIZE];
    size_t size;
    const char *last_dot = strrchr(token, '.'), *signature = last_dot + 1;
    compute_mac(secret, token, (size_t)(last_dot - token), expected);
    return sodium_base642bin(given, sizeof given, signature, strlen(signature), NULL, &size, NULL,
                             BASE64) == 0 &&
           size == MAC_SIZE && sodium_memcmp(given, expected, MAC_SIZE) == 0;
}

/* libsodium 1.0.18 accepts a byte above 127 as a base64 digit, which would give one token many
 * spellings. */
static bool has_only_token_characters(const char *token)
{
    return !token[strspn(token,
                         "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.")];
}

static tl_status check_form(const char *token, tl_arena *arena, tl_error *err)
{
    const char *first_dot = strchr(token, '.');
    if (!first_dot || strchr(first_dot + 1, '.') != strrchr(token, '.') ||
        !has_only_token_characters(token))
        return tl_fail(err, TL_ERR_UNAUTHORIZED,
                       "the token is not a JWT: three parts in base64url, joined by dots, with no "
                       "padding or white space");
    return check_header(token, first_dot, arena, err);
}

static tl_status read_claims(const char *token, tl_arena *arena, tl_claims *out, tl_error *err)
{
    tl_value claims;
    if (!read_json_part(strchr(token, '.') + 1, strrchr(token, '.'), arena, &claims))
        return tl_fail(err, TL_ERR_UNAUTHORIZED,
                       "the token's claims are not a JSON object in base64url");
    return tl_claims_read(&claims, arena, out, err);
}

tl_status tl_token_read(const tl_secret *secrets, size_t secret_count, const char *token,
                        tl_arena *arena, tl_claims *out, tl_error *err)
{
    tl_status status = check_form(token, arena, err);
    if (status != TL_OK)
        return status;
    for (size_t i = 0; i < secret_count; i++)
        if (is_signed(&secrets[i], token))
            return read_claims(token, arena, out, err);
    return tl_fail(err, TL_ERR_UNAUTHORIZED, "the token is not signed with the server's secret");
}

bool tl_token_read_unverified(const char *token, tl_arena *arena, tl_claims *out)
{
    return check_form(token, arena, NULL) == TL_OK && read_claims(token, arena, out, NULL) == TL_OK;
}

static size_t encoded_size(size_t size)
{
    return sodium_base64_encoded_len(size, BASE64); /* with a NUL */
}

/* Writes the bytes as base64url, and returns the position of the NUL after them. */
static char *write_part(char *at, const void *bytes, size_t size)
{
    return at + strlen(sodium_bin2base64(at, encoded_size(size), bytes, size, BASE64));
}

char *tl_token_sign(const tl_secret *secret, const char *header_json, const tl_buffer *json,
                    tl_arena *arena)
{
    size_t header_size = strlen(header_json);
    char *token = tl_arena_alloc(arena, encoded_size(header_size) + encoded_size(json->size) +
                                            encoded_size(MAC_SIZE));
    if (!token || json->failed)
        return NULL;
    char *end = write_part(token, header_json, header_size);
    *end = '.';
    end = write_part(end + 1, json->bytes, json->size);
    uint8_t mac[MAC_SIZE];
    compute_mac(secret, token, (size_t)(end - token), mac);
    *end = '.';
    write_part(end + 1, mac, sizeof mac);
    return token;
}

char *tl_token_make(const tl_secret *secret, const tl_value *claims, tl_arena *arena)
{
    tl_buffer json = {0};
    tl_json_write(&json, claims);
    char *token = tl_token_sign(secret, "{\"alg\":\"HS256\",\"typ\":\"JWT\"}", &json, arena);
    tl_buffer_release(&json);
    return tl_arena_failed(arena) ? NULL : token;
}
