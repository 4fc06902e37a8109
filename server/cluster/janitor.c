#include "cluster/janitor.h"

#include "cluster/charter.h"
#include "cluster/tokens.h"
#include "common/log.h"
#include "storage/jetstream/jetstream.h"
#include <math.h>

#define CALM (5 * TL_SECOND) /* after an outage, for idle rooms to renew their last leaves */

enum { SWEEPS_IN_RETENTION = 8, LONGEST_INTERVAL = 300 };

static void sweep(tl_task *task)
{
    const tl_janitor *self = (tl_janitor *)task;
    tl_cluster *cluster = self->cluster;
    int64_t before = tl_nats_time(cluster->nats) - (int64_t)(self->retention * 1000);
    tl_error why;
    /* A later version's journal would look damaged to this one. */
    tl_status status = tl_charter_fetch(cluster->nats, &(tl_charter){0}, &why);
    if (status == TL_OK)
        status = tl_jetstream_sweep(cluster->nats, before, &cluster->stopping, &why);
    if (status == TL_OK)
        status = tl_tokens_sweep(cluster->nats, &cluster->stopping, &why);
    if (status != TL_OK && status != TL_ERR_REPLACED)
        tl_log(TL_LOG_WARNING, "cannot drop what is past --history for now: %s", why.message);
}

static void rest(tl_task *task)
{
    tl_janitor *self = (tl_janitor *)task;
    self->is_busy = false;
    self->swept_at = tl_now();
}

void tl_janitor_tend(tl_janitor *self)
{
    uint64_t now = tl_now();
    if (self->is_busy || now < self->due)
        return;
    self->due = now + TL_SECOND;
    tl_footing footing = tl_membership_footing(self->cluster->membership);
    tl_census census = tl_peers_count(self->cluster->peers);
    if (!footing.is_good || now < footing.steady_since + CALM ||
        census.lowest_run != footing.node.id.run)
        return;

    /* It is worked out each time, because a node with a longer --history may have gone. */
    self->retention = tl_jetstream_retention(census.history);
    double interval = fmin(self->retention / SWEEPS_IN_RETENTION, LONGEST_INTERVAL);
    if (self->swept_at && now < self->swept_at + tl_duration(interval))
        return;
    self->is_busy = true;
    self->task = (tl_task){sweep, .done = rest};
    tl_clerks_assign(self->cluster->clerks, TL_SWEEP_DESK, &self->task);
}
