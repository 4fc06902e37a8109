/* What a run counts. */
#pragma once

#include "base/base.h"

enum { BOT_HISTOGRAM_BUCKETS = 2400 };

typedef struct bot_histogram {
    uint64_t buckets[BOT_HISTOGRAM_BUCKETS], count;
    double longest_ms;
} bot_histogram;

void bot_histogram_add(bot_histogram *histogram, double seconds);
double bot_histogram_ms(const bot_histogram *histogram,
                        double quantile); /* within 1%; 0 without samples */

typedef struct bot_counters {
    uint64_t events;    /* that any bot heard, replies aside */
    uint64_t judged;    /* crossings that geometry made certain */
    uint64_t crossings; /* a bot's own enters and exits */
    uint64_t missing, unexpected;
    uint64_t presses, interacts, denied, errors;
    uint64_t joins, redirects, failed;
    uint64_t positions;

    bot_histogram latencies;
    bot_histogram outages; /* one for each return after a lost link or a redirect */
    uint32_t problems;
} bot_counters;

/* A line on stderr, for the first few of a run. */
void bot_report_problem(bot_counters *counters, const char *bot, const char *format, ...)
    TL_PRINTF(3, 4);
