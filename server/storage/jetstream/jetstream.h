/* The store of --nats, which all nodes share. A room's entries go into its book: one subject of the
 * journal stream, on which each message is fenced by the one before. A node writes only in books
 * that it has claimed, and a later claim by another node ends that for good. */
#pragma once

#include "nats/client.h"

typedef struct tl_room_log tl_room_log;

/* Entries of a room whose book is not claimed, or is lost, count as written but are dropped. So
 * ask tl_room_log_is_lost before believing that one is durable. */
tl_store *tl_jetstream_open(tl_nats *nats, const tl_config *config);

/* Seconds for which a node with this --history needs the journal to keep a message. */
double tl_jetstream_retention(double history);

/* Blocks. The room must have no book here, nor entries on their way from an earlier one. */
tl_status tl_jetstream_claim(tl_store *store, const char *room, tl_room_log **out, tl_error *err);
void tl_jetstream_mark_all_lost(tl_store *store);

/* Tries for a moment to leave every book settled. */
void tl_jetstream_flush(tl_store *store);

uint64_t tl_jetstream_unpublished_bytes(tl_store *store); /* bytes of events */

/* Drops the journal's messages from before this time, having shelved those that a room still
 * needs. It takes long, gives up once `*stop` is set, and is safe on many nodes at once. */
tl_status tl_jetstream_trim(tl_nats *nats, int64_t before, const _Atomic bool *stop, tl_error *err);

/* backlog.c. Without a `room`, it reads the parts of all rooms. */
tl_status tl_archive_write_backlog(tl_nats *nats, const tl_store_entry *part, tl_error *err);
tl_status tl_archive_read_backlog(tl_nats *nats, const char *room, tl_store_entry_visitor *visit,
                                  void *context, tl_error *err);

/* snapshot.c: all rooms as they were at one moment, as a store that can only be read, by one
 * thread. Its `read` is of the room that `newest` was last given, and its only notes are cursors.
 */
tl_status tl_jetstream_open_snapshot(tl_nats *nats, tl_store **out, tl_error *err);

/* Before the first write: all its entries are stored, or none, even across checkpoints. */
void tl_room_log_write_atomically(tl_room_log *book);

/* None of these waits for NATS. */
bool tl_room_log_is_lost(const tl_room_log *book);
bool tl_room_log_has_room(tl_room_log *book);    /* one that has entries, and is not deleted */
bool tl_room_log_was_deleted(tl_room_log *book); /* until the journal is trimmed */
bool tl_room_log_is_flushed(tl_room_log *book);  /* its events are published, and it says so */
tl_event_position tl_room_log_delivered(tl_room_log *book); /* to the webhook */
void tl_room_log_set_delivered(tl_room_log *book, tl_event_position mark);
void tl_room_log_close(tl_room_log *book);
