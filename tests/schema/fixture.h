/* A checker with a fake Lua, and shorthands for writing values in tests. */
#pragma once

#include "level/level.h"
#include "schema/commands.h"
#include "support/suite.h"

#include <string.h>

/* Fresh for each test. Lua that holds "!!" does not compile. */
extern tl_checker checker;
void use_checker(TCase *tests);

/* A fake evaluator, which parses the source as JSON and counts its calls in `evaluations`. */
tl_status evaluate_as_json(void *context, const char *source, tl_value *out, tl_error *err);
extern int evaluations;

const tl_value *yaml(const char *text);
const tl_value *json(const char *text);     /* with ' for " */
const char *to_json(const tl_value *value); /* as JSON, with ' for " */
const char *fault_list(void);               /* the faults so far, a line each */
