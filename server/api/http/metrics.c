/* GET /healthz and GET /metrics. No metric has a label for the room, because the number of room
 * names is unbounded. */
#include "api/http/exchange.h"

#include "common/packets.h"
#include "storage/jetstream/jetstream.h"
#include "webhook/webhook.h"
#include <inttypes.h>

void tl_http_serve_health(tl_http_exchange *self)
{
    const tl_http *http = self->http;
    tl_value health = TL_MAP_OF(self->arena, {"status", tl_text("ok")});
    if (http->frontend->ownership)
        tl_map_add(self->arena, &health, "node", tl_text(http->config->node));
    if (http->frontend->stopped)
        tl_http_reject_as(self, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    else if (tl_storage_is_stalled(http->storage))
        tl_http_reject_as(self, TL_ERR_STORAGE, "rooms are paused, because nothing can be stored");
    else
        tl_http_respond_json(self, 200, &health);
}

static void write_header(tl_buffer *out, const char *name, const char *type, const char *help)
{
    tl_buffer_printf(out, "# HELP tripline_%s %s\n# TYPE tripline_%s %s\n", name, help, name, type);
}

static void write_metric(tl_buffer *out, const char *name, double value, const char *help)
{
    write_header(out, name, strstr(name, "_total") ? "counter" : "gauge", help);
    tl_buffer_printf(out, "tripline_%s %.17g\n", name, value);
}

static void write_sample(tl_buffer *out, const char *name, const char *label, const char *text,
                         uint64_t value)
{
    tl_buffer_printf(out, "tripline_%s{%s=\"%s\"} %" PRIu64 "\n", name, label, text, value);
}

static double seconds(uint64_t nanoseconds)
{
    return (double)nanoseconds / TL_SECOND;
}

/* Sums the gauge at this offset in tl_worker_gauges over all room workers. */
static uint64_t sum_at(const tl_frontend *frontend, size_t offset)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < frontend->config->threads; i++)
        sum += tl_gauge_get(
            (const tl_gauge *)((const char *)tl_room_worker_gauges(frontend->workers[i]) + offset));
    return sum;
}

#define SUM(frontend, field) sum_at(frontend, offsetof(tl_worker_gauges, field))

static void write_ticks(tl_buffer *out, const tl_frontend *frontend)
{
    write_header(out, "tick_seconds", "histogram", "How long one room's tick took.");
    uint64_t count = 0;
    for (int bucket = 0; bucket < TL_TICK_BUCKETS; bucket++) {
        char end[32] = "+Inf";
        if (bucket < TL_TICK_BUCKETS - 1)
            snprintf(end, sizeof end, "%g", seconds(tl_tick_bucket_end(bucket)));
        count +=
            sum_at(frontend, offsetof(tl_worker_gauges, ticks) + (size_t)bucket * sizeof(tl_gauge));
        write_sample(out, "tick_seconds_bucket", "le", end, count);
    }
    tl_buffer_printf(out,
                     "tripline_tick_seconds_sum %.9f\ntripline_tick_seconds_count %" PRIu64 "\n",
                     seconds(SUM(frontend, tick_time)), count);
    write_metric(out, "tick_overruns_total", (double)SUM(frontend, overruns),
                 "Ticks that began a whole period late, or more.");
    write_metric(out, "events_total", (double)SUM(frontend, events),
                 "Events that rooms have numbered.");
}

static void write_population(tl_buffer *out, const tl_http *http)
{
    const tl_frontend *frontend = http->frontend;
    uint64_t rooms = 0, players = 0, backends = 0;
    for (size_t i = 0; i < frontend->directory.by_number.count; i++) {
        rooms += tl_gauge_get(&frontend->room_gauges[i].open);
        players += tl_gauge_get(&frontend->room_gauges[i].players);
        backends += tl_gauge_get(&frontend->room_gauges[i].backends);
    }
    write_metric(out, "rooms", (double)rooms, "Rooms that are open.");
    write_metric(out, "players", (double)players, "Players and observers in rooms.");
    write_metric(out, "backends", (double)backends, "Backends in rooms, HTTP requests among them.");
    write_metric(out, "clients", (double)(frontend->slots.count - frontend->free_slots.count),
                 "Connections that count towards --max-clients.");
    write_metric(out, "http_connections", (double)http->server->connections.count,
                 "TCP connections, WebSockets among them.");
    write_metric(out, "websockets", (double)http->server->websocket_count,
                 "WebSockets that are open.");
}

static void write_queues(tl_buffer *out, const tl_frontend *frontend)
{
    uint64_t to_rooms = 0, to_clients = 0;
    for (uint32_t i = 0; i < frontend->config->threads; i++) {
        const tl_mailbox *inbox = tl_room_worker_inbox(frontend->workers[i]);
        to_rooms += inbox->written - tl_mailbox_bytes_read(inbox);
    }
    TL_EACH (slot, frontend->slots)
        to_clients += slot->connection ? slot->connection->backlog : 0;
    write_header(out, "queue_bytes", "gauge", "Bytes that wait for a room, the disk or a client.");
    write_sample(out, "queue_bytes", "queue", "rooms", to_rooms);
    write_sample(out, "queue_bytes", "queue", "disk", SUM(frontend, held_bytes));
    write_sample(out, "queue_bytes", "queue", "clients", to_clients);
}

static void write_refusals(tl_buffer *out, const tl_http *http)
{
    write_header(out, "refusals_total", "counter", "Clients that were turned away or cut off.");
    for (int code = TL_ERR_MEMORY; code < TL_STATUS_COUNT; code++)
        if (http->frontend->refusals[code] > 0 || code == TL_ERR_FULL || code == TL_ERR_LIMIT ||
            code == TL_ERR_SLOW || code == TL_ERR_TIMEOUT || code == TL_ERR_UNAUTHORIZED)
            write_sample(out, "refusals_total", "code", tl_status_name((tl_status)code),
                         http->frontend->refusals[code]);
    write_header(out, "http_answers_total", "counter", "Answers to HTTP requests.");
    write_sample(out, "http_answers_total", "status", "2xx", http->response_counts[2]);
    if (http->frontend->ownership)
        write_sample(out, "http_answers_total", "status", "3xx", http->response_counts[3]);
    write_sample(out, "http_answers_total", "status", "4xx", http->response_counts[4]);
    write_sample(out, "http_answers_total", "status", "5xx", http->response_counts[5]);
}

static void write_storage(tl_buffer *out, const tl_storage *storage)
{
    tl_write_progress progress =
        storage ? tl_journal_writer_progress(storage->writer) : (tl_write_progress){0};
    write_metric(out, "storage_lag_seconds", seconds(progress.lag),
                 "How long the oldest entry that is not yet stored has waited.");
    write_metric(out, "storage_paused", progress.stalled,
                 "1 while rooms are paused for the disk, or NATS.");
}

static void write_webhook(tl_buffer *out, tl_webhook *webhook)
{
    tl_webhook_stats now = webhook ? tl_webhook_get_stats(webhook) : (tl_webhook_stats){0};
    write_metric(out, "webhook_lag_seconds", seconds(now.lag),
                 "How long the oldest event that is not delivered has waited.");
    write_metric(out, "webhook_queue_bytes", (double)now.bytes,
                 "Bytes of events that wait for the webhook.");
    write_metric(out, "webhook_events_total", (double)now.delivered,
                 "Events delivered to the webhook.");
    write_metric(out, "webhook_failures_total", (double)now.failures, "Posts that have failed.");
    write_metric(out, "webhook_gaps_total", (double)now.gaps, "Gaps reported to the webhook.");
}

static void write_cluster(tl_buffer *out, const tl_room_ownership *ownership)
{
    tl_cluster *cluster = ownership->cluster;
    tl_membership_status membership = tl_membership_get_status(cluster->membership);
    write_metric(out, "cluster_nodes", tl_peers_summarize(cluster->peers).nodes,
                 "Nodes that have a lease, as far as this one knows.");
    write_metric(out, "cluster_world_differs", !membership.world_matches,
                 "1 while this node takes no rooms, because the cluster has another world file.");
    write_metric(out, "cluster_unpublished_bytes",
                 (double)tl_jetstream_unpublished_bytes(cluster->storage->store),
                 "Bytes of stored events that wait for the event stream.");
}

void tl_http_serve_metrics(tl_http_exchange *self)
{
    const tl_http *http = self->http;
    write_ticks(&self->out, http->frontend);
    write_population(&self->out, http);
    write_queues(&self->out, http->frontend);
    write_refusals(&self->out, http);
    write_storage(&self->out, http->storage);
    write_webhook(&self->out, http->frontend->webhook);
    if (http->frontend->ownership)
        write_cluster(&self->out, http->frontend->ownership);
    tl_http_respond(self, 200, "text/plain; version=0.0.4; charset=utf-8");
}
