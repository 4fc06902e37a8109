/* What all nodes of a cluster must agree on: the format of what is in NATS, and the world file. */
#pragma once

#include "nats/client.h"

/* Of the records, keys and journals in NATS. It rises whenever an older node would misread them.
 * A node reads every earlier format, and gives the cluster its own when it joins. */
#define TL_CLUSTER_FORMAT 2

#define TL_RESTORING_MESSAGE "`tripline restore` has not finished in it; wait, or run that again"

typedef struct tl_cluster_manifest {
    uint64_t revision; /* 0 in a new cluster */
    uint64_t world;
    bool is_restoring; /* `tripline restore` has begun, and not finished */
    bool is_outdated;  /* it was fetched in an earlier format */
} tl_cluster_manifest;

/* TL_ERR_VERSION if the cluster has a later format. */
tl_status tl_cluster_manifest_fetch(tl_nats *nats, tl_cluster_manifest *out, tl_error *err);

/* Replaces its `revision`, or fails with TL_ERR_REPLACED. */
tl_status tl_cluster_manifest_store(tl_nats *nats, tl_cluster_manifest *manifest, tl_error *err);
