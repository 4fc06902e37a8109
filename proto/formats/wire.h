/* What the two ends of a connection need beyond reading and writing whole values. */
#pragma once

#include "base/buffer.h"

/* tl_msgpack_read and tl_json_read for commands, which may nest only so deeply. */
tl_status tl_msgpack_read_within(tl_arena *arena, const void *bytes, size_t size, uint32_t nesting,
                                 tl_value *out, tl_error *err);
tl_status tl_json_read_within(tl_arena *arena, const char *text, size_t size, uint32_t nesting,
                              tl_value *out, tl_error *err);

#define TL_TOO_DEEP "nesting is deeper than the limit of %u (--max-nesting)"

/* A packet is an array header and then its events, so each event is encoded once, with
 * tl_msgpack_write, and its bytes are appended to the packets of all who hear it. */
enum { TL_MAX_ARRAY_HEADER = 5 };

size_t tl_msgpack_array_header(uint8_t out[TL_MAX_ARRAY_HEADER], uint32_t count); /* its size */
void tl_msgpack_write_array_header(tl_buffer *buffer, uint32_t count);

/* The `data` of a client's disconnect that gives up its place at once, without `reconnect_grace`.
 */
enum { TL_GOODBYE = 1 };

/* [x, y, z], [x, y, z, yaw] or [x, y, z, yaw, epoch]. A nil yaw lets an epoch go without one. */
typedef struct tl_position {
    tl_vec3 pos;
    double yaw; /* degrees */
    bool has_yaw;
    uint32_t epoch; /* 0 when absent, and left out when 0 */
} tl_position;

enum { TL_MAX_POSITION = 42 }; /* bytes that tl_position_write may need */

/* Whether a packet is meant as a position and not as commands: an array that starts with a number.
 */
bool tl_is_position(const void *bytes, size_t size);

/* Takes integers and floats of any width. NaN, infinity, a coordinate beyond TL_MAX_COORDINATE and
 * a wrong count are TL_ERR_BAD_VALUE. Neither call allocates. */
tl_status tl_position_read(const void *bytes, size_t size, tl_position *out, tl_error *err);

/* Returns the size. A number goes as a float 32 where that loses nothing. */
size_t tl_position_write(const tl_position *position, uint8_t out[TL_MAX_POSITION]);
