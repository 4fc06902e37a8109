/* A runner keeps the time for its share of the rooms, and hands them their mail. It has a thread of
 * its own, except with --threads 1, when it runs on the gate's loop. */
#pragma once

#include "auth/access.h"
#include "common/config.h"
#include "common/gauges.h"
#include "common/mail.h"
#include <tripline/tripline.h>

typedef struct tl_runner tl_runner;

typedef struct tl_runner_def {
    const tl_config *config;
    tl_access *access;
    struct tl_storage *storage;    /* NULL without --data */
    struct tl_webhook *webhook;    /* NULL without --webhook */
    const tl_world_def *world_def; /* of every room */
    tl_room_gauges *room_gauges;   /* by number */

    uv_loop_t *gate_loop;
    tl_letter_reader *gate_reader; /* gets the runner's letters, on that loop */
    void *gate;

    tl_world *first_world; /* optional: taken over, as room 0 */
    const char *first_room;
} tl_runner_def;

/* All of these are for the gate's thread. */
tl_runner *tl_runner_start(const tl_runner_def *def);
tl_mailbox *tl_runner_inbox(tl_runner *runner);
const tl_runner_gauges *tl_runner_gauges_of(const tl_runner *runner);
void tl_runner_join(tl_runner *runner);    /* after its TL_LETTER_STOPPED */
void tl_runner_destroy(tl_runner *runner); /* once the gate's loop is closed */
