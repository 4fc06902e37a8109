/* Looks up the names of a `moves` command, on the world's thread. */
#pragma once

#include "commands/commands.h"

#define TL_NO_SLOT UINT32_MAX

/* Fills in a slot for each name, and checks that its entity may make the move. A name that is to be
 * skipped gets TL_NO_SLOT and, if the command has a `ref`, is added to `skipped`. */
tl_status tl_look_up_moved_names(tl_world *world, const tl_resolved_command *resolved,
                                 uint32_t *slots, tl_value *skipped, tl_error *err);
