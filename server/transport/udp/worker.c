/* A worker's loop. A wake-up costs as much as many datagrams, so busy sockets are drained on a
 * timer, and only quiet ones are polled. */
#include "transport/udp/worker.h"

#include "common/loop.h"
#include <errno.h>

enum {
    DRAIN_MS = 5, /* the longest drain, so that a flood cannot starve the loop */
    HANDSHAKES_INTERVAL_MS = 1,
    BUSY_INTERVAL_MS = 2,
    MANY_PEERS = 256,
    MANY_PEERS_INTERVAL_MS = 5,
    MANY_IDLE_PEERS_INTERVAL_MS = 10,
    MAX_UNREAD_BYTES = 32 << 20 /* by the main thread; beyond it, datagrams wait in the sockets */
};

static void read_loop_time(tl_udp_worker *self)
{
    self->now = tl_loop_ms(self->loop);
    /* ENet's sharing of bandwidth needs all peers at once, so it must never be due. */
    self->host.enet->bandwidthThrottleEpoch = (enet_uint32)self->now;
}

static void update_time(tl_udp_worker *self)
{
    uv_update_time(self->loop);
    read_loop_time(self);
}

static bool has_own_thread(const tl_udp_worker *self)
{
    return self->loop == &self->own_loop;
}

static void pass_on(const tl_udp_worker *self, tl_mailbox *mailbox)
{
    if (has_own_thread(self))
        tl_mailbox_send(mailbox);
    else
        tl_mailbox_handle_now(mailbox);
}

static void flush(tl_udp_worker *self)
{
    while (!enet_list_empty(&self->due))
        tl_udp_peer_service(TL_PEER_OF(due_node, enet_list_front(&self->due)));
    tl_udp_batch_send(self->unsent, self->def.sockets);
    pass_on(self, &self->outbox);
}

/* Reads one batch from each socket. Returns whether there may be more. */
static bool read_sockets(tl_udp_worker *self, size_t *total)
{
    bool has_more = false;
    for (size_t i = 0; i < self->def.sockets.count; i++) {
        tl_udp_datagram *datagrams;
        size_t count = tl_udp_batch_receive(self->received, self->def.sockets.all[i], &datagrams);
        tl_udp_demux(self, datagrams, count);
        *total += count;
        has_more |= count == TL_UDP_BATCH_SIZE;
    }
    return has_more;
}

static void on_timer(uv_timer_t *timer);
static void on_readable(uv_poll_t *poll, int status, int events);

static void set_polling(tl_udp_worker *self, bool is_polling)
{
    for (size_t i = 0; i < self->def.sockets.count && is_polling != self->is_polling; i++) {
        if (is_polling)
            uv_poll_start(&self->polls[i], UV_READABLE, on_readable);
        else
            uv_poll_stop(&self->polls[i]);
    }
    self->is_polling = is_polling;
}

static void drain_again_in(tl_udp_worker *self, uint64_t interval_ms)
{
    set_polling(self, false);
    uv_timer_start(&self->timer, on_timer, interval_ms, 0);
}

static void wait_until_readable(tl_udp_worker *self)
{
    uint64_t due = tl_timer_wheel_next_due(&self->timers);
    set_polling(self, true);
    uv_timer_start(&self->timer, on_timer, due > self->now ? due - self->now : 1, 0);
}

static uint64_t busy_interval_ms(const tl_udp_worker *self, bool carried_packets)
{
    if (self->peers.phases[TL_PEER_OPEN].count < MANY_PEERS)
        return BUSY_INTERVAL_MS;
    return carried_packets ? MANY_PEERS_INTERVAL_MS : MANY_IDLE_PEERS_INTERVAL_MS;
}

static void drain(tl_udp_worker *self)
{
    uint64_t written = self->outbox.written;
    if (written - tl_mailbox_bytes_read(&self->outbox) > MAX_UNREAD_BYTES) {
        drain_again_in(self, BUSY_INTERVAL_MS);
        return;
    }
    update_time(self);
    size_t count = 0;
    uint64_t until = tl_now() + DRAIN_MS * TL_MILLISECOND;
    bool has_more = read_sockets(self, &count);
    while (has_more && tl_now() < until)
        has_more = read_sockets(self, &count);

    /* Timers come after reading, so that nothing is resent whose acknowledgement has arrived. */
    for (tl_wheel_timer *timer; (timer = tl_timer_wheel_take(&self->timers, self->now));)
        tl_udp_peer_on_timer(TL_PEER_OF(timer, timer));
    flush(self);
    bool has_more_handshakes = tl_handshakes_run_queue(self, has_more);

    if (has_more || (count == 0 && !has_more_handshakes))
        wait_until_readable(self);
    else
        drain_again_in(self, has_more_handshakes
                                 ? HANDSHAKES_INTERVAL_MS
                                 : busy_interval_ms(self, self->outbox.written != written));
}

static void on_timer(uv_timer_t *timer)
{
    drain(timer->data);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    tl_udp_worker *self = poll->data;
    if (self->is_polling) /* otherwise the event of another socket has just drained this one too */
        drain(self);
}

static void before_sleep(uv_prepare_t *handle)
{
    tl_udp_worker *self = handle->data;
    bool has_output = !enet_list_empty(&self->due);
    if (has_output)
        update_time(self);
    flush(self);
    if (has_output && self->is_polling)
        wait_until_readable(self); /* the output has started timers */
}

/* The worker is woken once per turn of the main loop, however many packets it is given. */
static void main_before_sleep(uv_prepare_t *handle)
{
    tl_udp_worker *self = handle->data;
    pass_on(self, &self->inbox);
    if (!has_own_thread(self))
        before_sleep(handle);
}

static void drop_all_peers(tl_udp_worker *self)
{
    update_time(self);
    tl_udp_peer *peer;
    for (tl_peer_phase phase = 0; phase < TL_PEER_ENDED; phase++)
        while ((peer = tl_peer_table_oldest(&self->peers, phase)))
            tl_udp_peer_drop(peer, phase == TL_PEER_CLOSING ? peer->close_reason : TL_ERR_SHUTDOWN);
    tl_udp_batch_send(self->unsent, self->def.sockets);
}

static bool on_message(void *context, const tl_thread_message *message, const uint8_t *body)
{
    tl_udp_worker *self = context;
    read_loop_time(self);
    if (message->kind == TL_MESSAGE_STOP)
        uv_stop(self->loop);
    else
        tl_udp_peer_on_message((tl_udp_peer *)tl_udp_connection_of(message), message, body);
    return true;
}

static void run_thread(void *context)
{
    tl_udp_worker *self = context;
    uv_run(self->loop, UV_RUN_DEFAULT);
    drop_all_peers(self);
}

static void open_enet_host(tl_udp_worker *self)
{
    bool opened = tl_enet_host_open(&self->host, (tl_datagram_sink){.send = tl_udp_peer_write});
    tl_uv_require(opened ? 0 : uv_translate_sys_error(errno), "start ENet");
    self->host.clock_ms = &self->now;
    self->own_peer = self->host.enet->peers;
    /* This setting would also limit outgoing packets. The datagram filter limits incoming ones. */
    self->host.enet->maximumPacketSize = INT32_MAX;
}

static void start_before_sleep(uv_loop_t *loop, uv_prepare_t *handle, uv_prepare_cb callback,
                               tl_udp_worker *self)
{
    uv_prepare_init(loop, handle);
    handle->data = self;
    uv_prepare_start(handle, callback);
}

static void watch_sockets(tl_udp_worker *self)
{
    self->polls = TL_NEW(uv_poll_t, self->def.sockets.count);
    for (size_t i = 0; i < self->def.sockets.count; i++) {
        tl_uv_require(uv_poll_init_socket(self->loop, &self->polls[i], self->def.sockets.all[i]),
                      "watch a socket");
        self->polls[i].data = self;
    }
    uv_timer_init(self->loop, &self->timer);
    self->timer.data = self;
    wait_until_readable(self);
}

tl_udp_worker *tl_udp_worker_start(const tl_udp_worker_def *def)
{
    tl_udp_worker *self = TL_NEW(tl_udp_worker, 1);
    self->def = *def;
    self->connections = (tl_udp_connections){def->frontend, def->main_loop, &self->inbox, 0};
    self->loop = def->config->network_threads ? &self->own_loop : def->main_loop;
    if (has_own_thread(self))
        tl_uv_require(uv_loop_init(self->loop), "make an event loop");
    tl_mailbox_open(&self->inbox, self->loop, on_message, self);
    tl_mailbox_open(&self->outbox, def->main_loop, tl_udp_connections_on_message,
                    &self->connections);
    self->outbox.prefetch = tl_udp_connections_prefetch;

    self->received = tl_must_alloc(tl_udp_batch_create());
    self->unsent = tl_must_alloc(tl_udp_batch_create());
    if (def->sockets.count > 0)
        tl_udp_batch_use_segmentation(self->unsent, def->sockets.all[0]);
    open_enet_host(self);
    update_time(self);
    tl_peer_table_init(&self->peers);
    enet_list_clear(&self->due);
    tl_timer_wheel_init(&self->timers, self->now);
    tl_handshakes_init(self);
    watch_sockets(self);

    start_before_sleep(def->main_loop, &self->main_before_sleep, main_before_sleep, self);
    if (has_own_thread(self)) {
        start_before_sleep(self->loop, &self->before_sleep, before_sleep, self);
        tl_uv_require(uv_thread_create(&self->thread, run_thread, self), "start a thread");
    }
    return self;
}

void tl_udp_worker_stop(tl_udp_worker *self)
{
    if (!has_own_thread(self)) {
        drop_all_peers(self);
        return;
    }
    tl_mailbox_write_header(&self->inbox, (tl_thread_message){.kind = TL_MESSAGE_STOP});
    tl_mailbox_send(&self->inbox);
    uv_thread_join(&self->thread);
    tl_loop_close(self->loop);
}

void tl_udp_worker_destroy(tl_udp_worker *self)
{
    for (tl_udp_peer *peer; (peer = tl_peer_table_oldest(&self->peers, TL_PEER_ENDED));)
        tl_udp_peer_free(peer);
    tl_peer_table_release(&self->peers);
    tl_handshakes_release(&self->handshakes);
    self->host.enet->peers = self->own_peer;
    tl_enet_host_close(&self->host);
    tl_mailbox_release(&self->inbox);
    tl_mailbox_release(&self->outbox);
    free(self->received);
    free(self->unsent);
    free(self->polls);
    free(self);
}
