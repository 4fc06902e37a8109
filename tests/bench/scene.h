/* The benchmarks' worlds and how they move. A kind and a size name the same scene everywhere. */
#pragma once

#include <tripline/value.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { BENCH_TICK_RATE = 30 };

#define BENCH_PLAYER_RADIUS 0.4
#define BENCH_PLAYER_HEIGHT 1.8
#define BENCH_REACH 2.0 /* the radius of an interactor's area */

/* A player of the real town. Its two child colliders are off its axis, so a turn moves them. */
#define BENCH_REAL_REACH 3.0
#define BENCH_MAX_ANGLE 60.0
#define BENCH_HAND_RADIUS 0.15
#define BENCH_HAND_POS 0.45, 0.1, 0.3
#define BENCH_PACK_SIZE 0.5, 0.6, 0.3
#define BENCH_PACK_POS 0, 0.2, -0.45

typedef enum bench_scene_kind {
    BENCH_TOWN,
    BENCH_REAL_TOWN,   /* with chests and walls, and players who turn and have several parts */
    BENCH_QUIET_TOWN,  /* a tenth of the players move */
    BENCH_WALLED_TOWN, /* the players slide along walls */
    BENCH_CROWD,       /* players with interactors, and a chest for every ten, in one trigger */
    BENCH_MOVING,      /* the town's triggers wander too */
    BENCH_MIXED,       /* 1 m triggers, and one in a thousand of 1 km */
    BENCH_TELEPORT,    /* the town's players all teleport in every tick */
    BENCH_TOWER        /* floors of 25 rooms and 25 players */
} bench_scene_kind;

typedef enum bench_shape { BENCH_SPHERE, BENCH_BOX, BENCH_CYLINDER } bench_shape;

typedef struct bench_volume {
    bench_shape shape;
    float half[3]; /* the first is also a radius */
    float yaw;     /* degrees */
} bench_volume;

/* Bodies are numbered: first the triggers, then the chests, then the players. Positions are floats,
 * so that every engine and the wire get exactly the same ones. */
typedef struct bench_scene {
    bench_scene_kind kind;
    uint32_t first_chest, first_player, count;
    uint32_t first_mover, movers; /* the bodies that bench_scene_advance moves */
    bench_volume *volumes;        /* of the triggers and chests */
    float (*positions)[3];
    uint32_t walls; /* which are not bodies; see walls.h */

    double rate;     /* how many times bench_scene_advance is called for a second */
    double slowdown; /* by which its clock is slower than real time, with the same work in a tick */
    const char *audience; /* of its world file; NULL for the default */

    float *headings;  /* in degrees; in the real town, also the yaws */
    double half_side; /* of the square that they keep to */
    uint64_t seed;
} bench_scene;

/* `size` is the number of players, and also of triggers except in the crowd. */
bench_scene bench_scene_create(bench_scene_kind kind, uint32_t size);
void bench_scene_destroy(bench_scene *scene);
void bench_scene_advance(bench_scene *scene); /* by one tick */

typedef struct bench_name {
    char text[16];
} bench_name;

bench_name bench_scene_name(const bench_scene *scene, uint32_t body);
bench_name bench_number(uint32_t number);

/* A world file with the first `bodies` of them, where they are now. */
tl_value bench_scene_level(const bench_scene *scene, uint32_t bodies, tl_arena *arena);

/* One body's keys, for that file or for a `spawn` in a world made from it. */
tl_value bench_scene_entity(const bench_scene *scene, uint32_t body, tl_arena *arena);

/* A benchmark that cannot run has nothing to recover: these print the cause and exit. */
void bench_fail(const char *what, const char *cause) __attribute__((noreturn));
void *bench_alloc(size_t count, size_t size); /* cleared */
tl_arena *bench_arena(void);

#ifdef __cplusplus
}
#endif
