/* Sequences of commands, steps and disconnects against stage.yaml. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    tl_arena *arena = tl_arena_create(NULL);
    tl_world *world = fuzz_create_world();
    fuzz_play(world, bytes, size);
    fuzz_finish(world, arena);
    tl_arena_destroy(arena);
    return 0;
}
