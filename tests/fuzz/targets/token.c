/* A token as it comes, and one that is signed here, since no fuzzer would find a signature. The
 * first line of the input is its header, and the rest its claims. */
#include "fuzz.h"

#include "connection/server_claim.h"
#include "token/token.h"
#include <math.h>
#include <string.h>

static bool is_accepted(const tl_secret *secret, const char *token, tl_arena *arena)
{
    tl_claims claims;
    tl_error err;
    tl_status status = tl_token_read(secret, 1, token, arena, &claims, &err);
    if (status != TL_OK) {
        REQUIRE(status == TL_ERR_UNAUTHORIZED);
        fuzz_check_message(err.message);
        return false;
    }
    REQUIRE(isfinite(claims.expires) && claims.role <= TL_ROLE_OBSERVER);
    REQUIRE(claims.room[0] && claims.prefab[0] && (!claims.name || claims.name[0]));
    for (uint32_t i = 0; i < claims.tags.count; i++)
        REQUIRE(tl_utf8_valid(claims.tags.items[i], strlen(claims.tags.items[i])));
    REQUIRE(tl_claims_check_time(&claims, claims.expires, &err) == TL_ERR_UNAUTHORIZED);
    fuzz_check_message(err.message);
    return true;
}

/* The SDK's scanner must find in valid JSON what a real parser finds. */
static void check_server_claim(const char *token, const tl_buffer *json, tl_arena *arena)
{
    tl_fingerprint found, expected = {0};
    tl_status status = tl_server_claim_read(token, &found, NULL);
    tl_value claims;
    if (json->size == 0 ||
        tl_json_read(arena, (const char *)json->bytes, json->size, &claims, NULL) != TL_OK)
        return;
    const tl_value *claim = tl_get(&claims, "srv");
    bool is_valid = !claim || (claim->kind == TL_TEXT &&
                               tl_fingerprint_parse(claim->text, claim->size, &expected));
    /* The scanner also refuses a fingerprint that is padded with much white space, or with escapes.
     */
    REQUIRE(status == TL_OK ? is_valid && strcmp(found.hex, expected.hex) == 0
                            : claim && (!is_valid || claim->size > strlen(expected.hex)));
}

/* The input chooses which character changes, and to what. */
static void tamper(char *token, const uint8_t *bytes, size_t size)
{
    size_t sum = 0;
    for (size_t i = 0; i < size; i++)
        sum = sum * 31 + bytes[i];
    ((uint8_t *)token)[sum / 255 % strlen(token)] ^= (uint8_t)(1 + sum % 255);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    tl_secret secret, other;
    tl_secret_init(&secret, "ours", 4);
    tl_secret_init(&other, "theirs", 6);
    tl_arena *arena = tl_arena_create(NULL);
    const char *text = tl_arena_text(arena, (const char *)bytes, size);
    REQUIRE(!is_accepted(&secret, text, arena));
    tl_server_claim_read(text, &(tl_fingerprint){0}, NULL);

    size_t line = strcspn(text, "\n");
    tl_buffer claims = {0};
    tl_buffer_append(&claims, text + line, size - line);
    char *token = tl_token_sign(&secret, tl_arena_text(arena, text, line), &claims, arena);
    check_server_claim(token, &claims, arena);
    if (is_accepted(&secret, token, arena)) {
        REQUIRE(!is_accepted(&other, token, arena));
        tamper(token, bytes, size);
        REQUIRE(!is_accepted(&secret, token, arena));
    }
    tl_buffer_release(&claims);
    tl_arena_destroy(arena);
    return 0;
}
