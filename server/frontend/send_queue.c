#include "frontend/state.h"

#include "common/event_batch.h"
#include <math.h>

enum {
    /* A link that holds its window, in bytes, is given no more. The more clients are behind, the
     * smaller it is, down to what ENet keeps in flight. */
    ALL_WINDOWS = 32 << 20,
    LARGEST_WINDOW = 1 << 20,
    SMALLEST_WINDOW = 64 << 10,

    MOST_IN_FLIGHT = 4 << 20, /* bytes in the links of all players that have a queue */
    CHECKS = 15,              /* in one --slow-timeout */

    /* Beyond this in all queues together, a client's backlog limit holds at once. */
    MOST_UNSHARED = 256 << 20
};

#define FLIGHT_TIME TL_SECOND /* after which a link that is stuck no longer holds up the others */
#define SENDING_TIME (5 * TL_MILLISECOND) /* then the loop reads from the network again */

typedef struct tl_shared_batch {
    size_t holders;
    tl_event_batch events;
    size_t storage[];
} shared_batch;

/* A finished packet, or a selection from which packets are yet to be made. */
typedef struct item {
    struct item *next;
    tl_delivery delivery;
    shared_batch *batch; /* NULL for a packet */
    size_t size, masks_done;
    tl_event_mask body[]; /* `size` bytes */
} item;

struct tl_send_queue {
    tl_session *session;
    size_t index; /* among the gate's queues */
    item *first, *last;
    size_t bytes, unshared;
    uint64_t served_at;

    size_t in_link; /* at the last check */
    size_t peak;    /* of its backlog, since that passed the limit */
    bool has_read;  /* since the last check */
    uint32_t checks_at_peak, checks_unread;
};

static uint32_t limit_of(const tl_frontend *frontend, const tl_session *session)
{
    return tl_connection_limits_of(frontend->config, session->role)->backlog;
}

static bool has_room(const tl_frontend *frontend, const tl_session *session)
{
    size_t held = session->connection->backlog;
    return held < limit_of(frontend, session) &&
           (held < SMALLEST_WINDOW ||
            (held < LARGEST_WINDOW && held * frontend->send_queues.queues.count < ALL_WINDOWS));
}

size_t tl_send_queue_backlog(const tl_session *session)
{
    return session->connection->backlog + (session->queue ? session->queue->bytes : 0);
}

static void release_batch(shared_batch *batch)
{
    if (batch && --batch->holders == 0)
        free(batch);
}

void tl_send_queues_set_batch(tl_frontend *frontend, const tl_thread_message *letter,
                              const uint8_t *body)
{
    release_batch(frontend->send_queues.batch);
    shared_batch *batch = frontend->send_queues.batch =
        tl_must_alloc(malloc(sizeof *batch + letter->size));
    memcpy(batch->storage, body, letter->size);
    batch->events = (tl_event_batch){(uint8_t *)(batch->storage + letter->detail), batch->storage};
    batch->holders = 1;
}

/* A greeting is as large as the room is, and a client gets only one. */
static size_t unshared_size(const item *waiting)
{
    return waiting->delivery == TL_DELIVER_INITIAL_STATE ? 0 : sizeof *waiting + waiting->size;
}

static void drop_first(tl_send_queues *all, tl_send_queue *queue)
{
    item *done = queue->first;
    queue->first = done->next;
    queue->unshared -= unshared_size(done);
    all->unshared -= unshared_size(done);
    release_batch(done->batch);
    free(done);
}

void tl_send_queue_discard(tl_frontend *frontend, tl_session *session)
{
    tl_send_queues *all = &frontend->send_queues;
    tl_send_queue *queue = session->queue;
    if (!queue)
        return;
    while (queue->first)
        drop_first(all, queue);
    tl_send_queue *moved = all->queues.items[--all->queues.count];
    all->queues.items[moved->index = queue->index] = moved;
    session->queue = NULL;
    free(queue);
}

/* Moves as many events as fit into a packet out of the selection. Returns how many. */
static uint32_t take_events(item *selection, tl_buffer *out)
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

static void send_selected(tl_frontend *frontend, tl_send_queue *queue)
{
    uint8_t header[TL_MAX_ARRAY_HEADER] = {0};
    tl_buffer *packet = &frontend->send_queues.packet;
    tl_buffer_recycle(packet);
    tl_buffer_append(packet, header, sizeof header);
    size_t header_size = tl_msgpack_array_header(header, take_events(queue->first, packet));
    size_t events_size = packet->size - sizeof header;
    uint8_t *start = memcpy(packet->bytes + sizeof header - header_size, header, header_size);

    tl_connection *connection = queue->session->connection;
    connection->methods->send(connection, TL_DELIVER_RELIABLY, start, header_size + events_size);
    queue->bytes -= events_size;
}

/* One packet. The queue goes with its last. */
static void send_next(tl_frontend *frontend, tl_session *session)
{
    tl_send_queue *queue = session->queue;
    tl_connection *connection = session->connection;
    item *next = queue->first;
    if (next->batch) {
        send_selected(frontend, queue);
    } else {
        connection->methods->send(connection, next->delivery, (const uint8_t *)next->body,
                                  next->size);
        queue->bytes -= next->size;
    }
    queue->has_read = true;
    if (!next->batch || next->masks_done == next->size / sizeof(tl_event_mask))
        drop_first(&frontend->send_queues, queue);
    if (!queue->first)
        tl_send_queue_discard(frontend, session);
}

void tl_send_queue_flush(tl_frontend *frontend, tl_session *session)
{
    for (size_t end = session->connection->backlog + limit_of(frontend, session);
         session->queue && session->connection->backlog < end;)
        send_next(frontend, session);
}

static void cut_off(tl_frontend *frontend, tl_session *session, const char *cause)
{
    tl_send_queue_discard(frontend, session);
    tl_session_refuse(frontend, session, NULL, TL_ERR_SLOW,
                      "more than %u bytes are waiting for this client (--max-%s-backlog), and %s",
                      limit_of(frontend, session), tl_session_role_in_flags(session), cause);
}

static void enqueue(tl_frontend *frontend, tl_session *session, const item *head,
                    const uint8_t *body, size_t bytes)
{
    tl_send_queues *all = &frontend->send_queues;
    if (!session->queue) {
        session->queue = TL_NEW(tl_send_queue, 1);
        *session->queue = (tl_send_queue){session, .index = all->queues.count};
        TL_PUSH(all->queues, session->queue);
    }
    tl_send_queue *queue = session->queue;
    item *added = tl_must_alloc(malloc(sizeof *added + head->size));
    *added = *head;
    memcpy(added->body, body, head->size);
    *(queue->first ? &queue->last->next : &queue->first) = added;
    queue->last = added;
    queue->bytes += bytes;
    queue->unshared += unshared_size(added);
    all->unshared += unshared_size(added);
    if (all->unshared > MOST_UNSHARED && queue->unshared > limit_of(frontend, session))
        cut_off(frontend, session, "the server has no memory to spare for more");
}

void tl_send_queue_add_packet(tl_frontend *frontend, tl_session *session,
                              const tl_thread_message *letter, const uint8_t *body)
{
    tl_delivery delivery = letter->detail;
    bool lossy = delivery == TL_DELIVER_LOSSILY;
    if (lossy ? !session->queue || session->queue->bytes <= limit_of(frontend, session)
              : !session->queue && has_room(frontend, session))
        session->connection->methods->send(session->connection, delivery, body, letter->size);
    else if (!lossy)
        enqueue(frontend, session, &(item){.delivery = delivery, .size = letter->size}, body,
                letter->size);
}

void tl_send_queue_add_selection(tl_frontend *frontend, tl_session *session,
                                 const tl_thread_message *letter, const uint8_t *body)
{
    size_t bytes;
    memcpy(&bytes, body, sizeof bytes);
    item head = {.batch = frontend->send_queues.batch, .size = letter->size - sizeof bytes};
    head.batch->holders++;
    bool is_first = !session->queue;
    enqueue(frontend, session, &head, body + sizeof bytes, bytes);
    /* An ordinary tick's packet leaves in this turn of the loop. */
    if (is_first && session->queue && bytes <= TL_MAX_EVENTS_PACKET && has_room(frontend, session))
        send_next(frontend, session);
}

static void stay_awake(uv_idle_t *handle)
{
    (void)handle;
}

/* Sending to a crowd faster than it acknowledges only makes ENet send everything several times. */
static size_t players_in_flight(const tl_send_queues *all, uint64_t now)
{
    size_t bytes = 0;
    for (size_t i = 0; i < all->queues.count; i++) {
        const tl_send_queue *queue = all->queues.items[i];
        if (now - queue->served_at < FLIGHT_TIME && queue->session->role != TL_ROLE_BACKEND)
            bytes += queue->session->connection->backlog;
    }
    return bytes;
}

/* Gives the link about one full packet's worth. Returns what that has added to its backlog. */
static size_t serve(tl_frontend *frontend, tl_session *session, uint64_t now)
{
    size_t before = session->connection->backlog, waiting = session->queue->bytes;
    session->queue->served_at = now;
    do
        send_next(frontend, session);
    while (session->queue && waiting - session->queue->bytes < TL_MAX_EVENTS_PACKET / 2);
    return session->connection->backlog - before;
}

/* Serves each link that has room, in turn. False if none had. */
static bool serve_round(tl_frontend *frontend, uint64_t until, size_t *in_flight)
{
    tl_send_queues *all = &frontend->send_queues;
    bool sent = false;
    size_t at = all->turn;
    for (size_t left = all->queues.count; left > 0; left--) {
        /* Downwards, because the last queue takes the place of one that ends. */
        at = (at == 0 || at > all->queues.count ? all->queues.count : at) - 1;
        tl_session *session = all->queues.items[at]->session;
        bool is_player = session->role != TL_ROLE_BACKEND;
        if ((is_player && *in_flight >= MOST_IN_FLIGHT) || !has_room(frontend, session))
            continue;
        if (*in_flight < MOST_IN_FLIGHT)
            all->turn = at;
        uint64_t now = tl_now();
        size_t added = serve(frontend, session, now);
        *in_flight += is_player ? added : 0;
        sent = true;
        if (now >= until)
            break;
    }
    return sent;
}

static void serve_queues(uv_prepare_t *handle)
{
    tl_frontend *frontend = handle->data;
    tl_send_queues *all = &frontend->send_queues;
    release_batch(all->batch); /* its selections came in the same mail */
    all->batch = NULL;

    uv_idle_stop(&all->busy);
    if (all->queues.count == 0)
        return;
    uint64_t now = tl_now(), until = now + SENDING_TIME;
    size_t in_flight = players_in_flight(all, now);
    while (serve_round(frontend, until, &in_flight)) {
        uv_idle_start(&all->busy, stay_awake);
        if (tl_now() >= until)
            break;
    }
}

static void check(tl_frontend *frontend, tl_send_queue *queue)
{
    tl_session *session = queue->session;
    size_t size = tl_send_queue_backlog(session);
    /* A link with room is waiting for its turn here, which is not the client's fault. */
    bool has_read = queue->has_read || session->connection->backlog < queue->in_link ||
                    has_room(frontend, session);
    queue->has_read = false;
    queue->in_link = session->connection->backlog;
    if (size <= limit_of(frontend, session)) {
        queue->peak = queue->checks_at_peak = queue->checks_unread = 0;
        return;
    }
    queue->checks_unread = has_read ? 0 : queue->checks_unread + 1;
    if (size > queue->peak) {
        queue->peak = size;
        queue->checks_at_peak++;
    }
    if (queue->checks_unread >= CHECKS)
        cut_off(frontend, session, "it has stopped reading (--slow-timeout)");
    else if (queue->checks_at_peak > CHECKS)
        cut_off(frontend, session, "it keeps falling further behind (--slow-timeout)");
}

/* Checks are counted instead of seconds, so that a stall of this thread is held against nobody. */
static void check_queues(uv_timer_t *timer)
{
    tl_frontend *frontend = timer->data;
    for (size_t i = frontend->send_queues.queues.count; i-- > 0;)
        check(frontend, frontend->send_queues.queues.items[i]);
}

void tl_send_queues_start(tl_frontend *frontend, uv_loop_t *loop)
{
    tl_send_queues *all = &frontend->send_queues;
    all->packet.allocator = tl_aborting_allocator;
    uv_prepare_init(loop, &all->before_sleep);
    uv_idle_init(loop, &all->busy);
    uv_timer_init(loop, &all->checks);
    all->before_sleep.data = all->checks.data = frontend;
    uv_prepare_start(&all->before_sleep, serve_queues);
    uint64_t interval_ms = (uint64_t)ceil(frontend->config->slow_timeout * 1000 / CHECKS);
    uv_timer_start(&all->checks, check_queues, interval_ms, interval_ms);
}

void tl_send_queues_release(tl_frontend *frontend)
{
    tl_send_queues *all = &frontend->send_queues;
    while (all->queues.count > 0)
        tl_send_queue_discard(frontend, all->queues.items[0]->session);
    release_batch(all->batch);
    tl_buffer_release(&all->packet);
    free(all->queues.items);
}
