/* Finds orphans: rooms whose lease belongs to a node instance that has ended. An orphan is opened
 * even if no client asks for it, to emit its players' exit events and deliver what the event stream
 * and webhook still lack. The main thread owns the scan, and a NATS worker runs it. */
#pragma once

#include "cluster/cluster.h"

/* Initialize only `cluster`, `on_orphan` and `context`. `on_orphan` is called for each orphan that
 * this node should take, and again every second until the room has a new owner. */
typedef struct tl_orphan_scan {
    tl_nats_task task;
    tl_cluster *cluster;
    void (*on_orphan)(void *context, const char *room);
    void *context;
    bool is_busy;
    uint64_t retry_due;

    /* Only the task uses these while it runs. */
    uint64_t full_scan_due;
    tl_node_instances departed; /* ended instances that may still have rooms */
    tl_node_instance last_seen; /* the last holder visited; the index is sorted by holder */
    bool has_rooms, has_failed;
    tl_strings orphans;
} tl_orphan_scan;

void tl_orphan_scan_poll(tl_orphan_scan *scan);    /* call it several times a second */
void tl_orphan_scan_release(tl_orphan_scan *scan); /* after the NATS workers have stopped */
