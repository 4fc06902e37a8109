#include "webhook/post.h"

#include "common/curl.h"
#include "common/log.h"
#include "formats/wire.h"
#include "token/token.h"
#include <inttypes.h>
#include <sodium.h>

struct tl_poster {
    CURL *curl;
    const _Atomic uint64_t *give_up_at;
    bool signs;
    tl_secret secret;
    tl_arena *arena;
    tl_buffer body, packet;
};

static int should_give_up(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    (void)a, (void)b, (void)c, (void)d;
    uint64_t due = *((const tl_poster *)context)->give_up_at;
    return due && tl_now() > due;
}

/* The URL may hold a password, and so is in no message. */
static bool check_url(const char *url)
{
    CURLU *parts = tl_vital(curl_url());
    char *scheme = NULL;
    if (curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK)
        curl_url_get(parts, CURLUPART_SCHEME, &scheme, 0);
    bool fine = scheme && (strcmp(scheme, "http") == 0 || strcmp(scheme, "https") == 0);
    curl_free(scheme);
    curl_url_cleanup(parts);
    if (!fine)
        tl_log(TL_LOG_ERROR, "--webhook must be a URL that starts with http:// or https://");
    return fine;
}

static void configure(tl_poster *self, const tl_config *config)
{
    CURL *curl = self->curl;
    curl_easy_setopt(curl, CURLOPT_URL, config->webhook);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, should_give_up);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, self);
    if (config->webhook_ca)
        curl_easy_setopt(curl, CURLOPT_CAINFO, config->webhook_ca);
}

tl_poster *tl_poster_create(const tl_config *config, const _Atomic uint64_t *give_up_at)
{
    const char *secret = config->webhook_secret ? config->webhook_secret : config->secret_path;
    tl_poster *self = TL_NEW(tl_poster, 1);
    *self = (tl_poster){.curl = tl_curl_create(config->http_timeout),
                        .give_up_at = give_up_at,
                        .signs = secret,
                        .arena = tl_arena_create(&tl_vital_memory),
                        .body.allocator = tl_vital_memory,
                        .packet.allocator = tl_vital_memory};
    if (!check_url(config->webhook) ||
        (secret && !tl_secret_load(&self->secret, secret, "tripline"))) {
        tl_poster_destroy(self);
        return NULL;
    }
    configure(self, config);
    return self;
}

void tl_poster_destroy(tl_poster *self)
{
    tl_curl_destroy(self->curl);
    tl_arena_destroy(self->arena);
    tl_buffer_release(&self->body);
    tl_buffer_release(&self->packet);
    sodium_memzero(self, sizeof *self);
    free(self);
}

static void write_event(tl_poster *self, const tl_item *item, const tl_value *event)
{
    tl_value whole = tl_map();
    for (uint32_t i = 0; i < event->size; i++)
        tl_map_add(self->arena, &whole, event->members[i].key.text, event->members[i].value);
    if (item->room[0]) {
        tl_map_add(self->arena, &whole, "room", tl_text(item->room));
        tl_map_add(self->arena, &whole, "incarnation", tl_text(item->stretch.incarnation));
    }
    tl_buffer_append_byte(&self->body, self->body.size ? ',' : '[');
    tl_json_write(&self->body, &whole);
}

static tl_value events_of(tl_poster *self, const tl_item *item)
{
    tl_value events = tl_list(), gap = tl_map();
    if (!item->is_gap) {
        tl_buffer_recycle(&self->packet);
        tl_msgpack_write_array_header(&self->packet, item->stretch.count);
        tl_buffer_append(&self->packet, item->events, item->size);
        tl_msgpack_read(self->arena, self->packet.bytes, self->packet.size, &events, NULL);
        return events;
    }
    tl_map_add(self->arena, &gap, "ev", tl_text("gap"));
    if (item->room[0]) {
        tl_map_add(self->arena, &gap, "after", tl_int((int64_t)item->stretch.after));
        tl_map_add(self->arena, &gap, "through", tl_int((int64_t)item->stretch.through));
    }
    tl_list_add(self->arena, &events, gap);
    return events;
}

uint64_t tl_poster_compose(tl_poster *self, const tl_items *batch)
{
    uint64_t count = 0;
    tl_buffer_recycle(&self->body);
    for (const tl_item *item = batch->first; item; item = item->next) {
        tl_arena_reset(self->arena);
        tl_value events = events_of(self, item);
        for (uint32_t i = 0; i < events.size; i++, count++)
            write_event(self, item, &events.items[i]);
    }
    tl_buffer_append_byte(&self->body, ']');
    return count;
}

/* The time is signed too, so that a receiver can refuse a copy that is sent much later. */
static struct curl_slist *add_signature(const tl_poster *self, struct curl_slist *headers)
{
    char time[24], hex[2 * crypto_auth_hmacsha256_BYTES + 1], line[160];
    snprintf(time, sizeof time, "%" PRId64, (int64_t)tl_unix_now());
    crypto_auth_hmacsha256_state state = self->secret.keyed;
    uint8_t digest[crypto_auth_hmacsha256_BYTES];
    crypto_auth_hmacsha256_update(&state, (const uint8_t *)time, strlen(time));
    crypto_auth_hmacsha256_update(&state, (const uint8_t *)".", 1);
    crypto_auth_hmacsha256_update(&state, self->body.bytes, self->body.size);
    crypto_auth_hmacsha256_final(&state, digest);
    snprintf(line, sizeof line, "Tripline-Signature: t=%s,v1=%s", time,
             sodium_bin2hex(hex, sizeof hex, digest, sizeof digest));
    return tl_vital(curl_slist_append(headers, line));
}

tl_status tl_poster_send(tl_poster *self, tl_error *err)
{
    struct curl_slist *headers =
        tl_vital(curl_slist_append(NULL, "Content-Type: application/json"));
    headers = tl_vital(curl_slist_append(headers, "Expect:"));
    if (self->signs)
        headers = add_signature(self, headers);
    curl_easy_setopt(self->curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(self->curl, CURLOPT_POSTFIELDS, self->body.bytes);
    curl_easy_setopt(self->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)self->body.size);
    tl_status status = tl_curl_perform(self->curl, err);
    curl_easy_setopt(self->curl, CURLOPT_HTTPHEADER, NULL);
    curl_slist_free_all(headers);
    return status;
}
