/* Tracks what was announced (sent) to clients, from a checkpoint and the events sent after it. It
 * lives in an arena during one restart, on the world's thread. */
#pragma once

#include "state/state.h"

/* The latest events about one entity name. Each number is an event's `seq`, or 0 for never. */
typedef struct tl_entity_history {
    const char *name, *parent;
    bool in_checkpoint;
    uint64_t spawned, configured, despawned, interacted;
    tl_value tagged;         /* a map whose keys are the tags that it was given */
    const tl_value *left;    /* the details of its `left` event, unless it has spawned since */
    uint64_t cleared;        /* when its trigger was last emptied without exit events */
    uint64_t cleared_before; /* `cleared`, if its last `disabled` turns out to have had exits */
} tl_entity_history;

typedef struct tl_announced {
    tl_arena *arena;
    const tl_world *checkpoint;
    const tl_value *sent; /* the events since the checkpoint, as values */
    TL_ARRAY(tl_event) events;
    TL_ARRAY(tl_entity_history) history;
    /* Each enter, collider_enter, focus and hold event. An entry is zeroed when its end arrives. */
    TL_ARRAY(tl_event) start_events;
    tl_name_table history_by_name, starts_by_key;
    uint64_t seq; /* of the last event that was sent */
} tl_announced;

/* Set `arena`, `checkpoint` and `sent`, and zero the rest. The result borrows from those three. */
tl_status tl_announced_build(tl_announced *self, tl_error *err);

void tl_announced_track(tl_announced *self, const tl_event *event); /* adds one event */

/* Returns a zeroed history for a name that is unknown or NULL. */
const tl_entity_history *tl_history_of(const tl_announced *self, const char *name);
/* Returns whether the entity or one of its ancestors was announced as despawned. */
bool tl_announced_as_despawned(const tl_announced *self, const tl_entity_history *history);
bool tl_announced_is_open(const tl_announced *self, const tl_event *start);

/* reconcile.c */
void tl_reconcile(tl_world *world, const tl_announced *announced);
