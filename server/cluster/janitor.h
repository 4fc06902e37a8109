/* Keeps NATS from growing: it drops old journal and expired tokens. One node does that for all. */
#pragma once

#include "cluster/cluster.h"

/* Start with only `cluster` set. It must last until the clerks have stopped. */
typedef struct tl_janitor {
    tl_task task;
    tl_cluster *cluster;
    bool is_busy;
    double retention; /* seconds */
    uint64_t due;
    uint64_t swept_at; /* 0 until the first sweep has ended */
} tl_janitor;

void tl_janitor_tend(tl_janitor *janitor); /* several times a second, on the loop */
