#include "common/loop.h"

#include "common/log.h"
#include <stdlib.h>

void tl_uv_require(int result, const char *what)
{
    if (result < 0) {
        tl_log(TL_LOG_ERROR, "cannot %s: %s", what, uv_strerror(result));
        _Exit(EXIT_FAILURE);
    }
}

void tl_wakeup_init(uv_loop_t *loop, uv_async_t *wakeup, uv_async_cb callback, void *context)
{
    tl_uv_require(uv_async_init(loop, wakeup, callback), "make a wake-up signal");
    wakeup->data = context;
}

void tl_repeat_every(uv_loop_t *loop, uv_timer_t *timer, uint64_t period_ms, uv_timer_cb callback,
                     void *context)
{
    uv_timer_init(loop, timer);
    timer->data = context;
    uv_timer_start(timer, callback, period_ms, period_ms);
}

static void close_handle(uv_handle_t *handle, void *context)
{
    (void)context;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

void tl_loop_close(uv_loop_t *loop)
{
    uv_walk(loop, close_handle, NULL);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
}
