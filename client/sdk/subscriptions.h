/* What the game has subscribed to, which a server forgets with the connection. */
#pragma once

#include "base/buffer.h"
#include <tripline/event.h>

/* Start from zero, or with only the buffer's allocator set. */
typedef struct tl_subscriptions {
    bool has_events;
    uint64_t events;
    double positions;
    tl_buffer entities; /* `entity_count` pointers in sorted order, and then their texts */
    uint32_t entity_count;
} tl_subscriptions;

/* Passes over all but a sound `subscribe`. False when memory runs out. */
bool tl_subscriptions_record(tl_subscriptions *subscriptions, const tl_value *command,
                             tl_arena *scratch);

bool tl_subscriptions_match_kind(const tl_subscriptions *subscriptions, tl_event_kind kind);
bool tl_subscriptions_match_entities(const tl_subscriptions *subscriptions, const tl_event *event);

/* A hello takes the kinds. The rest needs a `subscribe`, which is null if there is no rest. */
void tl_subscriptions_add_to_hello(const tl_subscriptions *subscriptions, tl_value *hello,
                                   tl_arena *arena);
tl_value tl_subscriptions_renew_command(const tl_subscriptions *subscriptions, tl_arena *arena);
