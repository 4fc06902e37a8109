/* Room ownership: the rooms that this node owns, is looking for, or is releasing. It takes a free
 * room's lease when a lookup asks for the room, and releases the lease once the room is idle.
 *
 * It belongs to the main thread, and runs every call that waits for NATS on the NATS workers. The
 * front end may route to a room only while this node holds its lease and has its log open. */
#pragma once

#include "cluster/leases.h"
#include "cluster/orphan_scan.h"
#include "cluster/retention.h"
#include "cluster/room_lookup.h"
#include "common/name_map.h"

/* The front end implements these. They are called on the main thread. */
typedef struct tl_room_ownership_callbacks {
    bool (*is_room_open)(void *context, const char *room); /* also while it is closing */
    /* Whether the limits allow `room` (NULL: any new room) on top of `pending_rooms` more. */
    bool (*has_capacity)(void *context, const char *room, uint32_t pending_rooms);
    void (*open_room)(void *context, const char *room); /* for an orphan, which has no client */
    /* Redirects the clients of a room that this node has lost. It is repeated on every poll until
     * the room has closed. */
    void (*evict_room)(void *context, const char *room);
    /* Whether a session is joining with this token, other than through the lookup `except`. */
    bool (*is_token_in_use)(void *context, const tl_token_use *use, const tl_room_lookup *except);
    void (*handed_over)(void *context); /* the handover is complete */
} tl_room_ownership_callbacks;

typedef struct tl_tracked_room tl_tracked_room;

struct tl_room_ownership {
    tl_nats_task handover_task;
    tl_cluster *cluster;
    tl_access *access;          /* NULL without a secret */
    struct tl_webhook *webhook; /* NULL without --webhook */
    const tl_room_ownership_callbacks *callbacks;
    void *context;
    tl_name_map by_name;
    TL_ARRAY(tl_tracked_room *) rooms;
    uint32_t rooms_being_acquired;
    uint32_t pending_tasks; /* submitted by tl_room_ownership_submit_task and not yet done */
    uv_timer_t timer;
    uint64_t poll_count;
    tl_orphan_scan orphan_scan;
    tl_cluster_retention retention;
    enum {
        TL_NODE_SERVING,
        TL_NODE_DRAINING,     /* rooms are closing, and lookups wait */
        TL_NODE_DRAINED,      /* all rooms have closed, but tasks may be pending */
        TL_NODE_HANDING_OVER, /* the node is leaving the cluster */
        TL_NODE_HANDED_OVER   /* lookups are redirected to other nodes */
    } stage;
};

tl_room_ownership *tl_room_ownership_create(uv_loop_t *loop, tl_cluster *cluster, tl_access *access,
                                            struct tl_webhook *webhook,
                                            const tl_room_ownership_callbacks *callbacks,
                                            void *context);
void tl_room_ownership_destroy(tl_room_ownership *ownership);

/* Whether clients may enter the room on this node right now. */
bool tl_room_ownership_is_held(tl_room_ownership *ownership, const char *room);
/* Whether another node has taken the room, which may still be open on this one. */
bool tl_room_ownership_is_lost(const tl_room_ownership *ownership, const char *room);
/* Whether this node has the room's log open, and the log records a deletion. */
bool tl_room_ownership_was_deleted(const tl_room_ownership *ownership, const char *room);

/* Finds the owner of the lookup's room and calls tl_room_lookup_on_resolved, perhaps at once. */
void tl_room_ownership_resolve(tl_room_ownership *ownership, tl_room_lookup *lookup);
void tl_room_ownership_poll(tl_room_ownership *ownership);
/* Records in each room's log how far the webhook has delivered, for the room's next owner. */
void tl_room_ownership_save_webhook_cursors(tl_room_ownership *ownership);

/* Tasks with the same `hash` run in order, and a handover waits for all of them. The task's `done`
 * must end with tl_room_ownership_task_done. */
void tl_room_ownership_submit_task(tl_room_ownership *ownership, uint64_t hash, tl_nats_task *task);
void tl_room_ownership_task_done(tl_room_ownership *ownership);

/* handover.c. Call tl_handover_begin before closing the rooms, and tl_handover_finish once they
 * have all closed. The node then leaves the cluster and calls `handed_over`. */
void tl_handover_begin(tl_room_ownership *ownership);
void tl_handover_finish(tl_room_ownership *ownership);
void tl_handover_continue(tl_room_ownership *ownership); /* once drained and out of tasks */
