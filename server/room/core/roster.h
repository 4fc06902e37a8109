/* A room's members, which entity each one plays, and which triggers each one is inside. Only the
 * room worker's thread uses it. A room member is listed in its room and in the worker's `members`
 * for exactly as long as it exists. */
#pragma once

#include "room/core/room.h"

/* `name` is that of the member's entity, or NULL for a backend. */
tl_room_member *tl_roster_add(tl_room *room, tl_session_id session, tl_role role, const char *name);

/* Frees the member, and its player session if that is still attached. The world is not told. */
void tl_roster_remove(tl_room_member *member);

/* Makes this the member's entity. Set `announced_to_all` if it existed before the join, so that all
 * players see its despawn. The flag is ignored if the entity has been played before. */
void tl_roster_bind_entity(tl_room_member *member, tl_entity_id entity, bool announced_to_all);

/* NULL unless the entity is a player's, or was until the player left. */
const tl_roster_slot *tl_roster_player_slot(const tl_room *room, tl_entity_id entity);

/* NULL unless a connected member plays the entity. */
tl_room_member *tl_roster_member_of(const tl_room *room, tl_entity_id entity);

void tl_roster_enter_trigger(tl_room_member *member, const tl_route *route_of_enter);

/* Returns false if the member was not inside. */
bool tl_roster_exit_trigger(tl_room_member *member, tl_entity_id trigger);
bool tl_roster_has_members_inside(const tl_room *room, tl_entity_id trigger);
