/* What every libuv loop of the server needs. */
#pragma once

#include <uv.h>

/* For the calls that set a thread or a loop up: if one fails, the process ends with its cause. */
void tl_uv_require(int result, const char *what);

/* Closes a stopped loop and all its handles. Their owners may be freed afterwards. */
void tl_loop_close(uv_loop_t *loop);
