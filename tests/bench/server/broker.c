#include "bench/server/broker.h"

#include "bench/server/wire.h"
#include <errno.h>
#include <nats/nats.h>
#include <string.h>
#include <unistd.h>

enum { TRIAL_MESSAGES = 2000, TRIAL_RATE = 2000, RETRY_MS = 50, STARTS = 4 };

typedef struct bench_urls {
    char text[128];
} bench_urls;

struct bench_broker {
    bench_process servers[BENCH_MAX_NATS]; /* each is named by its index */
    uint32_t count;
    bench_urls urls;
    natsConnection *connection;
    jsCtx *jetstream;
};

static void check(natsStatus status, const char *what)
{
    if (status != NATS_OK)
        bench_fail(what, natsStatus_GetText(status));
}

static void find_free_ports(uint16_t *ports, size_t count)
{
    ENetSocket holders[2 * BENCH_MAX_NATS];
    for (size_t i = 0; i < count; i++) {
        ENetAddress address = {.host = ENET_HOST_TO_NET_32(INADDR_LOOPBACK)};
        holders[i] = enet_socket_create(ENET_SOCKET_TYPE_STREAM);
        if (enet_socket_bind(holders[i], &address) != 0 ||
            enet_socket_get_address(holders[i], &address) != 0)
            bench_fail("finding a port", strerror(errno));
        ports[i] = address.port;
    }
    for (size_t i = 0; i < count; i++)
        enet_socket_destroy(holders[i]);
}

static bench_urls urls_of(const uint16_t *ports, size_t count)
{
    bench_urls urls = {""};
    for (size_t i = 0, used = 0; i < count; i++)
        used += (size_t)snprintf(urls.text + used, sizeof urls.text - used, "%snats://127.0.0.1:%u",
                                 i ? "," : "", ports[i]);
    return urls;
}

static bench_process start_server(uint32_t index, uint32_t count, uint16_t port,
                                  const uint16_t *route_ports, bool syncs_always)
{
    bench_folder folder = bench_folder_create();
    char config[sizeof folder.path + sizeof "/nats.conf"];
    snprintf(config, sizeof config, "%s/nats.conf", folder.path);
    FILE *file = fopen(config, "w");
    if (!file ||
        fprintf(file, "jetstream { sync_interval: %s }\n", syncs_always ? "always" : "\"2m\"") <
            0 ||
        fclose(file) != 0)
        bench_fail(config, strerror(errno));
    char log[sizeof folder.path + sizeof "/log"];
    snprintf(log, sizeof log, "%s/log", folder.path);
    bench_name name = bench_number(index), port_text = bench_number(port);
    bench_urls own = urls_of(&route_ports[index], 1), all = urls_of(route_ports, count);
    bench_process server = bench_start_installed((const char *[]){"nats-server",
                                                                  "-c",
                                                                  config,
                                                                  "--addr",
                                                                  "127.0.0.1",
                                                                  "--port",
                                                                  port_text.text,
                                                                  "--name",
                                                                  name.text,
                                                                  "--store_dir",
                                                                  folder.path,
                                                                  "--log",
                                                                  log,
                                                                  count > 1 ? "--cluster" : NULL,
                                                                  own.text,
                                                                  "--routes",
                                                                  all.text,
                                                                  "--cluster_name",
                                                                  "bench",
                                                                  NULL});
    server.folder = folder;
    return server;
}

static natsStatus try_connecting(bench_broker *self, const char *url)
{
    return natsConnection_ConnectTo(&self->connection, url);
}

/* It succeeds once all servers have found each other. */
static natsStatus try_adding_stream(bench_broker *self, const char *name)
{
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = name;
    config.Replicas = self->count;
    return js_AddStream(NULL, self->jetstream, &config, &(jsOptions){.Wait = 1000}, NULL);
}

static natsStatus retry(bench_broker *self, natsStatus (*attempt)(bench_broker *, const char *),
                        const char *argument)
{
    double deadline = bench_now_ms() + (double)BENCH_TIMEOUT_MS / STARTS;
    natsStatus status;
    while ((status = attempt(self, argument)) != NATS_OK && bench_now_ms() < deadline)
        bench_sleep_until(bench_now_ms() + RETRY_MS);
    return status;
}

static natsStatus try_starting(bench_broker *self, uint32_t servers, bool syncs_always)
{
    uint16_t ports[2 * BENCH_MAX_NATS] = {0};
    find_free_ports(ports, 2 * (size_t)servers);
    self->count = servers;
    self->urls = urls_of(ports, servers);
    for (uint32_t i = 0; i < servers; i++)
        self->servers[i] = start_server(i, servers, ports[i], ports + servers, syncs_always);
    check(retry(self, try_connecting, self->urls.text), "starting nats-server");
    check(natsConnection_JetStream(&self->jetstream, self->connection, NULL), "JetStream");
    return retry(self, try_adding_stream, "trial");
}

/* Now and then a new cluster of NATS 2.10 leaves a server out of JetStream for good. */
bench_broker *bench_broker_start(uint32_t servers, bool syncs_always)
{
    for (int start = 1;; start++) {
        bench_broker *self = bench_alloc(1, sizeof *self);
        natsStatus status = try_starting(self, servers, syncs_always);
        if (status == NATS_OK)
            return self;
        bench_broker_stop(self);
        if (start == STARTS)
            check(status, "starting nats-server");
    }
}

void bench_broker_stop(bench_broker *self)
{
    jsCtx_Destroy(self->jetstream);
    natsConnection_Destroy(self->connection);
    for (uint32_t i = 0; i < self->count; i++)
        bench_stop(&self->servers[i]);
    free(self);
}

const char *bench_broker_urls(const bench_broker *self)
{
    return self->urls.text;
}

bench_traffic bench_broker_traffic(bench_broker *self, const char *stream)
{
    jsStreamInfo *info;
    check(js_GetStreamInfo(&info, self->jetstream, stream, NULL, NULL), stream);
    if (info->Config->Replicas != self->count)
        bench_fail(stream, "it is not on every server");
    bench_traffic traffic = {.messages = (double)info->State.LastSeq,
                             .bytes = (double)info->State.Bytes};
    const char *leader = info->Cluster && info->Cluster->Leader ? info->Cluster->Leader : "0";
    for (uint32_t i = 0; i < self->count; i++) {
        double cpu_ms = bench_cpu_ms(&self->servers[i]);
        traffic.cpu_ms += cpu_ms;
        if (strcmp(leader, bench_number(i).text) == 0)
            traffic.leader_cpu_ms = cpu_ms;
    }
    jsStreamInfo_Destroy(info);
    return traffic;
}

double bench_broker_message_us(bench_broker *self, uint32_t bytes)
{
    void *data = bench_alloc(bytes, 1);
    bench_traffic before = bench_broker_traffic(self, "trial");
    double began = bench_now_ms();
    for (uint32_t i = 0; i < TRIAL_MESSAGES; i++) {
        bench_sleep_until(began + 1000.0 * i / TRIAL_RATE);
        check(js_PublishAsync(self->jetstream, "trial", data, (int)bytes, NULL), "publishing");
    }
    check(js_PublishAsyncComplete(self->jetstream, &(jsPubOptions){.MaxWait = BENCH_TIMEOUT_MS}),
          "publishing");
    bench_traffic after = bench_broker_traffic(self, "trial");
    free(data);
    return 1000 * (after.leader_cpu_ms - before.leader_cpu_ms) / (after.messages - before.messages);
}
