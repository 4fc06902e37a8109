#include "bots/counters.h"

#include "bots/util/vector.h"
#include <stdio.h>

#define MIN_MS 0.001
#define BUCKET_RATIO 1.01

enum { MAX_PRINTED_PROBLEMS = 10 };

void bot_histogram_add(bot_histogram *histogram, double seconds)
{
    double bucket = log(max_of(seconds * 1000 / MIN_MS, 1)) / log(BUCKET_RATIO);
    histogram->buckets[(int)min_of(bucket, BOT_HISTOGRAM_BUCKETS - 1)]++;
    histogram->count++;
    histogram->longest_ms = max_of(histogram->longest_ms, seconds * 1000);
}

double bot_histogram_ms(const bot_histogram *histogram, double quantile)
{
    uint64_t so_far = 0;
    for (int bucket = 0; bucket < BOT_HISTOGRAM_BUCKETS; bucket++) {
        so_far += histogram->buckets[bucket];
        if (so_far > 0 && (double)so_far >= quantile * (double)histogram->count)
            return min_of(MIN_MS * pow(BUCKET_RATIO, bucket + 0.5), histogram->longest_ms);
    }
    return 0;
}

void bot_report_problem(bot_counters *counters, const char *bot, const char *format, ...)
{
    if (counters->problems > MAX_PRINTED_PROBLEMS)
        return;
    if (counters->problems++ == MAX_PRINTED_PROBLEMS) {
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
