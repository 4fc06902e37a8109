/* One body, as a signed POST. It blocks. */
#pragma once

#include "common/config.h"
#include "storage/store.h"
#include "token/secret.h"
#include <stdatomic.h>

typedef struct tl_poster tl_poster;

/* `token_secret` may be NULL. A post is given up once tl_now passes `*give_up_at`, unless that is
 * 0. NULL has been logged. */
tl_poster *tl_poster_create(const tl_config *config, const tl_secret *token_secret,
                            const _Atomic uint64_t *give_up_at);
void tl_poster_destroy(tl_poster *poster);

/* TL_ERR_LIMIT if the receiver finds it too large. */
tl_status tl_poster_send(tl_poster *poster, tl_bytes body, tl_error *err);
