#include "world/fixture.h"

#include <stdio.h>
#include <string.h>
#include <tripline/formats.h>

tl_world *world;

static char event_log[4096], taken_log[sizeof event_log];

static tl_value parse(tl_arena *arena, const char *yaml)
{
    tl_value value;
    tl_error err;
    ck_assert_msg(tl_world_file_read(arena, yaml, strlen(yaml), NULL, &value, &err) == TL_OK, "%s",
                  err.message);
    return value;
}

void create_world(const char *world_file)
{
    tl_arena *arena = tl_arena_create(NULL);
    tl_value level = parse(arena, world_file);
    tl_error err;
    ck_assert_msg(tl_world_create(&(tl_world_def){.level = &level}, &world, &err) == TL_OK, "%s",
                  err.message);
    tl_arena_destroy(arena);
    event_log[0] = '\0';
}

void destroy_world(void)
{
    tl_world_destroy(world);
    world = NULL;
}

tl_status submit_as(const tl_sender *sender, const char *format, ...)
{
    char fields[512], yaml[sizeof fields + 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fields, sizeof fields, format, arguments); // NOLINT(clang-analyzer-valist.*)
    va_end(arguments);
    snprintf(yaml, sizeof yaml, "{%s}", fields);

    tl_arena *arena = tl_arena_create(NULL);
    tl_value command = parse(arena, yaml);
    tl_status status = tl_world_submit(world, &command, sender, NULL);
    tl_arena_destroy(arena);
    return status;
}

void move_to(const char *name, double x, double y, double z)
{
    tl_entity_id id = tl_world_find(world, name);
    ck_assert_int_eq(tl_world_move(world, id, (tl_vec3){x, y, z}, NULL, NULL), TL_OK);
}

static void log_word(const char *before, const char *word)
{
    size_t size = strlen(event_log);
    if (word)
        snprintf(event_log + size, sizeof event_log - size, "%s%s", size ? before : "", word);
}

void run_ticks(int count)
{
    while (count-- > 0) {
        ck_assert_int_eq(tl_world_step(world), TL_OK);
        const tl_event *event;
        for (size_t i = 0; (event = tl_world_event(world, i)); i++) {
            if (event->collider || !(event->object || event->kind == TL_EVENT_ERROR))
                continue;
            char tick[24];
            snprintf(tick, sizeof tick, "%llu", (unsigned long long)event->tick);
            log_word("; ", tick);
            log_word(" ", tl_event_kind_name(event->kind));
            log_word(" ", event->trigger ? event->trigger : event->target);
            log_word(" ", event->object);
            log_word(" ", event->reason ? tl_reason_name(event->reason) : NULL);
            log_word(" ", event->code ? tl_status_name(event->code) : NULL);
        }
    }
}

const char *take_event_log(void)
{
    memcpy(taken_log, event_log, sizeof event_log);
    event_log[0] = '\0';
    return taken_log;
}
