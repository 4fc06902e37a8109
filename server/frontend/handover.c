/* A drain is a takeover without the waiting: rooms end in good order, the node resigns, and their
 * clients are sent to the nodes that will take them. */
#include "cluster/room_ownership.h"

#include "storage/jetstream/jetstream.h"
#include "webhook/webhook.h"

/* What the webhook has not had by then, the next owner posts. */
#define WEBHOOK_PATIENCE (250 * TL_MILLISECOND)

void tl_handover_begin(tl_tenures *tenures)
{
    tenures->stage = TL_DRAINING;
    uv_timer_stop(&tenures->timer);
    tl_membership_set_space(tenures->cluster->membership, false);
}

static void await_webhook(tl_task *task)
{
    tl_webhook *webhook = ((tl_tenures *)task)->gate->webhook;
    for (uint64_t due = tl_now() + WEBHOOK_PATIENCE;
         webhook && tl_webhook_measure(webhook).lag > 0 && tl_now() < due;)
        uv_sleep(1);
}

static void resign(tl_task *task)
{
    tl_cluster *cluster = ((tl_tenures *)task)->cluster;
    if (tl_cluster_check_reach(cluster, NULL) == TL_OK)
        tl_jetstream_settle(cluster->storage->store);
    tl_membership_resign(cluster->membership);
}

static void on_resigned(tl_task *task)
{
    tl_tenures *tenures = (tl_tenures *)task;
    tenures->stage = TL_HANDED_OVER;
    tl_tenures_tend(tenures);
    tenures->gate->stopped(tenures->gate->stopped_context);
}

static void run(tl_tenures *tenures, tl_task_step *work, tl_task_step *done)
{
    tenures->handover = (tl_task){work, .done = done};
    tl_clerks_assign(tenures->cluster->clerks, 0, &tenures->handover);
}

static void on_webhook_awaited(tl_task *task)
{
    tl_tenures_save_deliveries((tl_tenures *)task);
    run((tl_tenures *)task, resign, on_resigned);
}

/* Tasks come first, for they may be giving tokens back. */
void tl_handover_go_on(tl_tenures *tenures)
{
    if (tenures->stage != TL_DRAINED || tenures->tasks > 0)
        return;
    tenures->stage = TL_HANDING_OVER;
    run(tenures, await_webhook, on_webhook_awaited);
}

void tl_handover_finish(tl_tenures *tenures)
{
    tenures->stage = TL_DRAINED;
    tl_handover_go_on(tenures);
}
