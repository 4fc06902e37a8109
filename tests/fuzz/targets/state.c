/* Loads a corrupted saved state. The input's first bytes choose the mutations, and the rest is
 * played before the save and again after the load. */
#include "fuzz.h"

#include "grammar.h"
#include <tripline/state.h>

enum { MUTATION_BYTES = 32 };

static bool has_parts(const tl_value *value)
{
    return (value->kind == TL_MAP || value->kind == TL_LIST) && value->size > 0;
}

static tl_value *somewhere_in(tl_value *value, fuzz_input *input)
{
    for (uint32_t depth = 1 + fuzz_choose(input, 5); depth > 0 && has_parts(value); depth--) {
        uint32_t i = fuzz_choose(input, value->size);
        value = (tl_value *)(value->kind == TL_MAP ? &value->members[i].value : &value->items[i]);
    }
    return value;
}

static void mutate(tl_arena *arena, tl_value *state, fuzz_input *input)
{
    static const double floats[] = {0, -1, 0.5, 1e-300, 1e7, 1e300};
    static const int64_t ints[] = {0, 1, 2, 3, 40, -1, UINT32_MAX, INT64_MAX};
    tl_value *target = somewhere_in(state, input);
    uint32_t how = fuzz_choose(input, 8);
    if (how == 0)
        *target = tl_float(floats[fuzz_choose(input, TL_COUNT(floats))]);
    else if (how == 1)
        *target = tl_int(ints[fuzz_choose(input, TL_COUNT(ints))]);
    else if (how == 2)
        *target = tl_bool(target->kind != TL_BOOL || !target->boolean);
    else if (how == 3)
        *target = tl_null();
    else if (how == 4 && has_parts(target))
        target->size--;
    else
        *target = tl_value_copy(arena, somewhere_in(state, input));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size < MUTATION_BYTES)
        return 0;
    fuzz_input input = {bytes, MUTATION_BYTES};
    tl_arena *arena = tl_arena_create(NULL);
    tl_world *world = fuzz_create_world();
    fuzz_play(world, bytes + MUTATION_BYTES, size - MUTATION_BYTES);
    fuzz_step(world, arena);
    tl_value state;
    REQUIRE(tl_world_save(world, arena, &state, NULL) == TL_OK);
    state = tl_value_copy(arena, &state);
    tl_world_destroy(world);

    uint32_t mutations = fuzz_choose(&input, 4);
    for (uint32_t i = 0; i < mutations; i++)
        mutate(arena, &state, &input);
    tl_error err;
    if (fuzz_load_world(&state, &world, &err) == TL_OK) {
        REQUIRE(fuzz_choose(&input, 2) || tl_world_restart(world, NULL) == TL_OK);
        fuzz_play(world, bytes + MUTATION_BYTES, size - MUTATION_BYTES);
        fuzz_finish(world, arena);
    } else {
        REQUIRE(mutations > 0);
        fuzz_check_message(err.message);
    }
    tl_arena_destroy(arena);
    return 0;
}
