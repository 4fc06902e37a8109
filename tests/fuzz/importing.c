/* An import either says why not and writes nothing, or writes a world that loads. */
#include "fuzz.h"

#include "base/buffer.h"
#include "base/limits.h"
#include "common/memory.h"
#include "import/import.h"
#include <errno.h>
#include <stdlib.h>

#define SEPARATOR "\n----\n"

typedef struct folder {
    const char *level_path;
    const uint8_t *level, *other;
    size_t level_size, other_size;
    bool merges; /* the other file is then the world */
} folder;

static int read_file(void *context, const char *path, bool named, tl_buffer *bytes)
{
    const folder *files = context;
    if (named && path == files->level_path)
        tl_buffer_append(bytes, files->level, files->level_size);
    else if (files->other && named == files->merges)
        tl_buffer_append(bytes, files->other, files->other_size);
    else
        return ENOENT;
    return 0;
}

static bool import(folder *files, bool merge, bool json, tl_buffer *world)
{
    char *report;
    size_t size;
    tl_import_def def = {.source_path = files->level_path,
                         .merge_path = merge ? "world" : NULL,
                         .json = json,
                         .height = 100,
                         .limits = &tl_default_limits,
                         .report = open_memstream(&report, &size),
                         .allocator = tl_aborting_allocator,
                         .read = read_file,
                         .context = files};
    files->merges = merge;
    bool done = tl_import(&def, world);
    REQUIRE(fclose(def.report) == 0 && size > 0 && done == (world->size > 0));
    for (char *line = strtok(report, "\n"); line; line = strtok(NULL, "\n"))
        fuzz_check_message(line);
    free(report);
    return done;
}

static void check_loads(const tl_buffer *text)
{
    tl_arena *arena = tl_arena_create(NULL);
    tl_value level;
    tl_world *world;
    REQUIRE(tl_world_file_read(arena, text->bytes, text->size, NULL, &level, NULL) == TL_OK);
    REQUIRE(tl_world_create(&(tl_world_def){.level = &level}, &world, NULL) == TL_OK);
    tl_world_destroy(world);
    tl_arena_destroy(arena);
}

/* Merging a level into its own world changes no byte. */
static void check_merge_is_idempotent(folder files, const tl_buffer *world)
{
    tl_buffer again = {0};
    files.other = world->bytes;
    files.other_size = world->size;
    REQUIRE(import(&files, true, false, &again));
    REQUIRE(again.size == world->size && memcmp(again.bytes, world->bytes, again.size) == 0);
    tl_buffer_release(&again);
}

void fuzz_import(const char *path, bool merge, const uint8_t *bytes, size_t size)
{
    folder files = {.level_path = path, .level = bytes, .level_size = size};
    const size_t gap = strlen(SEPARATOR);
    for (size_t i = 0; !files.other && i + gap <= size; i++)
        if (memcmp(bytes + i, SEPARATOR, gap) == 0)
            files = (folder){path, bytes, bytes + i + gap, i, size - i - gap, false};

    tl_buffer world = {0};
    if (import(&files, merge, size % 2, &world)) {
        check_loads(&world);
        if (!merge && !files.other)
            check_merge_is_idempotent(files, &world);
    }
    tl_buffer_release(&world);
}
