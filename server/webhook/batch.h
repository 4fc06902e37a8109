/* The events that are next to be posted, as JSON, and the body that the first of them make. Only
 * the webhook's thread uses it. */
#pragma once

#include "webhook/queue.h"

typedef struct tl_webhook_batch {
    tl_webhook_items items; /* each has at most one event, as JSON */
    size_t bytes;           /* roughly what they will take in a body */
    size_t limit;           /* of a body with several events; lower after a refusal */
    tl_buffer body;         /* empty if the items in it have nothing to tell */
    size_t items_in_body, events_in_body;
    tl_buffer scratch;
    tl_arena *arena;
} tl_webhook_batch;

void tl_webhook_batch_init(tl_webhook_batch *batch);
void tl_webhook_batch_release(tl_webhook_batch *batch);

static inline bool tl_webhook_batch_is_full(const tl_webhook_batch *batch)
{
    return batch->bytes >= batch->limit;
}

void tl_webhook_batch_add(tl_webhook_batch *batch, tl_webhook_items from_queue); /* it frees them */
void tl_webhook_batch_expire(tl_webhook_batch *batch, uint64_t now,
                             uint64_t max_age); /* old events become gaps */
void tl_webhook_batch_compose(tl_webhook_batch *batch);

/* After the receiver has taken the body: the items that were in it, for the caller to free. */
tl_webhook_items tl_webhook_batch_take_posted(tl_webhook_batch *batch);

/* After it has found the body too large. The next has half the size, or a gap in the place of a
 * lone event. False if there is nothing smaller to try. */
bool tl_webhook_batch_shrink(tl_webhook_batch *batch);
