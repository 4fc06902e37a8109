#include "api/nats/request.h"

#include "api/request/room_request.h"
#include "common/packets.h"
#include "frontend/sessions.h"
#include "storage/storage.h"
#include <inttypes.h>

enum { MAX_HOPS = 16, HASTY_HOPS = 2 };

typedef void step(tl_nats_api_request *request);

struct tl_nats_api_request {
    tl_room_request driver;
    tl_nats_api *api;
    size_t place; /* in its `errands` */
    tl_incoming_message incoming;
    uint64_t due;
    enum { WAITING, VISITING, WORKING, FORWARDED } stage;

    char room[TL_MAX_NAME + 1];

    /* Whatever needs NATS may block, and so is done on another thread. */
    uv_work_t job;
    step *work, *after_work;
    bool exists;
    tl_value answer;
    const char *owner;
    natsStatus forwarding;

    char receipt_topic[32];
    enum { NO_RECEIPT, TAKEN, UNDELIVERED } receipt;
};

static void run_work(uv_work_t *job)
{
    tl_nats_api_request *self = job->data;
    self->work(self);
}

static void end_work(uv_work_t *job, int cancelled)
{
    (void)cancelled;
    tl_nats_api_request *self = job->data;
    self->after_work(self);
}

static void begin_work(tl_nats_api_request *self, step *work, step *after)
{
    self->stage = WORKING;
    self->work = work;
    self->after_work = after;
    self->job.data = self;
    uv_queue_work(self->api->setup.loop, &self->job, run_work, end_work);
}

static void expect_no_receipt(tl_nats_api_request *self)
{
    if (self->receipt_topic[0])
        tl_name_map_remove(&self->api->forwarded, self->receipt_topic);
    self->receipt_topic[0] = '\0';
}

static void end(tl_nats_api_request *self)
{
    tl_nats_api *api = self->api;
    tl_nats_api_request *last = api->requests.items[--api->requests.count];
    api->requests.items[last->place = self->place] = last;
    expect_no_receipt(self);
    tl_frontend_on_disconnect(api->setup.frontend, &self->driver.connection);
    tl_nats_subscriber_release(api->subscriber, &self->incoming);
    tl_arena_destroy(self->driver.arena);
    free(self);
}

static void send_answer(tl_nats_api_request *self)
{
    tl_incoming_message_answer(self->api->setup.nats, &self->incoming, &self->answer);
}

static void on_answer(tl_room_request *request, tl_value answer)
{
    tl_nats_api_request *self = (tl_nats_api_request *)request;
    self->answer = tl_value_copy(request->arena, &answer);
    begin_work(self, send_answer, end);
}

static void on_refusal(tl_room_request *request, tl_status code, const char *message)
{
    on_answer(request, tl_api_error(request->arena, code, message));
}

static natsStatus add_headers(const tl_nats_api_request *self, natsMsg *message)
{
    char hops[16];
    snprintf(hops, sizeof hops, "%u", self->incoming.hops + 1);
    const char *authorization = tl_incoming_message_header(&self->incoming, "Authorization");
    natsStatus status = natsMsgHeader_Set(message, TL_HOPS_HEADER, hops);
    if (status == NATS_OK && self->incoming.reply)
        status = natsMsgHeader_Set(message, TL_REPLY_HEADER, self->incoming.reply);
    if (status == NATS_OK && self->driver.caller.token)
        status = natsMsgHeader_Set(message, "Authorization", authorization);
    return status;
}

static void send_to_owner(tl_nats_api_request *self)
{
    const tl_nats_api_setup *setup = &self->api->setup;
    const natsMsg *original = self->incoming.message;
    tl_nats_subject to = tl_nats_cluster_subject(
        setup->nats, "nodes.%s.%s", tl_nats_escape(self->owner).text, self->incoming.topic);
    tl_nats_subject back = tl_nats_cluster_subject(
        setup->nats, "nodes.%s.%s", tl_nats_escape(setup->config->node).text, self->receipt_topic);
    natsMsg *message = NULL;
    natsStatus status = natsMsg_Create(&message, to.text, back.text, natsMsg_GetData(original),
                                       natsMsg_GetDataLength(original));
    if (status == NATS_OK)
        status = add_headers(self, message);
    if (status == NATS_OK)
        status = tl_nats_publish_message(setup->nats, message);
    natsMsg_Destroy(message);
    self->forwarding = status;
}

/* One that nobody got starts again: by then the room may have a new owner. */
static void await_receipt(tl_nats_api_request *self)
{
    self->stage = FORWARDED;
    if (self->forwarding == NATS_MAX_PAYLOAD) {
        tl_room_request_refuse(
            &self->driver, TL_ERR_LIMIT,
            "the request must leave room in the max_payload of NATS for its reply subject "
            "and 64 bytes");
    } else if (self->receipt == UNDELIVERED || self->forwarding == NATS_INSUFFICIENT_BUFFER) {
        expect_no_receipt(self);
        self->stage = WAITING;
    } else if (self->receipt == TAKEN || self->api->closed) {
        end(self);
        return;
    }
    if (self->api->closed)
        tl_nats_api_request_sweep(self, tl_now());
}

void tl_nats_api_request_on_ack(tl_nats_api_request *self, bool taken)
{
    self->receipt = taken ? TAKEN : UNDELIVERED;
    if (self->stage == FORWARDED)
        await_receipt(self);
}

static void on_redirect(tl_room_request *request, const tl_value *event)
{
    tl_nats_api_request *self = (tl_nats_api_request *)request;
    tl_nats_api *api = self->api;
    const char *node = tl_as_text(tl_get(event, "node"));
    if (!node || self->incoming.hops >= MAX_HOPS) {
        tl_room_request_refuse(&self->driver, TL_ERR_REDIRECT,
                               "the room's owner was not found in %d hops", MAX_HOPS);
    } else {
        self->owner = tl_arena_text(self->driver.arena, node, strlen(node));
        self->receipt = NO_RECEIPT;
        snprintf(self->receipt_topic, sizeof self->receipt_topic, "receipts.%" PRIx64,
                 ++api->last_receipt);
        tl_name_map_put(&api->forwarded, self->receipt_topic, self);
        begin_work(self, send_to_owner, await_receipt);
    }
}

static void visit(tl_nats_api_request *self)
{
    self->stage = VISITING;
    tl_room_request_run(&self->driver);
}

static void look_in_store(tl_nats_api_request *self)
{
    tl_store *store = self->api->setup.storage->store;
    self->exists = store->methods->newest(store, self->room) != 0;
}

static void visit_if_found(tl_nats_api_request *self)
{
    if (self->exists)
        visit(self);
    else
        tl_room_request_refuse(&self->driver, TL_ERR_NOT_FOUND, "there is no room %s",
                               tl_quote(self->room).text);
}

static tl_status check_request(tl_nats_api_request *self, tl_error *err)
{
    const tl_nats_api_setup *setup = &self->api->setup;
    const char *token = strchr(self->incoming.topic, '.') + 1;
    if (strchr(token, '.') || !tl_nats_unescape(token, self->room))
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "the subject must end in a room's name of at most %d bytes, with =XX for "
                       "each byte but A-Z a-z 0-9 _ -",
                       TL_MAX_NAME);
    tl_status status = tl_caller_check(
        setup->frontend->access, tl_incoming_message_header(&self->incoming, "Authorization"),
        self->room, self->driver.arena, &self->driver.caller, NULL, err);
    if (status == TL_OK)
        status = tl_room_name_check(self->room, self->driver.arena, err);
    size_t size = (size_t)natsMsg_GetDataLength(self->incoming.message);
    if (status == TL_OK && self->incoming.kind == TL_INCOMING_COMMANDS &&
        size > setup->config->backend.packet)
        return tl_fail(err, TL_ERR_LIMIT, "a body may have %u bytes (--max-backend-packet)",
                       setup->config->backend.packet);
    return status;
}

static bool read_commands(tl_nats_api_request *self)
{
    const natsMsg *message = self->incoming.message;
    size_t size = (size_t)natsMsg_GetDataLength(message);
    return tl_room_request_read_commands(&self->driver, size ? natsMsg_GetData(message) : "", size);
}

void tl_nats_api_request_begin(tl_nats_api *api, tl_incoming_message incoming)
{
    static const tl_room_request_methods methods = {on_answer, on_refusal, on_redirect, NULL};
    tl_nats_api_request *self = TL_NEW(tl_nats_api_request, 1);
    *self = (tl_nats_api_request){.driver = {.methods = &methods,
                                             .frontend = api->setup.frontend,
                                             .arena = tl_arena_create(&tl_aborting_allocator),
                                             .room = self->room},
                                  .api = api,
                                  .place = api->requests.count,
                                  .incoming = incoming,
                                  .due = tl_now() + tl_duration(api->setup.config->http_timeout),
                                  .stage = WAITING};
    TL_PUSH(api->requests, self);
    tl_error why;
    tl_status status = check_request(self, &why);
    if (status != TL_OK)
        tl_room_request_refuse(&self->driver, status, "%s", why.message);
    else if (incoming.kind == TL_INCOMING_STATE && incoming.hops == 0 &&
             strcmp(self->room, TL_MAIN_ROOM) != 0)
        begin_work(self, look_in_store, visit_if_found);
    else if ((incoming.kind == TL_INCOMING_STATE || read_commands(self)) &&
             incoming.hops <= HASTY_HOPS)
        visit(self);
}

void tl_nats_api_request_sweep(tl_nats_api_request *self, uint64_t now)
{
    const tl_nats_api *api = self->api;
    if (self->stage == WORKING)
        return;
    if (self->stage == FORWARDED && api->closed)
        end(self);
    else if (api->closed)
        tl_room_request_refuse(&self->driver, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    else if (now >= self->due)
        tl_room_request_refuse(
            &self->driver, TL_ERR_TIMEOUT, "the room has not answered in %g s (--http-timeout)%s",
            api->setup.config->http_timeout,
            self->incoming.kind == TL_INCOMING_COMMANDS ? "; " TL_IN_DOUBT_MESSAGE : "");
    else if (self->stage == WAITING)
        visit(self);
}
