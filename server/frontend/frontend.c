/* Starts and stops the front end, and dispatches the messages that room workers send to it. */
#include "frontend/state.h"

#include "common/loop.h"
#include "common/packets.h"
#include "frontend/pending_join.h"
#include "webhook/webhook.h"
#include <sodium.h>

enum { SPARE_SLOTS = 64 }; /* so that a full node of a cluster can still redirect clients */

static void on_worker_stopped(tl_frontend *self)
{
    if (--self->workers_stopping > 0)
        return;
    for (size_t i = 0; i < self->deletions.capacity; i++)
        tl_frontend_finish_deletion(self, i, TL_ERR_STORAGE);
    if (self->ownership)
        tl_handover_finish(self->ownership);
    else
        self->stopped(self->stopped_context);
}

/* Whether to redirect a client that its room is disconnecting. A refusal to join is sent without
 * waiting for a commit, so in a lost room it may rest on stale state; the new owner must decide. */
static bool has_room_moved(const tl_frontend *self, const tl_session *session,
                           const tl_thread_message *message)
{
    return self->ownership && session->room &&
           (message->kind == TL_MESSAGE_DISPLACE ||
            (self->stopped && message->detail == TL_ERR_SHUTDOWN) ||
            tl_room_ownership_is_lost(self->ownership, session->room->name));
}

static void on_session_message(tl_frontend *self, const tl_thread_message *message,
                               const uint8_t *body)
{
    tl_session *session = tl_session_find(self, message->session);
    if (!session || session->is_displaced)
        return;
    if (message->kind == TL_MESSAGE_SEND) {
        tl_send_queue_add_packet(self, session, message, body);
    } else if (message->kind == TL_MESSAGE_EVENT_SELECTION) {
        tl_send_queue_add_selection(self, session, message, body);
    } else if (message->kind == TL_MESSAGE_HANDOVER_TOKEN) {
        tl_pending_join_set_handover_token(self, session, (const char *)body);
    } else if (has_room_moved(self, session, message)) {
        tl_pending_join_displace(self, session);
    } else {
        tl_pending_join_refund_token(session);
        tl_session_close(self, session, message->detail, (tl_bytes){body, message->size});
    }
}

static bool on_message(void *context, const tl_thread_message *message, const uint8_t *body)
{
    tl_frontend *self = context;
    switch (message->kind) {
    case TL_MESSAGE_EVENT_BATCH:
        tl_send_queues_set_batch(self, message, body);
        break;
    case TL_MESSAGE_SEND:
    case TL_MESSAGE_EVENT_SELECTION:
    case TL_MESSAGE_DISCONNECT:
    case TL_MESSAGE_DISPLACE:
    case TL_MESSAGE_HANDOVER_TOKEN:
        on_session_message(self, message, body);
        break;
    case TL_MESSAGE_WEBHOOK_EVENTS:
        tl_webhook_enqueue(self->webhook, body, message->size);
        break;
    case TL_MESSAGE_RELOADED:
        if (--self->workers_reloading == 0)
            self->reloaded(self->reloaded_context);
        break;
    case TL_MESSAGE_STOPPED:
        on_worker_stopped(self);
        break;
    default:
        tl_frontend_on_room_message(self, message);
    }
    return true;
}

/* Each worker is woken once per turn of the loop, however many packets have come for it. */
static void send_messages(uv_prepare_t *handle)
{
    tl_frontend *self = handle->data;
    for (uint32_t i = 0; i < self->config->threads; i++)
        tl_mailbox_send(tl_room_worker_inbox(self->workers[i]));
}

static void broadcast(tl_frontend *self, tl_thread_message message, const void *body)
{
    for (uint32_t i = 0; i < self->config->threads; i++)
        tl_mailbox_write(tl_room_worker_inbox(self->workers[i]), message, body);
}

static void on_timer(uv_timer_t *timer)
{
    tl_frontend *self = timer->data;
    uint64_t now = tl_now();
    tl_stall_detector_sample(&self->stalls, now);
    TL_EACH (session, self->slots)
        if (session->connection && !session->connection->hello_accepted &&
            now >= session->hello_due)
            tl_session_refuse(self, session, NULL, TL_ERR_TIMEOUT,
                              "no hello came within %g s (--hello-timeout)",
                              self->config->hello_timeout);
    tl_frontend_maintain_rooms(self, now);
}

tl_frontend *tl_frontend_create(uv_loop_t *loop, tl_room_services services, tl_world *main_world,
                                tl_cluster *cluster)
{
    const tl_config *config = services.config;
    tl_frontend *self = TL_NEW(tl_frontend, 1);
    *self = (tl_frontend){config, services.access, services.webhook, .log_limiter.per_second = 2};
    self->first_id = (tl_session_id)randombytes_uniform(1 << 30) << 32;
    self->slots.capacity = config->max_clients + (cluster ? SPARE_SLOTS : 0);
    self->slots.items = TL_NEW(tl_session, self->slots.capacity);
    self->arena = tl_arena_create(&tl_aborting_allocator);
    self->packet.allocator = tl_aborting_allocator;
    self->room_gauges = TL_NEW(tl_room_gauges, (size_t)config->max_rooms + 1);
    tl_directory_init(&self->directory, config, cluster ? NULL : services.storage);

    self->workers = TL_NEW(tl_room_worker *, config->threads);
    for (uint32_t i = 0; i < config->threads; i++)
        self->workers[i] = tl_room_worker_start(
            &(tl_room_worker_def){services, self->room_gauges, loop, on_message, self,
                                  i == 0 ? main_world : NULL, TL_MAIN_ROOM});

    if (cluster)
        self->ownership = tl_room_ownership_create(loop, cluster, self->access, self->webhook,
                                                   &tl_frontend_ownership_callbacks, self);
    tl_send_queues_start(self, loop);
    uv_prepare_init(loop, &self->before_sleep);
    self->before_sleep.data = self;
    uv_prepare_start(&self->before_sleep, send_messages);
    tl_stall_detector_start(&self->stalls, tl_now());
    tl_repeat_every(loop, &self->timer, TL_FRONTEND_TIMER_MS, on_timer, self);
    return self;
}

void tl_frontend_set_world_faults(tl_frontend *self, char *lines)
{
    free(self->world_faults);
    self->world_faults = lines;
}

void tl_frontend_reload(tl_frontend *self, tl_reload_message reload, void (*done)(void *context),
                        void *context)
{
    if (self->ownership)
        tl_membership_set_world_hash(self->ownership->cluster->membership, reload.world_hash);
    self->reloaded = done;
    self->reloaded_context = context;
    self->workers_reloading = self->config->threads;
    broadcast(self, (tl_thread_message){TL_MESSAGE_RELOAD, .size = sizeof reload}, &reload);
}

void tl_frontend_stop(tl_frontend *self, void (*done)(void *context), void *context)
{
    if (self->stopped)
        return;
    self->stopped = done;
    self->stopped_context = context;
    self->workers_stopping = self->config->threads;
    if (self->ownership)
        tl_handover_begin(self->ownership);

    TL_EACH (session, self->slots)
        if (session->connection && !session->connection->hello_accepted)
            tl_session_refuse(self, session, NULL, TL_ERR_SHUTDOWN, TL_CLOSING_MESSAGE);
    broadcast(self, (tl_thread_message){.kind = TL_MESSAGE_STOP}, NULL);

    /* A worker that has stopped must be sent no more messages. */
    send_messages(&self->before_sleep);
    uv_prepare_stop(&self->before_sleep);
    uv_timer_stop(&self->timer);
}

void tl_frontend_join_workers(tl_frontend *self)
{
    for (uint32_t i = 0; i < self->config->threads; i++)
        tl_room_worker_join_thread(self->workers[i]);
}

void tl_frontend_destroy(tl_frontend *self)
{
    for (uint32_t i = 0; i < self->config->threads; i++)
        tl_room_worker_destroy(self->workers[i]);
    if (self->ownership)
        tl_room_ownership_destroy(self->ownership);
    tl_send_queues_release(self);
    tl_directory_release(&self->directory);
    tl_buffer_release(&self->packet);
    tl_arena_destroy(self->arena);
    free(self->free_slots.items);
    free(self->deletions.items);
    free(self->world_faults);
    free(self->room_gauges);
    free(self->workers);
    free(self->slots.items);
    free(self);
}
