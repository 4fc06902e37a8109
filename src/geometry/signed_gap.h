/* The gap between two upright primitives, in closed form. There is no shared state. */
#pragma once

#include "geometry/geometry.h"

typedef struct tl_signed_gap {
    double width; /* if negative, they overlap by that much */
    double skin;  /* see tl_skin */
} tl_signed_gap;

/* Returns false for any other bodies. */
bool tl_signed_gap_of(const tl_body *a, const tl_body *b, tl_signed_gap *out);
