/* The expiry times of used tokens that have expired and been forgotten, summarized as a few ranges.
 * If the clock is set back, a token whose expiry is in a range may be one of those, so it must be
 * refused. A zeroed struct is empty, and its owner does any locking.
 *
 * A single range would also be safe. But after the clock had been a year ahead, that range would
 * refuse every new token for a year. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { TL_MAX_EXPIRY_RANGES = 16 };

typedef struct tl_time_range {
    double first, last; /* seconds since 1970 */
} tl_time_range;

typedef struct tl_expiry_ranges {
    tl_time_range ranges[TL_MAX_EXPIRY_RANGES + 1]; /* sorted and disjoint, plus a spare */
    size_t count;
} tl_expiry_ranges;

/* Merges the two closest ranges if there would be more than TL_MAX_EXPIRY_RANGES. */
void tl_expiry_ranges_add(tl_expiry_ranges *ranges, tl_time_range range);
bool tl_expiry_ranges_include(const tl_expiry_ranges *ranges, double time);
