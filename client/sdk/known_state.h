/* The overlaps, focuses and holds that a client has seen begin and has not yet seen end. They
 * answer the game's queries about its player, and are compared with the snapshot after a reconnect.
 * Every string is copied, so nothing borrows from an event. No shared state. */
#pragma once

#include "base/buffer.h"
#include <tripline/client.h>

/* Start from zero, with `allocator` and `limit` set. */
typedef struct tl_known_state {
    tl_allocator allocator;
    size_t limit; /* from this many entries on, only those of the client's own object are added */
    size_t count;
    uint64_t total_added;
    struct tl_known_entry *root;
    tl_buffer own_inside, own_focused; /* pointers to the own object's entries, oldest first */
} tl_known_state;

/* `own` is the name of the client's own object. Returns false when memory runs out. */
bool tl_known_state_apply(tl_known_state *state, const char *own, const tl_event *event);
void tl_known_state_clear(tl_known_state *state); /* frees the memory; `state` stays usable */

/* Queries about the client's own object, as <tripline/client.h> describes them. */
const char *tl_known_state_inside(const tl_known_state *state, size_t index);
bool tl_known_state_is_inside(const tl_known_state *state, const char *trigger);
const tl_client_focus *tl_known_state_focused(const tl_known_state *state, size_t index);

/* Receives the `enter`, `focus` or `hold` that began an entry, without its time and position. */
typedef void tl_known_entry_visitor(void *context, tl_event beginning);

/* Visits each entry that `state` has and `other` lacks: holds, then focuses, then overlaps. */
void tl_known_state_subtract(const tl_known_state *state, const tl_known_state *other,
                             tl_known_entry_visitor *visit, void *context);
