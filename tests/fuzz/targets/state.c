/* A saved state of stage.yaml, damaged. The input's first bytes choose the damage, and the rest is
 * played before the save and again after the load. */
#include "fuzz.h"

#include "grammar.h"
#include <tripline/state.h>

enum { DAMAGE_BYTES = 32 };

static bool has_parts(const tl_value *value)
{
    return (value->kind == TL_MAP || value->kind == TL_LIST) && value->size > 0;
}

static tl_value *somewhere_in(tl_value *value, fuzz_dice *dice)
{
    for (uint32_t depth = 1 + fuzz_roll(dice, 5); depth > 0 && has_parts(value); depth--) {
        uint32_t i = fuzz_roll(dice, value->size);
        value = (tl_value *)(value->kind == TL_MAP ? &value->members[i].value : &value->items[i]);
    }
    return value;
}

static void damage(tl_arena *arena, tl_value *state, fuzz_dice *dice)
{
    static const double floats[] = {0, -1, 0.5, 1e-300, 1e7, 1e300};
    static const int64_t ints[] = {0, 1, 2, 3, 40, -1, UINT32_MAX, INT64_MAX};
    tl_value *victim = somewhere_in(state, dice);
    uint32_t how = fuzz_roll(dice, 8);
    if (how == 0)
        *victim = tl_float(floats[fuzz_roll(dice, TL_COUNT(floats))]);
    else if (how == 1)
        *victim = tl_int(ints[fuzz_roll(dice, TL_COUNT(ints))]);
    else if (how == 2)
        *victim = tl_bool(victim->kind != TL_BOOL || !victim->boolean);
    else if (how == 3)
        *victim = tl_null();
    else if (how == 4 && has_parts(victim))
        victim->size--;
    else
        *victim = tl_value_copy(arena, somewhere_in(state, dice));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size < DAMAGE_BYTES)
        return 0;
    fuzz_dice dice = {bytes, DAMAGE_BYTES};
    tl_arena *arena = tl_arena_create(NULL);
    tl_world *world = fuzz_create_stage();
    fuzz_play(world, bytes + DAMAGE_BYTES, size - DAMAGE_BYTES);
    fuzz_step(world, arena);
    tl_value state;
    PROMISE(tl_world_save(world, arena, &state, NULL) == TL_OK);
    state = tl_value_copy(arena, &state);
    tl_world_destroy(world);

    uint32_t blows = fuzz_roll(&dice, 4);
    for (uint32_t i = 0; i < blows; i++)
        damage(arena, &state, &dice);
    tl_error err;
    if (fuzz_load_stage(&state, &world, &err) == TL_OK) {
        PROMISE(fuzz_roll(&dice, 2) || tl_world_restart(world, NULL) == TL_OK);
        fuzz_play(world, bytes + DAMAGE_BYTES, size - DAMAGE_BYTES);
        fuzz_finish(world, arena);
    } else {
        PROMISE(blows > 0);
        fuzz_check_message(err.message);
    }
    tl_arena_destroy(arena);
    return 0;
}
