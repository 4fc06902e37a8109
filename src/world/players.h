/* The data of connected players, and the records of absent players and entities. It is here because
 * a world embeds it; the code that manages it is in absent/. Only the world's thread uses it. */
#pragma once

#include "world/rules_state.h"

/* What a room remembers of a player that has left, or of an entity that a reload has removed. */
typedef struct tl_absent_record {
    char *name;
    char *account;          /* NULL for an entity of the world file */
    uint8_t *entities;      /* packed tl_absent_entity rows, parents first; or NULL */
    uint64_t identity;      /* the identity of one of those entities */
    tl_timer_list deferred; /* timers that came due during its absence, in order */
    tl_list_link in_order;

    /* These are set only for a player. */
    const char *prefab; /* an atom */
    tl_pose pose;
    tl_vec3 core_offset; /* the player may return with another body */
    bool placed, has_core;
} tl_absent_record;

/* The ride that a player was on when it left. */
typedef struct tl_last_ride {
    const char *carrier; /* NULL if it did not ride */
    bool walks;
    tl_vec3 local_pos;
} tl_last_ride;

/* A player that is connected, whether or not it has an entity. */
typedef struct tl_player {
    char *name;
    char *account;      /* NULL for a guest */
    const char *prefab; /* an atom */
    uint64_t sender;
    tl_entity *entity;
    tl_atom_set token_tags;            /* tags that came only from the player's token */
    tl_atom_set own_vars;              /* vars set by commands or its token in this visit */
    uint8_t *definitions;              /* packed; set while it has an outdated prefab */
    tl_absent_record *unused_children; /* saved children that its prefab lacks, or NULL */
    bool was_remembered;               /* at its join; kept even if `remember` is turned off */
    bool forgotten;                    /* `forget` was given, so this visit is not remembered */
    bool disconnected;                 /* its entity is despawned after this tick's moves */
    uint32_t kick_number;              /* its place in this tick's `kicks`, from 1; or 0 */

    bool has_last_pose, placed; /* saved before the reactions to its final exits */
    tl_pose last_pose;
    tl_last_ride last_ride; /* its name lasts for the tick */
    tl_list_link in_order;
} tl_player;

typedef struct tl_absent_list {
    tl_table by_name;
    tl_list_head in_order; /* the longest absence first */
} tl_absent_list;

typedef struct tl_absences {
    tl_absent_list players, entities;
    tl_table by_account;
    tl_table identities; /* maps an identity number to its current entity or record */
    uint64_t last_identity;
} tl_absences;

typedef struct tl_players {
    tl_table by_name, by_account, by_sender;
    tl_list_head in_order;
} tl_players;

static inline tl_player *tl_player_of(const tl_entity *entity)
{
    return tl_extras_of(entity)->player;
}

/* identity.c. An identity number links an entity to its absent record and to its successor. */
uint64_t tl_ensure_identity(tl_world *world, tl_entity *entity); /* assigns one if needed */
bool tl_identity_is_known(const tl_world *world, uint64_t identity);
void tl_identity_set(tl_world *world, uint64_t identity, tl_entity *entity,
                     tl_absent_record *record);
void tl_identity_retire(tl_world *world, const tl_entity *entity);
tl_absent_record *tl_absent_record_with_identity(const tl_world *world, uint64_t identity);
/* A despawned entity's successor is the entity that has returned in its place, or else the entity
 * itself. `entity` may be NULL in tl_successor_of and tl_absent_record_of. */
tl_entity *tl_successor_of(const tl_world *world, tl_entity *entity);
tl_absent_record *tl_absent_record_of(const tl_world *world, const tl_entity *entity);
tl_reaction_context tl_with_successors(const tl_world *world, const tl_reaction_context *context);
