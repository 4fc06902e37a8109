#include "cluster/nats_workers.h"

#include "common/loop.h"
#include "common/memory.h"
#include "common/thread.h"

typedef struct worker {
    tl_nats_workers *pool;
    tl_thread thread; /* its lock guards `pending` */
    TL_QUEUE(tl_nats_task) pending;
} worker;

struct tl_nats_workers {
    worker workers[TL_NATS_WORKER_COUNT];
    uv_async_t wakeup;
    uv_mutex_t lock; /* guards `finished` */
    TL_QUEUE(tl_nats_task) finished;
};

/* Waits for a task. Returns NULL once the worker is stopping and has none left. */
static tl_nats_task *take_task(worker *self)
{
    uv_mutex_lock(&self->thread.lock);
    while (!self->pending.first && !self->thread.stopping)
        uv_cond_wait(&self->thread.wakeup, &self->thread.lock);
    tl_nats_task *task = self->pending.first;
    self->pending.first = task ? task->next : NULL;
    uv_mutex_unlock(&self->thread.lock);
    return task;
}

static void run_worker(void *context)
{
    tl_nats_workers *pool = ((worker *)context)->pool;
    for (tl_nats_task *task; (task = take_task(context));) {
        task->work(task);
        uv_mutex_lock(&pool->lock);
        TL_ENQUEUE(pool->finished, task);
        uv_mutex_unlock(&pool->lock);
        uv_async_send(&pool->wakeup);
    }
}

static void complete_finished_tasks(uv_async_t *wakeup)
{
    tl_nats_workers *self = wakeup->data;
    uv_mutex_lock(&self->lock);
    tl_nats_task *task = self->finished.first;
    self->finished.first = NULL;
    uv_mutex_unlock(&self->lock);
    for (tl_nats_task *next; task; task = next) {
        next = task->next;
        task->done(task);
    }
}

tl_nats_workers *tl_nats_workers_start(uv_loop_t *loop)
{
    tl_nats_workers *self = TL_NEW(tl_nats_workers, 1);
    tl_mutex_init(&self->lock);
    tl_wakeup_init(loop, &self->wakeup, complete_finished_tasks, self);
    for (worker *each = self->workers; each < self->workers + TL_NATS_WORKER_COUNT; each++) {
        each->pool = self;
        tl_thread_init(&each->thread);
        tl_thread_start(&each->thread, run_worker, each);
    }
    return self;
}

void tl_nats_workers_submit(tl_nats_workers *self, uint64_t number, tl_nats_task *task)
{
    worker *chosen = &self->workers[number];
    uv_mutex_lock(&chosen->thread.lock);
    TL_ENQUEUE(chosen->pending, task);
    uv_cond_signal(&chosen->thread.wakeup);
    uv_mutex_unlock(&chosen->thread.lock);
}

void tl_nats_workers_stop(tl_nats_workers *self)
{
    for (size_t i = 0; i < TL_NATS_WORKER_COUNT; i++)
        tl_thread_stop(&self->workers[i].thread);
    complete_finished_tasks(&self->wakeup);
}

void tl_nats_workers_destroy(tl_nats_workers *self)
{
    for (size_t i = 0; i < TL_NATS_WORKER_COUNT; i++)
        tl_thread_release(&self->workers[i].thread);
    uv_mutex_destroy(&self->lock);
    free(self);
}
