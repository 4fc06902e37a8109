/* The next events to post, converted to JSON, and a request body that holds as many of them as fit.
 * Only the webhook's thread uses it. */
#pragma once

#include "webhook/queue.h"

typedef struct tl_webhook_batch {
    tl_webhook_items items; /* each has at most one event, as JSON */
    size_t bytes;           /* roughly their size in a body; the batch is full at `limit` */
    size_t limit;           /* the most bytes in a body of several events; lowered after a 413 */
    tl_buffer body;         /* empty if its items have neither events nor gaps */
    size_t items_in_body, events_in_body;
    tl_buffer scratch;
    tl_arena *arena;
} tl_webhook_batch;

void tl_webhook_batch_init(tl_webhook_batch *batch);
void tl_webhook_batch_release(tl_webhook_batch *batch);

void tl_webhook_batch_add(tl_webhook_batch *batch, tl_webhook_items items); /* takes them over */
/* Turns the events that are older than `max_age` into gaps. */
void tl_webhook_batch_expire(tl_webhook_batch *batch, uint64_t now, uint64_t max_age);
void tl_webhook_batch_compose(tl_webhook_batch *batch);

/* Call this after a successful post. It returns the body's items, for the caller to free. */
tl_webhook_items tl_webhook_batch_take_posted(tl_webhook_batch *batch);

/* Call this when the receiver finds the body too large. The next body is half the size, or has a
 * gap instead of its only event. Returns false if there is nothing smaller to try. */
bool tl_webhook_batch_shrink(tl_webhook_batch *batch);
