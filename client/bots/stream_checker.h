/* Checks the stream as a whole: it is in order, and all bots of a room hear the same of what is
 * meant for everyone. */
#pragma once

#include "bots/oracle.h"

/* Which public event came after which, for a room's recent ones. Start from zero. */
typedef struct bot_event_order {
    struct {
        uint64_t seq, next;
    } pairs[1024];
} bot_event_order;

typedef struct bot_stream_checker {
    bot_event_order *room;
    uint64_t seq, tick, public_seq; /* the last heard */
} bot_stream_checker;

void bot_stream_check(bot_stream_checker *self, const bot_oracle *oracle, const tl_event *event);
