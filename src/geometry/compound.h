/* The questions of geometry.h, for bodies of any number of pieces. */
#pragma once

#include "geometry/geometry.h"

bool tl_compound_sweep(const tl_sweep *sweep);
double tl_compound_clearance(const tl_body *volume, const tl_body *visitor, double exit_margin,
                             bool inside);
