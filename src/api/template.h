/* A level that has been loaded once, for any number of worlds. See world/sharing.h. */
#pragma once

#include "host/template_api.h"
#include "state/state.h"

/* Only `references` changes after creation, so any thread may use a template. */
struct tl_world_template {
    _Atomic size_t references; /* its creator's, and one for each world */
    tl_allocator allocator;
    tl_world *source;
    tl_level unshared; /* the part of the level that each world builds for itself */
};

/* Fills a new world from the template, which it retains. */
tl_status tl_world_load_template(tl_world *world, const tl_world_template *from, tl_error *err);

/* world.c. Like tl_world_create, and passes `unshared` on to tl_world_load. */
tl_status tl_world_create_source(const tl_world_def *def, tl_level *unshared, tl_world **out,
                                 tl_error *err);
