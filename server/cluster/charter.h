/* What all nodes of a cluster must agree on: the format of what is in NATS, and the world file. */
#ifndef TL_CHARTER_H
#define TL_CHARTER_H

#include "cluster/nats/nats.h"

/* Of the records, keys and journals in NATS. It rises whenever an older node would misread them. */
#define TL_CLUSTER_FORMAT 1

typedef struct tl_charter {
    uint64_t revision; /* 0 in a new cluster */
    uint64_t world;
} tl_charter;

/* TL_ERR_VERSION if the cluster has another format. */
tl_status tl_charter_fetch(tl_nats *nats, tl_charter *out, tl_error *err);

/* Replaces its `revision`, or fails with TL_ERR_REPLACED. */
tl_status tl_charter_store(tl_nats *nats, tl_charter *charter, tl_error *err);

#endif
