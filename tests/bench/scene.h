/* The benchmarks' worlds and how they move. A kind and a size name the same scene everywhere. */
#pragma once

#include <tripline/value.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { BENCH_TICK_RATE = 30 };

#define BENCH_PLAYER_RADIUS 0.4
#define BENCH_PLAYER_HEIGHT 1.8
#define BENCH_MAX_ANGLE 60.0

/* A player's two child colliders are off its axis, so a turn moves them. */
#define BENCH_HAND_RADIUS 0.15
#define BENCH_HAND_POS 0.45, 0.1, 0.3
#define BENCH_PACK_SIZE 0.5, 0.6, 0.3
#define BENCH_PACK_POS 0, 0.2, -0.45

typedef enum bench_layout {
    BENCH_TOWN,  /* triggers of 2 to 8 m from centre to side, at random */
    BENCH_MIXED, /* 1 m triggers, and one in a thousand of 1 km */
    BENCH_CROWD, /* one trigger around everything */
    BENCH_PLAZA, /* a crowd that walks in and out of one trigger, with the chests in a pile */
    BENCH_TOWER  /* floors of 25 rooms and 25 players */
} bench_layout;

typedef enum bench_feature {
    BENCH_YAW = 1 << 0, /* players face the way that they walk */
    BENCH_SHAPELESS_CHILD = 1 << 1,
    BENCH_CHILD_COLLIDERS = 1 << 2,
    BENCH_OFFSET_AREA = 1 << 3, /* the interactor's area is ahead of the player */
    BENCH_ANGLE_LIMIT = 1 << 4, /* the interactor has a `max_angle` */
    BENCH_ACTIONS = 1 << 5,
    BENCH_TELEPORTS = 1 << 6, /* players teleport in every tick, instead of walking */
    BENCH_MOVING_TRIGGERS = 1 << 7,
    BENCH_TENTH_MOVING = 1 << 8, /* the other players stand still */
} bench_feature;

typedef struct bench_scene_kind {
    const char *name;
    bench_layout layout;
    unsigned features;
    double reach;         /* the radius of each player's interactor, or 0 for none */
    double chests, walls; /* for each player. Chests are interactables, and walls block sight */
    const char *gate;     /* the condition of a gate that each player has, or NULL */
} bench_scene_kind;

extern const bench_scene_kind bench_town, bench_real_town, bench_quiet_town, bench_walled_town,
    bench_moving_town, bench_teleporting_town, bench_mixed, bench_crowd, bench_tower;

typedef enum bench_shape { BENCH_SPHERE, BENCH_BOX, BENCH_CYLINDER } bench_shape;

typedef struct bench_volume {
    bench_shape shape;
    float half[3]; /* the first is also a radius */
    float yaw;     /* degrees */
} bench_volume;

/* Bodies are numbered: first the triggers, then the chests, then the players. Positions are floats,
 * so that every engine and the wire get exactly the same ones. */
typedef struct bench_scene {
    const bench_scene_kind *kind;
    uint32_t first_chest, first_player, count;
    uint32_t first_mover, movers; /* the bodies that bench_scene_advance moves */
    bench_volume *volumes;        /* of the triggers and chests */
    float (*positions)[3];
    uint32_t walls; /* which are not bodies; see walls.h */

    double rate;     /* how many times bench_scene_advance is called for a second */
    double slowdown; /* by which its clock is slower than real time, with the same work in a tick */
    const char *audience; /* of its world file; NULL for the default */

    float *headings;  /* in degrees; with BENCH_YAW, also the yaws */
    double half_side; /* of the square that they keep to */
    uint64_t seed;
} bench_scene;

/* `size` is the number of players, and also of triggers except in a crowd or a plaza. */
bench_scene bench_scene_create(const bench_scene_kind *kind, uint32_t size);
void bench_scene_destroy(bench_scene *scene);
void bench_scene_advance(bench_scene *scene); /* by one tick */

static inline bool bench_scene_has(const bench_scene *scene, bench_feature feature)
{
    return (scene->kind->features & feature) != 0;
}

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
