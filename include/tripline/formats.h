/* Bytes into values and back: world files, JSON and MessagePack. */
#ifndef TRIPLINE_FORMATS_H
#define TRIPLINE_FORMATS_H

#include <tripline/faults.h>
#include <tripline/value.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Bytes that grow at their end. Start from zero, or with only `allocator` set. Clearing keeps the
 * memory, so steady work allocates nothing. Once memory has run out the contents are unusable and
 * `failed` stays set until the buffer is cleared: write a whole message, then ask once. */
typedef struct tl_buffer {
    uint8_t *bytes;
    size_t size, capacity;
    bool failed;
    tl_allocator allocator;
} tl_buffer;

TL_API void tl_buffer_clear(tl_buffer *buffer);
TL_API void tl_buffer_release(tl_buffer *buffer); /* frees the memory; it may be used again */

/* Each reader builds its result in `arena`, and on failure leaves a null in `out`. */

/* A world file, YAML or JSON, in UTF-8 or UTF-16, as the `level` of a tl_world_def. Every value has
 * its line and column. Faults also go to `faults`, which may be NULL. Nothing is borrowed. */
TL_API tl_status tl_world_file_read(tl_arena *arena, const void *bytes, size_t size,
                                    tl_faults *faults, tl_value *out, tl_error *err);

/* The same, with a `file_bytes` other than the default. */
TL_API tl_status tl_world_file_read_within(tl_arena *arena, const void *bytes, size_t size,
                                           const tl_limits *limits, tl_faults *faults,
                                           tl_value *out, tl_error *err);

/* The next two take the deepest nesting that any tl_limits allows. */

/* One JSON text, in UTF-8. Nothing is borrowed. */
TL_API tl_status tl_json_read(tl_arena *arena, const char *text, size_t size, tl_value *out,
                              tl_error *err);

/* One MessagePack value that fills `bytes`. A TL_BYTES in it borrows from `bytes`, unaligned. It
 * takes at most 25 bytes of the arena for each byte of input. NaN and repeated keys pass. */
TL_API tl_status tl_msgpack_read(tl_arena *arena, const void *bytes, size_t size, tl_value *out,
                                 tl_error *err);

/* The writers append. JSON takes one line, without a line end; it shows TL_BYTES as a list of
 * numbers, and NaN and infinity as null. MessagePack has every TL_FLOAT as a float 64. */
TL_API void tl_json_write(tl_buffer *buffer, const tl_value *value);
TL_API void tl_msgpack_write(tl_buffer *buffer, const tl_value *value);

#ifdef __cplusplus
}
#endif

#endif
