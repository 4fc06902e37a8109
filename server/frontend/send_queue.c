#include "frontend/state.h"

#include "common/event_batch.h"
#include "common/loop.h"
#include <math.h>

enum {
    /* A connection is given no more output while its backlog fills its window. The window shrinks
     * as more clients fall behind, down to the bytes that ENet keeps in flight. */
    ALL_WINDOWS = 32 << 20,
    LARGEST_WINDOW = 1 << 20,
    SMALLEST_WINDOW = 64 << 10,

    MAX_IN_FLIGHT = 4 << 20, /* bytes, in the connections of all players that have a queue */
    CHECKS_PER_TIMEOUT = 15, /* of --slow-timeout */

    /* Beyond this many unshared bytes in all queues, a client over its limit is closed at once. */
    MAX_UNSHARED = 256 << 20
};

/* A connection not served for this long is stuck, and stops counting towards MAX_IN_FLIGHT. */
#define MAX_FLIGHT_TIME TL_SECOND
#define MAX_SENDING_TIME (5 * TL_MILLISECOND) /* then the loop reads from the network again */

typedef struct tl_shared_batch {
    size_t references;
    tl_event_batch events;
    size_t storage[];
} shared_batch;

/* A finished packet, or a selection: bit masks of a batch's events, packed only when sent. */
typedef struct queue_item {
    struct queue_item *next;
    tl_delivery delivery;
    shared_batch *batch;     /* NULL for a packet */
    size_t size, masks_done; /* `masks_done` masks have been sent in full */
    tl_event_mask body[];    /* `size` bytes */
} queue_item;

struct tl_send_queue {
    tl_session *session;
    size_t index; /* in `send_queues.queues` */
    queue_item *first, *last;
    size_t bytes, unshared; /* the output still to send, and the memory that only it holds */
    uint64_t served_at;

    size_t last_backlog; /* the connection's backlog at the last check */
    size_t peak;         /* the largest total backlog since exceeding the limit */
    bool has_read;       /* the client has accepted output since the last check */
    uint32_t checks_with_new_peak, checks_without_reading;
};

static bool can_send(const tl_frontend *self, const tl_session *session)
{
    size_t backlog = session->connection->backlog;
    return backlog < session->limits->backlog &&
           (backlog < SMALLEST_WINDOW ||
            (backlog < LARGEST_WINDOW && backlog * self->send_queues.queues.count < ALL_WINDOWS));
}

static void release_batch(shared_batch *batch)
{
    if (batch && --batch->references == 0)
        free(batch);
}

void tl_send_queues_set_batch(tl_frontend *self, const tl_thread_message *message,
                              const uint8_t *body)
{
    release_batch(self->send_queues.batch);
    shared_batch *batch = self->send_queues.batch =
        tl_must_alloc(malloc(sizeof *batch + message->size));
    memcpy(batch->storage, body, message->size);
    batch->events = (tl_event_batch){(uint8_t *)(batch->storage + message->detail), batch->storage};
    batch->references = 1;
}

/* The initial state is not counted: a client gets it only once, and the room decides its size. */
static size_t unshared_size(const queue_item *waiting)
{
    return waiting->delivery == TL_DELIVER_INITIAL_STATE ? 0 : sizeof *waiting + waiting->size;
}

static void drop_first(tl_send_queues *all, tl_send_queue *queue)
{
    queue_item *done = queue->first;
    queue->first = done->next;
    queue->unshared -= unshared_size(done);
    all->unshared -= unshared_size(done);
    release_batch(done->batch);
    free(done);
}

void tl_send_queue_discard(tl_frontend *self, tl_session *session)
{
    tl_send_queues *all = &self->send_queues;
    tl_send_queue *queue = session->queue;
    if (!queue)
        return;
    while (queue->first)
        drop_first(all, queue);
    TL_REMOVE_INDEXED(all->queues, queue);
    session->queue = NULL;
    free(queue);
}

/* Moves as many events as fit in a packet from the selection to `out`. Returns their number. */
static uint32_t take_events(queue_item *selection, tl_buffer *out)
{
    tl_event_batch batch = selection->batch->events;
    size_t end = out->size + TL_MAX_EVENTS_PACKET;
    uint32_t count = 0;
    for (; selection->masks_done < selection->size / sizeof(tl_event_mask); count++) {
        tl_event_mask *mask = &selection->body[selection->masks_done];
        uint32_t event = tl_event_mask_first_selected(*mask);
        size_t size = tl_event_batch_event_size(batch, event);
        if (count > 0 && out->size + size > end)
            break;
        tl_buffer_append(out, batch.bytes + batch.offsets[event], size);
        mask->bits &= mask->bits - 1;
        selection->masks_done += mask->bits == 0;
    }
    return count;
}

static void send_selected(tl_frontend *self, tl_send_queue *queue)
{
    uint8_t header[TL_MAX_ARRAY_HEADER] = {0};
    tl_buffer *packet = &self->send_queues.packet;
    tl_buffer_recycle(packet);
    tl_buffer_append(packet, header, sizeof header);
    size_t header_size = tl_msgpack_array_header(header, take_events(queue->first, packet));
    size_t events_size = packet->size - sizeof header;
    uint8_t *start = memcpy(packet->bytes + sizeof header - header_size, header, header_size);

    tl_connection *connection = queue->session->connection;
    connection->methods->send(connection, TL_DELIVER_RELIABLY, start, header_size + events_size);
    queue->bytes -= events_size;
}

/* Sends one packet, and frees the queue if that was its last. */
static void send_next(tl_frontend *self, tl_session *session)
{
    tl_send_queue *queue = session->queue;
    tl_connection *connection = session->connection;
    queue_item *next = queue->first;
    if (next->batch) {
        send_selected(self, queue);
    } else {
        connection->methods->send(connection, next->delivery, (const uint8_t *)next->body,
                                  next->size);
        queue->bytes -= next->size;
    }
    queue->has_read = true;
    if (!next->batch || next->masks_done == next->size / sizeof(tl_event_mask))
        drop_first(&self->send_queues, queue);
    if (!queue->first)
        tl_send_queue_discard(self, session);
}

void tl_send_queue_flush(tl_frontend *self, tl_session *session)
{
    for (size_t end = session->connection->backlog + session->limits->backlog;
         session->queue && session->connection->backlog < end;)
        send_next(self, session);
}

static void close_as_slow(tl_frontend *self, tl_session *session, const char *cause)
{
    tl_send_queue_discard(self, session);
    tl_session_refuse(self, session, NULL, TL_ERR_SLOW,
                      "more than %u bytes are waiting for this client (--max-%s-backlog), and %s",
                      session->limits->backlog, session->limits->role, cause);
}

static void enqueue(tl_frontend *self, tl_session *session, const queue_item *head,
                    const uint8_t *body, size_t bytes)
{
    tl_send_queues *all = &self->send_queues;
    if (!session->queue) {
        session->queue = TL_NEW(tl_send_queue, 1);
        *session->queue = (tl_send_queue){session, .index = all->queues.count};
        TL_PUSH(all->queues, session->queue);
    }
    tl_send_queue *queue = session->queue;
    queue_item *added = tl_must_alloc(malloc(sizeof *added + head->size));
    *added = *head;
    memcpy(added->body, body, head->size);
    TL_ENQUEUE(*queue, added);
    queue->bytes += bytes;
    queue->unshared += unshared_size(added);
    all->unshared += unshared_size(added);
    if (all->unshared > MAX_UNSHARED && queue->unshared > session->limits->backlog)
        close_as_slow(self, session, "the server has no memory to spare for more");
}

void tl_send_queue_add_packet(tl_frontend *self, tl_session *session,
                              const tl_thread_message *message, const uint8_t *body)
{
    tl_delivery delivery = message->detail;
    bool lossy = delivery == TL_DELIVER_LOSSILY;
    if (lossy ? !session->queue || session->queue->bytes <= session->limits->backlog
              : !session->queue && can_send(self, session))
        session->connection->methods->send(session->connection, delivery, body, message->size);
    else if (!lossy)
        enqueue(self, session, &(queue_item){.delivery = delivery, .size = message->size}, body,
                message->size);
}

void tl_send_queue_add_selection(tl_frontend *self, tl_session *session,
                                 const tl_thread_message *message, const uint8_t *body)
{
    size_t bytes;
    memcpy(&bytes, body, sizeof bytes);
    queue_item head = {.batch = self->send_queues.batch, .size = message->size - sizeof bytes};
    head.batch->references++;
    bool is_first = !session->queue;
    enqueue(self, session, &head, body + sizeof bytes, bytes);
    /* The packet of an ordinary tick is sent in this turn of the loop. */
    if (is_first && session->queue && bytes <= TL_MAX_EVENTS_PACKET && can_send(self, session))
        send_next(self, session);
}

static void stay_awake(uv_idle_t *handle)
{
    (void)handle;
}

/* Sending to many players faster than they acknowledge only makes ENet resend everything. */
static size_t players_in_flight(const tl_send_queues *all, uint64_t now)
{
    size_t bytes = 0;
    for (size_t i = 0; i < all->queues.count; i++) {
        const tl_send_queue *queue = all->queues.items[i];
        if (now - queue->served_at < MAX_FLIGHT_TIME && queue->session->role != TL_ROLE_BACKEND)
            bytes += queue->session->connection->backlog;
    }
    return bytes;
}

/* Sends about one full packet of output. Returns how much the connection's backlog grew. */
static size_t serve(tl_frontend *self, tl_session *session, uint64_t now)
{
    size_t before = session->connection->backlog, waiting = session->queue->bytes;
    session->queue->served_at = now;
    do
        send_next(self, session);
    while (session->queue && waiting - session->queue->bytes < TL_MAX_EVENTS_PACKET / 2);
    return session->connection->backlog - before;
}

/* Serves each connection that has space, in round-robin order. Returns false if none had. */
static bool serve_round(tl_frontend *self, uint64_t until, size_t *in_flight)
{
    tl_send_queues *all = &self->send_queues;
    bool sent = false;
    size_t at = all->last_served;
    for (size_t left = all->queues.count; left > 0; left--) {
        /* Go downwards, because the last queue moves into the index of one that is freed. */
        at = (at == 0 || at > all->queues.count ? all->queues.count : at) - 1;
        tl_session *session = all->queues.items[at]->session;
        bool is_player = session->role != TL_ROLE_BACKEND;
        if ((is_player && *in_flight >= MAX_IN_FLIGHT) || !can_send(self, session))
            continue;
        if (*in_flight < MAX_IN_FLIGHT)
            all->last_served = at;
        uint64_t now = tl_now();
        size_t added = serve(self, session, now);
        *in_flight += is_player ? added : 0;
        sent = true;
        if (now >= until)
            break;
    }
    return sent;
}

static void serve_queues(uv_prepare_t *handle)
{
    tl_frontend *self = handle->data;
    tl_send_queues *all = &self->send_queues;
    release_batch(all->batch); /* all of its selections arrived together with it */
    all->batch = NULL;

    uv_idle_stop(&all->busy);
    if (all->queues.count == 0)
        return;
    uint64_t now = tl_now(), until = now + MAX_SENDING_TIME;
    size_t in_flight = players_in_flight(all, now);
    while (serve_round(self, until, &in_flight)) {
        uv_idle_start(&all->busy, stay_awake);
        if (tl_now() >= until)
            break;
    }
}

static void close_if_slow(tl_frontend *self, tl_send_queue *queue)
{
    tl_session *session = queue->session;
    size_t size = session->connection->backlog + queue->bytes;
    /* A connection that could take more is only waiting for its turn, so it counts as reading. */
    bool has_read = queue->has_read || session->connection->backlog < queue->last_backlog ||
                    can_send(self, session);
    queue->has_read = false;
    queue->last_backlog = session->connection->backlog;
    if (size <= session->limits->backlog) {
        queue->peak = queue->checks_with_new_peak = queue->checks_without_reading = 0;
        return;
    }
    queue->checks_without_reading = has_read ? 0 : queue->checks_without_reading + 1;
    if (size > queue->peak) {
        queue->peak = size;
        queue->checks_with_new_peak++;
    }
    if (queue->checks_without_reading >= CHECKS_PER_TIMEOUT)
        close_as_slow(self, session, "it has stopped reading (--slow-timeout)");
    else if (queue->checks_with_new_peak > CHECKS_PER_TIMEOUT)
        close_as_slow(self, session, "it keeps falling further behind (--slow-timeout)");
}

/* Timeouts count checks, not seconds, so a stalled main thread does not make clients look slow. */
static void close_slow_clients(uv_timer_t *timer)
{
    tl_frontend *self = timer->data;
    for (size_t i = self->send_queues.queues.count; i-- > 0;)
        close_if_slow(self, self->send_queues.queues.items[i]);
}

void tl_send_queues_start(tl_frontend *self, uv_loop_t *loop)
{
    tl_send_queues *all = &self->send_queues;
    all->packet.allocator = tl_aborting_allocator;
    uv_prepare_init(loop, &all->before_sleep);
    uv_idle_init(loop, &all->busy);
    all->before_sleep.data = self;
    uv_prepare_start(&all->before_sleep, serve_queues);
    uint64_t interval_ms = (uint64_t)ceil(self->config->slow_timeout * 1000 / CHECKS_PER_TIMEOUT);
    tl_repeat_every(loop, &all->checks, interval_ms, close_slow_clients, self);
}

void tl_send_queues_release(tl_frontend *self)
{
    tl_send_queues *all = &self->send_queues;
    while (all->queues.count > 0)
        tl_send_queue_discard(self, all->queues.items[0]->session);
    release_batch(all->batch);
    tl_buffer_release(&all->packet);
    free(all->queues.items);
}
