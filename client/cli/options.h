/* Parses the command line of tripline-cli. The options are read-only afterwards. */
#pragma once

#include "cli/printer.h"
#include "trust_options/trust_options.h"

#define PROGRAM "tripline-cli"

typedef struct cli_options {
    const char *address;
    const char *room, *token; /* or NULL */
    const char *secret_path;  /* NULL unless the program makes its own tokens */
    tl_secret secret;
    tl_trust_options trust;
    tl_value command;   /* TL_NULL if commands are to come from stdin */
    tl_value subscribe; /* a validated command, without a `ref` */
    bool follow;
    uint32_t count; /* the number of lines after which to stop, or 0 for no limit */
    double timeout;
    cli_format format;
} cli_options;

/* Returns false if the program should end with `*exit_status`. `out` borrows argv and the arena. */
bool cli_options_read(int argc, char **argv, tl_arena *arena, cli_options *out, int *exit_status);
