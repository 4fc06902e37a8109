#include "bots/tally.h"

#include "bots/world/space.h"
#include <stdio.h>

#define SHORTEST_MS 0.001
#define BUCKET_RATIO 1.01

enum { MAX_COMPLAINTS = 10 };

void durations_add(durations *all, double seconds)
{
    double bucket = log(most(seconds * 1000 / SHORTEST_MS, 1)) / log(BUCKET_RATIO);
    all->buckets[(int)least(bucket, DURATION_BUCKETS - 1)]++;
    all->count++;
    all->longest_ms = most(all->longest_ms, seconds * 1000);
}

double durations_ms(const durations *all, double quantile)
{
    uint64_t so_far = 0;
    for (int bucket = 0; bucket < DURATION_BUCKETS; bucket++) {
        so_far += all->buckets[bucket];
        if (so_far > 0 && (double)so_far >= quantile * (double)all->count)
            return least(SHORTEST_MS * pow(BUCKET_RATIO, bucket + 0.5), all->longest_ms);
    }
    return 0;
}

void tally_complain(tally *counts, const char *bot, const char *format, ...)
{
    if (counts->complaints > MAX_COMPLAINTS)
        return;
    if (counts->complaints++ == MAX_COMPLAINTS) {
        fputs("further problems are only counted\n", stderr);
        return;
    }
    tl_error problem;
    va_list arguments;
    va_start(arguments, format);
    tl_vfail(&problem, TL_ERR_UNKNOWN, format, arguments);
    va_end(arguments);
    fprintf(stderr, "bot %s: %s\n", tl_quote(bot).text, problem.message);
}
