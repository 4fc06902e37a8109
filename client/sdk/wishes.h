/* What the game has subscribed to, which a server forgets with the connection. */
#pragma once

#include "base/buffer.h"
#include <tripline/event.h>

/* Start from zero, or with only the buffer's allocator set. */
typedef struct tl_wishes {
    bool has_events;
    uint64_t events;
    double positions;
    tl_buffer entities; /* `entity_count` pointers in sorted order, and then their texts */
    uint32_t entity_count;
} tl_wishes;

/* Passes over all but a sound `subscribe`. False when memory runs out. */
bool tl_wishes_note(tl_wishes *wishes, const tl_value *command, tl_arena *scratch);

bool tl_wishes_cover_kind(const tl_wishes *wishes, tl_event_kind kind);
bool tl_wishes_cover_names(const tl_wishes *wishes, const tl_event *event);

/* A hello takes the kinds. The rest needs a `subscribe`, which is null if there is no rest. */
void tl_wishes_add_to_hello(const tl_wishes *wishes, tl_value *hello, tl_arena *arena);
tl_value tl_wishes_renewal(const tl_wishes *wishes, tl_arena *arena);
