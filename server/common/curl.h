/* Outgoing HTTP requests, with libcurl. A request blocks and never goes through a proxy. A handle
 * may be used on any thread, but on only one at a time. */
#pragma once

#include <curl/curl.h>
#include <tripline/core.h>

/* Main thread only. A response's body is discarded unless you set CURLOPT_WRITEFUNCTION. */
CURL *tl_curl_create(double timeout_seconds);
void tl_curl_destroy(CURL *curl);

/* Fails with TL_ERR_NETWORK unless the status is 2xx. The error never includes the URL, which may
 * hold a secret. */
tl_status tl_curl_perform(CURL *curl, tl_error *err);
