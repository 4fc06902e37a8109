/* Saves and loads logic graphs: one row per gate or root node that is not in its initial state. */
#include "state/codec/codec.h"

typedef struct gate_row {
    const char *graph, *gate, *root; /* names; `root` is a root node of the graph */
    tl_entity *object;
    struct tl_graph_node node;
} gate_row;

static const tl_column columns[] = {{TL_COLUMN("graph", NAME, gate_row, graph), .required = true},
                                    {TL_COLUMN("entity", ENTITY, gate_row, object)},
                                    {TL_COLUMN("gate", NAME, gate_row, gate)},
                                    {TL_COLUMN("root", NAME, gate_row, root)},
                                    {TL_COLUMN("on", FLAG, gate_row, node.on)},
                                    {TL_COLUMN("ran", COUNTER, gate_row, node.ran_tick)},
                                    {0}};

static void save_state(tl_state_codec *codec, const tl_graph_state *state, tl_entity *object,
                       tl_value *section)
{
    const tl_graph_def *def = &state->graph->def;
    for (uint32_t i = 0; i < def->gates.count + def->roots.count; i++) {
        gate_row row = {def->name, .object = object, .node = state->nodes[i]};
        if (i < def->gates.count)
            row.gate = def->gates.items[i].name;
        else
            row.root = def->roots.items[i - def->gates.count].name;
        if (row.node.on || row.node.ran_tick)
            tl_section_add_row(codec, section, columns, &row);
    }
}

void tl_save_gates(tl_state_codec *codec, tl_value *section)
{
    TL_EACH (graph, codec->world->rules.graphs) {
        TL_ARRAY(tl_graph_state *) states = {0};
        TL_EACH_LINKED (tl_graph_state, state, graph->members, in_graph)
            TL_APPEND_IN(codec->arena, states) = state;
        TL_SORT(codec->arena, states, tl_graph_state_is_older);
        TL_EACH (state, states)
            save_state(codec, *state, (*state)->object, section);
    }
}

static struct tl_graph_node *find_node(const tl_world *world, const gate_row *row,
                                       const tl_entity *object)
{
    const tl_graph *graph = tl_graph_named(world, row->graph);
    tl_graph_state *state = graph ? tl_graph_state_of(graph, object) : NULL;
    if (!state || state->object != object)
        return NULL;
    if (row->gate) {
        uint32_t gate = tl_gate_named(graph, row->gate);
        return gate < graph->def.gates.count ? &state->nodes[gate] : NULL;
    }
    uint32_t root = row->root ? tl_root_node_named(graph, row->root) : UINT32_MAX;
    bool is_once = root < graph->def.roots.count && graph->def.roots.items[root].once;
    return is_once ? &state->nodes[graph->def.gates.count + root] : NULL;
}

bool tl_load_gates(tl_state_codec *codec, const tl_value *map)
{
    gate_row row = {0};
    if (!tl_row_read(codec, columns, map, &row))
        return false;
    struct tl_graph_node *node = find_node(codec->world, &row, row.object);
    if (!node)
        return tl_codec_fail(codec, "graph %s has no such state", tl_quote(row.graph).text);
    *node = row.node;
    return true;
}

static struct tl_graph_node *node_of_row(tl_world *world, const tl_entity *entity,
                                         const tl_value *map, gate_row *out)
{
    *out = (gate_row){0};
    tl_row_read(&(tl_state_codec){world, .arena = world->scratch}, columns, map, out);
    return find_node(world, out, entity);
}

tl_value tl_gates_to_rows(tl_world *world, const tl_entity *entity)
{
    tl_state_codec codec = {world, .arena = world->scratch};
    tl_value rows = tl_null(),
             hidden = tl_hidden_get(world, entity, TL_HIDDEN_GATES, world->scratch);
    TL_EACH (graph, world->rules.graphs) {
        const tl_graph_state *state = tl_graph_state_of(graph, entity);
        if (state && state->object == entity)
            save_state(&codec, state, NULL, &rows);
    }
    gate_row row;
    EACH_ITEM (item, &hidden)
        if (!node_of_row(world, entity, item, &row))
            tl_section_add(&codec, &rows, *item);
    return rows;
}

void tl_gates_from_rows(tl_world *world, tl_entity *entity, const tl_value *rows)
{
    tl_value hidden = tl_list();
    EACH_ITEM (item, rows) {
        gate_row row;
        struct tl_graph_node *node = node_of_row(world, entity, item, &row);
        if (!node) {
            tl_list_add(world->scratch, &hidden, *item);
            continue;
        }
        *node = row.node;
        tl_graph_invalidate(world, tl_graph_state_of(tl_graph_named(world, row.graph), entity));
    }
    tl_hidden_set(world, entity, TL_HIDDEN_GATES, &hidden);
}

bool tl_check_gate_rows(tl_state_codec *codec, const tl_value *rows)
{
    EACH_ITEM (item, rows) {
        gate_row row = {0};
        if (!tl_row_read(codec, columns, item, &row))
            return false;
        if (row.object)
            return tl_codec_fail(codec, "an entity's own gates name an entity");
    }
    return true;
}
