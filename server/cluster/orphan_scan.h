/* Finds orphans: rooms whose lease belongs to a node instance that has ended. An orphan must be
 * opened even if no client asks for it, because it still owes exit events, and events for the event
 * stream and the webhook. The main thread owns the scan, and a NATS worker runs it. */
#pragma once

#include "cluster/cluster.h"

typedef struct tl_orphan_scan tl_orphan_scan;

/* `on_orphan` is called on the main thread for each orphan that this node should take, and again
 * every second until the room has a new owner. */
tl_orphan_scan *tl_orphan_scan_create(tl_cluster *cluster,
                                      void (*on_orphan)(void *context, const char *room),
                                      void *context);
void tl_orphan_scan_poll(tl_orphan_scan *scan);    /* call it several times a second */
void tl_orphan_scan_destroy(tl_orphan_scan *scan); /* after the NATS workers have stopped */
