/* Runs a world, and checks all that it announces. */
#include "fuzz.h"

#include "host/interest_api.h"
#include "level/world_file.h"
#include <math.h>

static void check_log_line(void *context, const char *line)
{
    (void)context;
    fuzz_check_message(line);
}

tl_status fuzz_load_world(const tl_value *saved, tl_world **out, tl_error *err)
{
    static tl_arena *arena;
    static tl_value level;
    if (!arena) {
        arena = tl_arena_create(NULL);
        REQUIRE(tl_world_file_load(arena, TL_STAGE, NULL, NULL, &level, NULL) == TL_OK);
    }
    tl_world_def def = {.level = &level, .saved = saved, .log = check_log_line};
    return tl_world_create(&def, out, err);
}

tl_world *fuzz_create_world(void)
{
    tl_world *world;
    REQUIRE(fuzz_load_world(NULL, &world, NULL) == TL_OK);
    return world;
}

void fuzz_submit(tl_world *world, const tl_value *command, const tl_sender *sender)
{
    tl_error err;
    tl_status status = tl_world_submit(world, command, sender, &err);
    REQUIRE(status != TL_ERR_MEMORY);
    if (status != TL_OK)
        fuzz_check_message(err.message);
}

static bool is_finite(tl_vec3 vector)
{
    return isfinite(vector.x) && isfinite(vector.y) && isfinite(vector.z);
}

static void check_event(tl_arena *arena, const tl_event *event)
{
    REQUIRE(event->at >= 0 && event->at <= 1);
    REQUIRE(is_finite(event->pos) && is_finite(event->velocity) && isfinite(event->yaw));
    if (event->kind == TL_EVENT_ERROR)
        fuzz_check_message(event->message);

    /* Inside a packet, as a client would have to read it. */
    tl_arena_mark mark = tl_arena_save(arena);
    tl_value packet = tl_list();
    tl_list_add(arena, &packet, tl_event_to_value(arena, event));
    fuzz_check_writing(arena, &packet);
    tl_arena_rewind(arena, mark);
}

void fuzz_step(tl_world *world, tl_arena *arena)
{
    REQUIRE(tl_world_step(world) == TL_OK);
    uint64_t seq = 0;
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(world, i)); i++) {
        REQUIRE(event->tick == tl_world_tick(world));
        REQUIRE(!seq || !event->seq || event->seq == seq + 1);
        seq = event->seq ? event->seq : seq;
        check_event(arena, event);
    }
    REQUIRE(!seq || seq == tl_world_seq(world));
}

void fuzz_finish(tl_world *world, tl_arena *arena)
{
    fuzz_step(world, arena);
    tl_value snapshot = tl_world_snapshot(world, arena, NULL);
    fuzz_check_writing(arena, &snapshot);
    tl_world_destroy(world);
}
