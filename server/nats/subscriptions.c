/* Subscriptions that are renewed whenever the connection is replaced. */
#include "nats/client.h"

#include <stdio.h>

struct tl_nats_subscription {
    tl_nats *nats;
    tl_nats_subject subject;
    const char *queue;
    natsMsgHandler handler;
    void *context;
    _Atomic unsigned active_handlers; /* nats.c subscriptions that may still call the handler */

    /* `subscriptions_lock` guards these. */
    natsSubscription *subscription;
    bool is_draining;
};

static void on_complete(void *context)
{
    ((tl_nats_subscription *)context)->active_handlers--;
}

/* Subscribing fails only on a closed connection, and is repeated on the next one. */
static void subscribe(tl_nats_subscription *self)
{
    natsConnection *connection = self->nats->connection;
    natsSubscription_Destroy(self->subscription);
    self->subscription = NULL;
    if (self->queue)
        natsConnection_QueueSubscribe(&self->subscription, connection, self->subject.text,
                                      self->queue, self->handler, self->context);
    else
        natsConnection_Subscribe(&self->subscription, connection, self->subject.text, self->handler,
                                 self->context);
    self->active_handlers++;
    if (natsSubscription_SetOnCompleteCB(self->subscription, on_complete, self) != NATS_OK)
        self->active_handlers--;
}

tl_nats_subscription *tl_nats_subscribe(tl_nats *nats, const char *subject, const char *queue,
                                        natsMsgHandler handler, void *context)
{
    tl_nats_subscription *self = TL_NEW(tl_nats_subscription, 1);
    *self = (tl_nats_subscription){nats, .queue = queue, .handler = handler, .context = context};
    snprintf(self->subject.text, sizeof self->subject.text, "%s", subject);
    uv_mutex_lock(&nats->subscriptions_lock);
    TL_PUSH(nats->subscriptions, self);
    subscribe(self);
    uv_mutex_unlock(&nats->subscriptions_lock);
    return self;
}

void tl_nats_resubscribe(tl_nats *nats)
{
    for (size_t i = 0; i < nats->subscriptions.count; i++)
        if (!nats->subscriptions.items[i]->is_draining)
            subscribe(nats->subscriptions.items[i]);
}

void tl_nats_subscription_drain(tl_nats_subscription *self)
{
    uv_mutex_lock(&self->nats->subscriptions_lock);
    self->is_draining = true;
    natsSubscription_DrainTimeout(self->subscription, TL_NATS_WAIT_MS);
    uv_mutex_unlock(&self->nats->subscriptions_lock);
}

bool tl_nats_subscription_has_ended(const tl_nats_subscription *self)
{
    return self->active_handlers == 0;
}

void tl_nats_subscription_close(tl_nats_subscription *self)
{
    tl_nats *nats = self->nats;
    uv_mutex_lock(&nats->subscriptions_lock);
    TL_REMOVE(nats->subscriptions, self);
    uv_mutex_unlock(&nats->subscriptions_lock);
    natsSubscription_Destroy(self->subscription);
    while (!tl_nats_subscription_has_ended(self))
        uv_sleep(1);
    free(self);
}
