/* Tracks an entity across an absence, such as a player leaving and rejoining. Timers point at
 * entities, but a player that returns is a new entity. So the old entity, its record and the new
 * entity share an identity number, which maps to whichever is current. A name would not work,
 * because a forgotten player starts afresh under the same name. */
#include "world/world.h"

typedef struct identity_entry {
    uint64_t identity;
    tl_entity *entity;
    tl_absent_record *record;
} identity_entry;

static bool has_identity(const void *item, const void *identity)
{
    return ((const identity_entry *)item)->identity == *(const uint64_t *)identity;
}

static identity_entry *find_entry(const tl_world *world, uint64_t identity)
{
    return identity ? tl_table_find(&world->absences.identities, tl_hash_pair(identity, 0),
                                    has_identity, &identity)
                    : NULL;
}

bool tl_identity_is_known(const tl_world *world, uint64_t identity)
{
    return find_entry(world, identity);
}

/* If both `entity` and `record` are NULL, the identity is removed. */
void tl_identity_set(tl_world *world, uint64_t identity, tl_entity *entity,
                     tl_absent_record *record)
{
    tl_table *table = &world->absences.identities;
    identity_entry *found = find_entry(world, identity);
    if (!identity || (!entity && !record)) {
        if (found)
            tl_table_remove(table, tl_hash_pair(identity, 0), found);
        tl_heap_free(&world->heap, found);
        return;
    }
    if (!found) {
        found = tl_heap_alloc(&world->heap, sizeof *found);
        tl_table_add(world->heap_allocator, table, tl_hash_pair(identity, 0), found);
    }
    *found = (identity_entry){identity, entity, record};
    if (entity) {
        tl_ensure_extras(world, entity)->identity = identity;
        entity->state_changed = true;
    }
}

uint64_t tl_ensure_identity(tl_world *world, tl_entity *entity)
{
    if (!tl_identity(entity))
        tl_identity_set(world, ++world->absences.last_identity, entity, NULL);
    return tl_identity(entity);
}

void tl_identity_retire(tl_world *world, const tl_entity *entity)
{
    const identity_entry *found = find_entry(world, tl_identity(entity));
    if (found && found->entity == entity)
        tl_identity_set(world, found->identity, NULL, NULL);
}

tl_absent_record *tl_absent_record_with_identity(const tl_world *world, uint64_t identity)
{
    const identity_entry *found = find_entry(world, identity);
    return found ? found->record : NULL;
}

tl_entity *tl_successor_of(const tl_world *world, tl_entity *entity)
{
    const identity_entry *found =
        entity && entity->despawned ? find_entry(world, tl_identity(entity)) : NULL;
    return found && found->entity ? found->entity : entity;
}

tl_absent_record *tl_absent_record_of(const tl_world *world, const tl_entity *entity)
{
    return entity && entity->despawning ? tl_absent_record_with_identity(world, tl_identity(entity))
                                        : NULL;
}

tl_reaction_context tl_with_successors(const tl_world *world, const tl_reaction_context *context)
{
    tl_reaction_context now = *context;
    tl_entity **entities[] = {&now.self, &now.object, &now.collider, &now.target, &now.subject};
    for (size_t i = 0; i < TL_COUNT(entities); i++)
        *entities[i] = tl_successor_of(world, *entities[i]);
    return now;
}
