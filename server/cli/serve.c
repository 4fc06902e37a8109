/* `tripline serve`: loads the world, takes the port, and runs until a signal. */
#include "cli/subcommands.h"

#include "cli/cli.h"
#include "cli/load.h"
#include "cli/reloader.h"
#include "common/log.h"
#include "common/loop.h"
#include "gate/directory.h"
#include "gate/gate.h"
#include "rooms/crew.h"
#include "storage/storage.h"
#include "transport/udp.h"
#include <signal.h>
#include <sodium.h>
#include <stdio.h>

typedef struct server {
    tl_config config;
    ENetAddress address;
    tl_world_def world_def; /* of every room, until a reload */
    tl_arena *arena;        /* holds its level, and passes to the reloader */
    uv_loop_t loop;
    uv_signal_t interrupt, terminate, hangup;
    tl_access *access;   /* NULL without a secret */
    tl_storage *storage; /* NULL without --data */
    tl_gate *gate;
    tl_udp *udp;
    tl_reloader *reloader;
} server;

static int choose_address(server *self)
{
    static const tl_cli cli = {.program = "tripline serve"};
    tl_error why;
    tl_status status = tl_address_parse(self->config.listen, &self->address, &why);
    if (status == TL_ERR_BAD_VALUE)
        return tl_cli_usage_error(&cli, "--listen %s", why.message);
    if (status != TL_OK) {
        tl_log("cannot listen: %s", why.message);
        return TL_EXIT_FAILED;
    }
    if (!tl_address_is_loopback(self->address) && !self->config.secret_path &&
        !self->config.insecure) {
        tl_log("refusing to listen on %s, which is not loopback: anyone who reaches it could join "
               "as a backend; give a --secret-file, or --insecure to allow that",
               tl_address_format(self->address).text);
        return TL_EXIT_FAILED;
    }
    return TL_EXIT_OK;
}

static void on_links_closed(void *context)
{
    server *self = context;
    uv_stop(&self->loop);
}

static void on_rooms_closed(void *context)
{
    server *self = context;
    tl_udp_finish(self->udp, on_links_closed, self);
}

static void on_signal(uv_signal_t *handle, int number)
{
    server *self = handle->data;
    if (number == SIGHUP) {
        tl_reloader_request(self->reloader);
        return;
    }
    tl_reloader_stop(self->reloader);
    tl_gate_stop(self->gate, on_rooms_closed, self);
}

static void catch_signal(server *self, uv_signal_t *handle, int number)
{
    tl_uv_require(uv_signal_init(&self->loop, handle), "catch signals");
    handle->data = self;
    uv_signal_start(handle, on_signal, number);
}

/* The port comes first, so that a server that cannot have it leaves the folder as it is. */
static bool take_port_and_folder(server *self)
{
    tl_error why;
    if (tl_udp_bind(&self->address, self->config.max_clients, &self->udp, &why) != TL_OK) {
        tl_log("%s", why.message);
        return false;
    }
    if (!self->config.data)
        return true;
    self->storage = tl_storage_open(&self->config, &self->world_def, TL_MAIN_ROOM, self->access);
    if (!self->storage)
        tl_udp_destroy(self->udp);
    return self->storage;
}

static int run(server *self, tl_world *first_world)
{
    if (!take_port_and_folder(self)) {
        tl_world_destroy(first_world);
        return TL_EXIT_FAILED;
    }
    tl_uv_require(uv_loop_init(&self->loop), "make an event loop");
    self->gate =
        tl_gate_create(&self->loop, &(tl_gate_setup){&self->config, self->access, self->storage,
                                                     &self->world_def, first_world});
    tl_udp_serve(self->udp, &self->loop, self->gate);
    self->reloader = tl_reloader_start(&self->loop, self->gate, &self->config, self->arena,
                                       self->world_def.level);
    self->arena = NULL;
    catch_signal(self, &self->interrupt, SIGINT);
    catch_signal(self, &self->terminate, SIGTERM);
    catch_signal(self, &self->hangup, SIGHUP);

    printf("ready udp=%s\n", tl_address_format(self->address).text);
    fflush(stdout);
    uv_run(&self->loop, UV_RUN_DEFAULT);

    tl_gate_join(self->gate);
    tl_loop_close(&self->loop);
    tl_udp_destroy(self->udp);
    tl_gate_destroy(self->gate);
    tl_reloader_destroy(self->reloader);
    return !self->storage || tl_storage_close(self->storage) ? TL_EXIT_OK : TL_EXIT_FAILED;
}

int tl_serve_main(int argc, char **argv)
{
    server self = {0};
    int exit_status = TL_EXIT_OK;
    if (!tl_config_parse(&self.config, argc, argv, &exit_status))
        return exit_status;
    if (sodium_init() < 0) {
        tl_log("cannot start libsodium");
        return TL_EXIT_FAILED;
    }
    tl_udp_initialise();
    exit_status = choose_address(&self);
    if (exit_status != TL_EXIT_OK)
        return exit_status;

    if (self.config.secret_path) {
        self.access = tl_access_create(self.config.secret_path, self.config.max_tokens);
        if (!self.access)
            return TL_EXIT_FAILED;
    }

    self.arena = tl_arena_create(&tl_vital_memory);
    tl_crew *crew = tl_crew_start(self.config.threads);
    self.world_def = (tl_world_def){
        .workers = tl_crew_workers(crew), .log = tl_log_debug_line, .limits = &self.config.limits};
    tl_world *first_world = tl_load_world(self.config.world_path, self.arena, &self.world_def);
    exit_status = first_world ? run(&self, first_world) : TL_EXIT_FAILED;

    tl_crew_stop(crew);
    tl_access_destroy(self.access);
    tl_arena_destroy(self.arena);
    enet_deinitialize();
    return exit_status;
}
