#include "nats/client.h"

#include <stdio.h>

struct tl_nats_subscription {
    tl_nats *nats;
    tl_nats_subject subject;
    const char *queue;
    natsMsgHandler handler;
    void *context;
    _Atomic unsigned running; /* subscriptions whose handler may still be called */

    /* Under the `listeners_lock`. */
    natsSubscription *subscription; /* or NULL */
    bool is_draining;
};

static void on_complete(void *context)
{
    ((tl_nats_subscription *)context)->running--;
}

/* It fails only on a connection that is closed, and the next one renews it. */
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
    self->running++;
    if (natsSubscription_SetOnCompleteCB(self->subscription, on_complete, self) != NATS_OK)
        self->running--;
}

tl_nats_subscription *tl_nats_subscribe(tl_nats *nats, const char *subject, const char *queue,
                                        natsMsgHandler handler, void *context)
{
    tl_nats_subscription *self = TL_NEW(tl_nats_subscription, 1);
    *self = (tl_nats_subscription){nats, .queue = queue, .handler = handler, .context = context};
    snprintf(self->subject.text, sizeof self->subject.text, "%s", subject);
    uv_mutex_lock(&nats->listeners_lock);
    TL_PUSH(nats->listeners, self);
    subscribe(self);
    uv_mutex_unlock(&nats->listeners_lock);
    return self;
}

void tl_nats_resubscribe(tl_nats *nats)
{
    for (size_t i = 0; i < nats->listeners.count; i++)
        if (!nats->listeners.items[i]->is_draining)
            subscribe(nats->listeners.items[i]);
}

void tl_nats_subscription_drain(tl_nats_subscription *self)
{
    uv_mutex_lock(&self->nats->listeners_lock);
    self->is_draining = true;
    natsSubscription_DrainTimeout(self->subscription, TL_NATS_WAIT_MS);
    uv_mutex_unlock(&self->nats->listeners_lock);
}

bool tl_nats_subscription_has_ended(const tl_nats_subscription *self)
{
    return self->running == 0;
}

void tl_nats_subscription_close(tl_nats_subscription *self)
{
    tl_nats *nats = self->nats;
    uv_mutex_lock(&nats->listeners_lock);
    for (size_t i = 0; i < nats->listeners.count; i++)
        if (nats->listeners.items[i] == self)
            nats->listeners.items[i] = nats->listeners.items[--nats->listeners.count];
    uv_mutex_unlock(&nats->listeners_lock);
    natsSubscription_Destroy(self->subscription);
    while (!tl_nats_subscription_has_ended(self))
        uv_sleep(1);
    free(self);
}
