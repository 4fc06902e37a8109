/* Threads that wait for NATS, so that the loop need not. They are not libuv's, which rooms are
 * rebuilt on. */
#pragma once

#include <stddef.h>
#include <uv.h>

typedef struct tl_clerks tl_clerks;
typedef struct tl_task tl_task;
typedef void tl_task_step(tl_task *task);

/* The first member of what it works on. */
struct tl_task {
    tl_task_step *work; /* on a clerk's thread */
    tl_task_step *done; /* then on the loop */
    tl_task *next;
};

/* Each desk does its tasks in order. Those that take long have one to themselves. */
enum { TL_COMMON_DESKS = 8, TL_SURVEY_DESK = TL_COMMON_DESKS, TL_SWEEP_DESK, TL_DESK_COUNT };

size_t tl_desk_for(const void *key, size_t size); /* a common one */

tl_clerks *tl_clerks_start(uv_loop_t *loop);
void tl_clerks_assign(tl_clerks *clerks, size_t desk, tl_task *task);

void tl_clerks_stop(tl_clerks *clerks);    /* before the loop is closed; finishes all tasks */
void tl_clerks_destroy(tl_clerks *clerks); /* after */
