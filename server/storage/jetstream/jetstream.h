/* The store of --nats, which all nodes of a cluster share. Any thread may call these functions.
 *
 * Room log. Each room's entries go to one subject of the journal stream; see log_format.h.
 *
 * Fencing. Every append names the subject's previous message, and NATS rejects it if another has
 * come since. A node claims a log by appending to it, so every later append of the former owner
 * fails. That node's log is then lost for good, and `write` commits none of its entries.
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

/* Returns the seconds for which a node with this --history needs the journal to keep a message. */
double tl_jetstream_retention(double history);

/* Takes a room's log over from its last owner, and blocks meanwhile. This node must have no log for
 * the room, and no unfinished writes to an earlier one. */
tl_status tl_jetstream_claim(tl_store *store, const char *room, tl_room_log **out, tl_error *err);
void tl_jetstream_mark_all_lost(tl_store *store);

/* Waits briefly for events to be published, and then stores each log's state if it has changed. */
void tl_jetstream_flush(tl_store *store);
uint64_t tl_jetstream_unpublished_bytes(tl_store *store);

/* Drops the journal messages older than `before`, after archiving those that a room still needs. It
 * can take long, gives up once `*stop` is set, and is safe to run on several nodes at once. */
tl_status tl_jetstream_trim(tl_nats *nats, int64_t before, const _Atomic bool *stop, tl_error *err);

tl_status tl_archive_write_backlog(tl_nats *nats, const tl_store_entry *part, tl_error *err);

/* Opens a read-only store of all rooms as they were at one moment, for one thread. Its `read`
 * applies to the room last given to `newest`, and its only metadata is the webhook's cursors. */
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
void tl_room_log_write_atomically(tl_room_log *log);
