/* This node's lease in the cluster, and the thread that renews it. One lease backs all the node's
 * rooms, so renewal cost is constant, and the rooms pause when it expires. The same thread polls
 * the cluster manifest and revokes silent peers' leases. Join, leave and destroy block on NATS and
 * must not overlap: the main thread joins and destroys, and a NATS worker leaves at a handover. */
#pragma once

#include "cluster/peers.h"

typedef struct tl_cluster tl_cluster;
typedef struct tl_membership tl_membership;

/* Sets `cluster->membership`, even on failure. Fails if another node has this name, or the cluster
 * has another format or world file. To find out, it may wait for dead nodes' leases to expire. */
tl_status tl_membership_join(tl_cluster *cluster, const tl_node_record *node, tl_error *err);

/* Ends this node instance, which frees all its rooms at once. A second call does nothing. */
void tl_membership_leave(tl_membership *membership);
void tl_membership_destroy(tl_membership *membership); /* leaves first; ignores NULL */

/* Any thread may call the functions below. */
typedef struct tl_membership_status {
    tl_node_record node;
    bool has_lease;
    bool world_matches;    /* this node has the cluster's world file, or is publishing its own */
    uint64_t stable_since; /* the time since which renewals have been prompt */
} tl_membership_status;

tl_membership_status tl_membership_get_status(tl_membership *membership);
/* Tells peers whether this node can take another room: it is serving, and below its limits. */
void tl_membership_set_has_capacity(tl_membership *membership, bool has_capacity);
/* After a reload: records this node's new world file, then publishes it in the manifest. */
void tl_membership_set_world_hash(tl_membership *membership, uint64_t world_hash);
/* Rereads the manifest, blocking. Fails with TL_ERR_VERSION if its world file or format differs. */
tl_status tl_membership_refresh_manifest(tl_membership *membership, tl_error *err);
