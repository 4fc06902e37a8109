/* The single-use tokens that any node has used, in NATS. These calls block, and share no state. */
#pragma once

#include "auth/access.h"
#include "nats/client.h"
#include "storage/metadata.h"

/* Each process tracks its uses locally, so an unexpired token fails with TL_ERR_UNAUTHORIZED only
 * if another process used it. That makes it safe to retry a use whose outcome is unknown. */
tl_status tl_cluster_tokens_check(tl_nats *nats, uint64_t process_id, const tl_token_use *use,
                                  tl_error *err);
tl_status tl_cluster_tokens_use(tl_nats *nats, uint64_t process_id, const tl_token_use *use,
                                tl_error *err);
tl_status tl_cluster_tokens_refund(tl_nats *nats, uint64_t process_id, const tl_token_use *use,
                                   tl_error *err);

/* For backups, which hold used tokens in the same form as a data folder does. */
tl_status tl_cluster_tokens_export(tl_nats *nats, tl_store_entry_visitor *visit, void *context,
                                   tl_error *err);
tl_status tl_cluster_tokens_import(tl_nats_pipeline *pipeline, const tl_store_entry *entries,
                                   size_t count, tl_error *err);

/* Returns early once `*stop` is set. */
tl_status tl_cluster_tokens_remove_expired(tl_nats *nats, const _Atomic bool *stop, tl_error *err);
