/* What a listener believes of a room, from a checkpoint and the events since. */
#pragma once

#include "state/state.h"

/* The last news of one name. The numbers are each a `seq`, or 0 for never. */
typedef struct tl_news {
    const char *name, *parent;
    bool in_checkpoint;
    uint64_t spawned, configured, despawned, interacted;
    tl_value tagged;      /* a map whose keys are the tags that it was given */
    const tl_value *left; /* the details of that event, unless it has been spawned since */
    uint64_t cleared;     /* its trigger forgot who was inside, without exits */
} tl_news;

typedef struct tl_told {
    tl_arena *arena;
    TL_ARRAY(tl_event) events;
    TL_ARRAY(tl_news) news;
    TL_ARRAY(tl_event) ties; /* the events that began them; of no kind once they have ended */
    tl_name_table news_by_name, ties_by_key;
    uint64_t seq;
} tl_told;

/* Start with only `arena` set. It borrows from the checkpoint and the list. */
tl_status tl_told_gather(tl_told *told, const tl_world *checkpoint, const tl_value *events,
                         tl_error *err);

void tl_told_hear(tl_told *told, const tl_event *event); /* one more */

const tl_news *tl_news_of(const tl_told *told, const char *name); /* all zero if there is none */
bool tl_told_of_end(const tl_told *told, const tl_news *news);    /* its own, or an ancestor's */
bool tl_tie_is_open(const tl_told *told, const tl_event *tie);

/* agree.c */
void tl_agree(tl_world *world, const tl_world *checkpoint, const tl_told *told);
