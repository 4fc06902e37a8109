/* A runner keeps the time for its share of the rooms, and hands them their mail. It has a thread of
 * its own, except with --threads 1, when it runs on the gate's loop. */
#pragma once

#include "auth/access.h"
#include "common/config.h"
#include "common/gauges.h"
#include "common/mailbox.h"
#include <tripline/tripline.h>

typedef struct tl_room_worker tl_room_worker;

typedef struct tl_room_worker_def {
    const tl_config *config;
    tl_access *access;
    struct tl_storage *storage;    /* NULL without --data */
    struct tl_webhook *webhook;    /* NULL without --webhook */
    const tl_world_def *world_def; /* of every room */
    tl_room_gauges *room_gauges;   /* by number */

    uv_loop_t *frontend_loop;
    tl_mailbox_handler *frontend_handler; /* gets the runner's letters, on that loop */
    void *frontend;

    tl_world *first_world; /* optional: taken over, as room 0 */
    const char *first_room;
} tl_room_worker_def;

/* All of these are for the gate's thread. */
tl_room_worker *tl_room_worker_start(const tl_room_worker_def *def);
tl_mailbox *tl_room_worker_inbox(tl_room_worker *worker);
const tl_worker_gauges *tl_room_worker_gauges(const tl_room_worker *worker);
void tl_room_worker_join(tl_room_worker *worker);    /* after its TL_MESSAGE_STOPPED */
void tl_room_worker_destroy(tl_room_worker *worker); /* once the gate's loop is closed */
