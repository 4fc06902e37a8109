/* What --data or --nats gives a whole server: the store, and the thread that writes to it. */
#pragma once

#include "auth/access.h"
#include "storage/journal_writer.h"
#include "storage/recovery.h"

typedef struct tl_storage {
    tl_store *store;
    tl_journal_writer *writer;
    tl_recovery first_room; /* until its runner takes it */

    /* The entries up to here came from a backup. More may have been announced than they hold, so a
     * room that has no later one must not go on under its old incarnation. */
    tl_store_entry_id last_copied_entry;
} tl_storage;

/* Checks the folder, recovers `first_room` and tells `access`, which may be NULL, of the tokens
 * that are spent, all before it changes a byte. NULL if it refuses, which it has logged. */
tl_storage *tl_storage_open_folder(const tl_config *config, const tl_world_def *def,
                                   const char *first_room, tl_access *access);

/* Takes over a store that other servers share, and which keeps no notes. */
tl_storage *tl_storage_create(tl_store *store, const tl_config *config);

/* False, and logged, if something could not be stored. */
bool tl_storage_close(tl_storage *storage);

/* Notes that a token has been used. That is durable before anything that a room says later.
 * A cluster has noted it already. */
void tl_storage_record_used_token(tl_storage *storage, const tl_token_use *ticket);
