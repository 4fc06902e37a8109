/* The store of --nats, which all nodes of a cluster share. Any thread may call these functions.
 *
 * Room log. Each room's entries go to one subject of the journal stream; see log_format.h.
 *
 * Fencing. Every append names the subject's previous message, and NATS rejects it if another has
 * arrived since. A node claims a log by appending to it, so every later append of the previous
 * owner fails. For that owner the log is permanently "lost": `write` commits no more entries.
 *
 * Archive. The journal stream keeps only --history. Level blobs, webhook backlogs and the last
 * segment of each idle room must outlive that, so they go to the archive stream; see retention.c.
 *
 * Events. Durable events are copied to a third stream, for backends; see event_publisher.c. */
#pragma once

#include "nats/client.h"
#include "storage/store.h"

typedef struct tl_room_log tl_room_log;

tl_store *tl_jetstream_open(tl_nats *nats, const tl_config *config);

/* Returns how many seconds the journal stream must keep a message, for this --history. */
double tl_jetstream_retention(double history);

/* Blocks while it takes a room's log over from the previous owner. This node must not hold the
 * room's log already, nor have unfinished writes from an earlier claim. */
tl_status tl_jetstream_claim(tl_store *store, const char *room, tl_room_log **out, tl_error *err);
void tl_jetstream_mark_all_lost(tl_store *store);

/* Blocks up to 2 s for events to be published, and then stores each log state that has changed. */
void tl_jetstream_flush(tl_store *store);
uint64_t tl_jetstream_unpublished_bytes(tl_store *store);

/* Drops the journal messages older than `before`, after archiving those that a room still needs. It
 * can take long, gives up once `*stop` is set, and is safe to run on several nodes at once. */
tl_status tl_jetstream_trim(tl_nats *nats, int64_t before, const _Atomic bool *stop, tl_error *err);

tl_status tl_archive_write_backlog(tl_nats *nats, const tl_store_entry *part, tl_error *err);

/* Opens a read-only store of all rooms as they were at one moment, for one thread. Its `newest`
 * method selects the room that `read` reads, and its only metadata is the webhook's cursors. */
tl_status tl_jetstream_open_snapshot(tl_nats *nats, tl_store **out, tl_error *err);

/* The remaining functions do not wait for NATS. */
bool tl_room_log_is_lost(const tl_room_log *log);
bool tl_room_log_has_room(tl_room_log *log);    /* the room has entries and is not deleted */
bool tl_room_log_was_deleted(tl_room_log *log); /* known only until the tombstone is trimmed */
bool tl_room_log_is_flushed(tl_room_log *log);  /* its events are published and its state stored */
void tl_room_log_close(tl_room_log *log);

/* The webhook's cursor is stored in the log's state, so that it moves with the room. */
tl_event_position tl_room_log_delivered(tl_room_log *log);
void tl_room_log_set_delivered(tl_room_log *log, tl_event_position delivered);

/* Makes each write all or nothing, even across checkpoints. Call it before the first write. */
void tl_room_log_enable_atomic_writes(tl_room_log *log);
