/* Keeps NATS from growing: it drops old journal and expired tokens. One node does that for all. */
#pragma once

#include "cluster/cluster.h"

/* Start with only `cluster` set. It must last until the clerks have stopped. */
typedef struct tl_cluster_retention {
    tl_nats_task task;
    tl_cluster *cluster;
    bool is_busy;
    double retention; /* seconds */
    uint64_t due;
    uint64_t swept_at; /* 0 until the first sweep has ended */
} tl_cluster_retention;

void tl_cluster_retention_poll(
    tl_cluster_retention *retention); /* several times a second, on the loop */
