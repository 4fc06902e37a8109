/* One request over NATS, from its arrival until it is answered or another node has taken it. */
#pragma once

#include "api/nats/intake.h"
#include "api/nats/requests.h"
#include "common/name_map.h"

typedef struct tl_errand tl_errand;

struct tl_requests {
    tl_requests_setup setup;
    tl_intake *intake;
    TL_ARRAY(tl_errand *) errands;
    tl_name_map forwarded; /* errands, by the topic of their receipt */
    uint64_t last_receipt;
    tl_arena *arena; /* both are scratch */
    tl_buffer packet;
    uv_timer_t sweeper;

    uint64_t drain_due;
    void (*drained)(void *context);
    void *drained_context;
    bool closed;
};

void tl_errand_begin(tl_requests *requests, tl_arrival arrival);

/* Each may end the errand, whose place in `errands` the last one then takes. */
void tl_errand_hear_receipt(tl_errand *errand, bool taken);
void tl_errand_sweep(tl_errand *errand, uint64_t now);
