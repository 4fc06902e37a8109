#include "common/thread.h"

#include "common/loop.h"

void tl_mutex_init(uv_mutex_t *lock)
{
    tl_uv_require(uv_mutex_init(lock), "make a lock");
}

void tl_thread_init(tl_thread *self)
{
    tl_mutex_init(&self->lock);
    tl_uv_require(uv_cond_init(&self->wakeup), "make a wake-up signal");
}

void tl_thread_start(tl_thread *self, void (*run)(void *context), void *context)
{
    self->is_running = true;
    tl_uv_require(uv_thread_create(&self->handle, run, context), "start a thread");
}

void tl_thread_stop(tl_thread *self)
{
    uv_mutex_lock(&self->lock);
    self->stopping = true;
    uv_cond_signal(&self->wakeup);
    uv_mutex_unlock(&self->lock);
    if (self->is_running)
        uv_thread_join(&self->handle);
    self->is_running = false;
}

void tl_thread_release(tl_thread *self)
{
    tl_thread_stop(self);
    uv_cond_destroy(&self->wakeup);
    uv_mutex_destroy(&self->lock);
}

void tl_thread_wait(tl_thread *self, uint64_t timeout)
{
    if (!self->stopping)
        uv_cond_timedwait(&self->wakeup, &self->lock, timeout);
}
