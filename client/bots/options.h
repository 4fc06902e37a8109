/* What the command line asks for. */
#pragma once

#include "sdk/nodes.h"
#include "token/secret.h"

typedef enum pattern { PATTERN_WANDER, PATTERN_CROWD, PATTERN_CHURN } pattern;

typedef struct options {
    tl_nodes nodes;
    const char *world, *prefab;
    const char *secret_path; /* or NULL */
    tl_secret secret;
    uint32_t players, rooms, seed;
    double rate, seconds, ramp, speed, timeout;
    pattern pattern;
    bool json, events, quiet;
} options;

/* False when the program should end with `*exit_status`. */
bool options_read(int argc, char **argv, options *out, int *exit_status);
