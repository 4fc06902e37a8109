#include "cluster/nats_workers.h"

#include "common/loop.h"
#include "common/memory.h"

typedef struct tray {
    tl_nats_task *first, *last;
} tray;

typedef struct desk {
    tl_nats_workers *workers;
    uv_thread_t thread;
    uv_cond_t work_came;
    tray waiting;
} desk;

struct tl_nats_workers {
    uv_async_t bell;
    uv_mutex_t lock; /* of the trays and `stopping` */
    desk desks[TL_NATS_WORKER_COUNT];
    tray finished;
    bool stopping;
};

static void put(tray *tasks, tl_nats_task *task)
{
    task->next = NULL;
    *(tasks->first ? &tasks->last->next : &tasks->first) = task;
    tasks->last = task;
}

static void serve_desk(void *context)
{
    desk *self = context;
    tl_nats_workers *workers = self->workers;
    uv_mutex_lock(&workers->lock);
    while (self->waiting.first || !workers->stopping) {
        tl_nats_task *task = self->waiting.first;
        if (!task) {
            uv_cond_wait(&self->work_came, &workers->lock);
            continue;
        }
        self->waiting.first = task->next;
        uv_mutex_unlock(&workers->lock);
        task->work(task);
        uv_mutex_lock(&workers->lock);
        put(&workers->finished, task);
        uv_async_send(&workers->bell);
    }
    uv_mutex_unlock(&workers->lock);
}

static void collect(uv_async_t *bell)
{
    tl_nats_workers *self = bell->data;
    uv_mutex_lock(&self->lock);
    tl_nats_task *task = self->finished.first;
    self->finished = (tray){0};
    uv_mutex_unlock(&self->lock);
    for (tl_nats_task *next; task; task = next) {
        next = task->next;
        task->done(task);
    }
}

size_t tl_nats_worker_for_key(const void *key, size_t size)
{
    size_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 31 + ((const uint8_t *)key)[i];
    return hash % TL_GENERAL_NATS_WORKERS;
}

tl_nats_workers *tl_nats_workers_start(uv_loop_t *loop)
{
    tl_nats_workers *self = TL_NEW(tl_nats_workers, 1);
    tl_uv_require(uv_mutex_init(&self->lock), "make a lock");
    tl_uv_require(uv_async_init(loop, &self->bell, collect), "make a wake-up signal");
    self->bell.data = self;
    for (desk *each = self->desks; each < self->desks + TL_NATS_WORKER_COUNT; each++) {
        each->workers = self;
        tl_uv_require(uv_cond_init(&each->work_came), "make a wake-up signal");
        tl_uv_require(uv_thread_create(&each->thread, serve_desk, each), "start a thread");
    }
    return self;
}

void tl_nats_workers_submit(tl_nats_workers *self, size_t number, tl_nats_task *task)
{
    uv_mutex_lock(&self->lock);
    put(&self->desks[number].waiting, task);
    uv_cond_signal(&self->desks[number].work_came);
    uv_mutex_unlock(&self->lock);
}

void tl_nats_workers_stop(tl_nats_workers *self)
{
    uv_mutex_lock(&self->lock);
    self->stopping = true;
    for (size_t i = 0; i < TL_NATS_WORKER_COUNT; i++)
        uv_cond_signal(&self->desks[i].work_came);
    uv_mutex_unlock(&self->lock);
    for (size_t i = 0; i < TL_NATS_WORKER_COUNT; i++)
        uv_thread_join(&self->desks[i].thread);
    collect(&self->bell);
}

void tl_nats_workers_destroy(tl_nats_workers *self)
{
    for (size_t i = 0; i < TL_NATS_WORKER_COUNT; i++)
        uv_cond_destroy(&self->desks[i].work_came);
    uv_mutex_destroy(&self->lock);
    free(self);
}
