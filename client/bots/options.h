/* Parses the command line of tripline-bots. The options are read-only afterwards. */
#pragma once

#include "bots/world/body.h"
#include "connection/node_list.h"
#include "trust_options/trust_options.h"

typedef enum bot_pattern { BOT_PATTERN_WANDER, BOT_PATTERN_CROWD, BOT_PATTERN_CHURN } bot_pattern;

enum { BOT_MAX_TEAMS = 64 };

typedef struct bot_options {
    tl_node_list nodes;
    const char *world_path;
    bot_identity identity;
    bool has_secret;
    tl_secret secret;
    tl_trust_options trust;
    uint32_t players, rooms, seed;
    double rate, seconds, ramp, speed, timeout; /* in Hz, s, s, m/s and s */
    bot_pattern pattern;
    bool json, events, quiet, allow_unverified;
} bot_options;

/* Returns false if the program should end with `*exit_status`. `out` borrows argv and the arena. */
bool bot_options_read(int argc, char **argv, tl_arena *arena, bot_options *out, int *exit_status);
