/* Changes a replayed world to match what clients were told: resets its entities to the checkpoint,
 * then reapplies the events that were sent. The caller must suppress events and reactions. */
#include "absent/capture.h"
#include "state/restart/announced.h"

/* Descendants get no `spawned` event of their own, so this also looks at the ancestors. */
static uint64_t spawned_at(const tl_announced *announced, const tl_entity *entity)
{
    uint64_t seq = 0;
    for (; entity && !seq; entity = tl_parent_of(entity))
        seq = tl_history_of(announced, entity->name)->spawned;
    return seq;
}

static bool exists_for_clients(const tl_announced *announced, const tl_entity *entity)
{
    const tl_entity_history *history = tl_history_of(announced, entity->name);
    uint64_t spawned = spawned_at(announced, entity);
    return spawned ? history->despawned < spawned : history->in_checkpoint && !history->despawned;
}

static void copy_names(tl_world *world, tl_atom_set *to, tl_atom_set from)
{
    tl_atom_set_clear(&world->atoms, to);
    TL_EACH (name, from)
        tl_atom_set_add(&world->atoms, to, *name);
}

/* `from` is in the checkpoint, or is NULL. */
static void copy_cooldowns(tl_world *world, const tl_world *checkpoint, tl_entity *to,
                           const tl_entity *from)
{
    tl_cooldowns_clear(world, to);
    const tl_list_head *cooldowns = from ? tl_cooldowns_of(checkpoint, from) : NULL;
    if (!cooldowns)
        return;
    TL_EACH_LINKED (tl_timer, cooldown, *cooldowns, in_target) {
        tl_timer copy = *cooldown;
        copy.entity = to;
        tl_timer_add(world, copy);
    }
}

static void copy_used_state(tl_world *world, tl_interactable *to, const tl_interactable *from)
{
    to->used = from && from->used;
    to->ready_tick = from ? from->ready_tick : 0;
    copy_names(world, &to->used_by, from ? from->used_by : (tl_atom_set){0});
}

static void copy_gates(tl_graph_state *to, const tl_graph_state *from)
{
    const tl_graph_def *def = &to->graph->def;
    for (uint32_t i = 0; i < def->gates.count + def->roots.count; i++)
        to->nodes[i] = from ? from->nodes[i] : (struct tl_graph_node){0};
}

static void copy_tags_vars_and_enabled(tl_world *world, tl_entity *entity, const tl_entity *saved)
{
    if (entity->extras || saved->extras) {
        tl_entity_extras *extras = tl_ensure_extras(world, entity);
        tl_value vars = tl_vars_value(&tl_extras_of(saved)->vars);
        tl_vars_assign(world, &extras->vars, &vars);
        const tl_atom_set *tags = &tl_extras_of(saved)->tags;
        tl_assign_tags(world, entity, (tl_texts){tags->items, tags->count});
        tl_graphs_update_membership(world, entity);
    }
    tl_set_enabled(world, entity, NULL, saved->enabled);
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        if (tl_component_of(saved, component))
            tl_set_enabled(world, entity, &component, saved->components[component]->enabled);
    entity->state_changed |= saved->state_changed;
}

/* Events omit some of what `spawn` and `configure` set, so the replay's values are kept. */
static void reset_to_checkpoint(tl_world *world, const tl_announced *announced, tl_entity *entity)
{
    const tl_world *checkpoint = announced->checkpoint;
    const tl_entity *saved =
        spawned_at(announced, entity) ? NULL : tl_peek_named(checkpoint, entity->name);
    if (saved && !tl_history_of(announced, entity->name)->configured)
        copy_tags_vars_and_enabled(world, entity, saved);
    if (!saved && tl_identity(entity))
        return; /* it returned from absence with state from before the checkpoint */
    if (tl_interactable_of(entity)) {
        copy_used_state(world, tl_interactable_of(entity),
                        saved ? tl_interactable_of(saved) : NULL);
        copy_cooldowns(world, checkpoint, entity, saved);
    }
    for (tl_graph_state *gates = tl_extras_of(entity)->graph_states; gates;
         gates = gates->next_of_object)
        copy_gates(gates,
                   tl_graph_state_of(tl_graph_named(checkpoint, gates->graph->def.name), saved));
}

/* The object may be a player that has left since. */
static tl_cooldown_owner cooldown_owner_named(const tl_world *world, const char *object)
{
    const tl_player *player = tl_player_named(world, object);
    const tl_absent_record *record = tl_absent_named(&world->absences.players, object);
    const char *account = player ? player->account : record ? record->account : NULL;
    return account ? (tl_cooldown_owner){TL_COOLDOWN_OF_ACCOUNT, account}
                   : (tl_cooldown_owner){TL_COOLDOWN_OF_OBJECT, object};
}

static void reapply_use(tl_world *world, tl_interactable *state, const tl_event *event)
{
    if (event->kind == TL_EVENT_RESTARTED) {
        copy_used_state(world, state, NULL);
        tl_cooldowns_clear(world, state->base.entity);
        return;
    }
    tl_mark_used(world, state, event->object);
    if (event->object)
        tl_cooldown_start(world, state->base.entity, cooldown_owner_named(world, event->object),
                          (tl_time){event->tick, event->unix_time});
}

static void reapply_enabled(tl_world *world, tl_entity *entity, const tl_event *event)
{
    bool on = event->kind == TL_EVENT_ENABLED;
    if (!event->component)
        tl_set_enabled(world, entity, NULL, on);
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        if (event->component ? strcmp(event->component, tl_component_names[component]) == 0 : on)
            tl_set_enabled(world, entity, &component, on);
}

static void reapply_graph_event(tl_world *world, const tl_entity *entity, const tl_event *event)
{
    const tl_graph *graph = tl_graph_named(world, event->graph);
    tl_graph_state *state = graph ? tl_graph_state_of(graph, entity) : NULL;
    if (!state)
        return;
    uint32_t gates = graph->def.gates.count, gate = tl_gate_named(graph, event->name);
    uint32_t root = tl_root_node_named(graph, event->name);
    if (event->kind == TL_EVENT_GATE && gate < gates)
        tl_gate_set(world, state, gate, event->triggered);
    if (event->kind == TL_EVENT_RUN && root < graph->def.roots.count) {
        state->nodes[gates + root].on = graph->def.roots.items[root].once;
        for (uint32_t i = 0; i < graph->def.roots.items[root].gates.count; i++)
            state->nodes[graph->inputs[root][i]].ran_tick = event->tick;
    }
}

static void reapply_event(tl_world *world, const tl_announced *announced, const tl_event *event)
{
    const char *name = event->kind == TL_EVENT_INTERACT ? event->target : event->entity;
    tl_entity *entity = tl_entity_named(world, name);
    if (entity ? event->seq < spawned_at(announced, entity) : name && strcmp(name, "$world") != 0)
        return; /* the event was about an entity that has since been despawned */
    bool outdated = event->seq < tl_history_of(announced, name)->configured;
    tl_resolved_command resolved = {
        .command = {.op = TL_OP_SET, .name = event->name, .value = event->value}, .entity = entity};

    if (event->graph && event->name) {
        reapply_graph_event(world, entity, event);
    } else if (event->kind == TL_EVENT_INTERACT || event->kind == TL_EVENT_RESTARTED) {
        if (entity && tl_interactable_of(entity))
            reapply_use(world, tl_interactable_of(entity), event);
    } else if (outdated) {
        return;
    } else if (event->kind == TL_EVENT_CHANGED && event->name) {
        tl_do_set(world, &resolved, NULL);
    } else if (event->kind == TL_EVENT_TAGGED || event->kind == TL_EVENT_UNTAGGED) {
        resolved.command.op = event->kind == TL_EVENT_TAGGED ? TL_OP_TAG : TL_OP_UNTAG;
        if (entity && event->name)
            tl_do_tag(world, &resolved, NULL);
    } else if (entity && (event->kind == TL_EVENT_ENABLED || event->kind == TL_EVENT_DISABLED)) {
        reapply_enabled(world, entity, event);
    }
}

/* A delayed press uses its target without an event. Cancel it if another press got there first. */
static void reapply_delayed_presses(tl_world *world, const tl_announced *announced)
{
    tl_timer_list timers = tl_timers_in_order(world), presses = {0};
    TL_EACH (timer, timers) /* listed first, because starting a cooldown may free others */
        if (!(*timer)->action && !(*timer)->is_cooldown)
            TL_APPEND_IN(world->scratch, presses) = *timer;
    TL_EACH (press, presses) {
        tl_timer *timer = *press;
        tl_entity *target = timer->context.target;
        tl_interactable *state = tl_interactable_of(target);
        if (!state)
            continue;
        const char *object = timer->context.self->object->name;
        if (tl_is_used(state, object) && tl_history_of(announced, target->name)->interacted) {
            tl_timer_remove(world, timer);
            continue;
        }
        tl_mark_used(world, state, object);
        const tl_interactable_def *def = tl_interactable_def_of(target);
        if (def->cooldown > def->delay &&
            tl_cooldown_left(world, target, timer->context.self->object) == 0)
            tl_cooldown_start(world, target, cooldown_owner_named(world, object),
                              tl_time_now(world));
    }
}

/* `left` also lists token tags, so keep only tags that the replay or a `tagged` event confirms. */
static tl_value announced_vars_and_tags(tl_arena *arena, const tl_value *left,
                                        const tl_value *replayed, const tl_value *tagged)
{
    tl_value all = tl_flatten_keys(arena, left, NULL), kept = tl_map();
    EACH_MEMBER (member, &all) {
        const char *path = member->key.text, *tag = tl_after_prefix(path, TL_TAG_PREFIX);
        if (!tag || tl_get(replayed, path) || tl_get(tagged, tag))
            tl_map_add(arena, &kept, path, member->value);
    }
    return kept;
}

static void reconcile_absent_player(tl_world *world, tl_absent_record *record, const tl_value *left,
                                    const tl_value *tagged)
{
    tl_arena *arena = world->scratch;
    const tl_value *vars = tl_get(left, "vars"), *tags = tl_get(left, "tags");
    tl_value checked, given = TL_MAP_OF(arena, {"vars", vars ? *vars : tl_null()},
                                        {"tags", tags ? *tags : tl_null()});
    tl_checker checker = tl_checker_for(world, NULL);
    if (!tl_check(&checker, &tl_entity_keys, TL_CHECK_WHOLE, &given, &checked))
        return;

    tl_absent_entities entities = tl_absent_unpack(world, record);
    tl_value *overrides = &entities.items[0].overrides;
    tl_value defined = tl_absent_player_keys(world, record);
    tl_value replayed = tl_apply_overrides(arena, &defined, overrides, TL_PLAY_WINS);
    tl_value corrected = announced_vars_and_tags(arena, &checked, &replayed, tagged);
    EACH_MEMBER (member, &replayed)
        if (!tl_is_var_or_tag(member->key.text))
            tl_map_add(arena, &corrected, member->key.text, member->value);
    *overrides = tl_overrides_between(arena, &defined, &corrected);
    tl_absent_pack(world, record, entities);
}

static void reconcile_bans(tl_world *world, const tl_announced *announced)
{
    tl_ban_list *bans = &world->bans;
    while (bans->in_order.first)
        tl_ban_remove(world, bans, TL_FIRST(bans->in_order, tl_ban, in_order));
    TL_EACH_LINKED (tl_ban, ban, announced->checkpoint->bans.in_order, in_order)
        tl_ban_add(world, bans, ban);
    TL_EACH (event, announced->events) {
        const tl_value *details = event->details;
        tl_ban ban = {tl_get_text(details, "account"), event->entity,
                      tl_get_text(details, "reason"),
                      tl_as_number(tl_get(details, "banned_until"), 0), .seq = event->seq};
        if (event->kind == TL_EVENT_UNBANNED)
            tl_ban_remove(world, bans, tl_ban_find(world, bans, ban.account));
        else if (event->kind == TL_EVENT_KICKED && ban.account && ban.entity && ban.until > 0)
            tl_ban_add(world, bans, &ban);
    }
}

void tl_reconcile(tl_world *world, const tl_announced *announced)
{
    const tl_world *checkpoint = announced->checkpoint;
    tl_entities all_entities = tl_all_entities(world);
    TL_EACH (entity, all_entities)
        if (!(*entity)->despawned && !exists_for_clients(announced, *entity))
            tl_despawn(world, *entity, TL_REASON_RESTART);

    tl_value vars = tl_vars_value(&checkpoint->vars);
    tl_vars_assign(world, &world->vars, &vars);
    TL_EACH (graph, world->rules.graphs)
        if (graph->shared)
            copy_gates(graph->shared, tl_graph_named(checkpoint, graph->def.name)->shared);
    tl_arena_mark mark = tl_arena_save(world->scratch);
    TL_EACH (entity, all_entities) {
        if (!(*entity)->despawned)
            reset_to_checkpoint(world, announced, *entity);
        tl_arena_rewind(world->scratch, mark);
    }
    TL_EACH (event, announced->events) {
        reapply_event(world, announced, event);
        tl_arena_rewind(world->scratch, mark);
    }
    reapply_delayed_presses(world, announced);
    reconcile_bans(world, announced);
    TL_EACH (history, announced->history) {
        tl_absent_record *record =
            history->left ? tl_absent_named(&world->absences.players, history->name) : NULL;
        if (record)
            reconcile_absent_player(world, record, history->left, &history->tagged);
        tl_arena_rewind(world->scratch, mark);
    }
}
