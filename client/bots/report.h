/* What the program prints. */
#pragma once

#include "bots/swarm.h"
#include <stdio.h>
#include <tripline/event.h>

typedef struct progress {
    double at;
    uint64_t positions;
} progress;

/* A line on stderr, if a second has passed since `last`. */
void report_progress(progress *last, const options *asked, const tally *counts, uint32_t playing,
                     double now);

void report_event(const char *bot, const tl_event *event, double now);
void report_summary(const options *asked, const atlas *world, const outcome *run);
