/* glTF's transforms, which may mirror and shear, against an entity's, which may not. */
#pragma once

#include "geometry/vector.h"

typedef struct tl_affine {
    tl_vec3 axes[3], origin;
} tl_affine;

typedef struct tl_stance {
    tl_vec3 pos, scale;
    tl_quat rot;
} tl_stance;

#define TL_NO_STANCE ((tl_stance){.scale = {1, 1, 1}, .rot = TL_QUAT_IDENTITY})

tl_affine tl_affine_of(tl_stance stance);
tl_vec3 tl_affine_apply(const tl_affine *affine, tl_vec3 point);
tl_affine tl_affine_chain(const tl_affine *outer, const tl_affine *inner);

/* What `affine` is, seen from within a frame that neither mirrors nor shears. */
tl_affine tl_affine_within(const tl_affine *frame, const tl_affine *affine);

/* Splits it into a stance with scales above 0, mirroring aside. Where it shears or flattens, the
 * stance only moves, and the result is false. */
bool tl_affine_split(const tl_affine *affine, tl_stance *out);
