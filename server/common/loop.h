/* Helpers for setting up and closing the server's libuv loops. They have no shared state. */
#pragma once

#include <uv.h>

/* If a libuv setup call has failed, logs "cannot `what`" and ends the process. */
void tl_uv_require(int result, const char *what);

/* Both initialize a handle whose `data` is `context`. The timer calls back every `period_ms`. */
void tl_wakeup_init(uv_loop_t *loop, uv_async_t *wakeup, uv_async_cb callback, void *context);
void tl_repeat_every(uv_loop_t *loop, uv_timer_t *timer, uint64_t period_ms, uv_timer_cb callback,
                     void *context);

/* Closes a stopped loop and all of its handles, whose memory may then be freed. */
void tl_loop_close(uv_loop_t *loop);
