/* Makes two rooms from one template. What happens in one does not affect the other. */
#include <stdio.h>
#include <string.h>
#include <tripline/formats.h>
#include <tripline/tripline.h>

static const char world_file[] = "entities:\n"
                                 "  - {name: porch, shape: box, size: [4, 3, 4], trigger: {}}\n";
static const char disable[] = "{\"op\": \"disable\", \"entity\": \"porch\"}";
static const char spawn[] = "{\"op\": \"spawn\", \"name\": \"ann\", \"pos\": [0, 0, 0]}";

static tl_status submit(tl_world *room, tl_arena *arena, const char *json, tl_error *err)
{
    tl_value command;
    tl_status status = tl_json_read(arena, json, strlen(json), &command, err);
    return status == TL_OK ? tl_world_submit(room, &command, NULL, err) : status;
}

int main(void)
{
    tl_arena *arena = tl_arena_create(NULL);
    tl_value level;
    tl_world_template *house = NULL;
    tl_world *rooms[2] = {NULL, NULL};
    tl_error err = {"memory ran out"};
    bool failed = !arena ||
                  tl_world_file_read(arena, world_file, strlen(world_file), NULL, &level, &err) ||
                  tl_world_template_create(&(tl_world_template_def){.level = &level}, &house, &err);
    for (int i = 0; !failed && i < 2; i++)
        failed = tl_world_create(&(tl_world_def){.world_template = house}, &rooms[i], &err);
    tl_world_template_destroy(house); /* the rooms keep what they need of it */

    failed = failed || submit(rooms[0], arena, disable, &err);
    for (int i = 0; !failed && i < 2; i++) {
        failed = submit(rooms[i], arena, spawn, &err) || tl_world_step(rooms[i]);
        const tl_event *event;
        for (size_t n = 0; (event = tl_world_event(rooms[i], n)); n++)
            if (event->kind == TL_EVENT_ENTER)
                printf("room %d: %s entered %s\n", i, event->object, event->trigger);
    }
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    tl_world_destroy(rooms[0]);
    tl_world_destroy(rooms[1]);
    tl_arena_destroy(arena);
    return failed;
}
