/* One body, as a signed POST. It blocks. */
#pragma once

#include "common/config.h"
#include "storage/store.h"
#include "token/secret.h"
#include <stdatomic.h>

typedef struct tl_webhook_sender tl_webhook_sender;

/* `token_secret` may be NULL. A post is given up once tl_now passes `*give_up_at`, unless that is
 * 0. NULL has been logged. */
tl_webhook_sender *tl_webhook_sender_create(const tl_config *config, const tl_secret *token_secret,
                                            const _Atomic uint64_t *give_up_at);
void tl_webhook_sender_destroy(tl_webhook_sender *poster);

/* TL_ERR_LIMIT if the receiver finds it too large. */
tl_status tl_webhook_sender_post(tl_webhook_sender *poster, tl_bytes body, tl_error *err);
