/* A background thread, with the lock that guards its work and the condition on which it waits for
 * more. One thread starts and stops it, and any thread may take the lock and signal `wakeup`. */
#pragma once

#include <stdbool.h>
#include <uv.h>

typedef struct tl_thread {
    uv_mutex_t lock;
    uv_cond_t wakeup;
    _Atomic bool stopping; /* changes only under the lock */
    bool is_running;
    uv_thread_t handle;
} tl_thread;

/* These three end the process if they fail. `run` must return soon after `stopping` is set. */
void tl_mutex_init(uv_mutex_t *lock);
void tl_thread_init(tl_thread *thread);
void tl_thread_start(tl_thread *thread, void (*run)(void *context), void *context);

/* Both block until the thread has ended. The lock stays usable until tl_thread_release. */
void tl_thread_stop(tl_thread *thread);
void tl_thread_release(tl_thread *thread);

/* Waits up to `timeout` nanoseconds for `wakeup`, unless stopping. Call it with the lock held. */
void tl_thread_wait(tl_thread *thread, uint64_t timeout);
