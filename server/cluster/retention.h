/* Keeps the data in NATS bounded, by periodically removing old journal entries and expired tokens.
 * The node with the lowest instance id does this for the whole cluster. The main thread owns the
 * schedule, and a NATS worker does the removal. */
#pragma once

#include "cluster/cluster.h"

/* Initialize only `cluster`. The struct must last until the NATS workers have stopped. */
typedef struct tl_cluster_retention {
    tl_nats_task task;
    tl_cluster *cluster;
    bool is_busy;
    double retention; /* seconds */
    uint64_t due;
    uint64_t swept_at; /* 0 until the first sweep has ended */
} tl_cluster_retention;

void tl_cluster_retention_poll(tl_cluster_retention *retention); /* several times a second */
