/* The gate stands between the transports and the rooms. It seats connections, reads their hello to
 * find their room, and then passes bytes both ways. It never waits for a room. */
#ifndef TL_GATE_H
#define TL_GATE_H

#include "access/access.h"
#include "common/config.h"
#include "gate/link.h"
#include <tripline/tripline.h>

/* Starts the rooms' threads, and takes over `first_world` for the room `main`. The config, the
 * access, the level and the workers must outlive it. */
tl_gate *tl_gate_create(uv_loop_t *loop, const tl_config *config, tl_access *access,
                        const tl_world_def *world_def, tl_world *first_world);

/* Every client gets its last events and a goodbye. `done` is called once all links are closing. */
void tl_gate_stop(tl_gate *gate, void (*done)(void *context), void *context);

/* After `done`: join the threads, close the loop, and then destroy. */
void tl_gate_join(tl_gate *gate);
void tl_gate_destroy(tl_gate *gate);

#endif
