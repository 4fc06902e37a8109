#include "cluster/nats_workers.h"

#include "common/loop.h"
#include "common/memory.h"

typedef struct task_list {
    tl_nats_task *first, *last;
} task_list;

typedef struct worker {
    tl_nats_workers *pool;
    uv_thread_t thread;
    uv_cond_t wakeup;
    task_list pending;
} worker;

struct tl_nats_workers {
    uv_async_t wakeup;
    uv_mutex_t lock; /* guards the task lists and `stopping` */
    worker workers[TL_NATS_WORKER_COUNT];
    task_list finished;
    bool stopping;
};

static void append_task(task_list *tasks, tl_nats_task *task)
{
    task->next = NULL;
    *(tasks->first ? &tasks->last->next : &tasks->first) = task;
    tasks->last = task;
}

static void run_worker(void *context)
{
    worker *self = context;
    tl_nats_workers *pool = self->pool;
    uv_mutex_lock(&pool->lock);
    while (self->pending.first || !pool->stopping) {
        tl_nats_task *task = self->pending.first;
        if (!task) {
            uv_cond_wait(&self->wakeup, &pool->lock);
            continue;
        }
        self->pending.first = task->next;
        uv_mutex_unlock(&pool->lock);
        task->work(task);
        uv_mutex_lock(&pool->lock);
        append_task(&pool->finished, task);
        uv_async_send(&pool->wakeup);
    }
    uv_mutex_unlock(&pool->lock);
}

static void complete_finished_tasks(uv_async_t *wakeup)
{
    tl_nats_workers *self = wakeup->data;
    uv_mutex_lock(&self->lock);
    tl_nats_task *task = self->finished.first;
    self->finished = (task_list){0};
    uv_mutex_unlock(&self->lock);
    for (tl_nats_task *next; task; task = next) {
        next = task->next;
        task->done(task);
    }
}

tl_nats_workers *tl_nats_workers_start(uv_loop_t *loop)
{
    tl_nats_workers *self = TL_NEW(tl_nats_workers, 1);
    tl_uv_require(uv_mutex_init(&self->lock), "make a lock");
    tl_uv_require(uv_async_init(loop, &self->wakeup, complete_finished_tasks),
                  "make a wake-up signal");
    self->wakeup.data = self;
    for (worker *each = self->workers; each < self->workers + TL_NATS_WORKER_COUNT; each++) {
        each->pool = self;
        tl_uv_require(uv_cond_init(&each->wakeup), "make a wake-up signal");
        tl_uv_require(uv_thread_create(&each->thread, run_worker, each), "start a thread");
    }
    return self;
}

void tl_nats_workers_submit(tl_nats_workers *self, uint64_t number, tl_nats_task *task)
{
    uv_mutex_lock(&self->lock);
    append_task(&self->workers[number].pending, task);
    uv_cond_signal(&self->workers[number].wakeup);
    uv_mutex_unlock(&self->lock);
}

void tl_nats_workers_stop(tl_nats_workers *self)
{
    uv_mutex_lock(&self->lock);
    self->stopping = true;
    for (size_t i = 0; i < TL_NATS_WORKER_COUNT; i++)
        uv_cond_signal(&self->workers[i].wakeup);
    uv_mutex_unlock(&self->lock);
    for (size_t i = 0; i < TL_NATS_WORKER_COUNT; i++)
        uv_thread_join(&self->workers[i].thread);
    complete_finished_tasks(&self->wakeup);
}

void tl_nats_workers_destroy(tl_nats_workers *self)
{
    for (size_t i = 0; i < TL_NATS_WORKER_COUNT; i++)
        uv_cond_destroy(&self->workers[i].wakeup);
    uv_mutex_destroy(&self->lock);
    free(self);
}
