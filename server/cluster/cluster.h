/* What --nats gives a whole server. */
#pragma once

#include "cluster/membership.h"
#include "cluster/nats_workers.h"

typedef struct tl_cluster {
    const tl_config *config;
    tl_nats *nats;
    tl_storage *storage;
    tl_peers *peers;
    tl_membership *membership;
    tl_nats_workers *workers;
    uint64_t process; /* random; unlike a run, it lasts */
    _Atomic bool stopping;
    char address[TL_MAX_LOCATION];
} tl_cluster;

typedef struct tl_cluster_setup {
    tl_config *config; /* gets its `node`, if it has none */
    uv_loop_t *loop;
    const tl_value *level;
    const char *udp, *http; /* HOST:PORT, as bound; `http` may be NULL */
} tl_cluster_setup;

/* NULL if it cannot, which it has logged. */
tl_cluster *tl_cluster_join(const tl_cluster_setup *setup);

/* What a task asks first, so that a queue of them does not wait for a NATS that is away. */
tl_status tl_cluster_check_lease(tl_cluster *cluster, tl_error *err);

uint64_t tl_world_number(const tl_value *level);

void tl_cluster_close(tl_cluster *cluster);   /* before the loop is closed; takes NULL */
bool tl_cluster_destroy(tl_cluster *cluster); /* after; false if something could not be stored */
