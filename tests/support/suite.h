/* What every Check program shares. */
#ifndef TL_TEST_SUITE_H
#define TL_TEST_SUITE_H

#include "support/random.h"
#include <check.h>

/* Each program defines this. */
void add_tests(TCase *tests);

#endif
