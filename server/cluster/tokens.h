/* The single-use tokens that any node has used. All of these block. */
#pragma once

#include "auth/access.h"
#include "nats/client.h"

/* A process knows for itself which tokens it has used, so these two fail with TL_ERR_UNAUTHORIZED
 * only for another's. That makes it safe to repeat a use whose outcome is unknown. */
tl_status tl_cluster_tokens_check(tl_nats *nats, uint64_t process, const tl_token_use *use,
                                  tl_error *err);
tl_status tl_cluster_tokens_use(tl_nats *nats, uint64_t process, const tl_token_use *use,
                                tl_error *err);
tl_status tl_cluster_tokens_refund(tl_nats *nats, uint64_t process, const tl_token_use *use,
                                   tl_error *err);

/* As notes of a data folder, which is how a backup has them. */
tl_status tl_cluster_tokens_export(tl_nats *nats, tl_store_entry_visitor *visit, void *context,
                                   tl_error *err);
tl_status tl_cluster_tokens_import(tl_nats_pipeline *pipeline, const tl_store_entry *notes,
                                   size_t count, tl_error *err);

/* Forgets those that have expired. It gives up once `*stop` is set. */
tl_status tl_cluster_tokens_remove_expired(tl_nats *nats, const _Atomic bool *stop, tl_error *err);
