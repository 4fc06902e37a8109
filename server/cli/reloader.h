/* Keeps a server's rooms up with its world file. The file is read and checked on another thread,
 * and one reload has reached every room before the next begins. */
#pragma once

#include "frontend/frontend.h"

typedef struct tl_reloader tl_reloader;

/* `level` is the file as the rooms have it now. It takes over `arena`, which holds that. */
tl_reloader *tl_reloader_start(uv_loop_t *loop, tl_frontend *frontend, const tl_config *config,
                               tl_arena *arena, const tl_value *level);
void tl_reloader_request(tl_reloader *reloader);
void tl_reloader_stop(tl_reloader *reloader);    /* before the gate is stopped */
void tl_reloader_destroy(tl_reloader *reloader); /* once the loop is closed */
