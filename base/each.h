/* Loops over the items of a list or the members of a map. The argument is evaluated once. If it is
 * NULL or a value of another kind, the body does not run. */
#pragma once

#include "base/base.h"

#define EACH_ITEM(item, list)                                                                      \
    for (const tl_value *item##_of = (list);                                                       \
         item##_of && item##_of->kind == TL_LIST && item##_of->size; item##_of = NULL)             \
        for (const tl_value *item = item##_of->items; item < item##_of->items + item##_of->size;   \
             item++)

#define EACH_MEMBER(member, map)                                                                   \
    for (const tl_value *member##_of = (map);                                                      \
         member##_of && member##_of->kind == TL_MAP && member##_of->size; member##_of = NULL)      \
        for (const tl_member *member = member##_of->members;                                       \
             member < member##_of->members + member##_of->size; member++)
