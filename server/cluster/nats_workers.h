/* A pool of threads for calls that block on NATS, so that the main thread never waits. It is
 * separate from libuv's thread pool, which recovers rooms. The main thread submits the tasks, and
 * each worker runs its own tasks in the order of submission. */
#pragma once

#include <stddef.h>
#include <uv.h>

typedef struct tl_nats_workers tl_nats_workers;
typedef struct tl_nats_task tl_nats_task;
typedef void tl_nats_task_fn(tl_nats_task *task);

/* Embed a task as the first field of the struct that it works on. */
struct tl_nats_task {
    tl_nats_task_fn *work; /* runs on a worker's thread */
    tl_nats_task_fn *done; /* runs afterwards on the main thread */
    tl_nats_task *next;
};

/* Worker numbers. The two slow periodic tasks each have a worker to themselves. */
enum {
    TL_GENERAL_NATS_WORKERS = 8,
    TL_ORPHAN_SCAN_WORKER = TL_GENERAL_NATS_WORKERS,
    TL_RETENTION_WORKER,
    TL_NATS_WORKER_COUNT
};

tl_nats_workers *tl_nats_workers_start(uv_loop_t *loop);
void tl_nats_workers_submit(tl_nats_workers *workers, uint64_t worker, tl_nats_task *task);

/* Stopping blocks until all tasks finish. Stop before closing the loop, and destroy afterwards. */
void tl_nats_workers_stop(tl_nats_workers *workers);
void tl_nats_workers_destroy(tl_nats_workers *workers);
