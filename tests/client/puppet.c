/* A game on the SDK that a test plays through pipes: orders in and events out, as JSON Lines. The
 * first line is its tl_client_def. tests/client/puppets.py is the other end. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tripline/client.h>
#include <tripline/formats.h>
#include <unistd.h>

enum { FRAME_MS = 10 };

static tl_arena *arena;
static tl_buffer buffer;
static tl_client *client;

static void print(tl_value value)
{
    tl_buffer_clear(&buffer);
    tl_json_write(&buffer, &value);
    printf("%.*s\n", (int)buffer.size, (const char *)buffer.bytes);
    fflush(stdout);
}

static tl_value report(const char *what, tl_status status)
{
    static const char *const states[] = {"joining", "joined", "leaving", "closed", "reconnecting"};
    tl_value map = tl_map(), inside = tl_list(), focused = tl_list();
    for (size_t i = 0; tl_client_inside(client, i); i++)
        tl_list_add(arena, &inside, tl_text(tl_client_inside(client, i)));
    for (size_t i = 0; tl_client_focused(client, i); i++)
        tl_list_add(arena, &focused, tl_text(tl_client_focused(client, i)->target));
    tl_map_add(arena, &map, "report", tl_text(what));
    tl_map_add(arena, &map, "status", tl_text(tl_status_name(status)));
    tl_map_add(arena, &map, "state", tl_text(states[tl_client_get_state(client)]));
    tl_map_add(arena, &map, "inside", inside);
    tl_map_add(arena, &map, "focused", focused);
    return map;
}

/* A null at the end of the input. */
static tl_value read_order(void)
{
    char *line = NULL;
    size_t capacity = 0;
    ssize_t size = getline(&line, &capacity, stdin);
    tl_value order = tl_null();
    if (size > 0 && tl_json_read(arena, line, size, &order, NULL) != TL_OK)
        abort();
    free(line);
    return order;
}

static tl_vec3 vector(const tl_value *list)
{
    return (tl_vec3){tl_as_number(&list->items[0], 0), tl_as_number(&list->items[1], 0),
                     tl_as_number(&list->items[2], 0)};
}

static tl_status create(const tl_value *order)
{
    tl_vec3 pos = tl_get(order, "pos") ? vector(tl_get(order, "pos")) : (tl_vec3){0};
    tl_client_def def = {.address = tl_as_text(tl_get(order, "address")),
                         .name = tl_as_text(tl_get(order, "name")),
                         .token = tl_as_text(tl_get(order, "token")),
                         .pos = tl_get(order, "pos") ? &pos : NULL,
                         .role = tl_get(order, "backend") ? TL_CLIENT_BACKEND : TL_CLIENT_PLAYER,
                         .timeout_ms = tl_as_number(tl_get(order, "timeout_ms"), 0),
                         .reconnect_ms = tl_as_number(tl_get(order, "reconnect_ms"), 0)};
    return tl_client_create(&def, &client, NULL);
}

static tl_status obey(const char *what, const tl_value *with)
{
    if (strcmp(what, "move") == 0)
        return tl_client_move(client, vector(with), NULL, NULL);
    if (strcmp(what, "press") == 0)
        return tl_client_press(client, tl_as_text(with), NULL);
    if (strcmp(what, "token") == 0)
        return tl_client_set_token(client, tl_as_text(with), NULL);
    if (strcmp(what, "send") == 0)
        return tl_client_send(client, with, NULL);
    if (strcmp(what, "send_msgpack") == 0) {
        tl_buffer_clear(&buffer);
        tl_msgpack_write(&buffer, with);
        return tl_client_send_msgpack(client, buffer.bytes, buffer.size, NULL);
    }
    if (strcmp(what, "leave") == 0)
        tl_client_leave(client);
    return tl_client_failure(client, NULL);
}

int main(void)
{
    setvbuf(stdin, NULL, _IONBF, 0); /* or poll would not see the lines that a read took along */
    arena = tl_arena_create(NULL);
    tl_value order = read_order();
    if (create(&order) != TL_OK)
        abort();
    while (order.kind == TL_MAP) {
        tl_arena_reset(arena);
        for (const tl_event *event; (event = tl_client_poll(client));)
            print(tl_event_to_value(arena, event));
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, FRAME_MS) <= 0)
            continue;
        order = read_order();
        if (order.kind == TL_MAP) {
            const tl_member *only = order.members;
            print(report(only->key.text, obey(only->key.text, &only->value)));
        }
    }
    tl_client_destroy(client);
    tl_buffer_release(&buffer);
    tl_arena_destroy(arena);
}
