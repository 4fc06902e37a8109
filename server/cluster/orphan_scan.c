#include "cluster/orphan_scan.h"

#include "cluster/leases.h"

#define RETRY_INTERVAL TL_SECOND
/* A scan of the whole lease index finds the instances that ended without this node noticing. */
#define FULL_SCAN_INTERVAL (300 * TL_SECOND)

static void note_if_departed(void *context, const tl_node_instance *holder, const char *room)
{
    (void)room;
    tl_orphan_scan *self = context;
    if (tl_node_instance_equal(holder, &self->last_seen) || self->has_failed)
        return;
    self->last_seen = *holder;
    TL_EACH (known, self->departed)
        if (tl_node_instance_equal(holder, known))
            return;
    tl_peer_liveness liveness;
    self->has_failed =
        tl_peers_fetch_liveness(self->cluster->peers, holder, &liveness, NULL) != TL_OK;
    if (!self->has_failed && liveness == TL_PEER_GONE)
        TL_PUSH(self->departed, *holder);
}

/* If this node is the room's successor, records it as an orphan, or removes its stale index key. */
static void note_orphan(void *context, const tl_node_instance *holder, const char *room)
{
    tl_orphan_scan *self = context;
    tl_cluster *cluster = self->cluster;
    self->has_rooms = true;
    tl_node_record successor;
    if (self->has_failed || cluster->stopping ||
        !tl_peers_choose_successor(cluster->peers, room, NULL, &successor) ||
        strcmp(successor.instance.name, cluster->config->node) != 0)
        return;
    tl_room_lease lease;
    tl_status status = tl_room_lease_fetch(cluster->nats, room, &lease, NULL);
    if (status == TL_OK && tl_node_instance_equal(&lease.holder, holder))
        tl_strings_add(&self->orphans, room);
    else if (status == TL_OK)
        status = tl_lease_index_remove(cluster->nats, holder, room, NULL);
    self->has_failed = status != TL_OK;
}

static void scan(tl_nats_task *task)
{
    tl_orphan_scan *self = (tl_orphan_scan *)task;
    tl_nats *nats = self->cluster->nats;
    self->last_seen.id = 0;
    self->has_failed = false;
    if (tl_now() >= self->full_scan_due &&
        tl_lease_index_list(nats, NULL, note_if_departed, self, NULL) == TL_OK && !self->has_failed)
        self->full_scan_due = tl_now() + FULL_SCAN_INTERVAL;

    for (size_t i = self->departed.count; i-- > 0 && !self->has_failed;) {
        self->has_rooms = false;
        if (tl_lease_index_list(nats, &self->departed.items[i], note_orphan, self, NULL) != TL_OK)
            break;
        if (!self->has_rooms)
            self->departed.items[i] = self->departed.items[--self->departed.count];
    }
}

static void report_orphans(tl_nats_task *task)
{
    tl_orphan_scan *self = (tl_orphan_scan *)task;
    for (size_t i = 0; i < self->orphans.count && !self->cluster->stopping; i++)
        self->on_orphan(self->context, self->orphans.items[i]);
    tl_strings_release(&self->orphans);
    self->retry_due = tl_now() + RETRY_INTERVAL;
    self->is_busy = false;
}

void tl_orphan_scan_poll(tl_orphan_scan *self)
{
    if (self->is_busy || tl_cluster_check_lease(self->cluster, NULL) != TL_OK)
        return;
    size_t known = self->departed.count;
    tl_peers_take_departed(self->cluster->peers, &self->departed);
    uint64_t now = tl_now();
    self->is_busy = self->departed.count > known ||
                    (now >= self->retry_due && (known > 0 || now >= self->full_scan_due));
    self->task = (tl_nats_task){scan, .done = report_orphans};
    if (self->is_busy)
        tl_nats_workers_submit(self->cluster->workers, TL_ORPHAN_SCAN_WORKER, &self->task);
}

void tl_orphan_scan_release(tl_orphan_scan *self)
{
    free(self->departed.items);
}
