/* Players, and the state of absent entities: players who have left, and entities that a reload has
 * removed from the world file. Only the world's thread uses it.
 *
 * An entity that becomes absent is despawned like any other. Just before that, a record is made of
 * how it and its descendants differ from their definitions. When it returns, it is created from its
 * current definition, and the record is applied on top. */
#pragma once

#include "commands/commands.h"
#include "schema/session.h"

/* records.c. A new record is not indexed until it is added. tl_absent_discard removes a record and
 * destroys it. Destroying or discarding NULL does nothing. */
tl_absent_record *tl_absent_create(tl_world *world, const char *name, const char *account);
void tl_absent_destroy(tl_world *world, tl_absent_record *record);
void tl_absent_add(tl_world *world, tl_absent_record *record);
void tl_absent_remove(tl_world *world, tl_absent_record *record);
void tl_absent_discard(tl_world *world, tl_absent_record *record);
tl_absent_record *tl_absent_named(const tl_absent_list *list, const char *name);
tl_absent_record *tl_absent_with_account(const tl_world *world, const char *account);

/* Lists every record in the scratch arena, including each player's `unused_children`. */
typedef TL_ARRAY(tl_absent_record *) tl_absent_records;
tl_absent_records tl_absent_all(tl_world *world);

/* deferred.c. If the timer's action targets an absent entity, defers it and returns true. */
bool tl_defer_if_absent(tl_world *world, tl_timer timer);
/* Finds the record of an absent entity. For a child such as ann/hand, finds that of ann. */
tl_absent_record *tl_absent_containing(const tl_world *world, const char *name);
/* Takes a record's deferred commands. A record with no entities left is freed and set to NULL. */
tl_timer_list tl_take_deferred(tl_world *world, tl_absent_record **record);
void tl_run_deferred(tl_world *world, tl_timer_list deferred); /* also frees the list */

/* players.c */
tl_player *tl_player_create(tl_world *world, const char *name, const char *account,
                            const char *prefab, uint64_t sender);
void tl_player_destroy(tl_world *world, tl_player *player);
tl_player *tl_player_named(const tl_world *world, const char *name);
tl_player *tl_player_with_account(const tl_world *world, const char *account);
tl_player *tl_player_with_sender(const tl_world *world, uint64_t sender);
void tl_player_set_entity(tl_world *world, tl_player *player, tl_entity *entity);
/* If the new entity has the name of a connected player that has no entity, links the two. */
void tl_player_respawned(tl_world *world, tl_entity *entity);

/* leave.c. tl_player_leave runs before a despawn that keeps the player's state, and
 * tl_player_despawned for a `despawn` command, which discards that state. */
void tl_player_save_pose(tl_world *world, tl_player *player);
void tl_player_leave(tl_world *world, tl_player *player, tl_reason reason);
void tl_player_despawned(tl_world *world, tl_player *player);
void tl_despawn_disconnected(tl_world *world, tl_entity *entity); /* a player is remembered */
void tl_disconnect_sender(tl_world *world, uint64_t sender);

/* teams.c. Joining again under the same name replaces the team, and keeps the first sender. */
void tl_participant_join(tl_world *world, const tl_join *join, uint64_t sender);
void tl_participant_leave(tl_world *world, tl_participant *participant);

/* kick.c. A kick is pending from the command until the end of its tick. */
tl_command_handler tl_do_kick;
const tl_kick *tl_pending_kick_of(const tl_world *world, const char *name); /* or NULL */
void tl_disconnect_kicked(tl_world *world);
/* Makes a delayed `kick` or `unban` name the account of its role, such as $object. By the time that
 * it runs, the room may have forgotten the player, and given its name to another. */
tl_timer tl_bind_to_account(tl_world *world, tl_timer timer);

/* forget.c */
tl_command_handler tl_do_forget;
