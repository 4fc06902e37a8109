/* Sends one body as a signed HTTP POST, and blocks meanwhile. Only the webhook's thread sends. */
#pragma once

#include "auth/secrets.h"
#include "common/bytes.h"
#include "common/config.h"
#include <stdatomic.h>

typedef struct tl_webhook_sender tl_webhook_sender;

/* Logs the cause and returns NULL on failure. A post is aborted once
 * tl_now passes `*stop_deadline`, unless that is 0. */
tl_webhook_sender *tl_webhook_sender_create(const tl_config *config, tl_secrets *secrets,
                                            const _Atomic uint64_t *stop_deadline);
void tl_webhook_sender_destroy(tl_webhook_sender *sender);

/* Returns TL_ERR_LIMIT if the receiver answers that the body is too large. */
tl_status tl_webhook_sender_post(tl_webhook_sender *sender, tl_bytes body, tl_error *err);
