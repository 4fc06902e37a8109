/* The counters and duration histograms of a run. All bots update one set, on the program's only
 * thread. A histogram's buckets are logarithmic, each 1% wider than the one before. */
#pragma once

#include "base/base.h"

enum { BOT_HISTOGRAM_BUCKETS = 2400 };

typedef struct bot_histogram {
    uint64_t buckets[BOT_HISTOGRAM_BUCKETS], count;
    double longest_ms;
} bot_histogram;

void bot_histogram_add(bot_histogram *histogram, double seconds);
/* Returns a quantile to within 1%, or 0 if there are no samples. */
double bot_histogram_ms(const bot_histogram *histogram, double quantile);

typedef struct bot_counters {
    uint64_t events;              /* summed over all bots, without replies */
    uint64_t judged;              /* boundary crossings that the oracle was certain of */
    uint64_t crossings;           /* enter and exit events that bots received about themselves */
    uint64_t missing, unexpected; /* events that were due but absent, and the reverse */
    uint64_t range_checks;        /* of whether one bot's view has another */
    uint64_t views_dropped;       /* for lack of memory */
    uint64_t presses, interacts, denied, errors;
    uint64_t acts, rides;
    uint64_t joins, redirects, failed;
    uint64_t positions;
    double metres; /* walked by all bots */
    /* Times that bots were put back. A door is any solid that may have changed or has conditions.
     */
    uint64_t blocked_by_walls, blocked_by_doors, too_fast;

    bot_histogram latencies; /* from sending a position to receiving its crossing */
    bot_histogram outages;   /* one sample for each rejoin after a lost connection or a redirect */
    uint32_t problems;       /* how many lines bot_report_problem has printed */
} bot_counters;

/* Prints a line on stderr, unless ten problems have been printed already. */
void bot_report_problem(bot_counters *counters, const char *bot, const char *format, ...)
    TL_PRINTF(3, 4);

static inline bool bot_counters_have_problems(const bot_counters *counters)
{
    return counters->missing + counters->unexpected + counters->failed > 0;
}

/* A run without problems proves nothing unless geometry has demanded some event of it. */
static inline bool bot_counters_verify(const bot_counters *counters)
{
    return counters->judged > 0 && !bot_counters_have_problems(counters);
}
