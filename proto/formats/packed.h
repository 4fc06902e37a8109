/* Packed values: the compact form in which a world keeps values in memory. A packed value is its
 * MessagePack behind a varint length, so a pointer alone is enough to unpack it. The bytes are
 * never stored or sent. There is no shared state.
 *
 * Trees with equal values of the same kinds give equal bytes, so the bytes can be hashed and
 * compared. Lines and columns are dropped, and -0.0 becomes 0.0. Pack only values that have been
 * checked: text must be UTF-8 without NULs, and a TL_PLAIN would come back as TL_TEXT. */
#pragma once

#include <tripline/value.h>

/* Returns the packed size. Writes that many bytes to `out`, unless `out` is NULL. */
size_t tl_value_pack(const tl_value *value, uint8_t *out);
/* The result borrows only from the arena. It is a null if memory runs out. */
tl_value tl_value_unpack(tl_arena *arena, const uint8_t *packed);
