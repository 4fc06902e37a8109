/* One batch, as a signed POST. It blocks. */
#ifndef TL_POST_H
#define TL_POST_H

#include "webhook/queue.h"
#include <stdatomic.h>

typedef struct tl_poster tl_poster;

/* A post is given up once tl_now passes `*give_up_at`, unless that is 0. NULL has been logged. */
tl_poster *tl_poster_create(const tl_config *config, const _Atomic uint64_t *give_up_at);
void tl_poster_destroy(tl_poster *poster);

/* Makes the body, and returns how many events and gaps it has. It may then be sent many times. */
uint64_t tl_poster_compose(tl_poster *poster, const tl_items *batch);
tl_status tl_poster_send(tl_poster *poster, tl_error *err);

#endif
