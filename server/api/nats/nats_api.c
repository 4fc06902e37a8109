#include "api/nats/request.h"

#include "common/clock.h"
#include <sodium.h>

#define LAST_CHANCE (2 * TL_SECOND)

enum { SWEEP_MS = 100, DRAINING_SWEEP_MS = 10 };

static void read_arrival(void *context, tl_incoming_message incoming)
{
    tl_nats_api *self = context;
    if (incoming.kind != TL_INCOMING_ACK) {
        tl_nats_api_request_begin(self, incoming);
        return;
    }
    tl_nats_api_request *request = tl_name_map_get(&self->forwarded, incoming.topic);
    if (request)
        tl_nats_api_request_on_ack(request, !natsMsg_IsNoResponders(incoming.message));
    tl_nats_subscriber_release(self->subscriber, &incoming);
}

static void sweep_errands(tl_nats_api *self, uint64_t now)
{
    for (size_t i = self->requests.count; i-- > 0;)
        tl_nats_api_request_sweep(self->requests.items[i], now);
}

static void sweep(uv_timer_t *timer)
{
    tl_nats_api *self = timer->data;
    uint64_t now = tl_now();
    sweep_errands(self, now);
    void (*drained)(void *) = self->drained;
    if (drained && (now >= self->drain_due || tl_nats_subscriber_is_drained(self->subscriber))) {
        self->drained = NULL;
        uv_timer_set_repeat(timer, SWEEP_MS);
        drained(self->drained_context);
    }
}

tl_nats_api *tl_nats_api_start(const tl_nats_api_setup *setup)
{
    tl_nats_api *self = TL_NEW(tl_nats_api, 1);
    *self = (tl_nats_api){.setup = *setup,
                          /* A receipt may still be on its way to an earlier node of this name. */
                          .last_receipt = (uint64_t)randombytes_random() << 32,
                          .sweeper.data = self};
    self->subscriber =
        tl_nats_subscriber_open(setup->loop, setup->nats, setup->config, read_arrival, self);
    uv_timer_init(setup->loop, &self->sweeper);
    uv_timer_start(&self->sweeper, sweep, SWEEP_MS, SWEEP_MS);
    return self;
}

void tl_nats_api_drain(tl_nats_api *self, void (*done)(void *context), void *context)
{
    if (self->drain_due)
        return;
    self->drain_due = tl_now() + LAST_CHANCE;
    self->drained = done;
    self->drained_context = context;
    tl_nats_subscriber_drain(self->subscriber);
    uv_timer_start(&self->sweeper, sweep, DRAINING_SWEEP_MS, DRAINING_SWEEP_MS);
}

void tl_nats_api_close(tl_nats_api *self)
{
    if (!self)
        return;
    self->closed = true;
    tl_nats_subscriber_close(self->subscriber);
    sweep_errands(self, tl_now());
}

void tl_nats_api_destroy(tl_nats_api *self)
{
    if (!self)
        return;
    tl_nats_subscriber_destroy(self->subscriber);
    tl_name_map_release(&self->forwarded);
    free(self->requests.items);
    free(self);
}
