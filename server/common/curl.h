/* How the server makes an HTTP request: blocking, on any thread, and never through a proxy. */
#pragma once

#include <curl/curl.h>
#include <tripline/core.h>

/* Both on the main thread. An answer's body is discarded, unless CURLOPT_WRITEFUNCTION is set. */
CURL *tl_curl_create(double timeout_seconds);
void tl_curl_destroy(CURL *curl);

/* TL_ERR_NETWORK unless the answer is 2xx. The message never has the URL. */
tl_status tl_curl_perform(CURL *curl, tl_error *err);
