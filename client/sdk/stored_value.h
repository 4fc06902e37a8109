/* A deep copy of a list or map in one allocation, for values that are replaced one by one and so
 * cannot share an arena. No shared state. */
#pragma once

#include <tripline/value.h>

/* Returns the size of the allocation that a copy of this list or map takes. */
size_t tl_stored_value_size(const tl_value *container);

/* Returns false, and leaves `out` unchanged, when memory runs out. */
bool tl_stored_value_create(const tl_allocator *allocator, const tl_value *container,
                            tl_value *out);

/* Leaves an empty container of the same kind. */
void tl_stored_value_destroy(const tl_allocator *allocator, tl_value *stored);
