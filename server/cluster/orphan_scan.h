/* Finds the rooms of runs that have ended. They owe exits, and events to the stream and the
 * webhook, so they are opened even if nobody asks for them. */
#pragma once

#include "cluster/cluster.h"

typedef struct tl_orphan_scan tl_orphan_scan;

/* `adopt` is called on the loop, and again each second until the room has a new owner. */
tl_orphan_scan *tl_orphan_scan_create(tl_cluster *cluster,
                                      void (*on_orphan)(void *context, const char *room),
                                      void *context);
void tl_orphan_scan_poll(tl_orphan_scan *scan);    /* several times a second */
void tl_orphan_scan_destroy(tl_orphan_scan *scan); /* once the clerks have stopped */
