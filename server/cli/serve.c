/* tripline serve: starts the server, runs the main loop until a signal, and shuts down in order. */
#include "cli/subcommands.h"

#include "agones/agones.h"
#include "api/http/http.h"
#include "api/nats/nats_api.h"
#include "cli/reloader.h"
#include "cluster/cluster.h"
#include "cmdline/cli.h"
#include "common/log.h"
#include "common/loop.h"
#include "common/world_loader.h"
#include "frontend/directory.h"
#include "frontend/frontend.h"
#include "room/thread_pool.h"
#include "storage/sqlite/sqlite_store.h"
#include "transport/udp/udp.h"
#include "webhook/webhook.h"
#include <signal.h>
#include <sodium.h>
#include <stdio.h>

enum { CLOSING_CHECK_MS = 5 };
#define MAX_CLOSING_TIME TL_SECOND /* for clients to receive their last packets */

typedef struct server {
    tl_config config;
    tl_address address, http_address;
    tl_world_def world_def; /* of every room, until a reload */
    tl_loaded_level level;  /* what `world_def` points at, until the reloader takes it over */
    uv_loop_t loop;
    uv_signal_t interrupt, terminate, hangup;
    tl_secrets *secrets;
    tl_access *access;   /* NULL without a secret */
    tl_storage *storage; /* NULL without --data or --nats */
    tl_cluster *cluster; /* NULL without --nats; it owns the storage */
    tl_frontend *frontend;
    tl_server_keys *keys;
    tl_udp *udp;
    tl_tcp_server *tcp; /* NULL without --http */
    tl_http http;
    tl_webhook *webhook;   /* NULL without --webhook */
    tl_nats_api *nats_api; /* NULL without --nats */
    tl_reloader *reloader;
    tl_agones *agones; /* NULL outside Agones */
    uv_timer_t closing_timer;
    uint64_t closing_due;
} server;

static int parse_listen_address(const tl_config *config, const char *flag, const char *text,
                                tl_address *out)
{
    static const tl_cli cli = {.program = "tripline serve"};
    tl_endpoint endpoint;
    if (!tl_endpoint_parse(text, &endpoint))
        return tl_cli_usage_error(&cli,
                                  "%s %s must be " TL_ENDPOINT_FORM ", with a port from 0 to 65535",
                                  flag, tl_quote(text).text);
    tl_resolved found = tl_resolve(&endpoint);
    if (found.count == 0) {
        tl_log(TL_LOG_ERROR, "cannot listen: no address is known for %s",
               tl_quote(endpoint.host).text);
        return TL_EXIT_FAILED;
    }
    *out = found.addresses[0];
    if (!tl_address_is_loopback(out) && !tl_config_has_secret(config) && !config->insecure) {
        tl_log(TL_LOG_ERROR,
               "refusing to listen on %s, which is not loopback: anyone who reaches it could join "
               "as a backend; give a --secret-file, or --insecure to allow that",
               tl_address_format(out).text);
        return TL_EXIT_FAILED;
    }
    return TL_EXIT_OK;
}

static void stop_if_clients_are_closed(uv_timer_t *timer)
{
    server *self = timer->data;
    bool is_busy = tl_udp_is_busy(self->udp) || (self->tcp && tl_tcp_is_busy(self->tcp));
    if (!is_busy || tl_now() >= self->closing_due)
        uv_stop(&self->loop);
}

static void on_rooms_closed(void *context)
{
    server *self = context;
    if (self->tcp)
        tl_tcp_stop_accepting(self->tcp);
    self->closing_due = tl_now() + MAX_CLOSING_TIME;
    tl_repeat_every(&self->loop, &self->closing_timer, CLOSING_CHECK_MS, stop_if_clients_are_closed,
                    self);
}

static void close_rooms(void *context)
{
    server *self = context;
    tl_frontend_stop(self->frontend, on_rooms_closed, self);
}

static void reload_files(server *self)
{
    if (tl_secrets_reload(self->secrets)) {
        tl_token_secrets secrets = tl_secrets_for_tokens(self->secrets);
        tl_server_keys_set_secrets(self->keys, &secrets);
    }
    tl_server_keys_reload_certificate(self->keys);
    tl_reloader_request(self->reloader);
}

static void on_signal(uv_signal_t *handle, int number)
{
    server *self = handle->data;
    if (number == SIGHUP) {
        reload_files(self);
        return;
    }
    tl_agones_cancel_ready(self->agones);
    tl_reloader_stop(self->reloader);
    /* Requests over NATS are drained first, or their callers would not learn their outcome. */
    if (self->nats_api)
        tl_nats_api_drain(self->nats_api, close_rooms, self);
    else
        close_rooms(self);
}

static void catch_signal(server *self, uv_signal_t *handle, int number)
{
    tl_uv_require(uv_signal_init(&self->loop, handle), "catch signals");
    handle->data = self;
    uv_signal_start(handle, on_signal, number);
}

static bool join_cluster(server *self)
{
    tl_endpoint_text udp = tl_address_format(&self->address);
    tl_endpoint_text http = tl_address_format(&self->http_address);
    self->cluster = tl_cluster_join(&(tl_cluster_setup){
        &self->config, &self->loop, self->world_def.level, udp.text, self->tcp ? http.text : NULL});
    self->storage = self->cluster ? self->cluster->storage : NULL;
    return self->cluster;
}

/* Storage is opened last, so that a server that cannot start leaves the stored data untouched. */
static bool open_ports_and_storage(server *self)
{
    const tl_config *config = &self->config;
    tl_token_secrets secrets = tl_secrets_for_tokens(self->secrets);
    if (!(self->keys = tl_server_keys_load(config, &secrets)) ||
        !(self->udp = tl_udp_bind(config, &self->address)))
        return false;
    if (config->http &&
        !(self->tcp = tl_tcp_bind(&self->loop, config, self->keys, &self->http_address)))
        return false;
    if (config->webhook && !(self->webhook = tl_webhook_create(config, self->secrets)))
        return false;
    if (config->nats)
        return join_cluster(self);
    if (config->data)
        self->storage =
            tl_storage_open_folder(config, &self->world_def, TL_MAIN_ROOM, self->access);
    return !config->data || self->storage;
}

static void serve(server *self, tl_world *main_world)
{
    if (self->cluster) { /* no node opens `main` until a client asks for it */
        tl_world_destroy(main_world);
        main_world = NULL;
    }
    if (self->webhook)
        tl_webhook_start(self->webhook, self->storage);
    tl_room_services services = {&self->config, self->access, self->storage, self->webhook,
                                 &self->world_def};
    self->frontend = tl_frontend_create(&self->loop, services, main_world, self->cluster);
    tl_udp_serve(self->udp, &self->loop, self->frontend, self->keys);
    if (self->tcp)
        tl_http_serve(&self->http, self->tcp, self->frontend, self->storage);
    if (self->cluster)
        self->nats_api = tl_nats_api_start(&self->loop, self->frontend);
    self->reloader = tl_reloader_start(&self->loop, self->frontend, &self->config, self->level);
    self->level = (tl_loaded_level){0};
    catch_signal(self, &self->interrupt, SIGINT);
    catch_signal(self, &self->terminate, SIGTERM);
    catch_signal(self, &self->hangup, SIGHUP);

    printf("ready udp=%s%s%s\n", tl_address_format(&self->address).text, self->tcp ? " http=" : "",
           self->tcp ? tl_address_format(&self->http_address).text : "");
    fflush(stdout);
    tl_agones_start(self->agones, &self->loop);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    tl_udp_stop(self->udp);
    tl_frontend_join_workers(self->frontend);
}

static int run(server *self, tl_world *main_world)
{
    tl_uv_require(uv_loop_init(&self->loop), "make an event loop");
    bool started = tl_agones_create(&self->config, &self->agones) && open_ports_and_storage(self);
    if (started)
        serve(self, main_world);
    else
        tl_world_destroy(main_world);

    tl_nats_api_close(self->nats_api);
    tl_cluster_close(self->cluster);
    tl_tcp_close(self->tcp);
    tl_loop_close(&self->loop);
    tl_nats_api_destroy(self->nats_api);
    tl_tcp_destroy(self->tcp);
    tl_udp_destroy(self->udp);
    tl_server_keys_destroy(self->keys);
    if (started) {
        tl_frontend_destroy(self->frontend);
        tl_reloader_destroy(self->reloader);
    }
    tl_webhook_destroy(self->webhook);
    bool all_stored = self->cluster ? tl_cluster_destroy(self->cluster)
                                    : !self->storage || tl_storage_close(self->storage);
    tl_agones_destroy(self->agones);
    return started && all_stored ? TL_EXIT_OK : TL_EXIT_FAILED;
}

int tl_serve_main(int argc, char **argv)
{
    server self = {0};
    int exit_status = TL_EXIT_OK;
    if (!tl_config_parse(&self.config, argc, argv, &exit_status))
        return exit_status;
    if (sodium_init() < 0) {
        tl_log(TL_LOG_ERROR, "cannot start libsodium");
        return TL_EXIT_FAILED;
    }
    exit_status = parse_listen_address(&self.config, "--listen", self.config.listen, &self.address);
    if (exit_status == TL_EXIT_OK && self.config.http)
        exit_status =
            parse_listen_address(&self.config, "--http", self.config.http, &self.http_address);
    if (exit_status != TL_EXIT_OK)
        return exit_status;

    self.secrets = tl_secrets_load(&self.config);
    if (!self.secrets)
        return TL_EXIT_FAILED;
    self.access = tl_access_create(&self.config, self.secrets);

    tl_thread_pool *thread_pool = tl_thread_pool_start(self.config.threads);
    self.world_def = (tl_world_def){.workers = tl_thread_pool_workers(thread_pool),
                                    .host_checks_speed = true,
                                    .log = tl_log_debug_line,
                                    .limits = &self.config.limits};
    tl_world_source file = {.path = self.config.world_path};
    tl_world *main_world = tl_load_world(file, &self.world_def, &self.level);
    exit_status = main_world ? run(&self, main_world) : TL_EXIT_FAILED;

    tl_thread_pool_stop(thread_pool);
    tl_access_destroy(self.access);
    tl_secrets_destroy(self.secrets);
    tl_loaded_level_release(&self.level);
    return exit_status;
}
