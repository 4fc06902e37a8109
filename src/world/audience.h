/* The part of "who sees what" that follows from the world's state alone: audiences, teams, and the
 * clients that take part. The simulation may depend on it. It must never depend on interest/, whose
 * state is not saved. Only the world's thread uses it. */
#pragma once

#include "world/entity.h"

/* An observer, or a player whose token has a `team`. It is found by the name of its entity, which
 * need not exist. */
typedef struct tl_participant {
    char *name;
    char *team; /* overrides the entity's key; or NULL */
    uint64_t sender;
    uint32_t kick_number; /* an observer's place in this tick's `kicks`, from 1; or 0 */
    tl_list_link in_order;
} tl_participant;

typedef struct tl_participants {
    tl_table by_name, by_sender;
    tl_list_head in_order;
} tl_participants;

/* participants.c */
tl_participant *tl_participant_create(tl_world *world, const char *name, uint64_t sender);
void tl_participant_destroy(tl_world *world, tl_participant *participant);
tl_participant *tl_participant_named(const tl_world *world, const char *name);
tl_participant *tl_participant_with_sender(const tl_world *world, uint64_t sender);
void tl_participant_set_team(tl_world *world, tl_participant *participant, const char *team);

/* audience.c. An object's audience is its key or its default. A child is seen only along with its
 * parent, so its audience is `all` unless its key narrows that. */
tl_audience tl_audience_of(const tl_world *world, const tl_entity *entity);
const char *tl_own_team_of(const tl_world *world, const tl_entity *entity); /* not a parent's */
const char *tl_team_of(const tl_world *world, const tl_entity *entity);     /* or NULL */
bool tl_is_public(const tl_world *world, const tl_entity *entity); /* every player sees it */

/* Returns true if the player of `object` would not see the entity even while touching it. It is
 * false for an object that has no player or observer. */
bool tl_is_hidden_from(const tl_world *world, const tl_entity *entity, const tl_entity *object);
