/* The expiry times of the used tokens that have been forgotten, as a few ranges. If the clock is
 * set back, a token that expires in one of them may be such a token, and must be refused.
 *
 * One range would be safe too. But after a clock had been a year ahead, it would then refuse every
 * new token for a year. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { TL_MAX_EXPIRY_RANGES = 16 };

typedef struct tl_time_range {
    double first, last; /* seconds since 1970 */
} tl_time_range;

/* It starts as zero. */
typedef struct tl_expiry_ranges {
    tl_time_range ranges[TL_MAX_EXPIRY_RANGES + 1]; /* in order and apart; one is spare */
    size_t count;
} tl_expiry_ranges;

/* With too many ranges, the two closest become one. */
void tl_expiry_ranges_add(tl_expiry_ranges *ranges, tl_time_range range);
bool tl_expiry_ranges_include(const tl_expiry_ranges *ranges, double time);
