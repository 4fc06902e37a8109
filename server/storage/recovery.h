/* Recovers a stored room: loads its last checkpoint, replays the batches after it, and reads its
 * recent events. That can take long, but writes nothing and may run on any thread. */
#pragma once

#include "common/config.h"
#include "storage/playback.h"

typedef struct tl_recovered_events {
    tl_buffer events; /* an event that the history will not keep has no bytes */
    int64_t time;
} tl_recovered_events;

typedef struct tl_recovery {
    tl_playback playback;                     /* its `world` is NULL if the room is not stored */
    tl_store_entry_id newest;                 /* the room's newest entry */
    tl_journal_clock clock;                   /* the clock for the room's next entries */
    double seconds_closed;                    /* since the newest entry */
    bool restarted, has_new_limits, reloaded; /* since the last tick, in this order */
    TL_ARRAY(tl_recovered_events) history;    /* newest first, within --history */
} tl_recovery;

/* Creates the world from `def`, but with the world file and limits that it had when it was stored.
 * Release `out` even after a failure. */
tl_status tl_recover(tl_store *store, const tl_config *config, const tl_world_def *def,
                     const char *room, tl_recovery *out, tl_error *err);

/* Moves a recovered world to the current limits and to the current level, which has this hash. If
 * `current` has no `level`, the world keeps its own. */
tl_status tl_recovery_update(tl_recovery *recovery, const tl_world_def *current, int64_t hash,
                             tl_error *err);

void tl_recovery_release(tl_recovery *recovery); /* it may be zeroed or already released */
