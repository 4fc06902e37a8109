/* x */
#pragma once

#include "commands/order.h"

void tl_apply_crossings(tl_world *world);
