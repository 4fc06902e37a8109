/* The data that rules/ keeps in a world: timers, holds, graphs, work lists and the metering of
 * cost. Only the world's thread uses it. */
#pragma once

#include "host/host_api.h"
#include "world/component.h"
#include "world/space_state.h"
#include "world/watch.h"

/* A delayed reaction is charged to the player that started it. Timers that it starts in turn are
 * free; otherwise a player would pay for ever for starting a repeating timer. */
typedef struct tl_cost_origin {
    uint64_t payer, tick;
    bool is_timer; /* false for a hold or a dwell */
} tl_cost_origin;

typedef struct tl_costs {
    TL_ARRAY(tl_cost) list;                  /* the costs since the host last took them */
    TL_ARRAY(struct tl_cost_source) sources; /* one for each item of `list` */
    tl_slots by_slot;       /* an index into `list`; valid only if that source has the slot */
    uint64_t work;          /* the total, except events and Lua steps */
    uint32_t current;       /* 1 + the index of the cost being charged; 0 for none */
    uint64_t current_since; /* tl_world_work when that charge began */
} tl_costs;

typedef struct tl_graph {
    tl_graph_def def;
    uint32_t **inputs;             /* for each root node, the indexes of its gates */
    struct tl_graph_state *shared; /* the only state, if the graph has no `per` */
    tl_list_head members;          /* the states in use, in any order */
    tl_list_head awake;            /* the members that the next pass evaluates */
    /* What is left of this pass: a list, oldest first, and a binary heap of the others. */
    tl_list_head in_order;
    TL_ARRAY(struct tl_graph_turn) out_of_order;
    uint64_t
        passed_serial; /* of the object that this pass has reached; UINT64_MAX between passes */
} tl_graph;

typedef enum tl_graph_due { TL_DUE_NEVER, TL_DUE_THIS_PASS, TL_DUE_NEXT_PASS } tl_graph_due;

/* One graph's state, for the room or for one object. */
typedef struct tl_graph_state {
    tl_graph *graph;
    tl_entity *object;
    struct tl_graph_state *next_of_object;
    tl_list_link in_graph, in_awake;
    tl_graph_due due;
    bool is_member;    /* it is in graph->members: it is shared, or the object has the `per` tag */
    tl_watch *watches; /* for each gate: on while its conditions are known to fail */
    struct tl_graph_node {
        uint64_t ran_tick; /* for a gate: when one of its roots last ran, or 0 */
        bool on;           /* a gate is triggered; a root with `once` has run */
    } nodes[];             /* the gates, then the roots */
} tl_graph_state;

/* The entities and the event that a reaction may refer to, as $self, $object and so on. */
typedef struct tl_reaction_context {
    tl_entity *self, *object, *collider, *target;
    tl_entity *subject;      /* the default `entity` of commands; NULL is $world */
    tl_component_spec *spec; /* the spec that contains the reaction, or NULL */
    const tl_event *event;
    const double *since; /* for a gate: the seconds since one of its roots ran */
    uint64_t sender;     /* the sender of a `script` command */
} tl_reaction_context;

/* Whether the reaction is an action's `do`, or the `on_hit` of one of its sweeps. */
static inline bool tl_is_in_action(const tl_reaction_context *context)
{
    return context && context->event && context->self &&
           (context->event->kind == TL_EVENT_ACT || context->event->kind == TL_EVENT_HIT);
}

/* What the `name` of a cooldown's timer is. The numbers are on disk. */
typedef enum tl_cooldown_kind {
    TL_COOLDOWN_OF_ACTION,   /* an action of `entity`; in the others, `entity` is an interactable */
    TL_COOLDOWN_OF_EVERYONE, /* a constant */
    TL_COOLDOWN_OF_OBJECT,
    TL_COOLDOWN_OF_ACCOUNT
} tl_cooldown_kind;

/* A delayed command or press, or a cooldown. It retains its entities, spec and event until it is
 * destroyed. */
typedef struct tl_timer {
    uint64_t due_tick, serial;
    double due_time; /* a `unix_time` in place of `due_tick`, or 0 on the game clock */
    uint32_t queue_index;
    bool is_cooldown; /* it does nothing when due */
    tl_cooldown_kind cooldown_kind;
    tl_list_link in_target;  /* for an interactable's cooldown */
    const tl_action *action; /* NULL for that, or for a press of context.target by context.self */
    tl_reaction_context context;
    tl_event *event;   /* the timer's copy of context.event, or NULL */
    tl_entity *entity; /* the entity that `name` is scoped to; NULL is $world */
    const char *name;  /* an atom, or NULL */
    tl_cost_origin origin;
} tl_timer;

typedef TL_ARRAY(tl_timer *) tl_timer_list;

typedef struct tl_timers {
    /* Binary heaps, by tl_clock. No tick needs to run for the end of those in `cooldowns`. */
    tl_timer_list work[TL_CLOCK_COUNT], cooldowns[TL_CLOCK_COUNT];
    tl_table named;
    tl_table cooldowns_by_target; /* of tl_list_head, none of them empty */
    tl_pool pool, events;
    uint64_t serial;
} tl_timers;

typedef struct tl_press_options {
    bool is_forced;
    double lag; /* how many ticks ago its player saw the room, or 0 */
} tl_press_options;

/* A press in progress on an interactable that has a `hold` time. */
typedef struct tl_hold {
    tl_interactor *holder;
    tl_entity *target;
    uint64_t end_tick, sender;
    tl_press_options press;
    tl_cost_origin origin;
    tl_list_link in_world, in_holder;
} tl_hold;

/* Counts an object's denials for TL_DENIAL_SECONDS from the first. */
typedef struct tl_denial_window {
    const char *object;
    uint64_t first_tick, numbered, omitted;
    tl_list_link in_order;
    char name[TL_MAX_NAME + 1]; /* `object` points here, because an atom would allocate */
} tl_denial_window;

typedef struct tl_denial_windows {
    tl_table by_object;
    tl_list_head in_order; /* the oldest first */
    tl_pool pool;
} tl_denial_windows;

typedef struct tl_occupant_counts {
    tl_table counts;
    tl_pool pool;
} tl_occupant_counts;

typedef struct tl_rules_state {
    tl_contact_store contacts;
    tl_occupant_counts occupants;
    tl_entities triggers_to_update; /* triggers with work at the end of the tick */
    tl_entities dirty_interactors, polled_interactors;
    /* A wall may have come between these and a trigger, or gone. They need no retaining, because
     * the list is walked in every tick, and an entity is freed only in the tick after its end. */
    tl_entities players_near_walls;
    uint64_t focus_counter; /* orders the gains of candidacy and of focus */
    uint64_t focus_pass;    /* counts the calls of tl_update_dirty_focus */
    tl_list_head holds;
    tl_pool hold_pool;
    tl_denial_windows denials;
    tl_timers timers;
    TL_ARRAY(tl_graph) graphs;
    tl_watches watches;

    struct tl_script *script; /* created when Lua is first needed */
    /* The contexts of the running script, and of the {lua: ...} values being evaluated. */
    const tl_reaction_context *script_context, *value_context;
    /* These describe the current chain, which is all that one reaction or script sets off. */
    uint32_t reaction_depth, script_depth, reaction_count;
    bool chain_aborted;
    bool in_timer; /* the chain was started by a timer */
} tl_rules_state;
