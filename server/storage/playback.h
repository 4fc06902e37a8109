/* Replays a room's stored entries through a world, and compares the events with the stored ones.
 * Recovery and `tripline replay` use it. It belongs to one thread, and blocks on store reads. */
#pragma once

#include "storage/checkpoint.h"
#include "storage/journal.h"

typedef TL_ARRAY(tl_store_entry_id) tl_store_entry_ids;

/* A level blob. It is decoded, and loaded as a template, only when that is needed. */
typedef struct tl_stored_level {
    int64_t hash;
    tl_value value; /* borrows from `bytes` and `arena` */
    tl_buffer bytes;
    tl_arena *arena;
    tl_world_template *world_template;
} tl_stored_level;

typedef struct tl_playback {
    /* Zero-initialise the struct and set this group before tl_playback_open. */
    tl_store *store;
    tl_world_def def;      /* its `level`, `saved` and stored limits are ignored */
    int64_t template_hash; /* of the blob of the level of `def.world_template`, if that is set */
    void (*on_event)(void *context, const tl_event *event); /* also gets replies */
    /* Called for the first mismatch after each checkpoint. A missing event has no bytes. */
    void (*on_mismatch)(void *context, uint64_t tick, tl_bytes stored, tl_bytes replayed);
    void *context;

    tl_world *world; /* the caller may take ownership by setting this to NULL */
    tl_stored_level level;
    tl_checkpoint_header header; /* of the last checkpoint */
    tl_store_entry_kind last_kind;
    tl_revision_counts reload_counts; /* from the last reload */
    bool has_mismatch;                /* since the last checkpoint */

    tl_arena *arena;
    tl_buffer entry, replayed_event;
    TL_ARRAY(tl_entity_id) movers; /* indexed by the number in a move record */
} tl_playback;

void tl_playback_open(tl_playback *playback);
void tl_playback_close(tl_playback *playback);

/* Lists a room's entries, oldest first: all of them, or only those from its last checkpoint on. */
tl_status tl_store_list_entries(tl_store *store, const char *room, bool all,
                                tl_store_entry_ids *out, tl_error *err);

/* Plays one entry: a checkpoint replaces the world, and a journal batch is applied to it. */
tl_status tl_playback_play(tl_playback *playback, tl_store_entry_id id, tl_error *err);

tl_status tl_playback_decode_level(tl_playback *playback, tl_error *err); /* sets `level.value` */
tl_status tl_playback_reload_level(tl_playback *playback, const tl_value *level, tl_error *err);
