/* One line of a script: JSON, its check as commands, and what good ones do to a world. */
#include "fuzz.h"

static void check_round_trip(tl_arena *arena, const tl_value *value)
{
    tl_buffer text = {0};
    tl_value again;
    tl_json_write(&text, value);
    REQUIRE(tl_json_read(arena, (const char *)text.bytes, text.size, &again, NULL) == TL_OK);
    REQUIRE(tl_value_equal(value, &again));
    tl_buffer_release(&text);
}

static void play(tl_arena *arena, const tl_value *line)
{
    tl_world *world = fuzz_create_world();
    if (line->kind != TL_LIST)
        fuzz_submit(world, line, NULL);
    for (uint32_t i = 0; line->kind == TL_LIST && i < line->size; i++)
        fuzz_submit(world, &line->items[i], NULL);
    fuzz_finish(world, arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    tl_arena *arena = tl_arena_create(NULL);
    tl_value line;
    tl_error err;
    if (tl_json_read(arena, (const char *)bytes, size, &line, &err) == TL_OK) {
        check_round_trip(arena, &line);
        fuzz_check_writing(arena, &line);
        if (fuzz_check_commands(arena, &line))
            play(arena, &line);
    } else {
        fuzz_check_message(err.message);
    }
    tl_arena_destroy(arena);
    return 0;
}
