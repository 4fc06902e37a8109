/* Reads world files, JSON and MessagePack into values, and writes values back. There is no shared
 * state. */
#ifndef TRIPLINE_FORMATS_H
#define TRIPLINE_FORMATS_H

#include <tripline/faults.h>
#include <tripline/value.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A growable byte buffer. Initialize it to zero, or with only `allocator` set. Clearing keeps the
 * memory, so steady use allocates nothing. If memory runs out, the contents are unusable and
 * `failed` stays set until the buffer is cleared. So write a whole message, and then check once. */
typedef struct tl_buffer {
    uint8_t *bytes;
    size_t size, capacity;
    bool failed;
    tl_allocator allocator;
} tl_buffer;

TL_API void tl_buffer_clear(tl_buffer *buffer);
TL_API void tl_buffer_release(tl_buffer *buffer); /* frees it; the buffer stays usable */

/* Each reader builds its result in `arena`, and on failure leaves a null in `out`. */

/* Reads a YAML or JSON world file, for the `level` of a tl_world_def. It must be UTF-8, or UTF-16
 * with a byte order mark. Every value has its line and column. Faults are also added to `faults`,
 * which may be NULL. Nothing is borrowed. */
TL_API tl_status tl_world_file_read(tl_arena *arena, const void *bytes, size_t size,
                                    tl_faults *faults, tl_value *out, tl_error *err);

/* Like tl_world_file_read, but `limits->file_bytes` replaces the default size limit. */
TL_API tl_status tl_world_file_read_within(tl_arena *arena, const void *bytes, size_t size,
                                           const tl_limits *limits, tl_faults *faults,
                                           tl_value *out, tl_error *err);

/* tl_json_read and tl_msgpack_read accept the deepest nesting that any tl_limits allows. */

/* Reads one JSON text in UTF-8. Nothing is borrowed. */
TL_API tl_status tl_json_read(tl_arena *arena, const char *text, size_t size, tl_value *out,
                              tl_error *err);

/* Reads one MessagePack value, which must fill `bytes`. A TL_BYTES in the result points into
 * `bytes`, unaligned. It uses at most 25 bytes of the arena for each byte of input. NaN and
 * duplicate keys are accepted. */
TL_API tl_status tl_msgpack_read(tl_arena *arena, const void *bytes, size_t size, tl_value *out,
                                 tl_error *err);

/* The writers append to the buffer. MessagePack has every TL_FLOAT as a float 64. JSON is one line
 * with no line end; TL_BYTES becomes a list of numbers, and NaN and infinity become null. */
TL_API void tl_json_write(tl_buffer *buffer, const tl_value *value);
TL_API void tl_msgpack_write(tl_buffer *buffer, const tl_value *value);

#ifdef __cplusplus
}
#endif

#endif
