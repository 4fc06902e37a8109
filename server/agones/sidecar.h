/* The REST interface of the Agones sidecar. Each call blocks, for at most a second. */
#pragma once

#include "base/base.h"

typedef struct tl_sidecar tl_sidecar;

tl_sidecar *tl_sidecar_create(uint16_t port);
void tl_sidecar_destroy(tl_sidecar *sidecar);

tl_status tl_sidecar_post(tl_sidecar *sidecar, const char *path, tl_error *err);

/* The JSON that it answers with, which lasts until the next call. */
tl_status tl_sidecar_get(tl_sidecar *sidecar, const char *path, tl_value *out, tl_error *err);
