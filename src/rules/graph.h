/* Graphs and their state. What the rest of the rules ask of them is in rules.h. */
#pragma once

#include "world/world.h"

typedef struct tl_graph {
    tl_graph_def def;
    uint32_t **inputs;       /* by root: the indexes of its gates */
    struct tl_gates *shared; /* without `per` */
    tl_list_head members;    /* with `per`, in order of creation */
} tl_graph;

/* One graph's state, for the room or for one object. */
typedef struct tl_gates {
    tl_graph *graph;
    tl_entity *object;
    struct tl_gates *next_of_object;
    tl_link in_graph;
    bool member;
    struct tl_node {
        uint64_t ran_tick; /* a gate: when a root of it last ran, or 0 */
        bool on;           /* a gate: triggered. A root with `once`: spent */
    } nodes[];             /* the gates, then the roots */
} tl_gates;

tl_graph *tl_graph_named(const tl_world *world, const char *name); /* or NULL */

/* Indexes of `nodes`. Where there is no such name, the one past the last gate, or the last root. */
uint32_t tl_gate_named(const tl_graph *graph, const char *name);
uint32_t tl_root_named(const tl_graph *graph, const char *name);

/* NULL unless the graph has state for this object; which is ignored without `per`. */
tl_gates *tl_gates_of(const tl_graph *graph, const tl_entity *object);
void tl_gate_set(tl_world *world, tl_gates *state, uint32_t gate, bool triggered);
