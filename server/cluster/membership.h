/* This node's own lease, and the thread that renews it. One lease stands behind all its rooms, so
 * their number does not add to the cost of being alive. */
#pragma once

#include "cluster/peers.h"
#include "storage/storage.h"

typedef struct tl_membership tl_membership;

/* All must outlive it. The storage is trusted only while the lease is good. */
typedef struct tl_membership_setup {
    const tl_config *config;
    tl_nats *nats;
    tl_peers *peers;
    tl_storage *storage;
} tl_membership_setup;

/* Refuses if the name is taken, or the cluster has another format or world. To tell, it may have to
 * wait out the leases of nodes that have died. */
tl_status tl_membership_join(const tl_membership_setup *setup, const tl_node_record *node,
                             tl_membership **out, tl_error *err);

/* Ends the run, so that all its rooms are free at once. A second call does nothing. */
void tl_membership_leave(tl_membership *membership);
void tl_membership_destroy(tl_membership *membership); /* resigns; takes NULL */

/* Any thread may call the rest. */
typedef struct tl_membership_status {
    tl_node_record node;
    bool has_lease; /* its lease is, for now */
    bool has_world; /* the cluster's */
    uint64_t stable_since;
} tl_membership_status;

tl_membership_status tl_membership_get_status(tl_membership *membership);
void tl_membership_set_space(tl_membership *membership, bool has_space);
void tl_membership_set_world(tl_membership *membership, uint64_t world); /* and the cluster's too */
tl_status tl_membership_check_world(tl_membership *membership, tl_error *err); /* asks NATS */
