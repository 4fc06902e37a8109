/* Saves and loads contacts (a collider overlaps a trigger or an interactor's area) and presences
 * (an object or interactable counts as inside one). */
#include "state/state.h"

/* The common prefix of tl_contact and tl_presence. Each is in the list of its sensor (a trigger or
 * an interactor) and in the list of its entity. The order of both lists affects events. */
typedef struct __attribute__((may_alias)) item_head {
    tl_sensor_pair pair;
    tl_list_link in_sensor, in_entity;
} item_head;

_Static_assert(offsetof(tl_contact, in_collider) == offsetof(item_head, in_entity) &&
                   offsetof(tl_presence, in_entity) == offsetof(item_head, in_entity),
               "both begin with an item_head");

typedef TL_ARRAY(void *) items;

/* The next unvisited link in an entity's lists: its trigger's, its interactor's and its own. */
typedef struct cursors {
    tl_list_link *in_sensor[2], *in_entity;
} cursors;

static tl_list_link **sensor_cursor(cursors *by_slot, const tl_sensor *sensor)
{
    return &by_slot[sensor->base.entity->slot].in_sensor[tl_is_area(sensor)];
}

/* Appends the item if it is next in both of its lists. */
static void take_if_next(tl_arena *arena, cursors *by_slot, items *ordered, item_head *item)
{
    if (!item)
        return;
    tl_list_link **in_sensor = sensor_cursor(by_slot, item->pair.sensor);
    tl_list_link **in_entity = &by_slot[item->pair.entity->slot].in_entity;
    if (*in_sensor != &item->in_sensor || *in_entity != &item->in_entity)
        return;
    *in_sensor = item->in_sensor.next;
    *in_entity = item->in_entity.next;
    TL_APPEND_IN(arena, *ordered) = item;
}

/* Sorts the items topologically, so that creating them in this order reproduces every list. */
static items creation_order(tl_state_codec *codec, bool of_contacts)
{
    tl_arena *arena = codec->world->scratch;
    cursors *by_slot =
        tl_arena_zeroed(arena, (codec->world->entities.motions.count + 1) * sizeof *by_slot);
    TL_EACH (entity, codec->all_entities) {
        cursors *cursor = &by_slot[(*entity)->slot];
        cursor->in_entity = of_contacts ? (*entity)->contacts.first : (*entity)->presences.first;
        for (tl_component kind = TL_TRIGGER; kind <= TL_INTERACTOR; kind++) {
            const tl_sensor *sensor = (const tl_sensor *)(*entity)->components[kind];
            if (sensor)
                cursor->in_sensor[kind] =
                    (of_contacts ? sensor->contacts : sensor->presences).first;
        }
    }
    items ordered = {0};
    TL_EACH (entity, codec->all_entities)
        take_if_next(arena, by_slot, &ordered,
                     TL_CONTAINER_OF(by_slot[(*entity)->slot].in_entity, item_head, in_entity));
    for (uint32_t i = 0; i < ordered.count; i++) {
        tl_sensor_pair pair = ((const item_head *)ordered.items[i])->pair;
        take_if_next(arena, by_slot, &ordered,
                     TL_CONTAINER_OF(*sensor_cursor(by_slot, pair.sensor), item_head, in_sensor));
        take_if_next(arena, by_slot, &ordered,
                     TL_CONTAINER_OF(by_slot[pair.entity->slot].in_entity, item_head, in_entity));
    }
    return ordered;
}

typedef struct sensor_row {
    tl_entity *owners[2]; /* by tl_component */
    tl_presence presence;
    tl_contact contact;
} sensor_row;

/* The names are on disk: "standing" is a contact's state, and "parting" its exit reason. */
static const tl_column presence_columns[] = {
    {TL_COLUMN("trigger", ENTITY, sensor_row, owners[TL_TRIGGER])},
    {TL_COLUMN("interactor", ENTITY, sensor_row, owners[TL_INTERACTOR])},
    {TL_COLUMN("who", ENTITY, sensor_row, presence.entity), .required = true},
    {TL_COLUMN("since", COUNTER, sensor_row, presence.since)},
    {TL_COLUMN("focus_age", COUNTER, sensor_row, presence.focus_order)},
    {TL_COLUMN("parting", REASON, sensor_row, presence.exit_reason)},
    {TL_COLUMN("announced", FLAG, sensor_row, presence.announced)},
    {TL_COLUMN("candidate", FLAG, sensor_row, presence.candidate)},
    {TL_COLUMN("newcomer", FLAG, sensor_row, presence.new_candidate)},
    {TL_COLUMN("focused", FLAG, sensor_row, presence.focused)},
    {TL_COLUMN("dropped", FLAG, sensor_row, presence.dropped)},
    {TL_COLUMN("pinned", FLAG, sensor_row, presence.pinned)},
    {TL_COLUMN("forced", FLAG, sensor_row, presence.forced)},
    {0}};

static const tl_column contact_columns[] = {
    {TL_COLUMN("trigger", ENTITY, sensor_row, owners[TL_TRIGGER])},
    {TL_COLUMN("interactor", ENTITY, sensor_row, owners[TL_INTERACTOR])},
    {TL_COLUMN("collider", ENTITY, sensor_row, contact.collider), .required = true},
    {TL_COLUMN("standing", CONTACT_STATE, sensor_row, contact.state), .required = true},
    {TL_COLUMN("since", COUNTER, sensor_row, contact.since)},
    {TL_COLUMN("parting", REASON, sensor_row, contact.exit_reason)},
    {TL_COLUMN("cause", CAUSE, sensor_row, contact.refusal.cause)},
    {TL_COLUMN("detail", TEXT, sensor_row, contact.refusal.detail)},
    {0}};

void tl_save_presences(tl_state_codec *codec, tl_value *section)
{
    items presences = creation_order(codec, false);
    TL_EACH (item, presences) {
        sensor_row row = {.presence = *(const tl_presence *)*item};
        row.owners[tl_is_area(row.presence.sensor)] = row.presence.sensor->base.entity;
        tl_section_add_row(codec, section, presence_columns, &row);
    }
}

void tl_save_contacts(tl_state_codec *codec, tl_value *section)
{
    items contacts = creation_order(codec, true);
    TL_EACH (item, contacts) {
        sensor_row row = {.contact = *(const tl_contact *)*item};
        row.owners[tl_is_area(row.contact.sensor)] = row.contact.sensor->base.entity;
        tl_section_add_row(codec, section, contact_columns, &row);
    }
}

static tl_sensor *read_row(tl_state_codec *codec, const tl_column *columns, const tl_value *map,
                           sensor_row *out)
{
    *out = (sensor_row){0};
    if (!tl_row_read(codec, columns, map, out))
        return NULL;
    tl_component component = out->owners[TL_TRIGGER] ? TL_TRIGGER : TL_INTERACTOR;
    const tl_entity *owner = out->owners[component];
    if (owner && tl_is_on(owner->components[component]))
        return (tl_sensor *)owner->components[component];
    tl_codec_fail(codec, "it names no trigger or interactor that is enabled");
    return NULL;
}

bool tl_load_presence(tl_state_codec *codec, const tl_value *map)
{
    sensor_row row;
    tl_sensor *sensor = read_row(codec, presence_columns, map, &row);
    if (!sensor)
        return false;
    tl_entity *visitor = row.presence.entity;
    if (tl_is_area(sensor) && (visitor->despawned || !visitor->components[TL_INTERACTABLE]))
        return tl_codec_fail(codec, "%s is no interactable", tl_quote(visitor->name).text);
    if (tl_presence_find(codec->world, sensor, visitor))
        return tl_codec_fail(codec, "%s is there twice", tl_quote(visitor->name).text);

    tl_presence *presence = tl_ensure_presence(codec->world, sensor, visitor);
    row.presence.sensor = sensor;
    row.presence.in_sensor = presence->in_sensor;
    row.presence.in_entity = presence->in_entity;
    *presence = row.presence;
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

bool tl_load_contact(tl_state_codec *codec, const tl_value *map)
{
    tl_world *world = codec->world;
    sensor_row row;
    tl_sensor *sensor = read_row(codec, contact_columns, map, &row);
    if (!sensor)
        return false;
    tl_entity *collider = row.contact.collider;
    tl_entity *visitor =
        tl_is_area(sensor) ? tl_interactable_entity_of(collider) : collider->object;
    bool is_inside = row.contact.state >= TL_CONTACT_INSIDE;
    if (!is_possible(world, sensor, &row.contact) ||
        (is_inside && !tl_presence_find(world, sensor, visitor)))
        return tl_codec_fail(codec, "%s cannot be there", tl_quote(collider->name).text);

    tl_contact *contact = tl_contact_create(world, sensor, collider);
    if (is_inside)
        tl_contact_admit(world, contact, visitor);
    if (row.contact.state == TL_CONTACT_REFUSED)
        tl_contact_refuse(world, contact, row.contact.refusal);
    else
        tl_contact_set_state(world, contact, row.contact.state);
    contact->since = row.contact.since;
    contact->exit_reason = row.contact.exit_reason;
    return true;
}

/* A presence in a trigger ends only with its last contact, so one with none would never end. */
bool tl_check_presences(tl_state_codec *codec)
{
    const tl_world *world = codec->world;
    for (uint32_t slot = 0; slot < world->entities.motions.count; slot++) {
        if (tl_is_shared(world, slot))
            continue;
        const tl_entity *entity = tl_entity_at(world, slot);
        TL_EACH_LINKED (tl_presence, presence, entity->presences, in_entity)
            if (presence->collider_count == 0 && !tl_is_area(presence->sensor))
                return tl_codec_fail(codec, "%s is inside a trigger that it does not touch",
                                     tl_quote(entity->name).text);
    }
    return true;
}
