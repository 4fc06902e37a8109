/* A world file: its syntax, its check, and a visitor's walk through it if it loads. */
#include "fuzz.h"

#include <string.h>

static const char *const walk[] = {
    "{\"op\": \"spawn\", \"name\": \"ann\", \"pos\": [-9, 0, 0], \"tags\": [\"player\"], "
    "\"shape\": \"sphere\", \"radius\": 1, "
    "\"interactor\": {\"area\": {\"shape\": \"sphere\", \"radius\": 3}}}",
    "{\"op\": \"move\", \"entity\": \"ann\", \"pos\": [0, 0, 0]}",
    "{\"op\": \"interact\", \"entity\": \"ann\"}",
    "{\"op\": \"move\", \"entity\": \"ann\", \"pos\": [9, 0, 9]}",
};

static void visit(tl_world *world, tl_arena *arena)
{
    for (size_t i = 0; i < TL_COUNT(walk); i++) {
        tl_value command;
        REQUIRE(tl_json_read(arena, walk[i], strlen(walk[i]), &command, NULL) == TL_OK);
        fuzz_submit(world, &command, NULL);
        fuzz_step(world, arena);
    }
    fuzz_finish(world, arena);
}

static size_t count_faults(tl_faults *faults)
{
    size_t count = 0;
    const tl_fault *fault;
    for (size_t i = 0; (fault = tl_faults_at(faults, i)); i++) {
        fuzz_check_message(fault->message);
        count += !fault->warning;
    }
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    tl_arena *arena = tl_arena_create(NULL);
    tl_value level;
    tl_world_def def = {.level = &level, .faults = tl_faults_create(NULL)};
    tl_world *world = NULL;
    tl_status status = tl_world_file_read(arena, bytes, size, def.faults, &level, NULL);
    if (status == TL_OK)
        status = tl_world_create(&def, &world, NULL);
    REQUIRE((status == TL_OK) == (count_faults(def.faults) == 0));

    tl_arena_reset(arena); /* the world must not borrow from its level */
    if (status == TL_OK)
        visit(world, arena);
    tl_faults_destroy(def.faults);
    tl_arena_destroy(arena);
    return 0;
}
