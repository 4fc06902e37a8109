/* This node's handles on the cluster of --nats: the connection, the storage, its membership, its
 * peers and the NATS workers. The main thread creates and destroys it. In between only `stopping`
 * changes, so any thread may use it. */
#pragma once

#include "cluster/membership.h"
#include "cluster/nats_workers.h"
#include "storage/storage.h"

struct tl_cluster {
    const tl_config *config;
    tl_nats *nats;
    tl_storage *storage;
    tl_peers *peers;
    tl_membership *membership;
    tl_nats_workers *workers;
    uint64_t process_id; /* random; unlike a node instance's id, it survives a lost lease */
    _Atomic bool stopping;
    char address[TL_MAX_ADDRESS];
};

typedef struct tl_cluster_setup {
    tl_config *config; /* `node` is set to the address if it is NULL */
    uv_loop_t *loop;
    const tl_value *level;
    const char *udp, *http; /* HOST:PORT, as bound; `http` may be NULL */
} tl_cluster_setup;

/* Blocks until the node has joined. On failure it logs the cause and returns NULL. */
tl_cluster *tl_cluster_join(const tl_cluster_setup *setup);

/* Fails with TL_ERR_STORAGE if this node's lease has run out. It does not block. Each task checks
 * this first, so that during an outage a queue of tasks does not wait for NATS one by one. */
tl_status tl_cluster_check_lease(tl_cluster *cluster, tl_error *err);

/* The hash that identifies a world file among the nodes. */
uint64_t tl_world_file_hash(const tl_value *level);

/* Close the cluster before the loop is closed; NULL is ignored. Destroy it afterwards, which
 * returns false if something could not be stored. */
void tl_cluster_close(tl_cluster *cluster);
bool tl_cluster_destroy(tl_cluster *cluster);
