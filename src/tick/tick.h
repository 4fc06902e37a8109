/* x */
#pragma once

#include "commands/commands.h"

void tl_apply_crossings(tl_world *world);
