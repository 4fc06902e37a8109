/* Reads the parts of a pose from an event. A value that is missing or has the wrong form gives
 * false, and leaves `out` unchanged. There is no shared state. */
#pragma once

#include "sdk/rotations.h"
#include <tripline/value.h>

static inline bool tl_read_point(const tl_value *list, tl_vec3 *out)
{
    if (!list || list->kind != TL_LIST || list->size != 3)
        return false;
    const tl_value *items = list->items;
    *out = (tl_vec3){tl_as_number(&items[0], 0), tl_as_number(&items[1], 0),
                     tl_as_number(&items[2], 0)};
    return true;
}

static inline bool tl_read_rotation(const tl_value *list, tl_quat *out)
{
    if (!list || list->kind != TL_LIST || list->size != 4)
        return false;
    const tl_value *items = list->items;
    *out = (tl_quat){tl_as_number(&items[0], 0), tl_as_number(&items[1], 0),
                     tl_as_number(&items[2], 0), tl_as_number(&items[3], 0)};
    return true;
}
