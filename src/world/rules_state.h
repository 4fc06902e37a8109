/* x */
#pragma once

#include "host/host_api.h"
#include "world/component.h"
#include "world/space_state.h"

/* A delayed reaction is charged to whoever started it. One that it starts in turn is the world's,
 * or else a player could pay for ever for a clock that it once set going. */
typedef struct tl_cost_origin {
    uint64_t payer, tick;
} tl_cost_origin;

typedef struct tl_costs {
    TL_ARRAY(tl_cost) list;             /* since the host last took it */
    TL_ARRAY(struct tl_meter_tag) tags; /* side by side with the list */
    tl_slots by_slot; /* a place in the list, which counts only if its tag agrees */
    uint64_t work;    /* all but events and Lua, which count themselves */
    uint32_t current; /* one more than the place of who pays now; 0 for nobody */
    uint64_t current_since;
} tl_costs;

typedef struct tl_graph {
    tl_graph_def def;
    uint32_t **inputs;             /* by root: the indexes of its gates */
    struct tl_graph_state *shared; /* without `per` */
    tl_list_head members;          /* with `per`, in order of creation */
} tl_graph;

/* One graph's state, for the room or for one object. */
typedef struct tl_graph_state {
    tl_graph *graph;
    tl_entity *object;
    struct tl_graph_state *next_of_object;
    tl_list_link in_graph;
    bool is_member;
    struct tl_graph_node {
        uint64_t ran_tick; /* a gate: when a root of it last ran, or 0 */
        bool on;           /* a gate: triggered. A root with `once`: spent */
    } nodes[];             /* the gates, then the roots */
} tl_graph_state;

/* What a reaction is about. */
typedef struct tl_reaction_context {
    tl_entity *self, *object, *collider, *target;
    tl_entity *subject;      /* of commands that name no entity; NULL is $world */
    tl_component_spec *spec; /* that the reaction is part of, or NULL */
    const tl_event *event;
    const double *since;
    uint64_t sender; /* of a `script` command */
} tl_reaction_context;

/* It holds on to all that it names, so it outlives its source. */
typedef struct tl_timer {
    uint64_t due_tick, serial;
    uint32_t queue_index;    /* in the queue */
    const tl_action *action; /* NULL: `cue.self` interacts with `cue.target` */
    tl_reaction_context context;
    tl_event *event;
    tl_entity *entity;
    const char *name; /* an atom, or NULL */
    tl_cost_origin origin;
} tl_timer;

typedef TL_ARRAY(tl_timer *) tl_timer_list;

typedef struct tl_timers {
    tl_timer_list queue; /* a binary heap */
    tl_table named;
    tl_pool pool, events;
    uint64_t serial;
} tl_timers;

typedef struct tl_hold {
    tl_interactor *holder;
    tl_entity *target;
    uint64_t end_tick, sender;
    bool forced;
    tl_cost_origin origin;
    tl_list_link in_world, in_holder;
} tl_hold;

typedef struct tl_rules_state {
    tl_contact_store contacts;
    tl_entities triggers_to_update; /* triggers that have work at the end of a tick */
    tl_entities dirty_interactors, polled_interactors; /* interactors */
    uint64_t focus_counter, focus_pass;
    tl_list_head holds;
    tl_pool hold_pool;
    tl_timers timers;
    TL_ARRAY(tl_graph) graphs;

    struct tl_script *script; /* made when the first Lua is met */
    const tl_reaction_context *script_context,
        *value_context; /* of the script that runs, and of {lua: ...} */
    uint32_t reaction_depth, script_depth, reaction_count; /* of the cause that is being followed */
    bool chain_aborted;
    bool in_timer; /* that cause is a delayed command or press */
} tl_rules_state;
