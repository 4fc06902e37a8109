/* Plays a scene on `tripline serve --threads 1`, as a game server would: one `moves` in each tick,
 * with all the names and float32 positions, and every event received. */
#include "bench/engine.h"
#include "bench/server/process.h"
#include "bench/server/wire.h"

typedef struct bench_backend {
    const bench_scene *scene;
    bench_process server;
    ENetHost *host;
    ENetPeer *peer;
    tl_arena *arena, *inbox;
    tl_value moves; /* it borrows the scene's positions */
} bench_backend;

static ENetEvent await(bench_backend *self, ENetEventType type)
{
    ENetEvent event;
    if (enet_host_service(self->host, &event, BENCH_TIMEOUT_MS) <= 0 || event.type != type)
        bench_fail("the backend", "the server did not answer");
    return event;
}

/* The `ok` comes at the end of the server's tick, so the server sets the rate. */
static bench_counts tick(void *state)
{
    bench_backend *self = state;
    bench_counts counts = {0};
    bench_send(self->peer, BENCH_COMMANDS, &self->moves);
    for (bool answered = false; !answered;) {
        tl_value events = bench_receive(self->inbox, await(self, ENET_EVENT_TYPE_RECEIVE).packet);
        for (const tl_value *event = events.items; event < events.items + events.size; event++) {
            counts.events += tl_get(event, "seq") != NULL;
            counts.enters += bench_is(event, "enter");
            counts.focuses += bench_is(event, "focus");
            answered |= bench_is(event, "ok");
        }
    }
    enet_host_flush(self->host);
    return counts;
}

static tl_value moves_of(const bench_scene *scene, tl_arena *arena)
{
    tl_value moves = bench_command(arena, "moves"), names = tl_list();
    for (uint32_t i = 0; i < scene->movers; i++) {
        bench_name name = bench_scene_name(scene, scene->first_mover + i);
        tl_value text = tl_text(name.text);
        tl_list_add(arena, &names, tl_value_copy(arena, &text));
    }
    tl_map_add(arena, &moves, "entities", names);
    tl_map_add(arena, &moves, "pos",
               (tl_value){TL_BYTES, scene->movers * sizeof *scene->positions,
                          .bytes = (const uint8_t *)scene->positions[scene->first_mover]});
    if (bench_scene_has(scene, BENCH_YAW))
        tl_map_add(arena, &moves, "yaw",
                   (tl_value){TL_BYTES, scene->movers * sizeof *scene->headings,
                              .bytes = (const uint8_t *)scene->headings});
    tl_map_add(arena, &moves, "ref", tl_int(1));
    return moves;
}

static void *create(const bench_scene *scene, uint32_t lanes)
{
    bench_backend *self = bench_alloc(1, sizeof *self);
    bench_world_file world = bench_world_file_write(scene, scene->count, NULL);
    *self = (bench_backend){.scene = scene,
                            .server = bench_serve(&world, 1, lanes),
                            .host = bench_client_host(1),
                            .arena = bench_arena(),
                            .inbox = bench_arena()};
    fclose(world.file);
    self->moves = moves_of(scene, self->arena);
    self->peer = enet_host_connect(self->host, &self->server.address, BENCH_CHANNELS, 0);
    await(self, ENET_EVENT_TYPE_CONNECT);
    tl_value hello = bench_command(self->arena, "hello");
    tl_map_add(self->arena, &hello, "role", tl_text("backend"));
    bench_send(self->peer, BENCH_COMMANDS, &hello);
    tick(self);
    return self;
}

static double cpu_ms(void *state)
{
    const bench_backend *self = state;
    return bench_cpu_ms(&self->server);
}

static void destroy(void *state)
{
    bench_backend *self = state;
    bench_stop(&self->server);
    enet_host_destroy(self->host);
    tl_arena_destroy(self->arena);
    tl_arena_destroy(self->inbox);
    free(self);
}

const bench_engine bench_served = {"server", create, tick, .destroy = destroy, .cpu_ms = cpu_ms};
