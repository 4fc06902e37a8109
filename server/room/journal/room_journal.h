/* Decides when a room's recorded input becomes a journal batch, and when its state becomes a
 * checkpoint, and passes both to the commit queue. Only the room worker's thread uses it.
 *
 * While a room has a journal, its outbox is the journal's held output. That output goes to the
 * commit queue together with the batch of the tick that caused it. */
#pragma once

#include "room/journal/commit_queue.h"

/* For a room that has just got its world. A room that was never stored gets its first checkpoint.
 * The room has a journal afterwards even if this fails. */
tl_status tl_room_journal_open(tl_commit_queue *queue, tl_room *room, const tl_recovery *recovery,
                               tl_error *err);

/* Records the tick's events, reusing the bytes in the worker's event encoder. */
void tl_room_journal_add_events(tl_room *room);

/* Call it once the tick has written all of its output. After a failure nothing of the tick is
 * stored, and the room must be closed without a checkpoint. */
tl_status tl_room_journal_end_tick(tl_room *room, tl_error *err);

/* Submits the finished ticks that are still waiting because they had no output. */
void tl_room_journal_flush(tl_room *room);

/* Call it once all members have been disconnected. Without a final checkpoint, the room's held
 * output is dropped, except for the messages that close connections. */
void tl_room_journal_close(tl_room *room, bool with_checkpoint);
