/* Affine transforms. A glTF transform may mirror and shear, but an entity has only a translation, a
 * rotation and a positive scale (tl_trs). No shared state. */
#pragma once

#include "geometry/vector.h"

typedef struct tl_affine {
    tl_vec3 axes[3], origin;
} tl_affine;

typedef struct tl_trs {
    tl_vec3 pos, scale;
    tl_quat rot;
} tl_trs;

#define TL_TRS_IDENTITY ((tl_trs){.scale = {1, 1, 1}, .rot = TL_QUAT_IDENTITY})

tl_affine tl_affine_from_trs(tl_trs trs);
tl_vec3 tl_affine_apply(const tl_affine *affine, tl_vec3 point);
tl_affine tl_affine_multiply(const tl_affine *outer, const tl_affine *inner);

/* Expresses `affine` in the coordinates of `frame`, which must neither mirror nor shear. */
tl_affine tl_affine_relative_to(const tl_affine *frame, const tl_affine *affine);

/* Decomposes a transform, ignoring any mirroring. If it shears or flattens, returns false and gives
 * only the translation. */
bool tl_affine_decompose(const tl_affine *affine, tl_trs *out);
