/* The state of entities that are out of the room for now: players who have left, and entities that
 * a reload has taken out of the file.
 *
 * Such an entity is despawned like any other. Just before that, a record is made of how it and its
 * descendants differ from their definitions. When it returns it is made anew from its definition
 * of that time, and the record is applied to it. */
#pragma once

#include "commands/commands.h"

/* records.c. A record is in no list until it is added. */
tl_absent_record *tl_absent_create(tl_world *world, const char *name, const char *account);
void tl_absent_destroy(tl_world *world, tl_absent_record *record); /* takes NULL */
void tl_absent_add(tl_world *world, tl_absent_record *record);
void tl_absent_remove(tl_world *world, tl_absent_record *record);
void tl_absent_discard(tl_world *world, tl_absent_record *record); /* both; takes NULL */
tl_absent_record *tl_absent_named(const tl_absent_list *list, const char *name);
tl_absent_record *tl_absent_with_account(const tl_world *world, const char *account);

typedef TL_ARRAY(tl_absent_record *) tl_absent_records;
tl_absent_records
tl_absent_all(tl_world *world); /* in the scratch arena; with players' spare parts */

/* deferred.c. True if what the timer does is aimed at an absent entity, and now waits for it. */
bool tl_defer_if_absent(tl_world *world, tl_timer timer);
tl_absent_record *tl_absent_containing(const tl_world *world,
                                       const char *name); /* or of ann, for ann/hand */
/* Also destroys a record, or NULL, that has no parts left. */
tl_timer_list tl_take_deferred(tl_world *world, tl_absent_record **record);
void tl_run_deferred(tl_world *world, tl_timer_list deferred); /* and frees them */

/* players.c */
tl_player *tl_player_create(tl_world *world, const char *name, const char *account,
                            const char *prefab, uint64_t sender);
void tl_player_destroy(tl_world *world, tl_player *player);
tl_player *tl_player_named(const tl_world *world, const char *name);
tl_player *tl_player_with_account(const tl_world *world, const char *account);
tl_player *tl_player_with_sender(const tl_world *world, uint64_t sender);
void tl_player_set_entity(tl_world *world, tl_player *player, tl_entity *entity); /* or NULL */
void tl_player_respawned(tl_world *world, tl_entity *entity); /* if it has a player's name */

/* leave.c */
void tl_player_disconnect(tl_world *world, tl_player *player);
void tl_player_save_pose(tl_world *world, tl_player *player);
void tl_player_leave(tl_world *world, tl_player *player, tl_reason reason); /* before its despawn */
void tl_player_despawned(tl_world *world, tl_player *player); /* by a command: its state goes */

/* forget.c */
tl_command_handler tl_do_forget;
