/* The tick, which runs on the world's thread. Start reading at run_tick in tick.c. */
#pragma once

#include "commands/commands.h"

void tl_apply_crossings(tl_world *world);

/* motions.c */
void tl_begin_motions(tl_world *world);
void tl_announce_arrivals(tl_world *world);
