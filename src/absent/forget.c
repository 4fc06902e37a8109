/* The `forget` command: discards the state kept for a player, an entity or a removed graph. */
#include "absent/capture.h"

static bool forget(tl_world *world, tl_player *player, tl_absent_record *record)
{
    if (player)
        player->forgotten = true;
    tl_absent_discard(world, record);
    return player || record;
}

static tl_value without_graph(tl_arena *arena, const tl_value *gates, const char *graph)
{
    tl_value rest = tl_list();
    EACH_ITEM (gate, gates)
        if (strcmp(tl_get(gate, "graph")->text, graph) != 0)
            tl_list_add(arena, &rest, *gate);
    return rest;
}

static void forget_gates_of(tl_world *world, tl_entity *entity, const char *graph)
{
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_value gates = tl_hidden_get(world, entity, TL_HIDDEN_GATES, world->scratch);
    gates = without_graph(world->scratch, &gates, graph);
    tl_hidden_set(world, entity, TL_HIDDEN_GATES, &gates);
    tl_arena_rewind(world->scratch, mark);
}

static bool forget_gates_in(tl_world *world, tl_absent_entity *saved, const void *graph)
{
    uint32_t before = saved->gates.size;
    saved->gates = without_graph(world->scratch, &saved->gates, graph);
    return saved->gates.size < before;
}

static tl_status forget_graph(tl_world *world, const char *graph, tl_error *err)
{
    if (tl_graph_named(world, graph))
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "graph %s is in the world file; `reset_gate` resets its gates",
                       tl_quote(graph).text);
    tl_entities entities = tl_all_entities(world);
    forget_gates_of(world, NULL, graph);
    TL_EACH (entity, entities)
        forget_gates_of(world, *entity, graph);
    tl_absent_edit_all(world, forget_gates_in, graph);
    return TL_OK;
}

static void forget_hidden(tl_world *world, tl_entity *entity)
{
    tl_value none = tl_null();
    tl_hidden_set(world, entity, TL_HIDDEN_OVERRIDES, &none);
    tl_hidden_set(world, entity, TL_HIDDEN_GATES, &none);
}

static void forget_all_except_players(tl_world *world)
{
    const tl_list_head *records = &world->absences.entities.in_order;
    while (records->first)
        tl_absent_discard(world, TL_CONTAINER_OF(records->first, tl_absent_record, in_order));
    tl_entities entities = tl_all_entities(world);
    forget_hidden(world, NULL);
    TL_EACH (entity, entities)
        if (!tl_player_of((*entity)->object))
            forget_hidden(world, *entity);
}

tl_status tl_do_forget(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    const char *name = resolved->command.entity;
    if (resolved->command.graph)
        return forget_graph(world, resolved->command.graph, err);
    if (strcmp(name, "$world") == 0) {
        forget_all_except_players(world);
        return TL_OK;
    }
    const tl_entity *role =
        name[0] == '$' ? tl_resolve_entity(world, name, resolved->context) : NULL;
    name = role ? role->name : name;
    if (forget(world, tl_player_named(world, name),
               tl_absent_named(&world->absences.players, name)))
        return TL_OK;
    tl_absent_record *record = tl_absent_named(&world->absences.entities, name);
    if (!record &&
        forget(world, tl_player_with_account(world, name), tl_absent_with_account(world, name)))
        return TL_OK;
    tl_entity *entity = tl_entity_named(world, name);
    if (!record && !entity)
        return tl_fail(err, TL_ERR_UNKNOWN_ENTITY, "the room keeps nothing of %s",
                       tl_quote(name).text);
    tl_absent_discard(world, record);
    if (entity)
        forget_hidden(world, entity);
    return TL_OK;
}
