#include "api/nats/errand.h"

#include "common/clock.h"
#include <sodium.h>

#define LAST_CHANCE (2 * TL_SECOND)

enum { SWEEP_MS = 100, DRAINING_SWEEP_MS = 10 };

static void read_arrival(void *context, tl_arrival arrival)
{
    tl_requests *self = context;
    if (arrival.kind != TL_IS_RECEIPT) {
        tl_errand_begin(self, arrival);
        return;
    }
    tl_errand *errand = tl_name_map_get(&self->forwarded, arrival.topic);
    if (errand)
        tl_errand_hear_receipt(errand, !natsMsg_IsNoResponders(arrival.message));
    tl_intake_release(self->intake, &arrival);
}

static void sweep_errands(tl_requests *self, uint64_t now)
{
    for (size_t i = self->errands.count; i-- > 0;)
        tl_errand_sweep(self->errands.items[i], now);
}

static void sweep(uv_timer_t *timer)
{
    tl_requests *self = timer->data;
    uint64_t now = tl_now();
    sweep_errands(self, now);
    void (*drained)(void *) = self->drained;
    if (drained && (now >= self->drain_due || tl_intake_is_dry(self->intake))) {
        self->drained = NULL;
        uv_timer_set_repeat(timer, SWEEP_MS);
        drained(self->drained_context);
    }
}

tl_requests *tl_requests_start(const tl_requests_setup *setup)
{
    tl_requests *self = TL_NEW(tl_requests, 1);
    *self = (tl_requests){.setup = *setup,
                          /* A receipt may still be on its way to an earlier node of this name. */
                          .last_receipt = (uint64_t)randombytes_random() << 32,
                          .arena = tl_arena_create(&tl_aborting_allocator),
                          .packet.allocator = tl_aborting_allocator,
                          .sweeper.data = self};
    self->intake = tl_intake_open(setup->loop, setup->nats, setup->config, read_arrival, self);
    uv_timer_init(setup->loop, &self->sweeper);
    uv_timer_start(&self->sweeper, sweep, SWEEP_MS, SWEEP_MS);
    return self;
}

void tl_requests_drain(tl_requests *self, void (*done)(void *context), void *context)
{
    if (self->drain_due)
        return;
    self->drain_due = tl_now() + LAST_CHANCE;
    self->drained = done;
    self->drained_context = context;
    tl_intake_drain(self->intake);
    uv_timer_start(&self->sweeper, sweep, DRAINING_SWEEP_MS, DRAINING_SWEEP_MS);
}

void tl_requests_close(tl_requests *self)
{
    if (!self)
        return;
    self->closed = true;
    tl_intake_close(self->intake);
    sweep_errands(self, tl_now());
}

void tl_requests_destroy(tl_requests *self)
{
    if (!self)
        return;
    tl_intake_destroy(self->intake);
    tl_name_map_release(&self->forwarded);
    tl_buffer_release(&self->packet);
    tl_arena_destroy(self->arena);
    free(self->errands.items);
    free(self);
}
