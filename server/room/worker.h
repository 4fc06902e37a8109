/* A room worker runs some of the server's rooms: it handles their messages and runs their ticks. It
 * has its own thread and libuv loop, except with --threads 1, when it runs on the front end's loop.
 * A room stays on one worker, and the front end reaches it only through the worker's mailboxes.
 *
 * The folders below this one, from the bottom up:
 *   core/      the data of a room, and the only way to give input to its world
 *   limits/    the limits on a player's speed, messages and cost
 *   audience/  which events each client and the webhook get
 *   journal/   storing each tick, and holding output until it is durable
 *   clients/   joining, input and leaving */
#pragma once

#include "auth/access.h"
#include "common/config.h"
#include "common/gauges.h"
#include "common/mailbox.h"
#include <tripline/tripline.h>

typedef struct tl_room_worker tl_room_worker;

/* The services that all rooms use. Each must outlive the workers. */
typedef struct tl_room_services {
    const tl_config *config;
    tl_access *access;             /* NULL without a secret */
    struct tl_storage *storage;    /* NULL without --data or --nats */
    struct tl_webhook *webhook;    /* NULL without --webhook */
    const tl_world_def *world_def; /* for every room */
} tl_room_services;

typedef struct tl_room_worker_def {
    tl_room_services services;
    tl_room_gauges *room_gauges; /* indexed by room number */

    uv_loop_t *frontend_loop;
    tl_mailbox_handler *frontend_handler; /* gets the worker's messages, on that loop */
    void *frontend;

    tl_world *first_world; /* optional; the worker takes ownership of it, as room 0 */
    const char *first_room;
} tl_room_worker_def;

/* All of these functions are for the main thread. */
tl_room_worker *tl_room_worker_start(const tl_room_worker_def *def);
tl_mailbox *tl_room_worker_inbox(tl_room_worker *worker);
const tl_worker_gauges *tl_room_worker_gauges(const tl_room_worker *worker);
/* Blocks until the worker's thread ends. Call it after the worker's TL_MESSAGE_STOPPED. */
void tl_room_worker_join_thread(tl_room_worker *worker);
/* Call it once the front end's loop is closed. */
void tl_room_worker_destroy(tl_room_worker *worker);
