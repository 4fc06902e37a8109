/* This node's membership in the cluster: its own lease, and the thread that renews it. That one
 * lease backs all of the node's rooms, so renewal costs the same however many there are. The same
 * thread follows the cluster manifest, and revokes the leases of peers that have gone silent. */
#pragma once

#include "cluster/peers.h"
#include "storage/storage.h"

typedef struct tl_membership tl_membership;

/* All of these must outlive the membership. Rooms pause when the lease runs out. */
typedef struct tl_membership_setup {
    const tl_config *config;
    tl_nats *nats;
    tl_peers *peers;
    tl_storage *storage;
} tl_membership_setup;

/* Fails if another node has this name, or if the cluster has another format or world file. To find
 * that out, it may have to wait for the leases of dead nodes to run out. */
tl_status tl_membership_join(const tl_membership_setup *setup, const tl_node_record *node,
                             tl_membership **out, tl_error *err);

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
