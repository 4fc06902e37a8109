/* What has happened to entities in this tick, so that interest management need not look at the
 * others. It is off, and empty, until the room has a viewer. Only the world's thread uses it. */
#pragma once

#include "world/entity.h"

typedef enum tl_change_kind {
    TL_CHANGE_CREATED,
    TL_CHANGE_AUDIENCE, /* its audience, team, parent or object has changed */
    TL_CHANGE_OTHER,
    TL_CHANGE_DESPAWNED
} tl_change_kind;

typedef struct tl_logged_change {
    tl_change_kind kind;
    tl_entity *entity, *parent; /* the parent at that moment */
    uint64_t next_seq;          /* of the first event after the change */
} tl_logged_change;

typedef struct tl_change_log {
    bool is_on;
    bool has_new_level; /* a reload may have changed anything */
    TL_ARRAY(tl_logged_change) changes;
    tl_slots moved; /* has capacity for every slot, so that a move allocates nothing */
} tl_change_log;

void tl_change_log_start(tl_world *world);
void tl_mark_changed(tl_world *world, tl_entity *entity, tl_change_kind kind);
