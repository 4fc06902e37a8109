/* Walks along x through examples/demo.yaml, and opens the first chest that it finds. */
#include <stdio.h>
#include <string.h>
#include <tripline/client.h>
#ifdef _WIN32
#include <windows.h>
#define wait_for_next_frame() Sleep(16)
#else
#include <unistd.h>
#define wait_for_next_frame() usleep(16000)
#endif

int main(int argc, char **argv)
{
    tl_vec3 pos = {-4, 0, 0};
    tl_client_def def = {.address = argc > 1 ? argv[1] : NULL, .name = "ann", .pos = &pos};
    tl_client *client;
    tl_error err;
    if (tl_client_create(&def, &client, &err) != TL_OK)
        return fprintf(stderr, "%s\n", err.message), 1;

    for (; tl_client_get_state(client) != TL_CLIENT_CLOSED; wait_for_next_frame()) {
        for (const tl_event *event; (event = tl_client_poll(client));) {
            if (event->kind == TL_EVENT_TELEPORTED && strcmp(event->entity, "ann") == 0)
                pos = event->pos; /* where the room starts the player, or has put it back */
            if (event->kind == TL_EVENT_ENTER)
                printf("%s entered %s\n", event->object, event->trigger);
            if (event->kind == TL_EVENT_INTERACT) {
                printf("%s used %s\n", event->object, event->target);
                tl_client_leave(client);
            }
        }
        if (tl_client_focused(client, 0))
            tl_client_press(client, NULL, NULL);
        else if (tl_client_entity(client) && pos.x < 7)
            pos.x += 0.1;
        tl_client_move(client, pos, NULL, NULL);
    }
    tl_status failure = tl_client_failure(client, &err);
    if (failure != TL_OK)
        fprintf(stderr, "%s\n", err.message);
    tl_client_destroy(client);
    return failure != TL_OK;
}
