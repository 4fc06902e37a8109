/* Remembers what the game has subscribed to, because a server forgets that with the connection. It
 * also filters the events that the server has not filtered. No shared state. */
#pragma once

#include "base/buffer.h"
#include <tripline/event.h>

/* Zero-initialise it, and optionally set `entities.allocator`. */
typedef struct tl_subscriptions {
    /* A view needs more events than the game may want. The server is then asked for those kinds too
     * and for all entities, and the client does the filtering. */
    bool is_widened;
    bool has_events;    /* If false, the game wants every kind of event. */
    uint64_t events;    /* a TL_EVENT_BIT for each wanted kind */
    double positions;   /* the rate of `moved` events, in Hz */
    tl_buffer entities; /* `entity_count` sorted pointers, followed by the strings */
    uint32_t entity_count;
} tl_subscriptions;

/* Ignores any command except a valid `subscribe`. Returns false when memory runs out. */
bool tl_subscriptions_record(tl_subscriptions *subscriptions, const tl_value *command,
                             tl_arena *scratch);

/* Returns the command to send in place of the game's, which borrows from it and from the arena. */
tl_value tl_subscriptions_widen(const tl_subscriptions *subscriptions, const tl_value *command,
                                tl_arena *arena);

/* Whether the server sent this event only because the subscription is widened. */
bool tl_subscriptions_is_surplus(const tl_subscriptions *subscriptions, const tl_event *event);

bool tl_subscriptions_match_kind(const tl_subscriptions *subscriptions, tl_event_kind kind);
bool tl_subscriptions_match_entities(const tl_subscriptions *subscriptions, const tl_event *event);

/* A `hello` can carry only the event kinds. tl_subscriptions_renew_command builds a `subscribe` for
 * the entities and the position rate, or returns a null value if the server needs neither. */
void tl_subscriptions_add_to_hello(const tl_subscriptions *subscriptions, tl_value *hello,
                                   tl_arena *arena);
tl_value tl_subscriptions_renew_command(const tl_subscriptions *subscriptions, tl_arena *arena);

/* Sets `is_widened`. Returns a `subscribe` if the server must be told, or else a null value. */
tl_value tl_subscriptions_set_widened(tl_subscriptions *subscriptions, bool is_widened,
                                      tl_arena *arena);
