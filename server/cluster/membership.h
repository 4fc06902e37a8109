/* This node's membership in the cluster: its own lease, and the thread that renews it. That one
 * lease backs all of the node's rooms, so renewal costs the same however many there are. Rooms
 * pause when it runs out. The same thread follows the cluster manifest, and revokes silent peers'
 * leases. */
#pragma once

#include "cluster/peers.h"

typedef struct tl_cluster tl_cluster;
typedef struct tl_membership tl_membership;

/* Sets the cluster's `membership`. It fails if another node has this name, or the cluster has
 * another format or world file. To find out, it may wait for dead nodes' leases to run out. */
tl_status tl_membership_join(tl_cluster *cluster, const tl_node_record *node, tl_error *err);

/* Ends this node instance, which frees all its rooms at once. A second call does nothing. */
void tl_membership_leave(tl_membership *membership);
void tl_membership_destroy(tl_membership *membership); /* leaves first; ignores NULL */

/* Any thread may call the functions below. */
typedef struct tl_membership_status {
    tl_node_record node;
    bool has_lease; /* its lease has not run out */
    bool has_world; /* its world file is the cluster's */
    /* The time since which renewals have succeeded promptly. */
    uint64_t stable_since;
} tl_membership_status;

tl_membership_status tl_membership_get_status(tl_membership *membership);
void tl_membership_set_space(tl_membership *membership, bool has_space);
/* After a reload: makes `world` this node's world file, and then the cluster's. */
void tl_membership_set_world(tl_membership *membership, uint64_t world);
/* Fails with TL_ERR_VERSION if the cluster has another world file. It blocks on NATS. */
tl_status tl_membership_check_world(tl_membership *membership, tl_error *err);
