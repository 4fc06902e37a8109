#include "agones/sidecar.h"

#include "common/curl.h"
#include "common/memory.h"

enum { MAX_ANSWER = 1 << 20 }; /* Kubernetes allows a GameServer 256 KiB of annotations */

struct tl_sidecar {
    CURL *curl;
    struct curl_slist *headers;
    uint16_t port;
    tl_buffer answer;
    tl_arena *arena;
};

static size_t keep(const char *bytes, size_t size, size_t count, void *context)
{
    tl_buffer *answer = context;
    tl_buffer_append(answer, bytes, size * count);
    return answer->size <= MAX_ANSWER ? size * count : 0;
}

tl_sidecar *tl_sidecar_create(uint16_t port)
{
    tl_sidecar *self = TL_NEW(tl_sidecar, 1);
    self->curl = tl_curl_create(1);
    self->headers = tl_must_alloc(curl_slist_append(NULL, "Content-Type: application/json"));
    self->port = port;
    self->answer.allocator = tl_aborting_allocator;
    self->arena = tl_arena_create(&tl_aborting_allocator);
    curl_easy_setopt(self->curl, CURLOPT_HTTPHEADER, self->headers);
    curl_easy_setopt(self->curl, CURLOPT_WRITEFUNCTION, keep);
    curl_easy_setopt(self->curl, CURLOPT_WRITEDATA, &self->answer);
    return self;
}

void tl_sidecar_destroy(tl_sidecar *self)
{
    curl_slist_free_all(self->headers);
    tl_curl_destroy(self->curl);
    tl_buffer_release(&self->answer);
    tl_arena_destroy(self->arena);
    free(self);
}

static tl_status call(tl_sidecar *self, const char *path, tl_error *err)
{
    char url[64];
    snprintf(url, sizeof url, "http://127.0.0.1:%u%s", self->port, path);
    curl_easy_setopt(self->curl, CURLOPT_URL, url);
    tl_buffer_recycle(&self->answer);
    tl_error why;
    if (tl_curl_perform(self->curl, &why) == TL_OK)
        return TL_OK;
    if (self->answer.size > MAX_ANSWER)
        tl_fail(&why, TL_ERR_LIMIT, "its answer has more than %d bytes", MAX_ANSWER);
    return tl_fail(err, TL_ERR_NETWORK, "%s: %s", url, why.message);
}

tl_status tl_sidecar_post(tl_sidecar *self, const char *path, tl_error *err)
{
    curl_easy_setopt(self->curl, CURLOPT_POSTFIELDS, "{}");
    return call(self, path, err);
}

tl_status tl_sidecar_get(tl_sidecar *self, const char *path, tl_value *out, tl_error *err)
{
    curl_easy_setopt(self->curl, CURLOPT_HTTPGET, 1L);
    tl_status status = call(self, path, err);
    if (status != TL_OK)
        return status;
    tl_error why;
    tl_arena_reset(self->arena);
    tl_buffer_append_byte(&self->answer, '\0');
    status = tl_json_read(self->arena, (const char *)self->answer.bytes, self->answer.size - 1, out,
                          &why);
    return status == TL_OK ? TL_OK : tl_fail(err, status, "%s is not JSON: %s", path, why.message);
}
