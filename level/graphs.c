/* The names within graphs, and those that commands give for them. */
#include "level/loading.h"

#include <string.h>

static tl_name_table index_names(tl_checker *checker, const tl_value *list, const char *what)
{
    tl_name_table names = {.arena = checker->arena};
    for (uint32_t i = 0; i < tl_size_of(list); i++) {
        const tl_value *name = tl_get(&list->items[i], "name");
        if (tl_as_text(name) && tl_name_table_add(&names, name->text, name->size, i) != TL_NO_NAME)
            tl_checker_fault(checker, name, TL_ERR_DUPLICATE_NAME, "the %s name %s is a duplicate",
                             what, tl_quote(name->text).text);
    }
    return names;
}

static uint32_t find_gate(tl_loading *loading, const tl_name_table *gates, const tl_value *name)
{
    uint32_t gate = tl_number_of(gates, name);
    if (gate == TL_NO_NAME && tl_as_text(name))
        tl_checker_fault(loading->checker, name, TL_ERR_BAD_VALUE,
                         "the graph has no gate named %s%s", tl_quote(name->text).text,
                         tl_hint(tl_nearest(loading, gates, name->text)).text);
    return gate;
}

static void warn_of_gate(tl_checker *checker, const tl_value *gate, bool used)
{
    const tl_value *resets = tl_get(gate, "reset_when"), *automatic = tl_get(gate, "auto_reset");
    if (!used)
        tl_checker_warn(checker, gate, "no root uses the gate %s",
                        tl_quote(tl_as_text(tl_get(gate, "name"))).text);
    if (tl_size_of(resets) > 0 && automatic && automatic->boolean)
        tl_checker_warn(checker, resets,
                        "reset_when is never judged, because the gate has `auto_reset`");
}

static tl_name_table check_graph(tl_loading *loading, const tl_value *graph)
{
    tl_checker *checker = loading->checker;
    uint32_t faults_before = checker->fault_count;
    const tl_value *gates = tl_get(graph, "gates"), *roots = tl_get(graph, "roots");
    tl_name_table names = index_names(checker, gates, "gate");
    index_names(checker, roots, "root");
    bool *used = tl_arena_alloc(checker->arena, tl_size_of(gates));
    if (!used || tl_is_faulty(gates))
        return names;
    memset(used, 0, tl_size_of(gates));
    for (uint32_t i = 0; i < tl_size_of(roots); i++) {
        const tl_value *wanted = tl_get(&roots->items[i], "gates");
        for (uint32_t k = 0; k < tl_size_of(wanted); k++) {
            uint32_t gate = find_gate(loading, &names, &wanted->items[k]);
            if (gate != TL_NO_NAME)
                used[gate] = true;
        }
    }
    bool sound = checker->fault_count == faults_before && !tl_has_fault(graph);
    for (uint32_t i = 0; sound && i < tl_size_of(gates); i++)
        warn_of_gate(checker, &gates->items[i], used[i]);
    return names;
}

tl_graph_index tl_check_graphs(tl_loading *loading, const tl_value *graphs)
{
    tl_checker *checker = loading->checker;
    tl_graph_index index = {
        graphs, index_names(checker, graphs, "graph"),
        tl_arena_alloc(checker->arena, tl_size_of(graphs) * sizeof *index.gates)};
    for (uint32_t i = 0; index.gates && i < tl_size_of(graphs); i++)
        index.gates[i] = check_graph(loading, &graphs->items[i]);
    return index;
}

void tl_check_graph_command(tl_loading *loading, const tl_graph_index *index, const tl_site *site,
                            const tl_value *command)
{
    const tl_value *name = tl_get(command, "graph");
    uint32_t graph = tl_number_of(&index->names, name);
    tl_site here = tl_site_key(site, "graph");
    if (graph != TL_NO_NAME && index->gates)
        find_gate(loading, &index->gates[graph], tl_get(command, "gate"));
    else if (tl_as_text(name) && !tl_is_faulty(index->graphs))
        tl_refuse(&here, name, TL_ERR_BAD_VALUE, "is %s, but no graph has that name%s",
                  tl_quote(name->text).text,
                  tl_hint(tl_nearest(loading, &index->names, name->text)).text);
}
