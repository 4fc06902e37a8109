#include "space/occupants.h"

/* It exists only while it is above 0, so an occupant keeps the tag's atom alive. */
typedef struct occupant_count {
    const tl_sensor *trigger;
    const char *tag; /* NULL for all occupants */
    uint32_t count;
} occupant_count;

static uint64_t hash_of(const tl_sensor *trigger, const char *tag)
{
    return tl_hash_pair((uintptr_t)trigger, tag ? tl_hash_text(tag) : 0);
}

static bool counts_the_same(const void *item, const void *key)
{
    const occupant_count *a = item, *b = key;
    return a->trigger == b->trigger &&
           (a->tag == b->tag || (a->tag && b->tag && strcmp(a->tag, b->tag) == 0));
}

static occupant_count *find_count(const tl_world *world, const tl_sensor *trigger, const char *tag)
{
    return tl_table_find(&world->rules.occupants.counts, hash_of(trigger, tag), counts_the_same,
                         &(occupant_count){trigger, tag, 0});
}

static bool is_counted(const tl_world *world, const tl_sensor *trigger)
{
    return find_count(world, trigger, NULL);
}

static void add_to_count(tl_world *world, const tl_sensor *trigger, const char *atom, int change)
{
    tl_occupant_counts *all = &world->rules.occupants;
    occupant_count *found = find_count(world, trigger, atom);
    if (!found) {
        found = tl_pool_alloc(&world->heap, &all->pool, sizeof *found);
        *found = (occupant_count){trigger, atom, 0};
        tl_table_add(world->heap_allocator, &all->counts, hash_of(trigger, atom), found);
    }
    found->count += (uint32_t)change;
    if (found->count > 0)
        return;
    tl_table_remove(&all->counts, hash_of(trigger, atom), found);
    tl_pool_free(&all->pool, found, sizeof *found);
}

static void count_occupant(tl_world *world, const tl_presence *presence, int change)
{
    add_to_count(world, presence->sensor, NULL, change);
    TL_EACH (tag, tl_extras_of(presence->entity)->tags)
        add_to_count(world, presence->sensor, *tag, change);
}

uint32_t tl_count_occupants(tl_world *world, const tl_sensor *trigger, const char *tag)
{
    if (!is_counted(world, trigger))
        TL_EACH_LINKED (tl_presence, presence, trigger->presences, in_sensor)
            if (presence->announced)
                count_occupant(world, presence, 1);
    const occupant_count *found = find_count(world, trigger, tag);
    return found ? found->count : 0;
}

void tl_set_announced(tl_world *world, tl_presence *presence, bool announced)
{
    if (presence->announced == announced)
        return;
    presence->announced = announced;
    if (is_counted(world, presence->sensor))
        count_occupant(world, presence, announced ? 1 : -1);
    tl_notify(world, presence->sensor->base.entity, TL_ASPECT_OCCUPANTS, presence->entity->name);
}

static void count_tag(tl_world *world, const tl_entity *entity, const char *atom, int change)
{
    tl_notify(world, entity, TL_ASPECT_TAGS, atom);
    TL_EACH_LINKED (tl_presence, presence, entity->presences, in_entity) {
        if (!presence->announced)
            continue;
        if (is_counted(world, presence->sensor))
            add_to_count(world, presence->sensor, atom, change);
        tl_notify(world, presence->sensor->base.entity, TL_ASPECT_OCCUPANT_TAGS, atom);
    }
}

void tl_set_tag(tl_world *world, tl_entity *entity, const char *tag, bool is_set)
{
    if (tl_has_tag(entity, tag) == is_set)
        return;
    const char *atom = tl_atom_acquire(&world->atoms, tag);
    tl_atom_set *tags = &tl_ensure_extras(world, entity)->tags;
    (is_set ? tl_atom_set_add : tl_atom_set_remove)(&world->atoms, tags, atom);
    count_tag(world, entity, atom, is_set ? 1 : -1);
    tl_atom_release(&world->atoms, atom);
}

void tl_assign_tags(tl_world *world, tl_entity *entity, tl_texts tags)
{
    tl_entity_extras *extras = tl_ensure_extras(world, entity);
    tl_atom_set old = extras->tags;
    extras->tags = (tl_atom_set){0};
    TL_EACH (tag, tags)
        tl_atom_set_add(&world->atoms, &extras->tags, *tag);
    TL_EACH (atom, extras->tags)
        if (!tl_atom_set_contains(&old, *atom))
            count_tag(world, entity, *atom, 1);
    TL_EACH (atom, old)
        if (!tl_has_tag(entity, *atom))
            count_tag(world, entity, *atom, -1);
    tl_atom_set_clear(&world->atoms, &old);
}
