/* Chooses the states of a graph that a tick evaluates. The result is that of evaluating, oldest
 * first, all that were members when the graph's pass began. So a state that a root's reaction wakes
 * joins this pass if its turn is still to come, and otherwise waits for the next. */
#include "rules/rules.h"

typedef struct tl_graph_turn {
    uint64_t serial;
    tl_graph_state *state;
} turn;

static uint64_t serial_of(const tl_graph_state *state)
{
    return state->object ? state->object->serial : 0;
}

bool tl_graph_state_is_older(const void *a, const void *b)
{
    return serial_of(*(tl_graph_state *const *)a) < serial_of(*(tl_graph_state *const *)b);
}

static void add_to_this_pass(tl_world *world, tl_graph_state *state)
{
    tl_graph *graph = state->graph;
    turn added = {serial_of(state), state};
    TL_RESERVE(&world->heap, graph->out_of_order, graph->out_of_order.count + 1);
    turn *heap = graph->out_of_order.items;
    uint32_t index = graph->out_of_order.count++;
    for (; index > 0 && added.serial < heap[(index - 1) / 2].serial; index = (index - 1) / 2)
        heap[index] = heap[(index - 1) / 2];
    heap[index] = added;
    state->due = TL_DUE_THIS_PASS;
}

static tl_graph_state *take_from_heap(tl_graph *graph)
{
    turn *heap = graph->out_of_order.items;
    uint32_t count = --graph->out_of_order.count, index = 0;
    turn oldest = heap[0], last = heap[count];
    for (uint32_t child; (child = 2 * index + 1) < count; index = child) {
        child += child + 1 < count && heap[child + 1].serial < heap[child].serial;
        if (last.serial < heap[child].serial)
            break;
        heap[index] = heap[child];
    }
    heap[index] = last;
    return oldest.state;
}

static void add_to_next_pass(tl_graph_state *state)
{
    tl_list_append(&state->graph->awake, &state->in_awake);
    state->due = TL_DUE_NEXT_PASS;
}

void tl_graph_wake(tl_world *world, tl_graph_state *state)
{
    if (!state->is_member || state->due != TL_DUE_NEVER)
        return;
    if (serial_of(state) > state->graph->passed_serial)
        add_to_this_pass(world, state);
    else
        add_to_next_pass(state);
}

void tl_graph_invalidate(tl_world *world, tl_graph_state *state)
{
    for (uint32_t gate = 0; gate < state->graph->def.gates.count; gate++)
        tl_watch_stop(world, &state->watches[gate]);
    tl_graph_wake(world, state);
}

void tl_graphs_invalidate(tl_world *world)
{
    TL_EACH (graph, world->rules.graphs)
        TL_EACH_LINKED (tl_graph_state, state, graph->members, in_graph)
            tl_graph_invalidate(world, state);
}

void tl_graph_add_member(tl_graph_state *state)
{
    tl_list_append(&state->graph->members, &state->in_graph);
    state->is_member = true;
    if (state->due == TL_DUE_NEVER)
        add_to_next_pass(state);
}

/* It keeps its turn in this pass, in case it is a member again by then. */
void tl_graph_remove_member(tl_world *world, tl_graph_state *state)
{
    tl_graph_invalidate(world, state);
    if (state->due == TL_DUE_NEXT_PASS) {
        tl_list_remove(&state->graph->awake, &state->in_awake);
        state->due = TL_DUE_NEVER;
    }
    tl_list_remove(&state->graph->members, &state->in_graph);
    state->is_member = false;
}

static void wake_fired(tl_world *world)
{
    for (const tl_watch *watch; (watch = tl_take_fired_watch(world));)
        tl_graph_wake(world, watch->owner);
}

/* States that stay awake are listed in order by the last pass, so most skip the heap. */
void tl_graph_begin_pass(tl_world *world, tl_graph *graph)
{
    wake_fired(world);
    uint64_t last_serial = 0;
    for (tl_graph_state *state; (state = TL_FIRST(graph->awake, tl_graph_state, in_awake));) {
        tl_list_remove(&graph->awake, &state->in_awake);
        if (serial_of(state) < last_serial) {
            add_to_this_pass(world, state);
            continue;
        }
        tl_list_append(&graph->in_order, &state->in_awake);
        state->due = TL_DUE_THIS_PASS;
        last_serial = serial_of(state);
    }
}

tl_graph_state *tl_graph_next_in_pass(tl_world *world, tl_graph *graph)
{
    wake_fired(world);
    tl_graph_state *next = TL_FIRST(graph->in_order, tl_graph_state, in_awake);
    if (graph->out_of_order.count > 0 &&
        (!next || graph->out_of_order.items[0].serial < serial_of(next)))
        next = take_from_heap(graph);
    else if (next)
        tl_list_remove(&graph->in_order, &next->in_awake);
    graph->passed_serial = next ? serial_of(next) : UINT64_MAX;
    if (next)
        next->due = TL_DUE_NEVER;
    return next;
}

bool tl_graphs_are_idle(const tl_world *world)
{
    TL_EACH (graph, world->rules.graphs)
        if (graph->def.run == TL_RUN_TICK && graph->awake.first)
            return false;
    return !world->rules.watches.fired.first;
}
