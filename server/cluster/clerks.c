#include "cluster/clerks.h"

#include "common/loop.h"
#include "common/memory.h"

typedef struct tray {
    tl_task *first, *last;
} tray;

typedef struct desk {
    tl_clerks *clerks;
    uv_thread_t thread;
    uv_cond_t work_came;
    tray waiting;
} desk;

struct tl_clerks {
    uv_async_t bell;
    uv_mutex_t lock; /* of the trays and `stopping` */
    desk desks[TL_DESK_COUNT];
    tray finished;
    bool stopping;
};

static void put(tray *tasks, tl_task *task)
{
    task->next = NULL;
    *(tasks->first ? &tasks->last->next : &tasks->first) = task;
    tasks->last = task;
}

static void serve_desk(void *context)
{
    desk *self = context;
    tl_clerks *clerks = self->clerks;
    uv_mutex_lock(&clerks->lock);
    while (self->waiting.first || !clerks->stopping) {
        tl_task *task = self->waiting.first;
        if (!task) {
            uv_cond_wait(&self->work_came, &clerks->lock);
            continue;
        }
        self->waiting.first = task->next;
        uv_mutex_unlock(&clerks->lock);
        task->work(task);
        uv_mutex_lock(&clerks->lock);
        put(&clerks->finished, task);
        uv_async_send(&clerks->bell);
    }
    uv_mutex_unlock(&clerks->lock);
}

static void collect(uv_async_t *bell)
{
    tl_clerks *self = bell->data;
    uv_mutex_lock(&self->lock);
    tl_task *task = self->finished.first;
    self->finished = (tray){0};
    uv_mutex_unlock(&self->lock);
    for (tl_task *next; task; task = next) {
        next = task->next;
        task->done(task);
    }
}

size_t tl_desk_for(const void *key, size_t size)
{
    size_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 31 + ((const uint8_t *)key)[i];
    return hash % TL_COMMON_DESKS;
}

tl_clerks *tl_clerks_start(uv_loop_t *loop)
{
    tl_clerks *self = TL_NEW(tl_clerks, 1);
    tl_uv_require(uv_mutex_init(&self->lock), "make a lock");
    tl_uv_require(uv_async_init(loop, &self->bell, collect), "make a wake-up signal");
    self->bell.data = self;
    for (desk *each = self->desks; each < self->desks + TL_DESK_COUNT; each++) {
        each->clerks = self;
        tl_uv_require(uv_cond_init(&each->work_came), "make a wake-up signal");
        tl_uv_require(uv_thread_create(&each->thread, serve_desk, each), "start a thread");
    }
    return self;
}

void tl_clerks_assign(tl_clerks *self, size_t number, tl_task *task)
{
    uv_mutex_lock(&self->lock);
    put(&self->desks[number].waiting, task);
    uv_cond_signal(&self->desks[number].work_came);
    uv_mutex_unlock(&self->lock);
}

void tl_clerks_stop(tl_clerks *self)
{
    uv_mutex_lock(&self->lock);
    self->stopping = true;
    for (size_t i = 0; i < TL_DESK_COUNT; i++)
        uv_cond_signal(&self->desks[i].work_came);
    uv_mutex_unlock(&self->lock);
    for (size_t i = 0; i < TL_DESK_COUNT; i++)
        uv_thread_join(&self->desks[i].thread);
    collect(&self->bell);
}

void tl_clerks_destroy(tl_clerks *self)
{
    for (size_t i = 0; i < TL_DESK_COUNT; i++)
        uv_cond_destroy(&self->desks[i].work_came);
    uv_mutex_destroy(&self->lock);
    free(self);
}
