/* Deleting a room, through a front end whose only transport is this test. */
#include "support/suite.h"

#include "common/loop.h"
#include "formats/wire.h"
#include "frontend/directory.h"
#include "frontend/frontend.h"
#include "storage/sqlite/sqlite_store.h"
#include <sodium.h>
#include <stdio.h>

typedef struct client {
    tl_connection connection;
    tl_buffer received; /* as JSON */
    bool closed;
} client;

static char folder[32];
static tl_config config;
static tl_arena *arena;
static tl_value level;
static tl_world_def world_def = {.level = &level};
static uv_loop_t loop;
static tl_storage *storage;
static tl_frontend *frontend;

static tl_value parse(const char *json)
{
    tl_value value;
    ck_assert_int_eq(tl_json_read(arena, json, strlen(json), &value, NULL), TL_OK);
    return value;
}

static void on_send(tl_connection *connection, tl_delivery delivery, const uint8_t *bytes,
                    size_t size)
{
    (void)delivery;
    tl_value events;
    ck_assert_int_eq(tl_msgpack_read(arena, bytes, size, &events, NULL), TL_OK);
    tl_json_write(&((client *)connection)->received, &events);
}

static void on_close(tl_connection *connection, tl_status reason)
{
    (void)reason;
    ((client *)connection)->closed = true;
}

/* Returns what the client has received from the first `text` on, or NULL. */
static const char *received(const client *self, const char *text)
{
    const char *all = tl_arena_text(arena, self->received.size ? (char *)self->received.bytes : "",
                                    self->received.size);
    return strstr(all, text);
}

static const char *wait_for(const client *self, const char *text)
{
    while (!received(self, text))
        uv_run(&loop, UV_RUN_ONCE);
    return received(self, text);
}

static client *connect_with(const char *json)
{
    static const tl_connection_methods methods = {on_send, on_close};
    static client clients[8];
    static size_t count;
    client *self = &clients[count++ % TL_COUNT(clients)];
    tl_buffer_release(&self->received);
    *self = (client){.connection.methods = &methods};
    tl_frontend_on_connect(frontend, &self->connection);

    tl_value commands = parse(json);
    tl_buffer packet = {0};
    tl_msgpack_write(&packet, &commands);
    tl_frontend_on_packet(frontend, &self->connection, packet.bytes, packet.size);
    tl_buffer_release(&packet);
    return self;
}

#define BACKEND "{\"op\": \"hello\", \"role\": \"backend\", \"room\": \"match\"}"
#define SPAWN "{\"op\": \"spawn\", \"name\": \"crate\", \"pos\": [0, 0, 0]}"

static void start(uint32_t threads, bool with_data)
{
    int status;
    ck_assert(tl_config_parse(&config, 2, (char *[]){"serve", "world", NULL}, &status));
    config.threads = threads;
    config.data = with_data ? folder : NULL;
    storage = with_data ? tl_storage_open_folder(&config, &world_def, TL_MAIN_ROOM, NULL) : NULL;
    ck_assert(storage || !with_data);
    tl_room_services services = {.config = &config, .storage = storage, .world_def = &world_def};
    tl_world *first_world;
    ck_assert_int_eq(tl_world_create(&world_def, &first_world, NULL), TL_OK);
    uv_loop_init(&loop);
    frontend = tl_frontend_create(&loop, services, first_world, NULL);
}

static void on_stopped(void *stopped)
{
    *(bool *)stopped = true;
}

static void stop(void)
{
    bool stopped = false;
    tl_frontend_stop(frontend, on_stopped, &stopped);
    while (!stopped)
        uv_run(&loop, UV_RUN_ONCE);
    tl_frontend_join_workers(frontend);
    tl_loop_close(&loop);
    tl_frontend_destroy(frontend);
    ck_assert(!storage || tl_storage_close(storage));
}

static void on_deleted(void *deleted, tl_status status)
{
    ck_assert_int_eq(status, TL_OK);
    *(bool *)deleted = true;
}

static void delete_room(const char *name)
{
    bool deleted = false;
    ck_assert_int_eq(tl_frontend_delete_room(frontend, name, on_deleted, &deleted, NULL), TL_OK);
    while (!deleted)
        uv_run(&loop, UV_RUN_ONCE);
}

static bool has_crate(const client *backend)
{
    wait_for(backend, "snapshot");
    return received(backend, "crate");
}

static void set_up(void)
{
    ck_assert_int_ge(sodium_init(), 0);
    ck_assert_ptr_nonnull(mkdtemp(strcpy(folder, "/tmp/tripline-test-XXXXXX")));
    arena = tl_arena_create(NULL);
    level = parse("{\"entities\": [{\"name\": \"hall\", \"shape\": \"sphere\", \"radius\": 5,"
                  " \"trigger\": {}}]}");
}

static void tear_down(void)
{
    static const char *const files[] = {"tripline.db", "tripline.mark", ""};
    for (size_t i = 0; i < TL_COUNT(files); i++) {
        char path[64];
        snprintf(path, sizeof path, "%s/%s", folder, files[i]);
        (void)remove(path);
    }
    tl_arena_destroy(arena);
}

START_TEST(those_inside_get_their_exits_and_the_next_find_a_new_room)
{
    start(1 + _i % 2, _i / 2);
    client *old = connect_with("[" BACKEND ", " SPAWN "]");
    client *ann = connect_with("{\"op\": \"hello\", \"room\": \"match\", \"pos\": [0, 0, 0]}");
    wait_for(ann, "\"object\":\"player-1\"");
    delete_room("match");
    ck_assert(ann->closed && old->closed);
    ck_assert_ptr_nonnull(strstr(wait_for(ann, "\"exit\""), "the room was deleted"));

    client *new = connect_with(BACKEND);
    ck_assert(!has_crate(new));
    ck_assert_int_ne(strncmp(received(old, "incarnation"), received(new, "incarnation"), 30), 0);
    stop();
}
END_TEST

START_TEST(deleting_an_unloaded_room_is_permanent_and_spares_others)
{
    start(2, true);
    wait_for(connect_with("[" BACKEND ", " SPAWN "]"), "spawned");
    stop();

    start(2, true);
    delete_room("never-made");
    delete_room(TL_MAIN_ROOM);
    ck_assert(has_crate(connect_with(BACKEND)));
    stop();

    start(2, true);
    delete_room("match");
    stop();

    start(2, true);
    ck_assert(!has_crate(connect_with(BACKEND)));
    stop();
}
END_TEST

START_TEST(hellos_and_deletions_keep_their_order_while_the_room_opens)
{
    start(1 + _i, true);
    client *before = connect_with("[" BACKEND ", " SPAWN "]");
    bool deleted = false;
    ck_assert_int_eq(tl_frontend_delete_room(frontend, "match", on_deleted, &deleted, NULL), TL_OK);
    client *after = connect_with(BACKEND);
    ck_assert(!has_crate(after));
    ck_assert(deleted && before->closed && !after->closed);
    ck_assert_ptr_nonnull(received(before, "spawned"));
    stop();
}
END_TEST

START_TEST(a_stop_answers_those_who_wait_for_a_room)
{
    start(1 + _i, true);
    client *waiting = connect_with(BACKEND);
    stop();
    ck_assert(waiting->closed && received(waiting, "the server is closing"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, those_inside_get_their_exits_and_the_next_find_a_new_room, 0, 4);
    tcase_add_test(tests, deleting_an_unloaded_room_is_permanent_and_spares_others);
    tcase_add_loop_test(tests, hellos_and_deletions_keep_their_order_while_the_room_opens, 0, 2);
    tcase_add_loop_test(tests, a_stop_answers_those_who_wait_for_a_room, 0, 2);
}
