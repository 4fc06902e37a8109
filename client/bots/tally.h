/* What a run counts. */
#ifndef TL_BOTS_TALLY_H
#define TL_BOTS_TALLY_H

#include "base/base.h"

enum { LATENCY_BUCKETS = 2000 };

typedef struct tally {
    uint64_t events; /* that any bot heard, replies aside */
    uint64_t judged; /* crossings that geometry made certain */
    uint64_t paired; /* a bot's own enters and exits */
    uint64_t missing, unexpected;
    uint64_t presses, interacts, denied, errors;
    uint64_t joins, failed;
    uint64_t positions;

    uint64_t latencies[LATENCY_BUCKETS], latency_count;
    uint32_t complaints;
} tally;

void tally_latency(tally *counts, double seconds);
double tally_latency_ms(const tally *counts, double quantile); /* within 1%; 0 without samples */

/* A line on stderr, for the first few of a run. */
void tally_complain(tally *counts, const char *bot, const char *format, ...) TL_PRINTF(3, 4);

#endif
