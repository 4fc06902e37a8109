/* What the program prints. */
#pragma once

#include "bots/runner.h"
#include <stdio.h>
#include <tripline/event.h>

typedef struct bot_progress {
    double at;
    uint64_t positions;
} bot_progress;

/* A line on stderr, if a second has passed since `last`. */
void bot_print_progress(bot_progress *last, const bot_options *options,
                        const bot_counters *counters, uint32_t playing, double now);

void bot_print_event(const char *bot, const tl_event *event, double now);
void bot_print_summary(const bot_options *options, const bot_world *world,
                       const bot_run_result *run);
