/* From a room's name to a world that is ready for its next tick. It may take long, writes nothing,
 * and may run on any thread. */
#pragma once

#include "common/config.h"
#include "storage/playback.h"

typedef struct tl_recovered_events {
    tl_buffer events; /* those that the room's history will not keep have no bytes */
    int64_t time;
} tl_recovered_events;

typedef struct tl_recovery {
    tl_playback playback;     /* its `world` is NULL if nothing is stored of the room */
    tl_store_entry_id newest; /* of the room's entries */
    tl_journal_clock clock;   /* for its entries */
    double seconds_closed;    /* since its newest entry */
    bool restarted, has_new_limits, reloaded; /* since its last tick, in this order */
    TL_ARRAY(tl_recovered_events)
    history; /* newest first, as far back as --history and its memory reach */
} tl_recovery;

/* The world is made as `def` says, but with the world file and limits that it had. Release `out`
 * even after a failure. */
tl_status tl_recover(tl_store *whole, const tl_config *config, const tl_world_def *def,
                     const char *room, tl_recovery *out, tl_error *err);

/* Carries the world, if there is one, over to today's limits and file, which has this number.
 * Without a `level` it keeps its file. */
tl_status tl_recovery_update(tl_recovery *recovery, const tl_world_def *today, int64_t number,
                             tl_error *err);

void tl_recovery_release(tl_recovery *recovery); /* it may be zeroed, or released again */
