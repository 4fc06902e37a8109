#include "api/nats/nats_api.h"

#include "api/nats/subscriber.h"
#include "api/request/room_request.h"
#include "common/loop.h"
#include "common/packets.h"
#include "frontend/state.h"
#include <inttypes.h>
#include <sodium.h>

#define MAX_DRAIN_TIME (2 * TL_SECOND)

enum {
    MAX_HOPS = 16,
    MAX_IMMEDIATE_HOPS = 2, /* beyond this, wait a sweep for nodes to agree on the owner */
    SWEEP_MS = 100,
    DRAINING_SWEEP_MS = 10
};

typedef struct api_request api_request;
typedef void request_fn(api_request *request);

struct tl_nats_api {
    tl_frontend *frontend;
    tl_cluster *cluster;
    tl_nats_subscriber *subscriber;
    TL_ARRAY(api_request *) requests;
    tl_name_map forwarded; /* requests that await an acknowledgement, by their `ack_topic` */
    uint64_t last_ack_number;
    uv_timer_t timer;

    uint64_t drain_due;
    void (*drained)(void *context);
    void *drained_context;
    bool closed;
};

/* One request, from its arrival until it is answered or another node has acknowledged it. */
struct api_request {
    tl_room_request driver;
    tl_nats_api *api;
    size_t index; /* in `api->requests` */
    tl_incoming_message incoming;
    uint64_t due;
    /* A WAITING request joins its room at the next sweep. */
    enum { WAITING, IN_ROOM, ON_OTHER_THREAD, FORWARDED } stage;

    char room[TL_MAX_NAME + 1];

    /* Any call to NATS may block, so it runs on libuv's thread pool. */
    uv_work_t job;
    request_fn *work, *after_work;
    bool exists;
    tl_value answer;
    const char *owner;
    natsStatus forward_status;

    char ack_topic[32];
    enum { NO_ACK, ACKNOWLEDGED, UNDELIVERED } ack;
};

static void run_work(uv_work_t *job)
{
    api_request *self = job->data;
    self->work(self);
}

static void end_work(uv_work_t *job, int cancelled)
{
    (void)cancelled;
    api_request *self = job->data;
    self->after_work(self);
}

static void run_blocking(api_request *self, request_fn *work, request_fn *after)
{
    self->stage = ON_OTHER_THREAD;
    self->work = work;
    self->after_work = after;
    self->job.data = self;
    uv_queue_work(self->api->timer.loop, &self->job, run_work, end_work);
}

static void stop_awaiting_ack(api_request *self)
{
    if (self->ack_topic[0])
        tl_name_map_remove(&self->api->forwarded, self->ack_topic);
    self->ack_topic[0] = '\0';
}

static void destroy_request(api_request *self)
{
    tl_nats_api *api = self->api;
    TL_REMOVE_INDEXED(api->requests, self);
    stop_awaiting_ack(self);
    tl_frontend_on_disconnect(api->frontend, &self->driver.connection);
    tl_nats_subscriber_release(api->subscriber, &self->incoming);
    tl_arena_destroy(self->driver.arena);
    free(self);
}

static void send_answer(api_request *self)
{
    tl_incoming_message_answer(self->api->cluster->nats, &self->incoming, &self->answer);
}

static void on_answer(tl_room_request *request, tl_value answer)
{
    api_request *self = (api_request *)request;
    self->answer = tl_value_copy(request->arena, &answer);
    run_blocking(self, send_answer, destroy_request);
}

static void on_refusal(tl_room_request *request, tl_status code, const char *message)
{
    on_answer(request, tl_api_error(request->arena, code, message));
}

static natsStatus add_headers(const api_request *self, natsMsg *message)
{
    char hops[16];
    snprintf(hops, sizeof hops, "%u", self->incoming.hops + 1);
    const char *authorization = tl_nats_header(self->incoming.message, "Authorization");
    natsStatus status = natsMsgHeader_Set(message, TL_HOPS_HEADER, hops);
    if (status == NATS_OK && self->incoming.reply)
        status = natsMsgHeader_Set(message, TL_REPLY_HEADER, self->incoming.reply);
    if (status == NATS_OK && self->driver.token)
        status = natsMsgHeader_Set(message, "Authorization", authorization);
    return status;
}

static void send_to_owner(api_request *self)
{
    const tl_cluster *cluster = self->api->cluster;
    tl_nats *nats = cluster->nats;
    const natsMsg *original = self->incoming.message;
    tl_nats_subject to = tl_nats_cluster_subject(
        nats, "nodes.%s.%s", tl_nats_escape(self->owner).text, self->incoming.topic);
    tl_nats_subject back = tl_nats_cluster_subject(
        nats, "nodes.%s.%s", tl_nats_escape(cluster->config->node).text, self->ack_topic);
    natsMsg *message = NULL;
    natsStatus status = natsMsg_Create(&message, to.text, back.text, natsMsg_GetData(original),
                                       natsMsg_GetDataLength(original));
    if (status == NATS_OK)
        status = add_headers(self, message);
    if (status == NATS_OK)
        status = TL_NATS_CALL(nats, natsConnection_PublishMsg(nats->connection, message));
    natsMsg_Destroy(message);
    self->forward_status = status;
}

static void join_room(api_request *self)
{
    self->stage = IN_ROOM;
    tl_room_request_run(&self->driver);
}

static void sweep_request(api_request *self)
{
    const tl_nats_api *api = self->api;
    if (self->stage == ON_OTHER_THREAD)
        return;
    if (self->stage == FORWARDED && api->closed)
        destroy_request(self);
    else if (api->closed)
        tl_room_request_refuse(&self->driver, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    else if (tl_now() >= self->due)
        tl_room_request_refuse(
            &self->driver, TL_ERR_TIMEOUT, "the room has not answered in %g s (--http-timeout)%s",
            api->cluster->config->http_timeout,
            self->incoming.kind == TL_INCOMING_COMMANDS ? "; " TL_IN_DOUBT_MESSAGE : "");
    else if (self->stage == WAITING)
        join_room(self);
}

/* A request that reached no node starts over, because the room may have a new owner by then. */
static void settle_forwarded(api_request *self)
{
    self->stage = FORWARDED;
    if (self->forward_status == NATS_MAX_PAYLOAD) {
        tl_room_request_refuse(
            &self->driver, TL_ERR_LIMIT,
            "the request must leave room in the max_payload of NATS for its reply subject "
            "and 64 bytes");
    } else if (self->ack == UNDELIVERED || self->forward_status == NATS_INSUFFICIENT_BUFFER) {
        stop_awaiting_ack(self);
        self->stage = WAITING;
    } else if (self->ack == ACKNOWLEDGED || self->api->closed) {
        destroy_request(self);
        return;
    }
    if (self->api->closed)
        sweep_request(self);
}

static void on_redirect(tl_room_request *request, const tl_value *event)
{
    api_request *self = (api_request *)request;
    tl_nats_api *api = self->api;
    const char *node = tl_get_text(event, "node");
    if (!node || self->incoming.hops >= MAX_HOPS) {
        tl_room_request_refuse(&self->driver, TL_ERR_REDIRECT,
                               "the room's owner was not found in %d hops", MAX_HOPS);
    } else {
        self->owner = tl_arena_strdup(self->driver.arena, node);
        self->ack = NO_ACK;
        snprintf(self->ack_topic, sizeof self->ack_topic, "receipts.%" PRIx64,
                 ++api->last_ack_number);
        tl_name_map_put(&api->forwarded, self->ack_topic, self);
        run_blocking(self, send_to_owner, settle_forwarded);
    }
}

static void look_in_store(api_request *self)
{
    tl_store *store = self->api->cluster->storage->store;
    self->exists = store->methods->newest(store, self->room) != 0;
}

static void join_room_if_found(api_request *self)
{
    if (self->exists)
        join_room(self);
    else
        tl_room_request_refuse(&self->driver, TL_ERR_NOT_FOUND, "there is no room %s",
                               tl_quote(self->room).text);
}

static tl_status parse_and_authorize(api_request *self, tl_error *err)
{
    const tl_cluster *cluster = self->api->cluster;
    const char *escaped = strchr(self->incoming.topic, '.') + 1;
    if (strchr(escaped, '.') || !tl_nats_unescape(escaped, self->room))
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "the subject must end in a room's name of at most %d bytes, with =XX for "
                       "each byte but A-Z a-z 0-9 _ -",
                       TL_MAX_NAME);
    tl_status status = tl_room_request_authorize(
        &self->driver, tl_nats_header(self->incoming.message, "Authorization"), false, err);
    if (status == TL_OK)
        status = tl_room_request_check_name(&self->driver, err);
    size_t size = (size_t)natsMsg_GetDataLength(self->incoming.message);
    if (status == TL_OK && self->incoming.kind == TL_INCOMING_COMMANDS &&
        size > cluster->config->backend.packet)
        return tl_fail(err, TL_ERR_LIMIT, "a body may have %u bytes (--max-backend-packet)",
                       cluster->config->backend.packet);
    return status;
}

static bool read_commands(api_request *self)
{
    const natsMsg *message = self->incoming.message;
    size_t size = (size_t)natsMsg_GetDataLength(message);
    return tl_room_request_read_commands(&self->driver, size ? natsMsg_GetData(message) : "", size);
}

static void begin_request(tl_nats_api *api, tl_incoming_message incoming)
{
    static const tl_room_request_methods methods = {on_answer, on_refusal, on_redirect, NULL};
    api_request *self = TL_NEW(api_request, 1);
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    *self = (api_request){{.methods = &methods, api->frontend, arena, self->room},
                          api,
                          api->requests.count,
                          incoming,
                          .stage = WAITING};
    self->due = tl_now() + tl_duration(api->cluster->config->http_timeout);
    TL_PUSH(api->requests, self);
    tl_error why;
    tl_status status = parse_and_authorize(self, &why);
    if (status != TL_OK)
        tl_room_request_refuse(&self->driver, status, "%s", why.message);
    else if (incoming.kind == TL_INCOMING_STATE && incoming.hops == 0 &&
             strcmp(self->room, TL_MAIN_ROOM) != 0)
        run_blocking(self, look_in_store, join_room_if_found);
    else if ((incoming.kind == TL_INCOMING_STATE || read_commands(self)) &&
             incoming.hops <= MAX_IMMEDIATE_HOPS)
        join_room(self);
}

static void on_message(void *context, tl_incoming_message incoming)
{
    tl_nats_api *self = context;
    if (incoming.kind != TL_INCOMING_ACK) {
        begin_request(self, incoming);
        return;
    }
    api_request *request = tl_name_map_get(&self->forwarded, incoming.topic);
    if (request)
        request->ack = natsMsg_IsNoResponders(incoming.message) ? UNDELIVERED : ACKNOWLEDGED;
    if (request && request->stage == FORWARDED)
        settle_forwarded(request);
    tl_nats_subscriber_release(self->subscriber, &incoming);
}

/* Iterates backwards, because destroying a request moves the last one into its index. */
static void sweep_requests(tl_nats_api *self)
{
    for (size_t i = self->requests.count; i-- > 0;)
        sweep_request(self->requests.items[i]);
}

static void sweep(uv_timer_t *timer)
{
    tl_nats_api *self = timer->data;
    sweep_requests(self);
    void (*drained)(void *) = self->drained;
    if (drained &&
        (tl_now() >= self->drain_due || tl_nats_subscriber_is_drained(self->subscriber))) {
        self->drained = NULL;
        uv_timer_set_repeat(timer, SWEEP_MS);
        drained(self->drained_context);
    }
}

tl_nats_api *tl_nats_api_start(uv_loop_t *loop, tl_frontend *frontend)
{
    tl_cluster *cluster = frontend->ownership->cluster;
    tl_nats_api *self = TL_NEW(tl_nats_api, 1);
    *self = (tl_nats_api){frontend, .cluster = cluster};
    /* Start at random: acknowledgements for an earlier node of this name may still arrive. */
    self->last_ack_number = (uint64_t)randombytes_random() << 32;
    self->subscriber =
        tl_nats_subscriber_open(loop, cluster->nats, cluster->config, on_message, self);
    tl_repeat_every(loop, &self->timer, SWEEP_MS, sweep, self);
    return self;
}

void tl_nats_api_drain(tl_nats_api *self, void (*done)(void *context), void *context)
{
    if (self->drain_due)
        return;
    self->drain_due = tl_now() + MAX_DRAIN_TIME;
    self->drained = done;
    self->drained_context = context;
    tl_nats_subscriber_drain(self->subscriber);
    uv_timer_start(&self->timer, sweep, DRAINING_SWEEP_MS, DRAINING_SWEEP_MS);
}

void tl_nats_api_close(tl_nats_api *self)
{
    if (!self)
        return;
    self->closed = true;
    tl_nats_subscriber_close(self->subscriber);
    sweep_requests(self);
}

void tl_nats_api_destroy(tl_nats_api *self)
{
    if (!self)
        return;
    tl_nats_subscriber_destroy(self->subscriber);
    tl_name_map_release(&self->forwarded);
    free(self->requests.items);
    free(self);
}
