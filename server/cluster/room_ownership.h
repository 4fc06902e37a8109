/* In a cluster: the rooms that this node has, seeks or is giving up. A room is listed only while
 * its tenure has a book. Only the gate's thread uses these. */
#pragma once

#include "cluster/leases.h"
#include "cluster/orphan_scan.h"
#include "cluster/retention.h"
#include "cluster/room_lookup.h"
#include "frontend/sessions.h"

typedef struct tl_tracked_room tl_tracked_room;

struct tl_room_ownership {
    tl_nats_task handover;
    tl_frontend *frontend;
    tl_cluster *cluster;
    tl_name_map by_name;
    TL_ARRAY(tl_tracked_room *) all;
    uint32_t taking; /* rooms that will soon be listed */
    uint32_t tasks;  /* that the clerks have for tenures and petitions */
    uv_timer_t timer;
    uint64_t beats;
    tl_orphan_scan *orphan_scan;
    tl_cluster_retention retention;
    enum {
        TL_NODE_SERVING,
        TL_NODE_DRAINING,
        TL_NODE_DRAINED,
        TL_NODE_HANDING_OVER,
        TL_NODE_HANDED_OVER
    } stage;
};

/* tenures.c */
tl_room_ownership *tl_room_ownership_create(tl_frontend *frontend, tl_cluster *cluster,
                                            uv_loop_t *loop);
void tl_room_ownership_destroy(tl_room_ownership *ownership);

/* Whether a room may be entered now. */
bool tl_room_ownership_is_held(tl_room_ownership *ownership, const char *room);
struct tl_room_log *tl_room_ownership_log(const tl_room_ownership *ownership,
                                          const char *room); /* of such a room */
bool tl_room_ownership_was_deleted(const tl_room_ownership *ownership,
                                   const char *room); /* by any node */

/* It hears from tl_room_lookup_on_resolved whose the room is, perhaps at once. */
void tl_room_ownership_resolve(tl_room_ownership *ownership, tl_room_lookup *lookup);
void tl_room_ownership_poll(tl_room_ownership *ownership);
void tl_room_ownership_save_webhook_cursors(
    tl_room_ownership *ownership); /* how far the webhook has got */

/* A task's `done` ends by calling the second. */
void tl_room_ownership_submit_task(tl_room_ownership *ownership, size_t desk, tl_nats_task *task);
void tl_room_ownership_task_done(tl_room_ownership *ownership);

/* handover.c: from the first, petitions wait. After the second, once all rooms have ended, the node
 * resigns and sends them elsewhere, and the gate's `stopped` is called. */
void tl_handover_begin(tl_room_ownership *ownership);
void tl_handover_finish(tl_room_ownership *ownership);
void tl_handover_continue(tl_room_ownership *ownership);
