/* x */
#pragma once

#include "world/rules_state.h"

typedef struct tl_absent_record {
    char *name;
    char *account;     /* NULL for an entity of the file */
    uint8_t *entities; /* a packed list of tl_absent_entity rows, each after its parent; or NULL */
    uint64_t identity; /* of any one of them */
    tl_timer_list deferred; /* came due while it was absent; in order */
    tl_list_link in_order;

    /* Of a player. */
    const char *prefab; /* an atom */
    tl_pose pose;
    bool placed;
} tl_absent_record;

/* A player that is connected, whether or not it has an entity. */
typedef struct tl_player {
    char *name;
    char *account;      /* NULL for a guest */
    const char *prefab; /* an atom */
    uint64_t sender;
    tl_entity *entity;
    tl_atom_set token_tags; /* that it has only because its token gave them */
    tl_atom_set own_vars;   /* that commands or its token have set during this visit */
    uint8_t *definitions;   /* packed; only while the level's prefab is not the one that it has */
    tl_absent_record *unused_children; /* the parts that its prefab has no place for now, or NULL */
    bool was_remembered; /* when it joined, and so it is if the setting changes by mistake */
    bool forgotten;      /* nothing is to be remembered of this visit */
    bool disconnected;   /* its entity goes when it has finished this tick's moves */

    bool has_last_pose, placed; /* where it was before the reactions to its last exits */
    tl_pose last_pose;
    tl_list_link in_order;
} tl_player;

typedef struct tl_absent_list {
    tl_table by_name;
    tl_list_head in_order; /* the longest absent first */
    uint32_t count;
} tl_absent_list;

typedef struct tl_absences {
    tl_absent_list players, entities;
    tl_table by_account;
    tl_table identities; /* see identity.c */
    uint64_t last_identity;
} tl_absences;

typedef struct tl_players {
    tl_table by_name, by_account, by_sender;
    tl_list_head in_order;
} tl_players;

static inline tl_player *tl_player_of(const tl_entity *entity)
{
    return entity->extras ? entity->extras->player : NULL;
}

/* identity.c */
uint64_t tl_identity_of(tl_world *world, tl_entity *entity); /* given one if need be */
bool tl_identity_is_known(const tl_world *world, uint64_t identity);
void tl_identity_set(tl_world *world, uint64_t identity, tl_entity *entity,
                     tl_absent_record *record);
void tl_identity_retire(tl_world *world, const tl_entity *entity);
tl_absent_record *tl_record_with_identity(const tl_world *world, uint64_t identity);
/* These take NULL. The first gives the entity itself, unless it has gone and returned. */
tl_entity *tl_successor_of(const tl_world *world, tl_entity *entity);
tl_absent_record *tl_record_of(const tl_world *world, const tl_entity *entity);

tl_reaction_context tl_context_with_successors(const tl_world *world,
                                               const tl_reaction_context *context);
