/* The walls of a town. The town is a grid, and each cell has one wall that stays inside
 * it, so a player can touch only the wall of its own cell. */
#pragma once

#include "bench/scene.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bench_wall {
    tl_vec3 pos;
    bench_volume box;
} bench_wall;

bench_wall bench_wall_of(const bench_scene *scene, uint32_t cell);

/* Pushes a player's body out of the wall, as a game's physics would, so that it slides along. */
void bench_keep_off_walls(const bench_scene *scene, float pos[3]);

#ifdef __cplusplus
}
#endif
