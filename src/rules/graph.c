/* Evaluates logic graphs. A gate is triggered by its conditions, and a root node runs its reaction
 * once all its gates are triggered. A graph with `per` has one state per object with that tag.
 *
 * When a gate's conditions fail, it watches what they read, and skips them until that changes. */
#include "rules/rules.h"

static size_t size_of_nodes(const tl_graph *graph)
{
    return (graph->def.gates.count + graph->def.roots.count) * sizeof(struct tl_graph_node);
}

static tl_graph_state *create_state(tl_world *world, tl_graph *graph, tl_entity *object)
{
    uint32_t gates = graph->def.gates.count;
    tl_graph_state *state = tl_heap_alloc(&world->heap, sizeof *state + size_of_nodes(graph) +
                                                            gates * sizeof(tl_watch));
    state->graph = graph;
    state->object = object;
    state->watches = (tl_watch *)(state->nodes + gates + graph->def.roots.count);
    for (uint32_t gate = 0; gate < gates; gate++)
        state->watches[gate].owner = state;
    return state;
}

uint32_t tl_gate_named(const tl_graph *graph, const char *name)
{
    uint32_t index = 0;
    while (index < graph->def.gates.count && strcmp(graph->def.gates.items[index].name, name) != 0)
        index++;
    return index;
}

uint32_t tl_root_node_named(const tl_graph *graph, const char *name)
{
    uint32_t index = 0;
    while (index < graph->def.roots.count && strcmp(graph->def.roots.items[index].name, name) != 0)
        index++;
    return index;
}

tl_graph *tl_graph_named(const tl_world *world, const char *name)
{
    TL_EACH (graph, world->rules.graphs)
        if (strcmp(graph->def.name, name) == 0)
            return graph;
    return NULL;
}

void tl_graphs_load(tl_world *world, const tl_value *graphs)
{
    tl_value kept = tl_value_copy(world->level_arena, graphs);
    TL_RESERVE(&world->heap, world->rules.graphs, kept.size);
    EACH_ITEM (item, &kept) {
        tl_graph *graph = &TL_APPEND(&world->heap, world->rules.graphs);
        *graph = (tl_graph){.passed_serial = UINT64_MAX};
        tl_read_struct(&tl_graph_keys, item, &graph->def, world->level_arena);
        graph->inputs =
            tl_arena_alloc(world->level_arena, graph->def.roots.count * sizeof(uint32_t *));
        for (uint32_t root = 0; root < graph->def.roots.count; root++) {
            tl_texts names = graph->def.roots.items[root].gates;
            graph->inputs[root] =
                tl_arena_alloc(world->level_arena, names.count * sizeof(uint32_t));
            for (uint32_t input = 0; input < names.count; input++)
                graph->inputs[root][input] = tl_gate_named(graph, names.items[input]);
        }
        if (!graph->def.per) {
            graph->shared = create_state(world, graph, NULL);
            tl_graph_add_member(graph->shared);
        }
    }
}

void tl_graphs_unload(tl_world *world, tl_entities all_entities)
{
    tl_graphs_invalidate(world); /* stops the watches */
    TL_EACH (entity, all_entities)
        if ((*entity)->extras)
            tl_free_graph_states(world, *entity);
    TL_EACH (graph, world->rules.graphs) {
        tl_heap_free(&world->heap, graph->shared);
        tl_heap_free(&world->heap, graph->out_of_order.items);
    }
    world->rules.graphs.count = 0;
}

static tl_graph_state *find_state(const tl_graph *graph, const tl_entity *object)
{
    tl_graph_state *state = tl_extras_of(object)->graph_states;
    while (state && state->graph != graph)
        state = state->next_of_object;
    return state;
}

tl_graph_state *tl_graph_state_of(const tl_graph *graph, const tl_entity *object)
{
    if (!graph->def.per)
        return graph->shared;
    tl_graph_state *state = object ? find_state(graph, object) : NULL;
    return state && state->is_member ? state : NULL;
}

static void add_member(tl_world *world, tl_graph *graph, tl_entity *object, tl_graph_state *state)
{
    if (!state) {
        state = create_state(world, graph, object);
        state->next_of_object = object->extras->graph_states;
        object->extras->graph_states = state;
    }
    memset(state->nodes, 0, size_of_nodes(graph));
    tl_graph_add_member(state);
}

void tl_graphs_update_membership(tl_world *world, tl_entity *entity)
{
    TL_EACH (graph, world->rules.graphs) {
        if (!graph->def.per)
            continue;
        tl_graph_state *state = find_state(graph, entity);
        bool belongs =
            !entity->despawned && entity->object == entity && tl_has_tag(entity, graph->def.per);
        if (belongs && !(state && state->is_member))
            add_member(world, graph, entity, state);
        else if (!belongs && state && state->is_member)
            tl_graph_remove_member(world, state);
    }
}

static struct tl_graph_node *root_node(tl_graph_state *state, uint32_t root)
{
    return &state->nodes[state->graph->def.gates.count + root];
}

void tl_gate_set(tl_world *world, tl_graph_state *state, uint32_t gate, bool triggered)
{
    const tl_graph *graph = state->graph;
    if (state->nodes[gate].on == triggered)
        return;
    state->nodes[gate].on = triggered;
    tl_watch_stop(world, &state->watches[gate]);
    tl_graph_wake(world, state);
    for (uint32_t root = 0; !triggered && root < graph->def.roots.count; root++)
        for (uint32_t i = 0; i < graph->def.roots.items[root].gates.count; i++)
            root_node(state, root)->on &= graph->inputs[root][i] != gate;
    tl_event event = {TL_EVENT_GATE, .graph = graph->def.name,
                      .name = graph->def.gates.items[gate].name, .triggered = triggered};
    tl_emit_entity_event(world, state->object, &event);
}

static bool has_conditions_to_test(const tl_graph_state *state, uint32_t gate)
{
    const tl_gate_def *def = &state->graph->def.gates.items[gate];
    return !state->nodes[gate].on || (!def->auto_reset && def->reset_when.count > 0);
}

static tl_condition_result test_gate(tl_world *world, const tl_graph_state *state, uint32_t gate)
{
    const tl_gate_def *def = &state->graph->def.gates.items[gate];
    uint64_t ran_tick = state->nodes[gate].ran_tick;
    double since =
        ran_tick ? (double)(world->tick - ran_tick) / world->settings.tick_rate : INFINITY;
    tl_reaction_context context = {state->object, state->object, .subject = state->object,
                                   .since = &since};
    return tl_test_conditions(world, state->nodes[gate].on ? def->reset_when : def->when, &context);
}

/* Returns whether the conditions hold. */
typedef bool gate_test(tl_world *world, tl_graph_state *state, uint32_t gate);

static bool test_always(tl_world *world, tl_graph_state *state, uint32_t gate)
{
    return !test_gate(world, state, gate).failed;
}

/* An error is reported in every tick, so conditions that raise one are not watched. */
static bool test_if_changed(tl_world *world, tl_graph_state *state, uint32_t gate)
{
    tl_watch *watch = &state->watches[gate];
    bool holds = false;
    if (!tl_watch_is_unchanged(world, watch)) {
        tl_reads reads;
        tl_watch_stop(world, watch);
        tl_reads_begin(world, &reads);
        tl_condition_result result = test_gate(world, state, gate);
        tl_reads_end(world);
        holds = !result.failed;
        if (!holds && !result.had_error)
            tl_watch_start(world, watch, &reads);
    }
    if (!tl_watch_will_fire(watch))
        tl_graph_wake(world, state);
    return holds;
}

static void run_root_if_ready(tl_world *world, tl_graph_state *state, uint32_t root,
                              bool *used_gates)
{
    const tl_graph_root_def *def = &state->graph->def.roots.items[root];
    const uint32_t *inputs = state->graph->inputs[root];
    if (root_node(state, root)->on || (state->object && !state->object->live))
        return;
    for (uint32_t i = 0; i < def->gates.count; i++)
        if (!state->nodes[inputs[i]].on)
            return;

    root_node(state, root)->on = def->once;
    tl_graph_wake(world, state);
    for (uint32_t i = 0; i < def->gates.count; i++) {
        if (!state->nodes[inputs[i]].ran_tick) /* `since` was infinite, which needs no watching */
            tl_watch_stop(world, &state->watches[inputs[i]]);
        state->nodes[inputs[i]].ran_tick = world->tick;
        used_gates[inputs[i]] = true;
    }
    tl_event event = {TL_EVENT_RUN, .graph = state->graph->def.name, .name = def->name};
    tl_emit_entity_event(world, state->object, &event);
    tl_reaction_context context = {state->object, state->object, .subject = state->object,
                                   .event = &event};
    tl_run_reaction(world, def->reaction, &context);
}

static void evaluate(tl_world *world, tl_graph_state *state, gate_test *test)
{
    const tl_graph_def *def = &state->graph->def;
    if (state->object && !(state->is_member && state->object->live)) {
        tl_graph_wake(world, state); /* nothing else would, when its object is enabled */
        return;
    }
    tl_arena_mark mark = tl_arena_save(world->scratch);
    bool *used = tl_arena_zeroed(world->scratch, def->gates.count + 1);
    for (uint32_t gate = 0; gate < def->gates.count; gate++)
        if (has_conditions_to_test(state, gate) && test(world, state, gate))
            tl_gate_set(world, state, gate, !state->nodes[gate].on);
    for (uint32_t root = 0; root < def->roots.count; root++)
        run_root_if_ready(world, state, root, used);
    for (uint32_t gate = 0; gate < def->gates.count; gate++)
        if (used[gate] && def->gates.items[gate].auto_reset &&
            !(state->object && state->object->despawned))
            tl_gate_set(world, state, gate, false);
    tl_arena_rewind(world->scratch, mark);
}

/* A script may be calling this, and then the conditions use up its budget. So none is skipped. */
void tl_evaluate_graph(tl_world *world, tl_graph_state *state)
{
    evaluate(world, state, test_always);
}

void tl_evaluate_graphs(tl_world *world)
{
    TL_EACH (graph, world->rules.graphs) {
        if (graph->def.run != TL_RUN_TICK)
            continue;
        tl_graph_begin_pass(world, graph);
        for (tl_graph_state *state; (state = tl_graph_next_in_pass(world, graph));)
            evaluate(world, state, test_if_changed);
    }
}
