/* Checks that a bot's events arrive in order, and that all bots in a room receive the same public
 * events (players' enters and exits, with audience `all`). It runs on the program's only thread. */
#pragma once

#include "bots/oracle.h"

/* Maps the `seq` of a room's recent public events to that of the next. Zero-initialise it. */
typedef struct bot_event_order {
    struct {
        uint64_t seq, next;
    } pairs[1024];
} bot_event_order;

typedef struct bot_stream_checker {
    bot_event_order *room;
    uint64_t seq, tick, public_seq; /* of the last event, and of the last public event */
} bot_stream_checker;

void bot_stream_check(bot_stream_checker *self, const bot_oracle *oracle, const tl_event *event);
