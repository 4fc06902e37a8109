/* Prints --help from a program's tl_cli, and gives the names that help and errors use for a flag.
 * There is no shared state. */
#pragma once

#include "cmdline/cli.h"

#define TL_ENV_PREFIX "TRIPLINE_"

typedef struct tl_flag_text {
    char text[80];
} tl_flag_text;

tl_flag_text tl_flag_env_name(const char *flag_name); /* max-rooms gives TRIPLINE_MAX_ROOMS */
const char *tl_flag_value_name(const tl_flag *flag);
void tl_print_help(const tl_cli *cli);
