/* Checks the graphs: names are unique, and each gate that a root or command names exists. */
#include "level/loader.h"

static tl_name_table index_names(tl_checker *checker, const tl_value *list, const char *what)
{
    tl_name_table names = {.arena = checker->arena};
    for (uint32_t i = 0; i < tl_container_size(list); i++) {
        const tl_value *name = tl_get(&list->items[i], "name");
        if (tl_as_text(name) &&
            tl_name_table_add(&names, name->text, name->size, i) != TL_NAME_NOT_FOUND)
            tl_checker_fault(checker, name, TL_ERR_DUPLICATE_NAME, "the %s name %s is a duplicate",
                             what, tl_quote(name->text).text);
    }
    return names;
}

static uint32_t resolve_gate(tl_level_loader *loader, const tl_name_table *gates,
                             const tl_value *name)
{
    uint32_t gate = tl_find_name(gates, name);
    if (gate == TL_NAME_NOT_FOUND && tl_as_text(name))
        tl_checker_fault(loader->checker, name, TL_ERR_BAD_VALUE,
                         "the graph has no gate named %s%s", tl_quote(name->text).text,
                         tl_did_you_mean(tl_suggest_name(loader, gates, name->text)).text);
    return gate;
}

static void warn_about_gate(tl_checker *checker, const tl_value *gate, bool used)
{
    const tl_value *resets = tl_get(gate, "reset_when"), *automatic = tl_get(gate, "auto_reset");
    if (!used)
        tl_checker_warn(checker, gate, "no root uses the gate %s",
                        tl_quote(tl_get_text(gate, "name")).text);
    if (tl_container_size(resets) > 0 && automatic && automatic->boolean)
        tl_checker_warn(checker, resets,
                        "reset_when is never judged, because the gate has `auto_reset`");
}

static tl_name_table check_graph(tl_level_loader *loader, const tl_value *graph)
{
    tl_checker *checker = loader->checker;
    uint32_t faults_before = checker->fault_count;
    const tl_value *gates = tl_get(graph, "gates"), *roots = tl_get(graph, "roots");
    tl_name_table names = index_names(checker, gates, "gate");
    index_names(checker, roots, "root");
    bool *used = tl_arena_zeroed(checker->arena, tl_container_size(gates));
    if (!used || tl_is_invalid(gates))
        return names;
    EACH_ITEM (root, roots) {
        EACH_ITEM (name, tl_get(root, "gates")) {
            uint32_t gate = resolve_gate(loader, &names, name);
            if (gate != TL_NAME_NOT_FOUND)
                used[gate] = true;
        }
    }
    bool valid = checker->fault_count == faults_before && !tl_contains_invalid(graph);
    for (uint32_t i = 0; valid && i < tl_container_size(gates); i++)
        warn_about_gate(checker, &gates->items[i], used[i]);
    return names;
}

tl_graph_index tl_check_graphs(tl_level_loader *loader, const tl_value *graphs)
{
    tl_checker *checker = loader->checker;
    tl_graph_index index = {
        graphs, index_names(checker, graphs, "graph"),
        tl_arena_alloc(checker->arena, tl_container_size(graphs) * sizeof *index.gates)};
    for (uint32_t i = 0; index.gates && i < tl_container_size(graphs); i++)
        index.gates[i] = check_graph(loader, &graphs->items[i]);
    return index;
}

void tl_check_graph_command(tl_level_loader *loader, const tl_graph_index *index,
                            const tl_key_path *path, const tl_value *command)
{
    const tl_value *name = tl_get(command, "graph");
    uint32_t graph = tl_find_name(&index->names, name);
    tl_key_path here = tl_key_path_member(path, "graph");
    if (graph != TL_NAME_NOT_FOUND && index->gates)
        resolve_gate(loader, &index->gates[graph], tl_get(command, "gate"));
    else if (tl_as_text(name) && !tl_is_invalid(index->graphs))
        tl_report_fault(&here, name, TL_ERR_BAD_VALUE, "is %s, but no graph has that name%s",
                        tl_quote(name->text).text,
                        tl_did_you_mean(tl_suggest_name(loader, &index->names, name->text)).text);
}
