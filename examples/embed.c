/* Steps a world inside a game's own server, with no network. */
#include <stdio.h>
#include <string.h>
#include <tripline/formats.h>
#include <tripline/tripline.h>

static const char world_file[] = "entities:\n"
                                 "  - {name: porch, shape: box, size: [4, 3, 4], trigger: {}}\n";
static const char spawn[] = "{\"op\": \"spawn\", \"name\": \"ann\", \"pos\": [-4.5, 0, 0]}";

int main(void)
{
    tl_arena *arena = tl_arena_create(NULL);
    tl_value level, command;
    tl_world *world = NULL;
    tl_error err = {"memory ran out"};
    bool failed = !arena ||
                  tl_world_file_read(arena, world_file, strlen(world_file), NULL, &level, &err) ||
                  tl_world_create(&(tl_world_def){.level = &level}, &world, &err) ||
                  tl_json_read(arena, spawn, strlen(spawn), &command, &err) ||
                  tl_world_submit(world, &command, NULL, &err);
    tl_arena_destroy(arena);

    for (int metres = 1; !failed && metres <= 9; metres++) {
        tl_entity_id ann = tl_world_find(world, "ann");
        failed = tl_world_move(world, ann, (tl_vec3){metres - 4.5, 0, 0}, NULL, &err) ||
                 tl_world_step(world);
        const tl_event *event;
        for (size_t i = 0; (event = tl_world_event(world, i)); i++)
            if (event->kind == TL_EVENT_ENTER || event->kind == TL_EVENT_EXIT)
                printf("%s %s %s at x = %.1f\n", event->object, tl_event_kind_name(event->kind),
                       event->trigger, event->pos.x);
    }
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    tl_world_destroy(world);
    return failed;
}
