#include "space/space.h"

#include <string.h>

static uint64_t hash_of(const tl_sensor *sensor, const tl_entity *entity)
{
    return tl_hash_pair((uintptr_t)sensor, entity->name_hash);
}

static bool is_contact(const void *item, const void *key)
{
    const tl_contact *contact = item;
    const tl_pair *pair = key;
    return contact->sensor == pair->sensor && contact->collider == pair->entity;
}

tl_contact *tl_contact_find(const tl_world *world, const tl_sensor *sensor,
                            const tl_entity *collider)
{
    /* Most colliders have few contacts, and those are in the cache when the table is not. */
    int patience = 4;
    TL_EACH_LINKED (tl_contact, contact, collider->contacts, in_collider) {
        if (contact->sensor == sensor)
            return contact;
        if (--patience == 0)
            return tl_table_find(&world->rules.contacts.contacts, hash_of(sensor, collider),
                                 is_contact,
                                 &(tl_pair){(tl_sensor *)sensor, (tl_entity *)collider});
    }
    return NULL;
}

void tl_contact_fetch(const tl_world *world, const tl_sensor *sensor, const tl_entity *collider)
{
    uint64_t hash = hash_of(sensor, collider);
    tl_table_prefetch(&world->rules.contacts.contacts, hash);
    tl_table_prefetch(&world->rules.contacts.presences, hash);
    tl_prefetch(TL_ITEM(collider->contacts.last, tl_contact, in_collider), sizeof(tl_contact));
    tl_prefetch(TL_ITEM(collider->presences.last, tl_presence, in_who), sizeof(tl_presence));
    tl_prefetch(sensor->contacts.last, sizeof(tl_link));
    tl_prefetch(sensor->presences.last, sizeof(tl_link));
}

tl_contact *tl_contact_create(tl_world *world, tl_sensor *sensor, tl_entity *collider)
{
    tl_contacts *all = &world->rules.contacts;
    tl_contact *contact = tl_pool_take(&world->heap, &all->contact_pool, sizeof *contact);
    contact->sensor = sensor;
    contact->collider = collider;
    contact->sensor_slot = sensor->base.entity->slot;
    contact->collider_slot = collider->slot;
    tl_link_last(&sensor->contacts, &contact->in_sensor);
    tl_link_last(&collider->contacts, &contact->in_collider);
    tl_table_add(world->tracked, &all->contacts, hash_of(sensor, collider), contact);
    return contact;
}

void tl_contact_stand(tl_world *world, tl_contact *contact, tl_standing standing)
{
    tl_standing before = contact->standing;
    if (!tl_is_area(contact->sensor)) {
        tl_trigger *trigger = (tl_trigger *)contact->sensor;
        trigger->dwelling += (standing == TL_DWELLING) - (before == TL_DWELLING);
        trigger->lingering += (standing == TL_LINGERING) - (before == TL_LINGERING);
    }
    if (standing == TL_LINGERING)
        tl_entity_pin(contact->collider);
    if (before == TL_LINGERING)
        tl_entity_unpin(world, contact->collider);
    if (before < TL_INSIDE)
        contact->since = world->tick;
    if (standing < TL_INSIDE && contact->presence) {
        contact->presence->colliders--;
        contact->presence = NULL;
    }
    if (contact->verdict.detail)
        tl_atom_release(&world->atoms, contact->verdict.detail);
    contact->verdict = (tl_verdict){0};
    contact->standing = standing;
}

void tl_contact_destroy(tl_world *world, tl_contact *contact)
{
    tl_contacts *all = &world->rules.contacts;
    tl_contact_stand(world, contact, TL_REFUSED);
    tl_unlink(&contact->sensor->contacts, &contact->in_sensor);
    tl_unlink(&contact->collider->contacts, &contact->in_collider);
    tl_table_remove(&all->contacts, hash_of(contact->sensor, contact->collider), contact);
    tl_pool_return(&all->contact_pool, contact, sizeof *contact);
}

void tl_contact_refuse(tl_world *world, tl_contact *contact, tl_verdict verdict)
{
    if (verdict.detail)
        verdict.detail = tl_atom_hold(&world->atoms, verdict.detail);
    /* Its leash was measured to the margin, which it has no claim to now. */
    if (!contact->verdict.cause &&
        tl_exit_margin(contact->sensor, NULL) + tl_exit_margin(contact->sensor, contact) > 0)
        tl_space_retest(world, contact->collider);
    tl_contact_stand(world, contact, TL_REFUSED);
    contact->verdict = verdict;
}

void tl_contact_admit(tl_world *world, tl_contact *contact, tl_entity *who)
{
    tl_contact_stand(world, contact, TL_INSIDE);
    contact->presence = tl_presence_of(world, contact->sensor, who);
    contact->presence->colliders++;
}

double tl_exit_margin(const tl_sensor *sensor, const tl_contact *contact)
{
    const tl_spec *spec = sensor->base.spec;
    if (contact && contact->standing != TL_INSIDE)
        return 0;
    if (tl_is_area(sensor))
        return spec->interactor.area.exit_margin;
    return contact || spec->trigger.dwell == 0 ? spec->trigger.exit_margin : 0;
}

static bool is_presence(const void *item, const void *key)
{
    const tl_presence *presence = item;
    const tl_pair *pair = key;
    return presence->sensor == pair->sensor && presence->who == pair->entity;
}

static bool is_namesake(const void *item, const void *key)
{
    const tl_presence *presence = item;
    const tl_pair *pair = key;
    return presence->sensor == pair->sensor && presence->who != pair->entity &&
           strcmp(presence->who->name, pair->entity->name) == 0;
}

static tl_presence *find_presence(const tl_world *world, const tl_sensor *sensor,
                                  const tl_entity *who, tl_matches *matches)
{
    return tl_table_find(&world->rules.contacts.presences, hash_of(sensor, who), matches,
                         &(tl_pair){(tl_sensor *)sensor, (tl_entity *)who});
}

tl_presence *tl_presence_find(const tl_world *world, const tl_sensor *sensor, const tl_entity *who)
{
    tl_presence *newest = TL_ITEM(who->presences.last, tl_presence, in_who);
    if (!newest || newest->sensor == sensor)
        return newest;
    return find_presence(world, sensor, who, is_presence);
}

tl_presence *tl_namesake_find(const tl_world *world, const tl_sensor *sensor, const tl_entity *who)
{
    return sensor->presences.first ? find_presence(world, sensor, who, is_namesake) : NULL;
}

tl_presence *tl_presence_of(tl_world *world, tl_sensor *sensor, tl_entity *who)
{
    tl_contacts *all = &world->rules.contacts;
    tl_presence *presence = tl_presence_find(world, sensor, who);
    if (presence)
        return presence;
    presence = tl_pool_take(&world->heap, &all->presence_pool, sizeof *presence);
    *presence = (tl_presence){sensor, who, .since = world->tick};
    tl_link_last(&sensor->presences, &presence->in_sensor);
    tl_link_last(&who->presences, &presence->in_who);
    tl_table_add(world->tracked, &all->presences, hash_of(sensor, who), presence);
    return presence;
}

void tl_presence_destroy(tl_world *world, tl_presence *presence)
{
    tl_contacts *all = &world->rules.contacts;
    tl_unlink(&presence->sensor->presences, &presence->in_sensor);
    tl_unlink(&presence->who->presences, &presence->in_who);
    tl_table_remove(&all->presences, hash_of(presence->sensor, presence->who), presence);
    tl_pool_return(&all->presence_pool, presence, sizeof *presence);
}

void tl_sensor_forget_all(tl_world *world, tl_sensor *sensor)
{
    while (sensor->contacts.first)
        tl_contact_destroy(world, TL_ITEM(sensor->contacts.first, tl_contact, in_sensor));
    while (sensor->presences.first)
        tl_presence_destroy(world, TL_ITEM(sensor->presences.first, tl_presence, in_sensor));
}

static bool pair_precedes(const void *first, const void *second)
{
    const tl_pair *a = first, *b = second;
    if (a->sensor == b->sensor)
        return a->entity->serial < b->entity->serial;
    return tl_sensor_rank(a->sensor) < tl_sensor_rank(b->sensor);
}

static tl_pairs sorted(tl_world *world, tl_pairs pairs)
{
    TL_SORT(world->scratch, pairs, pair_precedes);
    return pairs;
}

tl_pairs tl_contacts_in(tl_world *world, tl_sensor *sensor)
{
    tl_pairs pairs = {0};
    TL_EACH_LINKED (tl_contact, contact, sensor->contacts, in_sensor)
        TL_APPEND_IN(world->scratch, pairs) = (tl_pair){sensor, contact->collider};
    return sorted(world, pairs);
}

tl_pairs tl_presences_in(tl_world *world, tl_sensor *sensor)
{
    tl_pairs pairs = {0};
    TL_EACH_LINKED (tl_presence, presence, sensor->presences, in_sensor)
        TL_APPEND_IN(world->scratch, pairs) = (tl_pair){sensor, presence->who};
    return sorted(world, pairs);
}

tl_pairs tl_contacts_of(tl_world *world, tl_entities colliders)
{
    tl_pairs pairs = {0};
    TL_EACH (collider, colliders)
        TL_EACH_LINKED (tl_contact, contact, (*collider)->contacts, in_collider)
            TL_APPEND_IN(world->scratch, pairs) = (tl_pair){contact->sensor, *collider};
    return sorted(world, pairs);
}

tl_pairs tl_presences_of(tl_world *world, tl_entities entities)
{
    tl_pairs pairs = {0};
    TL_EACH (entity, entities)
        TL_EACH_LINKED (tl_presence, presence, (*entity)->presences, in_who)
            TL_APPEND_IN(world->scratch, pairs) = (tl_pair){presence->sensor, *entity};
    return sorted(world, pairs);
}

static const tl_sensor *trigger_sensor(const tl_world *world, tl_entity_id id)
{
    const tl_entity *entity = tl_entity_existing(world, id);
    return entity ? (const tl_sensor *)tl_trigger_of(entity) : NULL;
}

void tl_world_each_inside(const tl_world *world, tl_entity_id trigger, tl_entity_visitor *visit,
                          void *context)
{
    const tl_sensor *sensor = trigger_sensor(world, trigger);
    if (sensor)
        TL_EACH_LINKED (tl_presence, presence, sensor->presences, in_sensor)
            if (presence->announced)
                visit(context, tl_id_of(world, presence->who));
}

bool tl_world_is_inside(const tl_world *world, tl_entity_id trigger, tl_entity_id object)
{
    const tl_sensor *sensor = trigger_sensor(world, trigger);
    const tl_entity *who = sensor ? tl_entity_of(world, object) : NULL;
    const tl_presence *presence = who ? tl_presence_find(world, sensor, who) : NULL;
    return presence && presence->announced;
}
