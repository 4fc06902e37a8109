/* One request over NATS, from its arrival until it is answered or another node has taken it. */
#pragma once

#include "api/nats/nats_api.h"
#include "api/nats/subscriber.h"
#include "common/name_map.h"

typedef struct tl_nats_api_request tl_nats_api_request;

struct tl_nats_api {
    tl_nats_api_setup setup;
    tl_nats_subscriber *subscriber;
    TL_ARRAY(tl_nats_api_request *) requests;
    tl_name_map forwarded; /* errands, by the topic of their receipt */
    uint64_t last_receipt;
    uv_timer_t sweeper;

    uint64_t drain_due;
    void (*drained)(void *context);
    void *drained_context;
    bool closed;
};

void tl_nats_api_request_begin(tl_nats_api *api, tl_incoming_message incoming);

/* Each may end the errand, whose place in `errands` the last one then takes. */
void tl_nats_api_request_on_ack(tl_nats_api_request *request, bool taken);
void tl_nats_api_request_sweep(tl_nats_api_request *request, uint64_t now);
