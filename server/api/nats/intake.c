#include "api/nats/intake.h"

#include "api/request/visit.h"
#include "common/log.h"
#include "common/loop.h"
#include <inttypes.h>

enum {
    MAX_REQUESTS = 4096,
    BODIES_AT_ONCE = 16, /* of the largest size */
    MAX_REPLY_SUBJECT = 512
};

/* One subscription, with a thread of nats.c's. */
typedef struct line {
    tl_intake *intake;
    tl_listener *listener;
    int kind;
    bool is_shared; /* by all nodes, of which NATS picks one */
    size_t topic_at;
    tl_log_limiter oddities;
} line;

typedef TL_ARRAY(tl_arrival) arrivals;

struct tl_intake {
    tl_nats *nats;
    line lines[5];
    uint64_t max_bytes;
    tl_arrival_reader *reader;
    void *context;
    uv_async_t bell;

    uv_mutex_t lock; /* of all below */
    arrivals queue;
    uint64_t requests, bytes; /* that have not been released */
};

const char *tl_arrival_header(const tl_arrival *arrival, const char *name)
{
    const char *value = NULL;
    return natsMsgHeader_Get(arrival->message, name, &value) == NATS_OK ? value : NULL;
}

static natsStatus publish(tl_nats *nats, const char *subject, const tl_value *value)
{
    tl_buffer json = {.allocator = tl_aborting_allocator};
    tl_json_write(&json, value);
    natsStatus status = tl_nats_publish(nats, subject, tl_bytes_of(&json));
    tl_buffer_release(&json);
    return status;
}

void tl_arrival_refuse(tl_nats *nats, const tl_arrival *arrival, tl_status code,
                       const char *message)
{
    if (!arrival->reply)
        return;
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_value refusal = tl_refusal(arena, code, message);
    publish(nats, arrival->reply, &refusal);
    tl_arena_destroy(arena);
}

void tl_arrival_answer(tl_nats *nats, const tl_arrival *arrival, const tl_value *answer)
{
    if (!arrival->reply || publish(nats, arrival->reply, answer) != NATS_MAX_PAYLOAD)
        return;
    tl_error why;
    tl_fail(&why, TL_ERR_LIMIT, "%s more than %" PRId64 " bytes, the max_payload of NATS",
            arrival->kind == TL_ASKS_STATE ? "the snapshot has"
                                           : "the commands were done, but their replies have",
            tl_nats_max_payload(nats));
    tl_arrival_refuse(nats, arrival, TL_ERR_LIMIT, why.message);
}

/* An answer is sent with the node's rights, so it must not go to JetStream or to the cluster. */
static bool may_answer_on(const tl_nats *nats, const char *subject)
{
    if (!subject)
        return true;
    size_t size = 0, root = strlen(nats->cluster);
    while ((uint8_t)subject[size] > ' ')
        size++;
    return size > 0 && size <= MAX_REPLY_SUBJECT && !subject[size] && subject[0] != '$' &&
           (strncmp(subject, nats->cluster, root) != 0 || subject[root] != '.');
}

static void take_over(tl_nats *nats, tl_arrival *forwarded)
{
    if (forwarded->reply)
        tl_nats_publish(nats, forwarded->reply, (tl_bytes){0});
    const char *hops = tl_arrival_header(forwarded, TL_HOPS_HEADER);
    forwarded->hops = hops ? (uint32_t)strtoul(hops, NULL, 10) : 0;
    forwarded->reply = tl_arrival_header(forwarded, TL_REPLY_HEADER);
}

static uint64_t size_of(const tl_arrival *arrival)
{
    return (uint64_t)natsMsg_GetDataLength(arrival->message);
}

/* A receipt ends a request, and so has room even when requests have none. */
static bool enqueue(tl_intake *self, tl_arrival arrival)
{
    uint64_t share = arrival.kind == TL_IS_RECEIPT ? 2 : 1;
    uv_mutex_lock(&self->lock);
    bool fits = self->requests < share * MAX_REQUESTS && self->bytes < share * self->max_bytes;
    if (fits) {
        self->requests++;
        self->bytes += size_of(&arrival);
        TL_PUSH(self->queue, arrival);
        uv_async_send(&self->bell);
    }
    uv_mutex_unlock(&self->lock);
    return fits;
}

static void on_message(natsConnection *connection, natsSubscription *subscription, natsMsg *message,
                       void *context)
{
    (void)connection, (void)subscription;
    line *from = context;
    tl_nats *nats = from->intake->nats;
    tl_arrival arrival = {message, from->kind, natsMsg_GetSubject(message) + from->topic_at,
                          .reply = natsMsg_GetReply(message)};
    if (!from->is_shared && from->kind != TL_IS_RECEIPT)
        take_over(nats, &arrival);
    if (!may_answer_on(nats, arrival.reply))
        tl_log_rate_limited(&from->oddities, "ignored a request over NATS for its reply subject %s",
                            tl_quote(arrival.reply).text);
    else if (enqueue(from->intake, arrival))
        return;
    else
        tl_arrival_refuse(nats, &arrival, TL_ERR_FULL, "too many requests are waiting on a node");
    natsMsg_Destroy(message);
}

static void read_queue(uv_async_t *bell)
{
    tl_intake *self = bell->data;
    uv_mutex_lock(&self->lock);
    arrivals taken = self->queue;
    self->queue = (arrivals){0};
    uv_mutex_unlock(&self->lock);
    for (size_t i = 0; i < taken.count; i++)
        self->reader(self->context, taken.items[i]);
    free(taken.items);
}

/* It ends in `>`, so that a name with a dot that is not escaped gets an error, and not silence. */
static void subscribe(line *self, const char *node)
{
    static const char *const verbs[] = {"commands", "state", "receipts"};
    tl_intake *intake = self->intake;
    const char *verb = verbs[self->kind];
    tl_subject subject =
        self->is_shared ? tl_subject_of(intake->nats, "%s.>", verb)
                        : tl_subject_of(intake->nats, "nodes.%s.%s.>", tl_escape(node).text, verb);
    self->topic_at = strlen(subject.text) - strlen(".>") - strlen(verb);
    self->oddities.per_second = 1;
    self->listener = tl_listener_open(intake->nats, subject.text, self->is_shared ? "nodes" : NULL,
                                      on_message, self);
}

tl_intake *tl_intake_open(uv_loop_t *loop, tl_nats *nats, const tl_config *config,
                          tl_arrival_reader *reader, void *context)
{
    tl_intake *self = TL_NEW(tl_intake, 1);
    *self = (tl_intake){.nats = nats,
                        .lines = {{self, .kind = TL_IS_RECEIPT},
                                  {self, .kind = TL_ASKS_COMMANDS},
                                  {self, .kind = TL_ASKS_STATE},
                                  {self, .kind = TL_ASKS_COMMANDS, .is_shared = true},
                                  {self, .kind = TL_ASKS_STATE, .is_shared = true}},
                        .max_bytes = (uint64_t)BODIES_AT_ONCE * config->backend.packet,
                        .reader = reader,
                        .context = context,
                        .bell.data = self};
    tl_uv_require(uv_mutex_init(&self->lock), "make a lock");
    tl_uv_require(uv_async_init(loop, &self->bell, read_queue), "make a wake-up signal");
    for (size_t i = 0; i < TL_COUNT(self->lines); i++)
        subscribe(&self->lines[i], config->node);
    /* So that a node that is ready is listening. If NATS is away, it will be once that is back. */
    tl_nats_flush(nats);
    return self;
}

void tl_intake_release(tl_intake *self, tl_arrival *arrival)
{
    uv_mutex_lock(&self->lock);
    self->requests--;
    self->bytes -= size_of(arrival);
    uv_mutex_unlock(&self->lock);
    natsMsg_Destroy(arrival->message);
}

void tl_intake_drain(tl_intake *self)
{
    for (size_t i = 0; i < TL_COUNT(self->lines); i++)
        if (self->lines[i].kind != TL_IS_RECEIPT)
            tl_listener_drain(self->lines[i].listener);
}

bool tl_intake_is_dry(tl_intake *self)
{
    for (size_t i = 0; i < TL_COUNT(self->lines); i++)
        if (self->lines[i].kind != TL_IS_RECEIPT && !tl_listener_has_ended(self->lines[i].listener))
            return false;
    uv_mutex_lock(&self->lock);
    bool dry = self->requests == 0;
    uv_mutex_unlock(&self->lock);
    return dry;
}

void tl_intake_close(tl_intake *self)
{
    for (size_t i = 0; i < TL_COUNT(self->lines); i++)
        tl_listener_close(self->lines[i].listener);
    read_queue(&self->bell);
}

void tl_intake_destroy(tl_intake *self)
{
    uv_mutex_destroy(&self->lock);
    free(self);
}
