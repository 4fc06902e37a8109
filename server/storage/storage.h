/* The storage of a server that runs with --data or --nats: a store and its journal writer. The main
 * thread creates and closes it, and any thread may use it in between. */
#pragma once

#include "auth/access.h"
#include "storage/journal_writer.h"
#include "storage/recovery.h"

typedef struct tl_storage {
    tl_store *store;
    tl_journal_writer *writer;
    tl_recovery first_room; /* recovered at startup, and held until its room worker takes it */
} tl_storage;

tl_storage *tl_storage_create(tl_store *store, const tl_config *config); /* takes the store over */
bool tl_storage_close(tl_storage *storage); /* logs and returns false if an entry was not stored */

/* Returns whether rooms must pause because nothing can be stored. `storage` may be NULL. */
static inline bool tl_storage_is_stalled(const tl_storage *storage)
{
    return storage && tl_journal_writer_progress(storage->writer).stalled;
}

/* Records that a single-use token has been used. The record is durable before any later output of a
 * room is released. It does nothing in a cluster, which records tokens in NATS. */
void tl_storage_record_used_token(tl_storage *storage, const tl_token_use *token);
