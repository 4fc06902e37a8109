/* Remembers what the game has subscribed to, because a server forgets that with the connection. It
 * also filters the events that the server has not filtered. No shared state. */
#pragma once

#include "base/buffer.h"
#include <tripline/event.h>

/* Start from zero, or with only the buffer's allocator set. */
typedef struct tl_subscriptions {
    bool has_events;
    uint64_t events;
    double positions;
    tl_buffer entities; /* `entity_count` sorted pointers, followed by the strings */
    uint32_t entity_count;
} tl_subscriptions;

/* Ignores any command except a valid `subscribe`. Returns false when memory runs out. */
bool tl_subscriptions_record(tl_subscriptions *subscriptions, const tl_value *command,
                             tl_arena *scratch);

bool tl_subscriptions_match_kind(const tl_subscriptions *subscriptions, tl_event_kind kind);
bool tl_subscriptions_match_entities(const tl_subscriptions *subscriptions, const tl_event *event);

/* A `hello` can carry only the event kinds. The entities and the position rate need a `subscribe`
 * command, which the second function builds. It returns a null value if neither is set. */
void tl_subscriptions_add_to_hello(const tl_subscriptions *subscriptions, tl_value *hello,
                                   tl_arena *arena);
tl_value tl_subscriptions_renew_command(const tl_subscriptions *subscriptions, tl_arena *arena);
