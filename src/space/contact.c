#include "space/occupants.h"
#include "space/space.h"

static uint64_t hash_of(const tl_sensor *sensor, const tl_entity *entity)
{
    return tl_hash_pair((uintptr_t)sensor, entity->name_hash);
}

static bool has_pair(const void *item, const void *pair)
{
    return memcmp(item, pair, sizeof(tl_sensor_pair)) == 0;
}

static void *find(const tl_table *table, const tl_sensor *sensor, const tl_entity *entity,
                  tl_matches *matches)
{
    tl_sensor_pair pair = {(tl_sensor *)sensor, (tl_entity *)entity};
    return tl_table_find(table, hash_of(sensor, entity), matches, &pair);
}

tl_contact *tl_contact_find(const tl_world *world, const tl_sensor *sensor,
                            const tl_entity *collider)
{
    /* Most colliders have few contacts, which are more likely to be cached than the table. */
    int budget = 4;
    TL_EACH_LINKED (tl_contact, contact, collider->contacts, in_collider) {
        if (contact->sensor == sensor)
            return contact;
        if (--budget == 0)
            return find(&world->rules.contacts.contacts, sensor, collider, has_pair);
    }
    return NULL;
}

void tl_contact_prefetch(const tl_world *world, const tl_sensor *sensor, const tl_entity *collider)
{
    uint64_t hash = hash_of(sensor, collider);
    tl_table_prefetch(&world->rules.contacts.contacts, hash);
    tl_table_prefetch(&world->rules.contacts.presences, hash);
    tl_prefetch(TL_CONTAINER_OF(collider->contacts.last, tl_contact, in_collider),
                sizeof(tl_contact));
    tl_prefetch(TL_CONTAINER_OF(collider->presences.last, tl_presence, in_entity),
                sizeof(tl_presence));
    tl_prefetch(sensor->contacts.last, sizeof(tl_list_link));
    tl_prefetch(sensor->presences.last, sizeof(tl_list_link));
}

tl_contact *tl_contact_create(tl_world *world, tl_sensor *sensor, tl_entity *collider)
{
    tl_contact_store *all = &world->rules.contacts;
    tl_contact *contact = tl_pool_alloc(&world->heap, &all->contact_pool, sizeof *contact);
    contact->sensor = sensor;
    contact->collider = collider;
    contact->sensor_slot = sensor->base.entity->slot;
    contact->collider_slot = collider->slot;
    tl_list_append(&sensor->contacts, &contact->in_sensor);
    tl_list_append(&collider->contacts, &contact->in_collider);
    tl_table_add(world->heap_allocator, &all->contacts, hash_of(sensor, collider), contact);
    return contact;
}

void tl_contact_set_state(tl_world *world, tl_contact *contact, tl_contact_state state)
{
    tl_contact_state before = contact->state;
    if (!tl_is_area(contact->sensor)) {
        tl_trigger *trigger = (tl_trigger *)contact->sensor;
        trigger->dwelling_count += (state == TL_CONTACT_DWELLING) - (before == TL_CONTACT_DWELLING);
        trigger->lingering_count +=
            (state == TL_CONTACT_LINGERING) - (before == TL_CONTACT_LINGERING);
    }
    if (state == TL_CONTACT_LINGERING)
        tl_entity_retain(contact->collider);
    if (before == TL_CONTACT_LINGERING)
        tl_entity_release(world, contact->collider);
    if (before < TL_CONTACT_INSIDE)
        contact->since = world->tick;
    if (state < TL_CONTACT_INSIDE && contact->presence) {
        contact->presence->collider_count--;
        contact->presence = NULL;
    }
    if (contact->refusal.detail)
        tl_atom_release(&world->atoms, contact->refusal.detail);
    contact->refusal = (tl_filter_result){0};
    contact->state = state;
}

void tl_contact_destroy(tl_world *world, tl_contact *contact)
{
    tl_contact_store *all = &world->rules.contacts;
    tl_contact_set_state(world, contact, TL_CONTACT_REFUSED);
    tl_list_remove(&contact->sensor->contacts, &contact->in_sensor);
    tl_list_remove(&contact->collider->contacts, &contact->in_collider);
    tl_table_remove(&all->contacts, hash_of(contact->sensor, contact->collider), contact);
    tl_pool_free(&all->contact_pool, contact, sizeof *contact);
}

void tl_contact_refuse(tl_world *world, tl_contact *contact, tl_filter_result filter_result)
{
    if (filter_result.detail)
        filter_result.detail = tl_atom_acquire(&world->atoms, filter_result.detail);
    /* The collider's safe distance assumed the exit margin, which a refused contact loses. */
    if (!contact->refusal.cause &&
        tl_exit_margin(contact->sensor, NULL) + tl_exit_margin(contact->sensor, contact) > 0)
        tl_space_retest(world, contact->collider);
    tl_contact_set_state(world, contact, TL_CONTACT_REFUSED);
    contact->refusal = filter_result;
    contact->refused_at = (double)world->tick + world->now.time;
}

void tl_contact_admit(tl_world *world, tl_contact *contact, tl_entity *entity)
{
    tl_contact_set_state(world, contact, TL_CONTACT_INSIDE);
    contact->presence = tl_ensure_presence(world, contact->sensor, entity);
    contact->presence->collider_count++;
}

double tl_exit_margin(const tl_sensor *sensor, const tl_contact *contact)
{
    const tl_component_spec *spec = sensor->base.spec;
    if (contact && contact->state != TL_CONTACT_INSIDE)
        return 0;
    if (tl_is_area(sensor))
        return spec->interactor.area.exit_margin;
    return contact || spec->trigger.dwell == 0 ? spec->trigger.exit_margin : 0;
}

static bool has_same_name(const void *item, const void *key)
{
    const tl_presence *presence = item;
    const tl_sensor_pair *pair = key;
    return presence->sensor == pair->sensor && presence->entity != pair->entity &&
           strcmp(presence->entity->name, pair->entity->name) == 0;
}

tl_presence *tl_presence_find(const tl_world *world, const tl_sensor *sensor,
                              const tl_entity *entity)
{
    tl_presence *newest = TL_CONTAINER_OF(entity->presences.last, tl_presence, in_entity);
    if (!newest || newest->sensor == sensor)
        return newest;
    return find(&world->rules.contacts.presences, sensor, entity, has_pair);
}

tl_presence *tl_presence_find_same_name(const tl_world *world, const tl_sensor *sensor,
                                        const tl_entity *entity)
{
    const tl_table *all = &world->rules.contacts.presences;
    return sensor->presences.first ? find(all, sensor, entity, has_same_name) : NULL;
}

tl_presence *tl_ensure_presence(tl_world *world, tl_sensor *sensor, tl_entity *entity)
{
    tl_contact_store *all = &world->rules.contacts;
    tl_presence *presence = tl_presence_find(world, sensor, entity);
    if (presence)
        return presence;
    presence = tl_pool_alloc(&world->heap, &all->presence_pool, sizeof *presence);
    *presence = (tl_presence){sensor, entity, .since = world->tick};
    tl_list_append(&sensor->presences, &presence->in_sensor);
    tl_list_append(&entity->presences, &presence->in_entity);
    tl_table_add(world->heap_allocator, &all->presences, hash_of(sensor, entity), presence);
    return presence;
}

void tl_presence_destroy(tl_world *world, tl_presence *presence)
{
    tl_contact_store *all = &world->rules.contacts;
    tl_set_announced(world, presence, false);
    tl_list_remove(&presence->sensor->presences, &presence->in_sensor);
    tl_list_remove(&presence->entity->presences, &presence->in_entity);
    tl_table_remove(&all->presences, hash_of(presence->sensor, presence->entity), presence);
    tl_pool_free(&all->presence_pool, presence, sizeof *presence);
}

void tl_sensor_clear(tl_world *world, tl_sensor *sensor)
{
    while (sensor->contacts.first)
        tl_contact_destroy(world, TL_FIRST(sensor->contacts, tl_contact, in_sensor));
    while (sensor->presences.first)
        tl_presence_destroy(world, TL_FIRST(sensor->presences, tl_presence, in_sensor));
}

static bool is_older_pair(const void *first, const void *second)
{
    const tl_sensor_pair *a = first, *b = second;
    if (a->sensor == b->sensor)
        return a->entity->serial < b->entity->serial;
    return tl_sensor_creation_order(a->sensor) < tl_sensor_creation_order(b->sensor);
}

static tl_sensor_pairs sort_pairs(tl_world *world, tl_sensor_pairs pairs)
{
    TL_SORT(world->scratch, pairs, is_older_pair);
    return pairs;
}

tl_sensor_pairs tl_contacts_in(tl_world *world, tl_sensor *sensor)
{
    tl_sensor_pairs pairs = {0};
    TL_EACH_LINKED (tl_contact, contact, sensor->contacts, in_sensor)
        TL_APPEND_IN(world->scratch, pairs) = (tl_sensor_pair){sensor, contact->collider};
    return sort_pairs(world, pairs);
}

tl_sensor_pairs tl_presences_in(tl_world *world, tl_sensor *sensor)
{
    tl_sensor_pairs pairs = {0};
    TL_EACH_LINKED (tl_presence, presence, sensor->presences, in_sensor)
        TL_APPEND_IN(world->scratch, pairs) = (tl_sensor_pair){sensor, presence->entity};
    return sort_pairs(world, pairs);
}

tl_sensor_pairs tl_contacts_of(tl_world *world, tl_entities colliders)
{
    tl_sensor_pairs pairs = {0};
    TL_EACH (collider, colliders)
        TL_EACH_LINKED (tl_contact, contact, (*collider)->contacts, in_collider)
            TL_APPEND_IN(world->scratch, pairs) = (tl_sensor_pair){contact->sensor, *collider};
    return sort_pairs(world, pairs);
}

tl_sensor_pairs tl_presences_of(tl_world *world, tl_entities entities)
{
    tl_sensor_pairs pairs = {0};
    TL_EACH (entity, entities)
        TL_EACH_LINKED (tl_presence, presence, (*entity)->presences, in_entity)
            TL_APPEND_IN(world->scratch, pairs) = (tl_sensor_pair){presence->sensor, *entity};
    return sort_pairs(world, pairs);
}

tl_contact *tl_next_contact(const tl_world *world, tl_sensor_pairs *pairs)
{
    tl_contact *contact = NULL;
    for (; !contact && pairs->count > 0; pairs->count--, pairs->items++)
        contact = tl_contact_find(world, pairs->items->sensor, pairs->items->entity);
    return contact;
}
