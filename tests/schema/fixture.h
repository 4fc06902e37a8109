/* A checker with stand-ins for Lua, and short ways to write values in tests. */
#pragma once

#include "level/level.h"
#include "schema/commands.h"
#include "support/suite.h"

#include <string.h>

/* Fresh for each test. Lua that holds "!!" does not compile. */
extern tl_checker checker;
void use_checker(TCase *tests);

/* Evaluates Lua as JSON, and counts. */
tl_status evaluate_as_json(void *context, const char *source, tl_value *out, tl_error *err);
extern int evaluations;

const tl_value *yaml(const char *text);
const tl_value *json(const char *text);   /* with ' for " */
const char *shown(const tl_value *value); /* as JSON, with ' for " */
const char *listed(void);                 /* the faults so far, a line each */
