/* The state of one import: its memory, the files it has read, its messages and its results. Only
 * the importing thread uses it.
 *
 * The first error ends the import with a longjmp. That is safe because the context owns all memory,
 * and because no error is raised inside a library's callback. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/name_table.h"
#include "import/model/options.h"

#include <setjmp.h>

/* A map from names to pointers that keeps insertion order. A zeroed one is empty. */
typedef struct tl_ordered_map {
    tl_name_table names;
    TL_ARRAY(void *) values;
} tl_ordered_map;

/* Lines are numbered consecutively across all files, so a value's line also identifies its file. */
typedef struct tl_import_file {
    const char *path;
    const uint8_t *bytes; /* followed by a NUL */
    size_t size;
    tl_value at; /* the location of the file as a whole; its `line` counts the lines before it */
    struct tl_import_file *previous;
} tl_import_file;

typedef struct tl_import_ctx {
    const tl_import_def *def;
    tl_arena *arena; /* Allocating from it never fails. */
    jmp_buf on_error;
    TL_ARRAY(tl_buffer *) buffers;
    tl_import_file *last_file;
    uint32_t file_count, line_count, warning_count;
    uint64_t work;             /* bounded by TL_IMPORT_MAX_WORK */
    tl_ordered_map skipped;    /* the labels of skipped objects, grouped by reason */
    tl_faults *world_warnings; /* what the world loader says about the result */

    /* The results of the format's reader. */
    struct tl_import_object *first, *last;
    uint32_t object_count;
    tl_value properties; /* of the source map as a whole */
    tl_value bounds;     /* `settings.bounds`, or null */
    bool z_up;
    /* The source map is itself a world file, so a merge follows all its keys as logic. */
    bool is_export;
    tl_ordered_map sections; /* objects for an export's prefabs and the world's own keys */
} tl_import_ctx;

void tl_import_release(tl_import_ctx *ctx);

/* These cannot fail, and their results live until the import ends. Allocations are zeroed. */
tl_buffer *tl_import_new_buffer(tl_import_ctx *ctx);

#define TL_IMPORT_NEW(ctx, type, count)                                                            \
    ((type *)tl_arena_zeroed((ctx)->arena, (size_t)(count) * sizeof(type)))

void *tl_ordered_map_get(const tl_ordered_map *map, const char *name);
/* Borrows `name`. */
void tl_ordered_map_set(tl_import_ctx *ctx, tl_ordered_map *map, const char *name, void *item);

/* Returns the value of this name, first adding `size` zeroed bytes if it has none. */
void *tl_ordered_map_get_or_add(tl_import_ctx *ctx, tl_ordered_map *map, const char *name,
                                size_t size);

/* Messages start with the location of `at`, or with the source map's path if `at` is NULL. */
_Noreturn void tl_import_fail(tl_import_ctx *ctx, const tl_value *at, const char *format, ...)
    TL_PRINTF(3, 4);
void tl_import_warn(tl_import_ctx *ctx, const tl_value *at, const char *format, ...)
    TL_PRINTF(3, 4);
void tl_import_print(tl_import_ctx *ctx, const tl_value *at, const char *label,
                     const char *message);

/* Charges `work` toward TL_IMPORT_MAX_WORK, since a small file can use a large mesh many times. */
void tl_import_add_work(tl_import_ctx *ctx, const tl_value *at, uint64_t work);

/* Reads a file that the user named. */
const tl_import_file *tl_import_open(tl_import_ctx *ctx, const char *path);

/* Resolves a path against the folder of the file that contains the value `at`. */
const char *tl_import_resolve_path(tl_import_ctx *ctx, const tl_value *at, const char *relative);

/* Reads a file that the source map names. An unreadable optional file gives a warning and NULL. */
const tl_import_file *tl_import_open_reference(tl_import_ctx *ctx, const tl_value *at,
                                               const char *path, bool required);

/* Makes a value that holds only a location, for use as `at`. */
tl_value tl_file_location(const tl_import_file *file, uint32_t line, uint32_t column);

/* Returns the text with LF line ends and no byte order mark. UTF-16 becomes UTF-8. */
const tl_import_file *tl_import_decode_text(tl_import_ctx *ctx, const tl_import_file *file);
