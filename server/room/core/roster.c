/* Who is in a room, and which entity is whose. */
#include "room/core/room.h"

static tl_members *members_like(tl_room_member *member)
{
    return member->role == TL_ROLE_BACKEND ? &member->room->backends : &member->room->players;
}

static tl_figure *figure_in_slot(tl_room *room, uint32_t slot)
{
    TL_RESERVE_ZEROED(room->figures, (size_t)slot + 1);
    return &room->figures.items[slot];
}

tl_room_member *tl_roster_add(tl_room *room, tl_session_id session, tl_role role, const char *name)
{
    tl_room_member *member = TL_NEW(tl_room_member, 1);
    member->session = session;
    member->room = room;
    member->role = role;
    member->held.command.allocator = tl_aborting_allocator;
    if (name) {
        member->name = tl_must_alloc(strdup(name));
        tl_name_map_put(&room->by_name, member->name, member);
    }
    tl_members *members = members_like(member);
    member->index = members->count;
    TL_PUSH(*members, member);
    TL_RESERVE_ZEROED(room->venue->seats, (size_t)tl_session_slot_of(session) + 1);
    room->venue->seats.items[tl_session_slot_of(session)] = member;
    return member;
}

void tl_roster_remove(tl_room_member *member)
{
    tl_room *room = member->room;
    while (member->visits.count > 0)
        tl_roster_end_visit(member, member->visits.items[0].trigger);
    if (member->place)
        tl_player_session_free(member->place);
    room->position_subscribers -= member->wants.position_rate > 0;
    room->venue->seats.items[tl_session_slot_of(member->session)] = NULL;
    if (member->name)
        tl_name_map_remove(&room->by_name, member->name);

    tl_members *members = members_like(member);
    tl_room_member *last = members->items[--members->count];
    members->items[member->index] = last;
    last->index = member->index;

    tl_name_map_release(&member->wants.entities);
    if (member->wants.entity_names)
        tl_arena_destroy(member->wants.entity_names);
    tl_buffer_release(&member->held.command);
    free(member->visits.items);
    free(member->share.items);
    free(member->name);
    free(member);
}

void tl_roster_bind(tl_room_member *member, tl_entity_id entity, bool announced)
{
    const tl_figure *before = tl_roster_figure(member->room, entity);
    announced = before ? before->announced : announced;

    tl_figure *figure = figure_in_slot(member->room, entity.slot);
    figure->session = member->session;
    figure->generation = entity.generation;
    figure->announced = announced;
    member->entity = entity;
}

const tl_figure *tl_roster_figure(const tl_room *room, tl_entity_id entity)
{
    if (entity.slot >= room->figures.capacity)
        return NULL;
    const tl_figure *figure = &room->figures.items[entity.slot];
    return figure->session && figure->generation == entity.generation ? figure : NULL;
}

tl_room_member *tl_roster_member_of(const tl_room *room, tl_entity_id entity)
{
    const tl_figure *figure = tl_roster_figure(room, entity);
    return figure ? tl_worker_context_member(room->venue, figure->session) : NULL;
}

void tl_roster_begin_visit(tl_room_member *member, tl_visit visit)
{
    TL_PUSH(member->visits, visit);
    figure_in_slot(member->room, visit.trigger.slot)->visitors++;
}

bool tl_roster_end_visit(tl_room_member *member, tl_entity_id trigger)
{
    for (size_t i = 0; i < member->visits.count; i++) {
        if (tl_same_entity(member->visits.items[i].trigger, trigger)) {
            member->visits.items[i] = member->visits.items[--member->visits.count];
            figure_in_slot(member->room, trigger.slot)->visitors--;
            return true;
        }
    }
    return false;
}

bool tl_roster_has_visitors(const tl_room *room, tl_entity_id trigger)
{
    return trigger.slot < room->figures.capacity && room->figures.items[trigger.slot].visitors > 0;
}
