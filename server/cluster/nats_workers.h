/* Threads that wait for NATS, so that the loop need not. They are not libuv's, which rooms are
 * rebuilt on. */
#pragma once

#include <stddef.h>
#include <uv.h>

typedef struct tl_nats_workers tl_nats_workers;
typedef struct tl_nats_task tl_nats_task;
typedef void tl_nats_task_step(tl_nats_task *task);

/* The first member of what it works on. */
struct tl_nats_task {
    tl_nats_task_step *work; /* on a clerk's thread */
    tl_nats_task_step *done; /* then on the loop */
    tl_nats_task *next;
};

/* Each desk does its tasks in order. Those that take long have one to themselves. */
enum {
    TL_GENERAL_NATS_WORKERS = 8,
    TL_ORPHAN_SCAN_WORKER = TL_GENERAL_NATS_WORKERS,
    TL_RETENTION_WORKER,
    TL_NATS_WORKER_COUNT
};

size_t tl_nats_worker_for_key(const void *key, size_t size); /* a common one */

tl_nats_workers *tl_nats_workers_start(uv_loop_t *loop);
void tl_nats_workers_submit(tl_nats_workers *workers, size_t worker, tl_nats_task *task);

void tl_nats_workers_stop(
    tl_nats_workers *workers); /* before the loop is closed; finishes all tasks */
void tl_nats_workers_destroy(tl_nats_workers *workers); /* after */
