#include "api/nats/errand.h"

#include "api/request/caller.h"
#include "api/request/order.h"
#include "api/request/visit.h"
#include "common/packets.h"
#include "frontend/sessions.h"
#include "storage/storage.h"
#include <inttypes.h>

#define IN_DOUBT "the commands may or may not have been done"

enum { MAX_HOPS = 16, HASTY_HOPS = 2 };

typedef void step(tl_errand *errand);

struct tl_errand {
    tl_link link;
    tl_requests *requests;
    size_t place; /* in its `errands` */
    tl_arrival arrival;
    tl_arena *arena;
    uint64_t due;
    enum { WAITING, VISITING, WORKING, FORWARDED } stage;

    char room[TL_MAX_NAME + 1];
    tl_caller caller;
    tl_order order;
    tl_error last_error; /* that the room or the gate has sent it */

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
    tl_errand *self = job->data;
    self->work(self);
}

static void end_work(uv_work_t *job, int cancelled)
{
    (void)cancelled;
    tl_errand *self = job->data;
    self->after_work(self);
}

static void begin_work(tl_errand *self, step *work, step *after)
{
    self->stage = WORKING;
    self->work = work;
    self->after_work = after;
    self->job.data = self;
    uv_queue_work(self->requests->setup.loop, &self->job, run_work, end_work);
}

static void expect_no_receipt(tl_errand *self)
{
    if (self->receipt_topic[0])
        tl_name_map_remove(&self->requests->forwarded, self->receipt_topic);
    self->receipt_topic[0] = '\0';
}

static void end(tl_errand *self)
{
    tl_requests *requests = self->requests;
    tl_errand *last = requests->errands.items[--requests->errands.count];
    requests->errands.items[last->place = self->place] = last;
    expect_no_receipt(self);
    tl_gate_disconnected(requests->setup.gate, &self->link);
    tl_intake_release(requests->intake, &self->arrival);
    tl_arena_destroy(self->arena);
    free(self);
}

static void send_answer(tl_errand *self)
{
    tl_arrival_answer(self->requests->setup.nats, &self->arrival, &self->answer);
}

static void answer(tl_errand *self, tl_value value)
{
    self->answer = value;
    begin_work(self, send_answer, end);
}

static TL_PRINTF(3, 4) void refuse(tl_errand *self, tl_status code, const char *format, ...)
{
    tl_error *why = tl_arena_alloc(self->arena, sizeof *why);
    va_list arguments;
    va_start(arguments, format);
    tl_vfail(why, code, format, arguments);
    va_end(arguments);
    answer(self, tl_refusal(self->arena, code, why->message));
}

static natsStatus add_headers(const tl_errand *self, natsMsg *message)
{
    char hops[16];
    snprintf(hops, sizeof hops, "%u", self->arrival.hops + 1);
    const char *authorization = tl_arrival_header(&self->arrival, "Authorization");
    natsStatus status = natsMsgHeader_Set(message, TL_HOPS_HEADER, hops);
    if (status == NATS_OK && self->arrival.reply)
        status = natsMsgHeader_Set(message, TL_REPLY_HEADER, self->arrival.reply);
    if (status == NATS_OK && self->caller.token)
        status = natsMsgHeader_Set(message, "Authorization", authorization);
    return status;
}

static void send_to_owner(tl_errand *self)
{
    const tl_requests_setup *setup = &self->requests->setup;
    const natsMsg *original = self->arrival.message;
    tl_subject to =
        tl_subject_of(setup->nats, "nodes.%s.%s", tl_escape(self->owner).text, self->arrival.topic);
    tl_subject back = tl_subject_of(setup->nats, "nodes.%s.%s", tl_escape(setup->config->node).text,
                                    self->receipt_topic);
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
static void await_receipt(tl_errand *self)
{
    self->stage = FORWARDED;
    if (self->forwarding == NATS_MAX_PAYLOAD) {
        refuse(self, TL_ERR_LIMIT,
               "the request must leave room in the max_payload of NATS for its reply subject "
               "and 64 bytes");
    } else if (self->receipt == UNDELIVERED || self->forwarding == NATS_INSUFFICIENT_BUFFER) {
        expect_no_receipt(self);
        self->stage = WAITING;
    } else if (self->receipt == TAKEN || self->requests->closed) {
        end(self);
        return;
    }
    if (self->requests->closed)
        tl_errand_sweep(self, tl_now());
}

void tl_errand_hear_receipt(tl_errand *self, bool taken)
{
    self->receipt = taken ? TAKEN : UNDELIVERED;
    if (self->stage == FORWARDED)
        await_receipt(self);
}

static void follow_redirect(tl_errand *self, const char *node)
{
    tl_requests *requests = self->requests;
    if (self->link.reached_room && self->arrival.kind == TL_ASKS_COMMANDS) {
        refuse(self, TL_ERR_REDIRECT, "the room has moved to another node; " IN_DOUBT);
    } else if (!node || self->arrival.hops >= MAX_HOPS) {
        refuse(self, TL_ERR_REDIRECT, "the room's owner was not found in %d hops", MAX_HOPS);
    } else {
        self->owner = tl_arena_text(self->arena, node, strlen(node));
        self->receipt = NO_RECEIPT;
        snprintf(self->receipt_topic, sizeof self->receipt_topic, "receipts.%" PRIx64,
                 ++requests->last_receipt);
        tl_name_map_put(&requests->forwarded, self->receipt_topic, self);
        begin_work(self, send_to_owner, await_receipt);
    }
}

static void hear(tl_errand *self, const tl_value *event)
{
    const char *message = tl_as_text(tl_get(event, "message"));
    if (tl_is_event(event, "redirect"))
        follow_redirect(self, tl_as_text(tl_get(event, "node")));
    else if (tl_is_event(event, "snapshot") && self->arrival.kind == TL_ASKS_STATE)
        answer(self, tl_value_copy(self->arena, event));
    else if (tl_order_hear(&self->order, event))
        answer(self, tl_order_replies(&self->order));
    else if (tl_is_event(event, "error") && !tl_get(event, "ref") && message)
        tl_fail(&self->last_error, TL_OK, "%s", message);
}

static void hear_packet(tl_link *link, tl_delivery delivery, const uint8_t *bytes, size_t size)
{
    (void)delivery;
    tl_errand *self = (tl_errand *)link;
    tl_arena *arena = self->requests->arena;
    tl_value events;
    tl_arena_reset(arena);
    tl_msgpack_read(arena, bytes, size, &events, NULL);
    for (uint32_t i = 0; i < events.size && self->stage == VISITING; i++)
        hear(self, &events.items[i]);
}

static void hear_of_end(tl_link *link, tl_status reason)
{
    tl_errand *self = (tl_errand *)link;
    if (self->stage == VISITING)
        refuse(self, reason, "%s", self->last_error.message);
}

static void say(tl_errand *self, tl_value packet)
{
    tl_requests *requests = self->requests;
    tl_error why;
    if (self->stage == VISITING &&
        tl_visit_send(requests->setup.gate, &self->link, &packet, &requests->packet, &why) != TL_OK)
        refuse(self, TL_ERR_LIMIT, "%s", why.message);
}

static void visit(tl_errand *self)
{
    static const tl_link_methods methods = {.send = hear_packet, .close = hear_of_end};
    bool for_state = self->arrival.kind == TL_ASKS_STATE;
    tl_value hello = for_state ? tl_snapshot_hello(self->arena) : tl_quiet_hello(self->arena);
    tl_hello_as_backend(self->arena, &hello, self->room, self->caller.token);
    self->stage = VISITING;
    self->link.methods = &methods;
    tl_gate_connected(self->requests->setup.gate, &self->link);
    say(self, hello);
    if (self->stage == VISITING && !self->link.introduced)
        refuse(self, TL_ERR_LIMIT, "%s", self->last_error.message);
    if (!for_state)
        say(self, tl_order_packet(&self->order));
}

static void look_in_store(tl_errand *self)
{
    tl_store *store = self->requests->setup.storage->store;
    self->exists = store->methods->newest(store, self->room) != 0;
}

static void visit_if_found(tl_errand *self)
{
    if (self->exists)
        visit(self);
    else
        refuse(self, TL_ERR_NOT_FOUND, "there is no room %s", tl_quote(self->room).text);
}

static tl_status read_request(tl_errand *self, tl_error *err)
{
    const tl_requests_setup *setup = &self->requests->setup;
    const char *token = strchr(self->arrival.topic, '.') + 1;
    if (strchr(token, '.') || !tl_unescape(token, self->room))
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "the subject must end in a room's name of at most %d bytes, with =XX for "
                       "each byte but A-Z a-z 0-9 _ -",
                       TL_MAX_NAME);
    tl_status status =
        tl_caller_check(setup->gate->access, tl_arrival_header(&self->arrival, "Authorization"),
                        self->room, self->arena, &self->caller, NULL, err);
    if (status == TL_OK)
        status = tl_room_name_check(self->room, self->arena, err);
    if (status != TL_OK || self->arrival.kind == TL_ASKS_STATE)
        return status;
    size_t size = (size_t)natsMsg_GetDataLength(self->arrival.message);
    if (size > setup->config->backend.packet)
        return tl_fail(err, TL_ERR_LIMIT, "a body may have %u bytes (--max-backend-packet)",
                       setup->config->backend.packet);
    return tl_order_read(&self->order, self->arena,
                         size ? natsMsg_GetData(self->arrival.message) : "", size,
                         setup->config->limits.nesting, err);
}

void tl_errand_begin(tl_requests *requests, tl_arrival arrival)
{
    tl_errand *self = TL_NEW(tl_errand, 1);
    *self = (tl_errand){.requests = requests,
                        .place = requests->errands.count,
                        .arrival = arrival,
                        .arena = tl_arena_create(&tl_aborting_allocator),
                        .due = tl_now() + tl_duration(requests->setup.config->http_timeout),
                        .stage = WAITING};
    TL_PUSH(requests->errands, self);
    tl_error why;
    tl_status status = read_request(self, &why);
    if (status != TL_OK)
        refuse(self, status, "%s", why.message);
    else if (arrival.kind == TL_ASKS_STATE && arrival.hops == 0 &&
             strcmp(self->room, TL_MAIN_ROOM) != 0)
        begin_work(self, look_in_store, visit_if_found);
    else if (arrival.kind == TL_ASKS_COMMANDS && self->order.count == 0)
        answer(self, tl_list());
    else if (arrival.hops <= HASTY_HOPS) /* beyond that, nodes need time to agree on the owner */
        visit(self);
}

void tl_errand_sweep(tl_errand *self, uint64_t now)
{
    const tl_requests *requests = self->requests;
    if (self->stage == WORKING)
        return;
    if (self->stage == FORWARDED && requests->closed)
        end(self);
    else if (requests->closed)
        refuse(self, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    else if (now >= self->due)
        refuse(self, TL_ERR_TIMEOUT, "the room has not answered in %g s (--http-timeout)%s",
               requests->setup.config->http_timeout,
               self->arrival.kind == TL_ASKS_COMMANDS ? "; " IN_DOUBT : "");
    else if (self->stage == WAITING)
        visit(self);
}
