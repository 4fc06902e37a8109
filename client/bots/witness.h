/* Checks the stream as a whole: it is in order, and all bots of a room hear the same of what is
 * meant for everyone. */
#pragma once

#include "bots/judge.h"

/* Which public event came after which, for a room's recent ones. Start from zero. */
typedef struct chronicle {
    struct {
        uint64_t seq, next;
    } links[1024];
} chronicle;

typedef struct witness {
    chronicle *room;
    uint64_t seq, tick, public_seq; /* the last heard */
} witness;

void witness_hear(witness *self, const judge *bot, const tl_event *event);
