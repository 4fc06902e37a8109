/* What a run counts. */
#pragma once

#include "base/base.h"

enum { DURATION_BUCKETS = 2400 };

typedef struct durations {
    uint64_t buckets[DURATION_BUCKETS], count;
    double longest_ms;
} durations;

void durations_add(durations *all, double seconds);
double durations_ms(const durations *all, double quantile); /* within 1%; 0 without samples */

typedef struct tally {
    uint64_t events; /* that any bot heard, replies aside */
    uint64_t judged; /* crossings that geometry made certain */
    uint64_t paired; /* a bot's own enters and exits */
    uint64_t missing, unexpected;
    uint64_t presses, interacts, denied, errors;
    uint64_t joins, redirects, failed;
    uint64_t positions;

    durations latencies;
    durations gaps; /* one for each return after a lost link or a redirect */
    uint32_t complaints;
} tally;

/* A line on stderr, for the first few of a run. */
void tally_complain(tally *counts, const char *bot, const char *format, ...) TL_PRINTF(3, 4);
