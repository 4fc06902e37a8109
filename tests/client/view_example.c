/* Runs the functions that docs/client-sdk.md shows under "The view", once `bob` has moved. */
#include <stdio.h>
#include <string.h>
#include <tripline/client.h>
#include <unistd.h>

static void follow_positions(tl_client *client)
{
    tl_member fields[] = {{tl_text("op"), tl_text("subscribe")},
                          {tl_text("positions"), tl_int(30)}};
    tl_client_send(client, &(tl_value){.kind = TL_MAP, .size = 2, .members = fields}, NULL);
}

static void draw_others(const tl_client *client)
{
    const tl_client_object *other;
    for (size_t i = 0; (other = tl_client_visible(client, i)); i++)
        if (other->has_pos && strcmp(other->entity, tl_client_entity(client)) != 0)
            printf("%s is at x = %g with health %g\n", other->entity, other->pos.x,
                   tl_as_number(tl_get(&other->vars, "health"), 0));
}

int main(int argc, char **argv)
{
    tl_client_def def = {.address = argv[argc - 1], .name = "ann", .pos = &(tl_vec3){0}};
    tl_client *client;
    if (tl_client_create(&def, &client, NULL) != TL_OK)
        return 1;
    follow_positions(client);
    const tl_client_object *bob = NULL;
    while (!(bob && bob->pos.x > 2) && tl_client_get_state(client) != TL_CLIENT_CLOSED) {
        if (!tl_client_poll(client))
            usleep(1000);
        bob = tl_client_find_visible(client, "bob");
    }
    draw_others(client);
    tl_client_destroy(client);
    return 0;
}
