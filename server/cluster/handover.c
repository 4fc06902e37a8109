/* The handover at shutdown. Once all rooms have closed, the node waits briefly for the webhook,
 * saves each room's delivery position, and leaves the cluster. Other nodes can then take the rooms
 * without waiting for the lease to expire, and clients are redirected to those nodes. */
#include "cluster/room_ownership.h"

#include "storage/jetstream/jetstream.h"
#include "webhook/webhook.h"

/* The room's next owner delivers any webhook events that remain after this wait. */
#define MAX_WEBHOOK_WAIT (250 * TL_MILLISECOND)

void tl_handover_begin(tl_room_ownership *self)
{
    self->stage = TL_NODE_DRAINING;
    uv_timer_stop(&self->timer);
    tl_membership_set_has_capacity(self->cluster->membership, false);
}

static void await_webhook(tl_nats_task *task)
{
    tl_webhook *webhook = ((tl_room_ownership *)task)->webhook;
    for (uint64_t due = tl_now() + MAX_WEBHOOK_WAIT;
         webhook && tl_webhook_get_stats(webhook).lag > 0 && tl_now() < due;)
        uv_sleep(1);
}

static void leave_cluster(tl_nats_task *task)
{
    tl_cluster *cluster = ((tl_room_ownership *)task)->cluster;
    if (tl_cluster_check_lease(cluster, NULL) == TL_OK)
        tl_jetstream_flush(cluster->storage->store);
    tl_membership_leave(cluster->membership);
}

static void on_cluster_left(tl_nats_task *task)
{
    tl_room_ownership *self = (tl_room_ownership *)task;
    self->stage = TL_NODE_HANDED_OVER;
    tl_room_ownership_poll(self);
    self->callbacks->handed_over(self->context);
}

static void submit(tl_room_ownership *self, tl_nats_task_fn *work, tl_nats_task_fn *done)
{
    self->handover_task = (tl_nats_task){work, .done = done};
    tl_nats_workers_submit(self->cluster->workers, 0, &self->handover_task);
}

static void on_webhook_awaited(tl_nats_task *task)
{
    tl_room_ownership_save_webhook_cursors((tl_room_ownership *)task);
    submit((tl_room_ownership *)task, leave_cluster, on_cluster_left);
}

/* Pending tasks must finish first, because they may be refunding tokens. */
void tl_handover_continue(tl_room_ownership *self)
{
    if (self->stage != TL_NODE_DRAINED || self->pending_tasks > 0)
        return;
    self->stage = TL_NODE_HANDING_OVER;
    submit(self, await_webhook, on_webhook_awaited);
}

void tl_handover_finish(tl_room_ownership *self)
{
    self->stage = TL_NODE_DRAINED;
    tl_handover_continue(self);
}
