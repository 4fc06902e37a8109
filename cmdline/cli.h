/* The command line parser of all our programs. A program describes its flags and operands in
 * tables, from which the parser also makes --help. Use it on the main thread at startup, since it
 * reads the environment and prints. */
#pragma once

#include "base/base.h"

enum { TL_EXIT_OK, TL_EXIT_FAILED, TL_EXIT_USAGE };

/* One flag. Set exactly one of `on`, `text`, `count` and `number` to the variable that receives the
 * value. The variable's initial value is the default, which --help shows.
 *     {.name = "max-clients", .value_name = "N", .count = &max_clients, .min = 1, .max = 1e6,
 *      .doc = "connections to accept"} */
typedef struct tl_flag {
    const char *name;       /* without the dashes */
    const char *value_name; /* for --help */
    const char *doc;

    bool *on; /* takes no value, or `=true` or `=false` */
    const char **text;
    uint32_t *count;
    double *number;
    double min, max; /* inclusive; if both are 0, any value from 0 up is allowed */

    char letter;     /* a short form, such as -o for --output */
    size_t max_uses; /* if set, `text` is an array of this many NULLs, filled in order */
    bool required;
} tl_flag;

/* A positional argument. Optional operands must come last. */
typedef struct tl_operand {
    const char *name; /* such as "WORLD" */
    const char *doc;
    const char **text;
    bool optional;
} tl_operand;

typedef struct tl_cli {
    const char *program; /* such as "tripline serve" */
    const char *summary; /* for --help; may have several lines */
    const tl_operand *operands;
    size_t operand_count;
    /* If this is set, the last operand may be repeated, and this counts its uses. That operand must
     * be optional, and its `text` must be an array with space for argc items. */
    size_t *last_operand_count;
    const tl_flag *flags;
    size_t flag_count;
    /* A flag such as --max-clients that is not given is read from TRIPLINE_MAX_CLIENTS. One that
     * may be repeated is also read from that name with _2, _3 and so on. */
    bool reads_environment;
    /* Set this if another command with more flags shares the environment, so that its variables are
     * not reported as misspellings. */
    bool skips_env_warnings;
} tl_cli;

/* Parses from argv[1] on. Returns false if the program should exit with `*exit_status`, after
 * printing the help, the version or a usage error. Text values point into argv or the
 * environment. */
bool tl_cli_parse(const tl_cli *cli, int argc, char **argv, int *exit_status);

/* Prints a usage error that the program found itself, and returns TL_EXIT_USAGE. */
int tl_cli_usage_error(const tl_cli *cli, const char *format, ...) TL_PRINTF(2, 3);
