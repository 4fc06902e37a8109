/* The cluster manifest: a record in NATS of what all nodes must agree on, which is the format of
 * the stored data and the world file. These calls block, and share no state. */
#pragma once

#include "nats/client.h"

/* The format of the records, keys and journals in NATS. It rises whenever an older node would
 * misread them. A node reads every earlier format, and upgrades the cluster when it joins. */
#define TL_CLUSTER_FORMAT 3

#define TL_RESTORING_MESSAGE "`tripline restore` has not finished in it; wait, or run that again"

typedef struct tl_cluster_manifest {
    uint64_t revision; /* 0 in a new cluster */
    uint64_t world_hash;
    bool is_restoring; /* `tripline restore` has begun, and not finished */
    bool is_outdated;  /* the stored manifest has an earlier format */
} tl_cluster_manifest;

/* Fails with TL_ERR_VERSION if the cluster has a later format. */
tl_status tl_cluster_manifest_fetch(tl_nats *nats, tl_cluster_manifest *out, tl_error *err);

/* Replaces the manifest at `revision`, or fails with TL_ERR_REPLACED if there is a newer one. */
tl_status tl_cluster_manifest_store(tl_nats *nats, tl_cluster_manifest *manifest, tl_error *err);
