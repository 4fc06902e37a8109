/* Graphs in a saved state: a row for each gate or root that is not as it began. */
#include "state/codec/codec.h"

typedef struct row {
    const char *graph, *gate, *root;
    tl_entity *object;
    struct tl_graph_node node;
} row;

static const tl_column columns[] = {{TL_COLUMN("graph", NAME, row, graph), .required = true},
                                    {TL_COLUMN("entity", ENTITY, row, object)},
                                    {TL_COLUMN("gate", NAME, row, gate)},
                                    {TL_COLUMN("root", NAME, row, root)},
                                    {TL_COLUMN("on", FLAG, row, node.on)},
                                    {TL_COLUMN("ran", COUNT, row, node.ran_tick)},
                                    {0}};

static void save_state(tl_archive *archive, const tl_graph_state *state, tl_entity *object,
                       tl_value *section)
{
    const tl_graph_def *def = &state->graph->def;
    for (uint32_t i = 0; i < def->gates.count + def->roots.count; i++) {
        row r = {def->name, .object = object, .node = state->nodes[i]};
        if (i < def->gates.count)
            r.gate = def->gates.items[i].name;
        else
            r.root = def->roots.items[i - def->gates.count].name;
        if (r.node.on || r.node.ran_tick)
            tl_section_add_row(archive, section, columns, &r);
    }
}

void tl_save_gates(tl_archive *archive, tl_value *section)
{
    TL_EACH (graph, archive->world->rules.graphs) {
        if (graph->shared)
            save_state(archive, graph->shared, NULL, section);
        TL_EACH_LINKED (tl_graph_state, state, graph->members, in_graph)
            save_state(archive, state, state->object, section);
    }
}

static struct tl_graph_node *node_for(const tl_world *world, const row *r, const tl_entity *object)
{
    const tl_graph *graph = tl_graph_named(world, r->graph);
    tl_graph_state *state = graph ? tl_graph_state_of(graph, object) : NULL;
    if (!state || state->object != object)
        return NULL;
    if (r->gate) {
        uint32_t gate = tl_gate_named(graph, r->gate);
        return gate < graph->def.gates.count ? &state->nodes[gate] : NULL;
    }
    uint32_t first = graph->def.gates.count, root = r->root ? tl_root_named(graph, r->root) : 0;
    bool is_once = r->root && root - first < graph->def.roots.count &&
                   graph->def.roots.items[root - first].once;
    return is_once ? &state->nodes[root] : NULL;
}

bool tl_load_gates(tl_archive *archive, const tl_value *map)
{
    row r = {0};
    if (!tl_columns_read(archive, columns, map, &r))
        return false;
    struct tl_graph_node *node = node_for(archive->world, &r, r.object);
    if (!node)
        return tl_damaged(archive, "graph %s has no such state", tl_quote(r.graph).text);
    *node = r.node;
    return true;
}

static struct tl_graph_node *node_of_row(tl_world *world, const tl_entity *entity,
                                         const tl_value *map, row *out)
{
    *out = (row){0};
    tl_columns_read(&(tl_archive){world, .arena = world->scratch}, columns, map, out);
    return node_for(world, out, entity);
}

tl_value tl_gates_as_rows(tl_world *world, const tl_entity *entity)
{
    tl_archive archive = {world, .arena = world->scratch};
    tl_value rows = tl_null(),
             hidden = tl_hidden_get(world, entity, TL_HIDDEN_GATES, world->scratch);
    TL_EACH (graph, world->rules.graphs) {
        const tl_graph_state *state = tl_graph_state_of(graph, entity);
        if (state && state->object == entity)
            save_state(&archive, state, NULL, &rows);
    }
    row r;
    for (uint32_t i = 0; i < hidden.size; i++)
        if (!node_of_row(world, entity, &hidden.items[i], &r))
            tl_section_add(&archive, &rows, hidden.items[i]);
    return rows;
}

void tl_gates_from_rows(tl_world *world, tl_entity *entity, const tl_value *rows)
{
    tl_value hidden = tl_list();
    for (uint32_t i = 0; i < rows->size; i++) {
        row r;
        struct tl_graph_node *node = node_of_row(world, entity, &rows->items[i], &r);
        if (node)
            *node = r.node;
        else
            tl_list_add(world->scratch, &hidden, rows->items[i]);
    }
    tl_hidden_set(world, entity, TL_HIDDEN_GATES, &hidden);
}

bool tl_check_gate_rows(tl_archive *archive, const tl_value *rows)
{
    for (uint32_t i = 0; i < rows->size; i++) {
        row r = {0};
        if (!tl_columns_read(archive, columns, &rows->items[i], &r))
            return false;
        if (r.object)
            return tl_damaged(archive, "an entity's own gates name an entity");
    }
    return true;
}
