/* What a client knows of its room: the objects in view, and the overlaps, focuses and holds that it
 * has seen begin and has not yet seen end. They answer the game's queries, and are compared with
 * the snapshot after a reconnect. Nothing borrows from an event. No shared state. */
#pragma once

#include "sdk/view.h"

/* Zero-initialise it, then set `limit`, and the `allocator` and `max_bytes` of `view`. */
typedef struct tl_known_state {
    size_t limit;         /* Once `count` reaches this, only the player's own entries are added. */
    size_t count, bytes;  /* of the entries */
    uint64_t total_added; /* hashed to give each new entry its priority in the treap */
    struct tl_known_entry *root;
    tl_client_view view; /* Its allocator serves the entries too. */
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

/* These visit the entries that differ between two states: holds, then focuses, then overlaps. */
void tl_known_state_each_ended(const tl_known_state *before, const tl_known_state *after,
                               tl_known_entry_visitor *visit, void *context);
void tl_known_state_each_begun(const tl_known_state *before, const tl_known_state *after,
                               tl_known_entry_visitor *visit, void *context);
