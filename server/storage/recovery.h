/* Recovers a stored room: loads its last checkpoint, replays the journal batches after it, and
 * reads its recent events. It can block for long, but writes nothing and may run on any thread. */
#pragma once

#include "common/config.h"
#include "storage/playback.h"

typedef struct tl_recovered_events {
    tl_buffer events; /* an event that the history will not keep has no bytes */
    int64_t time;     /* of their entry, by the journal clock */
} tl_recovered_events;

typedef struct tl_recovery {
    tl_playback playback;                     /* its `world` is NULL if the room is not stored */
    tl_store_entry_id newest;                 /* the room's newest entry */
    tl_journal_clock clock;                   /* the clock for the room's next entries */
    double seconds_closed;                    /* since the newest entry */
    bool restarted, has_new_limits, reloaded; /* done to the world after replay, in order */
    TL_ARRAY(tl_recovered_events) history;    /* newest first, within --history */
} tl_recovery;

/* Creates the world from `def`, but with the room's stored level and limits, and gives it the time.
 * If the room was not closed cleanly, it calls tl_world_restart. Release `out` even after a
 * failure. It uses the template in `def` if the stored level has the hash `template_hash`. */
tl_status tl_recover(tl_store *store, const tl_config *config, const tl_world_def *def,
                     int64_t template_hash, const char *room, tl_recovery *out, tl_error *err);

/* Applies the current limits and the current level, whose blob has this hash, to a recovered world.
 * If `current` has no `level`, the world keeps the stored one. */
tl_status tl_recovery_update(tl_recovery *recovery, const tl_world_def *current, int64_t hash,
                             tl_error *err);

void tl_recovery_release(tl_recovery *recovery); /* it may be zeroed or already released */
