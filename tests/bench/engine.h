/* The interface of an engine that a benchmark can time: the library, the whole server, or
 * a baseline. */
#pragma once

#include "bench/scene.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bench_counts {
    uint64_t enters; /* of players into triggers */
    uint64_t focuses;
    uint64_t events; /* of all kinds */
} bench_counts;

typedef struct bench_engine {
    const char *name;
    /* It has found the first overlaps by the time this returns. The scene outlives it. */
    void *(*create)(const bench_scene *scene, uint32_t lanes);
    /* All that a caller pays for a tick: giving the scene's positions, stepping, reading events. */
    bench_counts (*tick)(void *state);
    uint64_t (*hash)(void *state); /* of the last tick's events, in full; may be NULL */
    void (*destroy)(void *state);
    double (*cpu_ms)(void *state); /* so far, if its work is done by another process; or NULL */
} bench_engine;

extern const bench_engine bench_tripline, bench_served;
extern const bench_engine bench_bullet; /* it has no offset areas, actions or gates */
extern const bench_engine bench_grid;   /* only for bare capsules among static triggers */

#ifdef __cplusplus
}
#endif
