/* The overlaps, focuses and holds that a client has seen begin and has not yet seen end. They
 * answer the game's queries about its player, and are compared with the snapshot after a reconnect.
 * Every string is copied, so nothing borrows from an event. No shared state. */
#pragma once

#include "base/buffer.h"
#include <tripline/client.h>

/* Zero-initialise it, then set `allocator` and `limit`. */
typedef struct tl_known_state {
    tl_allocator allocator;
    size_t limit; /* Once `count` reaches this, only the player's own entries are added. */
    size_t count;
    uint64_t total_added; /* hashed to give each new entry its priority in the treap */
    struct tl_known_entry *root;
    tl_buffer own_inside, own_focused; /* pointers to the player's entries, oldest first */
} tl_known_state;

/* `own_name` is the name of the player's entity. Returns false when memory runs out. */
bool tl_known_state_apply(tl_known_state *state, const char *own_name, const tl_event *event);
void tl_known_state_clear(tl_known_state *state); /* frees the memory; `state` stays usable */

/* Queries about the player, as <tripline/client.h> describes them. */
const char *tl_known_state_inside(const tl_known_state *state, size_t index);
bool tl_known_state_is_inside(const tl_known_state *state, const char *trigger);
const tl_client_focus *tl_known_state_focused(const tl_known_state *state, size_t index);

/* Receives the `enter`, `focus` or `hold` that began an entry, without its time and position. */
typedef void tl_known_entry_visitor(void *context, tl_event beginning);

/* Visits each entry that `state` has and `other` lacks: holds, then focuses, then overlaps. */
void tl_known_state_subtract(const tl_known_state *state, const tl_known_state *other,
                             tl_known_entry_visitor *visit, void *context);
