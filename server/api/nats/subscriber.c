#include "api/nats/subscriber.h"

#include "api/request/room_request.h"
#include "common/log.h"
#include "common/loop.h"
#include <inttypes.h>

enum {
    MAX_REQUESTS = 4096,
    MAX_LARGE_BODIES = 16, /* the budget for all bodies, in units of --max-backend-packet */
    MAX_REPLY_SUBJECT = 512
};

/* nats.c delivers each subscription's messages on a thread of its own. */
typedef struct subscription {
    tl_nats_subscriber *subscriber;
    tl_nats_subscription *handle;
    int kind;
    bool is_shared;      /* all nodes are in one queue group, from which NATS picks one */
    size_t topic_offset; /* where `topic` starts in a subject */
    tl_log_limiter log_limiter;
} subscription;

typedef TL_ARRAY(tl_incoming_message) message_queue;

struct tl_nats_subscriber {
    tl_nats *nats;
    subscription subscriptions[5];
    uint64_t max_bytes;
    tl_incoming_message_handler *handler;
    void *context;
    uv_async_t wakeup;

    uv_mutex_t lock; /* guards all fields below */
    message_queue queue;
    uint64_t requests, bytes; /* totals of the messages not yet released */
};

static void refuse(tl_nats *nats, const tl_incoming_message *incoming, tl_status code,
                   const char *message)
{
    if (!incoming->reply)
        return;
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_value refusal = tl_api_error(arena, code, message);
    tl_nats_publish_json(nats, incoming->reply, &refusal);
    tl_arena_destroy(arena);
}

void tl_incoming_message_answer(tl_nats *nats, const tl_incoming_message *incoming,
                                const tl_value *answer)
{
    if (!incoming->reply || tl_nats_publish_json(nats, incoming->reply, answer) != NATS_MAX_PAYLOAD)
        return;
    tl_error why;
    tl_fail(&why, TL_ERR_LIMIT, "%s more than %" PRId64 " bytes, the max_payload of NATS",
            incoming->kind == TL_INCOMING_STATE ? "the snapshot has"
                                                : "the commands were done, but their replies have",
            tl_nats_max_payload(nats));
    refuse(nats, incoming, TL_ERR_LIMIT, why.message);
}

/* An answer is published with the node's permissions, so a client must not be able to direct it to
 * JetStream or to the cluster's own subjects. */
static bool may_answer_on(const tl_nats *nats, const char *subject)
{
    if (!subject)
        return true;
    size_t size = 0, prefix_size = strlen(nats->cluster);
    while ((uint8_t)subject[size] > ' ')
        size++;
    return size > 0 && size <= MAX_REPLY_SUBJECT && !subject[size] && subject[0] != '$' &&
           (strncmp(subject, nats->cluster, prefix_size) != 0 || subject[prefix_size] != '.');
}

static void accept_forwarded(tl_nats *nats, tl_incoming_message *forwarded)
{
    if (forwarded->reply)
        tl_nats_publish(nats, forwarded->reply, (tl_bytes){0});
    const char *hops = tl_nats_header(forwarded->message, TL_HOPS_HEADER);
    forwarded->hops = hops ? (uint32_t)strtoul(hops, NULL, 10) : 0;
    forwarded->reply = tl_nats_header(forwarded->message, TL_REPLY_HEADER);
}

static uint64_t size_of(const tl_incoming_message *incoming)
{
    return (uint64_t)natsMsg_GetDataLength(incoming->message);
}

/* Acknowledgements get twice the limits, because each one frees a forwarded request. */
static bool enqueue(tl_nats_subscriber *self, tl_incoming_message incoming)
{
    uint64_t multiple = incoming.kind == TL_INCOMING_ACK ? 2 : 1;
    uv_mutex_lock(&self->lock);
    bool fits =
        self->requests < multiple * MAX_REQUESTS && self->bytes < multiple * self->max_bytes;
    if (fits) {
        self->requests++;
        self->bytes += size_of(&incoming);
        TL_PUSH(self->queue, incoming);
        uv_async_send(&self->wakeup);
    }
    uv_mutex_unlock(&self->lock);
    return fits;
}

static void on_message(natsConnection *connection, natsSubscription *source, natsMsg *message,
                       void *context)
{
    (void)connection, (void)source;
    subscription *from = context;
    tl_nats *nats = from->subscriber->nats;
    tl_incoming_message incoming = {message, from->kind,
                                    natsMsg_GetSubject(message) + from->topic_offset,
                                    .reply = natsMsg_GetReply(message)};
    if (!from->is_shared && from->kind != TL_INCOMING_ACK)
        accept_forwarded(nats, &incoming);
    if (!may_answer_on(nats, incoming.reply))
        tl_log_rate_limited(&from->log_limiter,
                            "ignored a request over NATS for its reply subject %s",
                            tl_quote(incoming.reply).text);
    else if (enqueue(from->subscriber, incoming))
        return;
    else
        refuse(nats, &incoming, TL_ERR_FULL, "too many requests are waiting on a node");
    natsMsg_Destroy(message);
}

static void read_queue(uv_async_t *wakeup)
{
    tl_nats_subscriber *self = wakeup->data;
    uv_mutex_lock(&self->lock);
    message_queue taken = self->queue;
    self->queue = (message_queue){0};
    uv_mutex_unlock(&self->lock);
    for (size_t i = 0; i < taken.count; i++)
        self->handler(self->context, taken.items[i]);
    free(taken.items);
}

/* The subject ends in `>`, so a room name with an unescaped dot gets an error, not silence. */
static void subscribe(subscription *self, const char *node)
{
    static const char *const verbs[] = {"commands", "state", "receipts"};
    tl_nats_subscriber *subscriber = self->subscriber;
    const char *verb = verbs[self->kind];
    tl_nats_subject subject = self->is_shared
                                  ? tl_nats_cluster_subject(subscriber->nats, "%s.>", verb)
                                  : tl_nats_cluster_subject(subscriber->nats, "nodes.%s.%s.>",
                                                            tl_nats_escape(node).text, verb);
    self->topic_offset = strlen(subject.text) - strlen(".>") - strlen(verb);
    self->log_limiter.per_second = 1;
    self->handle = tl_nats_subscribe(subscriber->nats, subject.text,
                                     self->is_shared ? "nodes" : NULL, on_message, self);
}

tl_nats_subscriber *tl_nats_subscriber_open(uv_loop_t *loop, tl_nats *nats, const tl_config *config,
                                            tl_incoming_message_handler *handler, void *context)
{
    tl_nats_subscriber *self = TL_NEW(tl_nats_subscriber, 1);
    *self = (tl_nats_subscriber){
        .nats = nats,
        .subscriptions = {{self, .kind = TL_INCOMING_ACK},
                          {self, .kind = TL_INCOMING_COMMANDS},
                          {self, .kind = TL_INCOMING_STATE},
                          {self, .kind = TL_INCOMING_COMMANDS, .is_shared = true},
                          {self, .kind = TL_INCOMING_STATE, .is_shared = true}},
        .max_bytes = (uint64_t)MAX_LARGE_BODIES * config->backend.packet,
        .handler = handler,
        .context = context};
    tl_mutex_init(&self->lock);
    tl_wakeup_init(loop, &self->wakeup, read_queue, self);
    for (size_t i = 0; i < TL_COUNT(self->subscriptions); i++)
        subscribe(&self->subscriptions[i], config->node);
    /* Wait for the subscriptions before reporting ready. A reconnect also restores them. */
    TL_NATS_CALL(nats, natsConnection_FlushTimeout(nats->connection, TL_NATS_WAIT_MS));
    return self;
}

void tl_nats_subscriber_release(tl_nats_subscriber *self, tl_incoming_message *incoming)
{
    uv_mutex_lock(&self->lock);
    self->requests--;
    self->bytes -= size_of(incoming);
    uv_mutex_unlock(&self->lock);
    natsMsg_Destroy(incoming->message);
}

void tl_nats_subscriber_drain(tl_nats_subscriber *self)
{
    for (size_t i = 0; i < TL_COUNT(self->subscriptions); i++)
        if (self->subscriptions[i].kind != TL_INCOMING_ACK)
            tl_nats_subscription_drain(self->subscriptions[i].handle);
}

bool tl_nats_subscriber_is_drained(tl_nats_subscriber *self)
{
    for (size_t i = 0; i < TL_COUNT(self->subscriptions); i++)
        if (self->subscriptions[i].kind != TL_INCOMING_ACK &&
            !tl_nats_subscription_has_ended(self->subscriptions[i].handle))
            return false;
    uv_mutex_lock(&self->lock);
    bool is_drained = self->requests == 0;
    uv_mutex_unlock(&self->lock);
    return is_drained;
}

void tl_nats_subscriber_close(tl_nats_subscriber *self)
{
    for (size_t i = 0; i < TL_COUNT(self->subscriptions); i++)
        tl_nats_subscription_close(self->subscriptions[i].handle);
    read_queue(&self->wakeup);
}

void tl_nats_subscriber_destroy(tl_nats_subscriber *self)
{
    uv_mutex_destroy(&self->lock);
    free(self);
}
