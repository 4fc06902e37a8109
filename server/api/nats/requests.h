/* Commands and snapshots by NATS request and reply. Any node takes a request, and either serves it
 * or forwards it to the room's owner. */
#pragma once

#include "frontend/link.h"

typedef struct tl_requests tl_requests;

/* All must outlive it. */
typedef struct tl_requests_setup {
    uv_loop_t *loop;
    const struct tl_config *config;
    struct tl_nats *nats;
    tl_gate *gate;
    struct tl_storage *storage;
} tl_requests_setup;

/* If it cannot subscribe, the process ends with the cause. */
tl_requests *tl_requests_start(const tl_requests_setup *setup);

/* Leaves new requests to the other nodes. `done` is called once those that it has are answered or
 * forwarded, or have had their time. A second call does nothing. */
void tl_requests_drain(tl_requests *requests, void (*done)(void *context), void *context);

/* Both take NULL. */
void tl_requests_close(tl_requests *requests);   /* before the loop is closed */
void tl_requests_destroy(tl_requests *requests); /* after */
