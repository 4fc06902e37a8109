/* What every Check program shares. */
#pragma once

#include "support/random.h"
#include <check.h>

/* Each program defines this. */
void add_tests(TCase *tests);
