#include "bench/server/metrics.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

static double value_of(const char *page, const char *name)
{
    const char *line = strstr(page, name);
    if (!line)
        bench_fail(name, "the server has no such metric");
    return strtod(line + strlen(name), NULL);
}

bench_metrics bench_metrics_read(const bench_process *server)
{
    char url[64], *page = NULL;
    size_t size;
    snprintf(url, sizeof url, "http://127.0.0.1:%u/metrics", server->http_port);
    FILE *body = open_memstream(&page, &size);
    CURL *request = curl_easy_init();
    curl_easy_setopt(request, CURLOPT_URL, url);
    curl_easy_setopt(request, CURLOPT_PROXY, "");
    curl_easy_setopt(request, CURLOPT_WRITEDATA, body);
    CURLcode result = curl_easy_perform(request);
    if (result != CURLE_OK)
        bench_fail(url, curl_easy_strerror(result));
    curl_easy_cleanup(request);
    fclose(body);
    bench_metrics metrics = {value_of(page, "\ntripline_tick_seconds_count "),
                             value_of(page, "\ntripline_tick_seconds_sum "),
                             value_of(page, "\ntripline_tick_overruns_total ")};
    free(page);
    return metrics;
}
