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
