/* The command line of every program, read through a table. */
#pragma once

#include "base/base.h"

enum { TL_EXIT_OK, TL_EXIT_FAILED, TL_EXIT_USAGE };

/* Set one of the four targets. What it holds beforehand is the default, which --help shows.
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
    double min, max; /* of a count or a number, inclusive; both 0 allows any that is not negative */

    char letter;     /* -o may stand for --output */
    size_t max_uses; /* `text` is then an array of so many NULLs, and each use takes the next */
    bool required;
} tl_flag;

/* An argument that is known by its place. Optional ones come last. */
typedef struct tl_operand {
    const char *name; /* WORLD */
    const char *doc;
    const char **text;
    bool optional;
} tl_operand;

typedef struct tl_cli {
    const char *program; /* "tripline serve" */
    const char *summary; /* for --help; may have several lines */
    const tl_operand *operands;
    size_t operand_count;
    size_t *last_operand_count; /* lets the last operand, an optional one, fill a `text` with room
                                   for argc */
    const tl_flag *flags;
    size_t flag_count;
    bool reads_environment;  /* a flag that is not given is looked for as TRIPLINE_MAX_CLIENTS */
    bool skips_env_warnings; /* with a command that has more flags, so none is taken for misspelt */
} tl_cli;

/* Reads from argv[1] on. False when the program should end with `*exit_status`: after --help or
 * --version, or after a usage error, which has been printed. Texts borrow from argv. */
bool tl_cli_parse(const tl_cli *cli, int argc, char **argv, int *exit_status);

/* For what only the program can judge. Prints as the parser does, and returns TL_EXIT_USAGE. */
int tl_cli_usage_error(const tl_cli *cli, const char *format, ...) TL_PRINTF(2, 3);
