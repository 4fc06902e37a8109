#include "auth/expiry_ranges.h"

#include <math.h>
#include <string.h>

#define TOLERANCE 0.002 /* seconds; a stored time has been rounded to milliseconds */

static double distance_to_next(const tl_expiry_ranges *self, size_t index)
{
    return self->ranges[index + 1].first - self->ranges[index].last;
}

static void merge_with_next(tl_expiry_ranges *self, size_t index)
{
    tl_time_range *range = &self->ranges[index];
    range->last = fmax(range->last, range[1].last);
    memmove(range + 1, range + 2, (--self->count - index - 1) * sizeof *range);
}

void tl_expiry_ranges_add(tl_expiry_ranges *self, tl_time_range range)
{
    size_t index = self->count++;
    for (; index > 0 && self->ranges[index - 1].first > range.first; index--)
        self->ranges[index] = self->ranges[index - 1];
    self->ranges[index] = range;

    while (self->count > 1) {
        size_t closest = 0;
        for (size_t i = 1; i + 1 < self->count; i++)
            if (distance_to_next(self, i) < distance_to_next(self, closest))
                closest = i;
        if (distance_to_next(self, closest) > 0 && self->count <= TL_MAX_EXPIRY_RANGES)
            return;
        merge_with_next(self, closest);
    }
}

bool tl_expiry_ranges_include(const tl_expiry_ranges *self, double time)
{
    for (size_t i = 0; i < self->count; i++)
        if (time >= self->ranges[i].first - TOLERANCE && time <= self->ranges[i].last + TOLERANCE)
            return true;
    return false;
}
