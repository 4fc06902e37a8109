/* The store of --data: one SQLite database in a data folder. Each `write` is one transaction, so it
 * commits all its entries or fails. One lock serializes the calls of all threads. */
#pragma once

#include "storage/storage.h"

typedef enum tl_store_mode {
    TL_STORE_EXCLUSIVE, /* locks the folder, and creates it if it is missing */
    TL_STORE_READ_ONLY  /* reads a snapshot, even while a server is writing */
} tl_store_mode;

/* Verifies everything in the folder. A failure changes nothing there, and sets `*out` to NULL. */
tl_status tl_sqlite_store_open(const char *path, tl_store_mode mode, tl_store **out, tl_error *err);

/* Verifies the folder, loads its used tokens into `access` (which may be NULL) and recovers
 * `first_room`, all before it changes a byte. On failure it logs the cause and returns NULL. */
tl_storage *tl_storage_open_folder(const tl_config *config, const tl_world_def *def,
                                   const char *first_room, tl_access *access);
