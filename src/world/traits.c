/* Tags, vars, and whose connection an entity goes with. */
#include "world/world.h"

#include <string.h>

typedef struct tl_patron {
    uint64_t sender;
    tl_list_head transients;
} tl_patron;

tl_traits *tl_traits_of(tl_world *world, tl_entity *entity)
{
    if (!entity->traits) {
        entity->traits = tl_pool_take(&world->heap, &world->population.traits, sizeof(tl_traits));
        entity->traits->self = entity;
    }
    return entity->traits;
}

void tl_graphs_forget(tl_world *world, tl_entity *entity)
{
    for (tl_gates *state; (state = entity->traits->gates);) {
        entity->traits->gates = state->next_of_object;
        tl_heap_free(&world->heap, state);
    }
}

void tl_traits_free(tl_world *world, tl_entity *entity)
{
    if (!entity->traits)
        return;
    tl_graphs_forget(world, entity);
    tl_names_clear(&world->atoms, &entity->traits->tags);
    tl_vars_assign(world, &entity->traits->vars, NULL);
    for (int kind = 0; kind < TL_HIDDEN_KINDS; kind++)
        tl_heap_free(&world->heap, entity->traits->hidden[kind]);
    tl_pool_return(&world->population.traits, entity->traits, sizeof(tl_traits));
}

bool tl_has_tag(const tl_entity *entity, const char *tag)
{
    return entity->traits && tl_names_have(&entity->traits->tags, tag);
}

/* Where the var is, or belongs. */
static uint32_t place_of(const tl_vars *vars, const char *name)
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
    uint32_t at = place_of(vars, name);
    bool found = at < vars->count && strcmp(vars->items[at].key.text, name) == 0;
    return found ? &vars->items[at].value : NULL;
}

static tl_value hold(tl_world *world, tl_value value)
{
    value.line = value.column = 0;
    if (value.kind == TL_TEXT)
        value.text = tl_atom_hold(&world->atoms, value.text);
    return value;
}

static void release(tl_world *world, const tl_member *var)
{
    tl_atom_release(&world->atoms, var->key.text);
    if (var->value.kind == TL_TEXT)
        tl_atom_release(&world->atoms, var->value.text);
}

void tl_var_set(tl_world *world, tl_vars *vars, const char *name, const tl_value *value)
{
    bool exists = tl_var_get(vars, name), stays = value->kind != TL_NULL;
    if (!exists && !stays)
        return;
    uint32_t at = place_of(vars, name);
    tl_member var = {0};
    if (stays)
        var = (tl_member){hold(world, tl_text(name)), hold(world, *value)};
    if (exists)
        release(world, &vars->items[at]);

    TL_RESERVE(&world->heap, *vars, vars->count + 1);
    if (exists != stays)
        memmove(vars->items + at + stays, vars->items + at + exists,
                (vars->count - at - exists) * sizeof var);
    vars->count += stays - exists;
    if (stays)
        vars->items[at] = var;
}

void tl_vars_assign(tl_world *world, tl_vars *vars, const tl_value *map)
{
    tl_vars old = *vars;
    *vars = (tl_vars){0};
    for (uint32_t i = 0; map && i < map->size; i++)
        tl_var_set(world, vars, map->members[i].key.text, &map->members[i].value);
    TL_EACH (var, old)
        release(world, var);
    tl_heap_free(&world->heap, old.items);
}

tl_value tl_vars_value(const tl_vars *vars)
{
    return (tl_value){.kind = TL_MAP, .size = vars->count, .members = vars->items};
}

static bool is_sender(const void *patron, const void *sender)
{
    return ((const tl_patron *)patron)->sender == *(const uint64_t *)sender;
}

static tl_patron *find_patron(const tl_world *world, uint64_t sender)
{
    return tl_table_find(&world->population.patrons, tl_hash_pair(sender, 0), is_sender, &sender);
}

void tl_set_patron(tl_world *world, tl_entity *entity, const uint64_t *sender)
{
    tl_patron *patron = entity->traits ? entity->traits->patron : NULL;
    if (patron) {
        tl_unlink(&patron->transients, &entity->traits->as_transient);
        entity->traits->patron = NULL;
        if (!patron->transients.first) {
            tl_table_remove(&world->population.patrons, tl_hash_pair(patron->sender, 0), patron);
            tl_heap_free(&world->heap, patron);
        }
    }
    if (!sender)
        return;

    patron = find_patron(world, *sender);
    if (!patron) {
        patron = tl_heap_alloc(&world->heap, sizeof *patron);
        patron->sender = *sender;
        tl_table_add(world->tracked, &world->population.patrons, tl_hash_pair(*sender, 0), patron);
    }
    tl_traits_of(world, entity)->patron = patron;
    tl_link_last(&patron->transients, &entity->traits->as_transient);
}

const uint64_t *tl_patron_of(const tl_entity *entity)
{
    return entity->traits && entity->traits->patron ? &entity->traits->patron->sender : NULL;
}

tl_entities tl_transients_of(tl_world *world, uint64_t sender)
{
    tl_entities list = {0};
    const tl_patron *patron = find_patron(world, sender);
    if (patron)
        TL_EACH_LINKED (tl_traits, traits, patron->transients, as_transient)
            TL_APPEND_IN(world->scratch, list) = traits->self;
    return list;
}
