/* The data in tl_entity_extras: tags, vars, hidden state and the owner of a transient entity. */
#include "world/world.h"

typedef struct tl_transient_owner {
    uint64_t sender;
    tl_list_head transients;
} tl_transient_owner;

tl_entity_extras *tl_ensure_extras(tl_world *world, tl_entity *entity)
{
    if (!entity->extras) {
        entity->extras =
            tl_pool_alloc(&world->heap, &world->entities.extras_pool, sizeof(tl_entity_extras));
        entity->extras->entity = entity;
        entity->extras->max_speed = TL_DEFAULT_MAX_SPEED;
    }
    return entity->extras;
}

void tl_free_graph_states(tl_world *world, tl_entity *entity)
{
    for (tl_graph_state *state; (state = entity->extras->graph_states);) {
        entity->extras->graph_states = state->next_of_object;
        tl_heap_free(&world->heap, state);
    }
}

void tl_extras_free(tl_world *world, tl_entity *entity)
{
    if (!entity->extras)
        return;
    tl_free_graph_states(world, entity);
    tl_heap_free(&world->heap, entity->extras->core);
    if (entity->extras->team)
        tl_atom_release(&world->atoms, entity->extras->team);
    tl_atom_set_clear(&world->atoms, &entity->extras->tags);
    tl_vars_assign(world, &entity->extras->vars, NULL);
    for (int kind = 0; kind < TL_HIDDEN_KINDS; kind++)
        tl_heap_free(&world->heap, entity->extras->hidden[kind]);
    tl_pool_free(&world->entities.extras_pool, entity->extras, sizeof(tl_entity_extras));
}

bool tl_has_tag(const tl_entity *entity, const char *tag)
{
    return tl_atom_set_contains(&tl_extras_of(entity)->tags, tag);
}

static uint32_t lower_bound(const tl_vars *vars, const char *name)
{
    uint32_t low = 0, high = vars->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (strcmp(vars->items[middle].key.text, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const tl_value *tl_var_get(const tl_vars *vars, const char *name)
{
    uint32_t at = lower_bound(vars, name);
    bool found = at < vars->count && strcmp(vars->items[at].key.text, name) == 0;
    return found ? &vars->items[at].value : NULL;
}

static tl_value intern_value(tl_world *world, tl_value value)
{
    value.line = value.column = 0;
    if (value.kind == TL_TEXT)
        value.text = tl_atom_acquire(&world->atoms, value.text);
    return value;
}

static void release_var(tl_world *world, const tl_member *var)
{
    tl_atom_release(&world->atoms, var->key.text);
    if (var->value.kind == TL_TEXT)
        tl_atom_release(&world->atoms, var->value.text);
}

static void notify_var(tl_world *world, tl_vars *vars, const char *name)
{
    const tl_entity *owner = NULL;
    if (vars != &world->vars)
        owner = ((tl_entity_extras *)((char *)vars - offsetof(tl_entity_extras, vars)))->entity;
    tl_notify(world, owner, TL_ASPECT_VARS, name);
}

void tl_var_set(tl_world *world, tl_vars *vars, const char *name, const tl_value *value)
{
    bool exists = tl_var_get(vars, name), is_set = value->kind != TL_NULL;
    if (!exists && !is_set)
        return;
    notify_var(world, vars, name);
    uint32_t at = lower_bound(vars, name);
    tl_member var = {0};
    if (is_set)
        var = (tl_member){intern_value(world, tl_text(name)), intern_value(world, *value)};
    if (exists)
        release_var(world, &vars->items[at]);

    TL_RESERVE(&world->heap, *vars, vars->count + 1);
    if (exists != is_set)
        memmove(vars->items + at + is_set, vars->items + at + exists,
                (vars->count - at - exists) * sizeof var);
    vars->count += is_set - exists;
    if (is_set)
        vars->items[at] = var;
}

void tl_vars_assign(tl_world *world, tl_vars *vars, const tl_value *map)
{
    tl_vars old = *vars;
    *vars = (tl_vars){0};
    EACH_MEMBER (member, map)
        tl_var_set(world, vars, member->key.text, &member->value);
    TL_EACH (var, old) {
        notify_var(world, vars, var->key.text);
        release_var(world, var);
    }
    tl_heap_free(&world->heap, old.items);
}

tl_value tl_vars_value(const tl_vars *vars)
{
    return (tl_value){.kind = TL_MAP, .size = vars->count, .members = vars->items};
}

static bool is_sender(const void *owner, const void *sender)
{
    return ((const tl_transient_owner *)owner)->sender == *(const uint64_t *)sender;
}

static tl_transient_owner *find_owner(const tl_world *world, uint64_t sender)
{
    return tl_table_find(&world->entities.transient_owners, tl_hash_pair(sender, 0), is_sender,
                         &sender);
}

void tl_set_transient_owner(tl_world *world, tl_entity *entity, const uint64_t *sender)
{
    tl_table *owners = &world->entities.transient_owners;
    tl_transient_owner *owner = tl_extras_of(entity)->transient_owner;
    if (owner) {
        tl_list_remove(&owner->transients, &entity->extras->as_transient);
        entity->extras->transient_owner = NULL;
        if (!owner->transients.first) {
            tl_table_remove(owners, tl_hash_pair(owner->sender, 0), owner);
            tl_heap_free(&world->heap, owner);
        }
    }
    if (!sender)
        return;

    owner = find_owner(world, *sender);
    if (!owner) {
        owner = tl_heap_alloc(&world->heap, sizeof *owner);
        owner->sender = *sender;
        tl_table_add(world->heap_allocator, owners, tl_hash_pair(*sender, 0), owner);
    }
    tl_ensure_extras(world, entity)->transient_owner = owner;
    tl_list_append(&owner->transients, &entity->extras->as_transient);
}

const uint64_t *tl_transient_owner_of(const tl_entity *entity)
{
    const tl_transient_owner *owner = tl_extras_of(entity)->transient_owner;
    return owner ? &owner->sender : NULL;
}

tl_entities tl_transients_of(tl_world *world, uint64_t sender)
{
    tl_entities list = {0};
    const tl_transient_owner *owner = find_owner(world, sender);
    if (owner)
        TL_EACH_LINKED (tl_entity_extras, extras, owner->transients, as_transient)
            TL_APPEND_IN(world->scratch, list) = extras->entity;
    return list;
}

tl_value tl_hidden_get(const tl_world *world, const tl_entity *entity, tl_hidden_kind kind,
                       tl_arena *arena)
{
    const uint8_t *packed = entity ? tl_extras_of(entity)->hidden[kind] : world->hidden[kind];
    return packed ? tl_value_unpack(arena, packed) : tl_null();
}

void tl_hidden_set(tl_world *world, tl_entity *entity, tl_hidden_kind kind, const tl_value *value)
{
    if (!entity) {
        tl_heap_store_packed(&world->heap, &world->hidden[kind], value);
    } else if (entity->extras || value->size > 0) {
        tl_heap_store_packed(&world->heap, &tl_ensure_extras(world, entity)->hidden[kind], value);
        entity->state_changed |= value->size > 0;
    }
}
