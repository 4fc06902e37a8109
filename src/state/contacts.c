/* Contacts and presences in a saved state. */
#include "state/state.h"

/* Each is in two lists, its sensor's and its entity's, and both orders show in events. */
typedef struct weave {
    size_t in_sensor, in_entity; /* of its links */
    size_t of_sensor, of_entity; /* of the lists' heads */
} weave;

#define AT(type, base, offset) ((type *)((char *)(base) + (offset)))

_Static_assert(offsetof(tl_contact, collider) == offsetof(tl_sensor_pair, entity) &&
                   offsetof(tl_presence, entity) == offsetof(tl_sensor_pair, entity),
               "both begin as a pair");

typedef TL_ARRAY(void *) items;

/* The next to be listed from each of an entity's lists. */
typedef struct cursors {
    void *in_sensor[2], *in_entity;
} cursors;

typedef struct unraveller {
    tl_world *world;
    weave offsets;
    cursors *by_slot;
    items listed;
} unraveller;

static tl_sensor_pair pair_of(const void *item)
{
    tl_sensor_pair pair;
    return *(tl_sensor_pair *)memcpy(&pair, item, sizeof pair);
}

static void **sensor_cursor(const unraveller *u, const tl_sensor *sensor)
{
    return &u->by_slot[sensor->base.entity->slot].in_sensor[tl_is_area(sensor)];
}

static void list_if_next(unraveller *u, void *item)
{
    if (!item)
        return;
    tl_sensor_pair pair = pair_of(item);
    void **in_sensor = sensor_cursor(u, pair.sensor);
    void **in_entity = &u->by_slot[pair.entity->slot].in_entity;
    if (*in_sensor != item || *in_entity != item)
        return;
    *in_sensor =
        tl_list_item_of(AT(tl_list_link, item, u->offsets.in_sensor)->next, u->offsets.in_sensor);
    *in_entity =
        tl_list_item_of(AT(tl_list_link, item, u->offsets.in_entity)->next, u->offsets.in_entity);
    TL_APPEND_IN(u->world->scratch, u->listed) = item;
}

/* An order of making them that gives every list the order that it has now. */
static items unravel(tl_archive *archive, weave w)
{
    tl_world *world = archive->world;
    size_t size = (world->entities.motions.count + 1) * sizeof(cursors);
    unraveller u = {world, w, .by_slot = memset(tl_arena_alloc(world->scratch, size), 0, size)};
    TL_EACH (entity, archive->everyone) {
        cursors *own = &u.by_slot[(*entity)->slot];
        own->in_entity =
            tl_list_item_of(AT(tl_list_head, *entity, w.of_entity)->first, w.in_entity);
        for (tl_component sensor = TL_TRIGGER; sensor <= TL_INTERACTOR; sensor++)
            if ((*entity)->components[sensor])
                own->in_sensor[sensor] = tl_list_item_of(
                    AT(tl_list_head, (*entity)->components[sensor], w.of_sensor)->first,
                    w.in_sensor);
    }
    TL_EACH (entity, archive->everyone)
        list_if_next(&u, u.by_slot[(*entity)->slot].in_entity);
    for (uint32_t i = 0; i < u.listed.count; i++) {
        tl_sensor_pair pair = pair_of(u.listed.items[i]);
        list_if_next(&u, *sensor_cursor(&u, pair.sensor));
        list_if_next(&u, u.by_slot[pair.entity->slot].in_entity);
    }
    return u.listed;
}

typedef struct row {
    tl_entity *owners[2]; /* by tl_component */
    tl_presence presence;
    tl_contact contact;
} row;

static const tl_column presence_columns[] = {
    {TL_COLUMN("trigger", ENTITY, row, owners[TL_TRIGGER])},
    {TL_COLUMN("interactor", ENTITY, row, owners[TL_INTERACTOR])},
    {TL_COLUMN("who", ENTITY, row, presence.entity), .required = true},
    {TL_COLUMN("since", COUNT, row, presence.since)},
    {TL_COLUMN("focus_age", COUNT, row, presence.focus_order)},
    {TL_COLUMN("parting", REASON, row, presence.exit_reason)},
    {TL_COLUMN("announced", FLAG, row, presence.announced)},
    {TL_COLUMN("candidate", FLAG, row, presence.candidate)},
    {TL_COLUMN("newcomer", FLAG, row, presence.new_candidate)},
    {TL_COLUMN("focused", FLAG, row, presence.focused)},
    {TL_COLUMN("dropped", FLAG, row, presence.dropped)},
    {TL_COLUMN("forced", FLAG, row, presence.forced)},
    {0}};

static const tl_column contact_columns[] = {
    {TL_COLUMN("trigger", ENTITY, row, owners[TL_TRIGGER])},
    {TL_COLUMN("interactor", ENTITY, row, owners[TL_INTERACTOR])},
    {TL_COLUMN("collider", ENTITY, row, contact.collider), .required = true},
    {TL_COLUMN("standing", STANDING, row, contact.state), .required = true},
    {TL_COLUMN("since", COUNT, row, contact.since)},
    {TL_COLUMN("parting", REASON, row, contact.exit_reason)},
    {TL_COLUMN("cause", CAUSE, row, contact.refusal.cause)},
    {TL_COLUMN("detail", TEXT, row, contact.refusal.detail)},
    {0}};

static void add_row(tl_archive *archive, tl_value *section, const tl_column *columns, row *r,
                    const tl_sensor *sensor)
{
    r->owners[tl_is_area(sensor)] = sensor->base.entity;
    tl_section_add_row(archive, section, columns, r);
}

void tl_save_presences(tl_archive *archive, tl_value *section)
{
    items all =
        unravel(archive, (weave){offsetof(tl_presence, in_sensor), offsetof(tl_presence, in_entity),
                                 offsetof(tl_sensor, presences), offsetof(tl_entity, presences)});
    TL_EACH (item, all) {
        const tl_presence *presence = *item;
        add_row(archive, section, presence_columns, &(row){.presence = *presence},
                presence->sensor);
    }
}

void tl_save_contacts(tl_archive *archive, tl_value *section)
{
    items all =
        unravel(archive, (weave){offsetof(tl_contact, in_sensor), offsetof(tl_contact, in_collider),
                                 offsetof(tl_sensor, contacts), offsetof(tl_entity, contacts)});
    TL_EACH (item, all) {
        const tl_contact *contact = *item;
        add_row(archive, section, contact_columns, &(row){.contact = *contact}, contact->sensor);
    }
}

static tl_sensor *read_row(tl_archive *archive, const tl_column *columns, const tl_value *map,
                           row *out)
{
    *out = (row){0};
    if (!tl_columns_read(archive, columns, map, out))
        return NULL;
    tl_component component = out->owners[TL_TRIGGER] ? TL_TRIGGER : TL_INTERACTOR;
    const tl_entity *owner = out->owners[component];
    if (owner && tl_is_on(owner->components[component]))
        return (tl_sensor *)owner->components[component];
    tl_damaged(archive, "it names no trigger or interactor that is enabled");
    return NULL;
}

bool tl_load_presence(tl_archive *archive, const tl_value *map)
{
    row r;
    tl_sensor *sensor = read_row(archive, presence_columns, map, &r);
    if (!sensor)
        return false;
    tl_entity *who = r.presence.entity;
    if (tl_is_area(sensor) && (who->despawned || !who->components[TL_INTERACTABLE]))
        return tl_damaged(archive, "%s is no interactable", tl_quote(who->name).text);
    if (tl_presence_find(archive->world, sensor, who))
        return tl_damaged(archive, "%s is there twice", tl_quote(who->name).text);

    tl_presence *presence = tl_ensure_presence(archive->world, sensor, who);
    r.presence.sensor = sensor;
    r.presence.in_sensor = presence->in_sensor;
    r.presence.in_entity = presence->in_entity;
    *presence = r.presence;
    return true;
}

static bool is_possible(const tl_world *world, const tl_sensor *sensor, const tl_contact *contact)
{
    bool lingers = contact->state == TL_CONTACT_LINGERING;
    if (tl_is_area(sensor) && (lingers || contact->state == TL_CONTACT_DWELLING))
        return false;
    return tl_sensor_is_active(world, sensor) &&
           (lingers || tl_collider_is_active(world, sensor, contact->collider)) &&
           !tl_contact_find(world, sensor, contact->collider);
}

bool tl_load_contact(tl_archive *archive, const tl_value *map)
{
    tl_world *world = archive->world;
    row r;
    tl_sensor *sensor = read_row(archive, contact_columns, map, &r);
    if (!sensor)
        return false;
    tl_entity *collider = r.contact.collider;
    tl_entity *who = tl_is_area(sensor) ? tl_interactable_entity_of(collider) : collider->object;
    bool counts = r.contact.state >= TL_CONTACT_INSIDE;
    if (!is_possible(world, sensor, &r.contact) ||
        (counts && !tl_presence_find(world, sensor, who)))
        return tl_damaged(archive, "%s cannot be there", tl_quote(collider->name).text);

    tl_contact *contact = tl_contact_create(world, sensor, collider);
    if (counts)
        tl_contact_admit(world, contact, who);
    if (r.contact.state == TL_CONTACT_REFUSED)
        tl_contact_refuse(world, contact, r.contact.refusal);
    else
        tl_contact_set_state(world, contact, r.contact.state);
    contact->since = r.contact.since;
    contact->exit_reason = r.contact.exit_reason;
    return true;
}

/* Only a contact's end ends an object's presence in a trigger. */
bool tl_check_presences(tl_archive *archive)
{
    const tl_world *world = archive->world;
    for (uint32_t slot = 0; slot < world->entities.motions.count; slot++) {
        const tl_entity *entity = tl_entity_at(world, slot);
        TL_EACH_LINKED (tl_presence, presence, entity->presences, in_entity)
            if (presence->collider_count == 0 && !tl_is_area(presence->sensor))
                return tl_damaged(archive, "%s is inside a trigger that it does not touch",
                                  tl_quote(entity->name).text);
    }
    return true;
}
