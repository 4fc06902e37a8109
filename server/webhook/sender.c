#include "webhook/sender.h"

#include "common/clock.h"
#include "common/curl.h"
#include "common/log.h"
#include "token/token.h"
#include <inttypes.h>
#include <sodium.h>

enum { CONTENT_TOO_LARGE = 413 };

struct tl_webhook_sender {
    CURL *curl;
    const _Atomic uint64_t *stop_deadline;
    tl_secrets *secrets;
};

static int is_past_deadline(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)a, (void)b, (void)c, (void)d;
    uint64_t due = *((const tl_webhook_sender *)context)->stop_deadline;
    return due && tl_now() > due;
}

/* The URL may contain a password, so no message quotes it. */
static bool check_url(const char *url)
{
    CURLU *parts = tl_must_alloc(curl_url());
    char *scheme = NULL;
    if (curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK)
        curl_url_get(parts, CURLUPART_SCHEME, &scheme, 0);
    bool is_valid = scheme && (strcmp(scheme, "http") == 0 || strcmp(scheme, "https") == 0);
    curl_free(scheme);
    curl_url_cleanup(parts);
    if (!is_valid)
        tl_log(TL_LOG_ERROR, "--webhook must be a URL that starts with http:// or https://");
    return is_valid;
}

tl_webhook_sender *tl_webhook_sender_create(const tl_config *config, tl_secrets *secrets,
                                            const _Atomic uint64_t *stop_deadline)
{
    if (!check_url(config->webhook))
        return NULL;
    tl_webhook_sender *self = TL_NEW(tl_webhook_sender, 1);
    *self = (tl_webhook_sender){.curl = tl_curl_create(config->http_timeout),
                                .stop_deadline = stop_deadline,
                                .secrets = secrets};
    curl_easy_setopt(self->curl, CURLOPT_URL, config->webhook);
    curl_easy_setopt(self->curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(self->curl, CURLOPT_XFERINFOFUNCTION, is_past_deadline);
    curl_easy_setopt(self->curl, CURLOPT_XFERINFODATA, self);
    if (config->webhook_ca)
        curl_easy_setopt(self->curl, CURLOPT_CAINFO, config->webhook_ca);
    return self;
}

void tl_webhook_sender_destroy(tl_webhook_sender *self)
{
    tl_curl_destroy(self->curl);
    free(self);
}

/* The time is signed too, so that a receiver can reject a replayed request. */
static struct curl_slist *add_signature(const tl_secret *secret, tl_bytes body,
                                        struct curl_slist *headers)
{
    char time[24], hex[2 * crypto_auth_hmacsha256_BYTES + 1], line[160];
    snprintf(time, sizeof time, "%" PRId64, (int64_t)tl_unix_now());
    crypto_auth_hmacsha256_state state = secret->keyed;
    uint8_t digest[crypto_auth_hmacsha256_BYTES];
    crypto_auth_hmacsha256_update(&state, (const uint8_t *)time, strlen(time));
    crypto_auth_hmacsha256_update(&state, (const uint8_t *)".", 1);
    crypto_auth_hmacsha256_update(&state, body.at, body.size);
    crypto_auth_hmacsha256_final(&state, digest);
    snprintf(line, sizeof line, "Tripline-Signature: t=%s,v1=%s", time,
             sodium_bin2hex(hex, sizeof hex, digest, sizeof digest));
    return tl_must_alloc(curl_slist_append(headers, line));
}

tl_status tl_webhook_sender_post(tl_webhook_sender *self, tl_bytes body, tl_error *err)
{
    struct curl_slist *headers =
        tl_must_alloc(curl_slist_append(NULL, "Content-Type: application/json"));
    headers = tl_must_alloc(curl_slist_append(headers, "Expect:"));
    tl_secret secret;
    if (tl_secrets_for_webhook(self->secrets, &secret))
        headers = add_signature(&secret, body, headers);
    curl_easy_setopt(self->curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(self->curl, CURLOPT_POSTFIELDS, body.at);
    curl_easy_setopt(self->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.size);
    tl_status status = tl_curl_perform(self->curl, err);
    curl_easy_setopt(self->curl, CURLOPT_HTTPHEADER, NULL);
    curl_slist_free_all(headers);
    long answer = 0;
    curl_easy_getinfo(self->curl, CURLINFO_RESPONSE_CODE, &answer);
    return answer == CONTENT_TOO_LARGE ? TL_ERR_LIMIT : status;
}
