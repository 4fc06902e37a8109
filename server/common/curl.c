#include "common/curl.h"

#include "base/base.h"
#include "common/memory.h"

static size_t discard_body(const char *bytes, size_t size, size_t count, void *context)
{
    (void)bytes, (void)context;
    return size * count;
}

CURL *tl_curl_create(double timeout_seconds)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    CURL *curl = tl_must_alloc(curl_easy_init());
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "tripline/" TL_VERSION);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)(timeout_seconds * 1000));
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard_body);
    return curl;
}

void tl_curl_destroy(CURL *curl)
{
    curl_easy_cleanup(curl);
    curl_global_cleanup();
}

tl_status tl_curl_perform(CURL *curl, tl_error *err)
{
    CURLcode result = curl_easy_perform(curl);
    if (result != CURLE_OK)
        return tl_fail(err, TL_ERR_NETWORK, "%s", curl_easy_strerror(result));
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    return status / 100 == 2 ? TL_OK : tl_fail(err, TL_ERR_NETWORK, "it answered %ld", status);
}
