/* Reloads the world file of a running server, on SIGHUP or with --watch. It belongs to the main
 * thread, and reads and validates the file on libuv's thread pool. One reload reaches every room
 * before the next begins. */
#pragma once

#include "common/world_loader.h"
#include "frontend/frontend.h"

typedef struct tl_reloader tl_reloader;

/* `level` is the world file now in use. The reloader takes it over. */
tl_reloader *tl_reloader_start(uv_loop_t *loop, tl_frontend *frontend, const tl_config *config,
                               tl_loaded_level level);
void tl_reloader_request(tl_reloader *reloader);
void tl_reloader_stop(tl_reloader *reloader);    /* before the front end is stopped */
void tl_reloader_destroy(tl_reloader *reloader); /* once the loop is closed */
