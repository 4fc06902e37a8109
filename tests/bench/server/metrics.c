#include "bench/server/metrics.h"

#include <stdlib.h>
#include <string.h>

static double value_of(const char *page, const char *name)
{
    const char *line = strstr(page, name);
    if (!line)
        bench_fail(name, "the server has no such metric");
    return strtod(line + strlen(name), NULL);
}

/* Through the program, because the library would add 4 MB to what `memory` measures. */
bench_metrics bench_metrics_read(const bench_process *server)
{
    char url[64], *page = NULL;
    size_t capacity = 0;
    snprintf(url, sizeof url, "http://127.0.0.1:%u/metrics", server->http_port);
    bench_process curl =
        bench_start_installed((const char *[]){"curl", "-fsS", "--noproxy", "*", url, NULL});
    if (getdelim(&page, &capacity, '\0', curl.output) < 0)
        bench_fail(url, "curl gave no answer");
    bench_stop(&curl);
    bench_metrics metrics = {value_of(page, "\ntripline_tick_seconds_count "),
                             value_of(page, "\ntripline_tick_seconds_sum "),
                             value_of(page, "\ntripline_tick_overruns_total ")};
    free(page);
    return metrics;
}
