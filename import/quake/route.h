/* The corners that a func_train visits, in order. No shared state. */
#pragma once

#include "import/quake/reader.h"

enum { TL_MAX_ROUTE_STOPS = 1024 };

/* One visit to a corner. */
typedef struct tl_quake_stop {
    const tl_quake_node *corner;
    tl_vec3 pos;                   /* of the train's entity */
    double wait;                   /* seconds */
    double speed;                  /* metres a second, at which the train leaves */
    bool awaits_use;               /* the train stays until it is activated */
    bool is_final;                 /* it stays for good */
    bool is_jump;                  /* it gets here by a teleport */
    const tl_import_object *fires; /* the controller to activate on arrival, or NULL */
} tl_quake_stop;

/* If it loops, its last stop is a copy of the one at `loop_start`. */
typedef struct tl_quake_route {
    TL_ARRAY(tl_quake_stop) stops;
    bool loops;
    uint32_t loop_start;
} tl_quake_route;

/* Warns of a broken chain, and returns the stops up to the break. */
tl_quake_route tl_quake_find_route(tl_quake_reader *self, const tl_quake_node *train);
