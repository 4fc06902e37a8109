/* What a listener believes of a room, from a checkpoint and the events since. */
#pragma once

#include "state/state.h"

/* The last news of one name. The numbers are each a `seq`, or 0 for never. */
typedef struct tl_entity_history {
    const char *name, *parent;
    bool in_checkpoint;
    uint64_t spawned, configured, despawned, interacted;
    tl_value tagged;      /* a map whose keys are the tags that it was given */
    const tl_value *left; /* the details of that event, unless it has been spawned since */
    uint64_t cleared;     /* its trigger forgot who was inside, without exits */
} tl_entity_history;

typedef struct tl_announced {
    tl_arena *arena;
    TL_ARRAY(tl_event) events;
    TL_ARRAY(tl_entity_history) history;
    TL_ARRAY(tl_event)
    start_events; /* the events that began them; of no kind once they have ended */
    tl_name_table history_by_name, starts_by_key;
    uint64_t seq;
} tl_announced;

/* Start with only `arena` set. It borrows from the checkpoint and the list. */
tl_status tl_announced_build(tl_announced *announced, const tl_world *checkpoint,
                             const tl_value *events, tl_error *err);

void tl_announced_track(tl_announced *announced, const tl_event *event); /* one more */

const tl_entity_history *tl_history_of(const tl_announced *announced,
                                       const char *name); /* all zero if there is none */
bool tl_announced_as_despawned(const tl_announced *announced,
                               const tl_entity_history *history); /* its own, or an ancestor's */
bool tl_announced_is_open(const tl_announced *announced, const tl_event *start);

/* agree.c */
void tl_reconcile(tl_world *world, const tl_world *checkpoint, const tl_announced *announced);
