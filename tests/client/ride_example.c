/* Runs the function that docs/client-sdk.md shows under "Riding", until a ride has ended. */
#include <stdio.h>
#include <string.h>
#include <tripline/client.h>
#include <unistd.h>

static void run_frame(tl_client *client, tl_vec3 *pos)
{
    for (const tl_event *event; (event = tl_client_poll(client));) {
        bool places = event->kind == TL_EVENT_TELEPORTED || event->kind == TL_EVENT_ATTACHED ||
                      event->kind == TL_EVENT_DETACHED;
        if (places && strcmp(event->entity, tl_client_entity(client)) == 0) {
            const tl_client_ride *ride = tl_client_get_ride(client);
            *pos = ride->pos;
            printf("riding on %s\n", ride->carrier ? ride->carrier : "nothing");
        }
    }
    pos->x += 0.1;
    tl_client_move(client, *pos, NULL, NULL);
}

int main(int argc, char **argv)
{
    tl_vec3 pos = {0};
    tl_client_def def = {.address = argv[argc - 1], .name = "ann", .pos = &pos};
    tl_client *client;
    if (tl_client_create(&def, &client, NULL) != TL_OK)
        return 1;
    while (tl_client_get_state(client) == TL_CLIENT_JOINING)
        tl_client_poll(client);
    for (; tl_client_epoch(client) < 2 && tl_client_get_state(client) != TL_CLIENT_CLOSED;
         usleep(16000))
        run_frame(client, &pos);
    tl_client_destroy(client);
    return 0;
}
