#include "cluster/retention.h"

#include "cluster/manifest.h"
#include "cluster/tokens.h"
#include "common/log.h"
#include "storage/jetstream/jetstream.h"
#include <math.h>

/* After an outage, idle rooms need time to rewrite their log tails before a sweep trims them. */
#define DELAY_AFTER_OUTAGE (5 * TL_SECOND)

enum { SWEEPS_IN_RETENTION = 8, MAX_INTERVAL_SECONDS = 300 };

static void remove_expired(tl_nats_task *task)
{
    const tl_cluster_retention *self = (tl_cluster_retention *)task;
    tl_cluster *cluster = self->cluster;
    int64_t before = tl_nats_time(cluster->nats) - (int64_t)(self->retention * 1000);
    tl_error why;
    /* Check the format first: a later version's journal would look damaged to this version. */
    tl_status status = tl_cluster_manifest_fetch(cluster->nats, &(tl_cluster_manifest){0}, &why);
    if (status == TL_OK)
        status = tl_jetstream_trim(cluster->nats, before, &cluster->stopping, &why);
    if (status == TL_OK)
        status = tl_cluster_tokens_remove_expired(cluster->nats, &cluster->stopping, &why);
    if (status != TL_OK && status != TL_ERR_REPLACED)
        tl_log(TL_LOG_WARNING, "cannot drop what is past --history for now: %s", why.message);
}

static void on_done(tl_nats_task *task)
{
    tl_cluster_retention *self = (tl_cluster_retention *)task;
    self->is_busy = false;
    self->swept_at = tl_now();
}

void tl_cluster_retention_poll(tl_cluster_retention *self)
{
    uint64_t now = tl_now();
    if (self->is_busy || now < self->due)
        return;
    self->due = now + TL_SECOND;
    tl_membership_status membership = tl_membership_get_status(self->cluster->membership);
    tl_peers_summary summary = tl_peers_summarize(self->cluster->peers);
    if (!membership.has_lease || now < membership.stable_since + DELAY_AFTER_OUTAGE ||
        summary.lowest_instance_id != membership.node.instance.id)
        return;

    /* Recompute every time, because a node with a longer --history may have left. */
    self->retention = tl_jetstream_retention(summary.history);
    double interval = fmin(self->retention / SWEEPS_IN_RETENTION, MAX_INTERVAL_SECONDS);
    if (self->swept_at && now < self->swept_at + tl_duration(interval))
        return;
    self->is_busy = true;
    self->task = (tl_nats_task){remove_expired, .done = on_done};
    tl_nats_workers_submit(self->cluster->workers, TL_RETENTION_WORKER, &self->task);
}
