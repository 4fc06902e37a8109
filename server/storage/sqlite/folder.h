/* Opens a data folder, locks it against other processes with flock, and accesses its mark file.
 * Calls block. Any thread may make them, but one at a time: the SQLite store holds its mutex. */
#pragma once

#include "storage/sqlite/sqlite_store.h"

#define TL_DATABASE_FILE "tripline.db"
#define TL_WAL_FILE TL_DATABASE_FILE "-wal"
#define TL_MARK_FILE "tripline.mark"

typedef struct tl_data_folder {
    char *path;
    int descriptor, mark_descriptor; /* or -1 */
    bool is_served;                  /* a server is using the folder while this process reads it */
} tl_data_folder;

/* Close the folder even if opening it fails. */
tl_status tl_data_folder_open(tl_data_folder *folder, const char *path, tl_store_mode mode,
                              tl_error *err);
void tl_data_folder_close(tl_data_folder *folder);

/* Returns -1 if the file is missing. */
int64_t tl_data_folder_file_size(const tl_data_folder *folder, const char *file);

/* The mark file holds the id of the last committed entry, which reveals a truncated or missing WAL
 * that SQLite would accept. Written after each commit, it may lag but is never ahead. A database
 * without one is taken for a copy that may be stale, so each room starts a new incarnation. */
tl_store_entry_id tl_data_folder_read_mark(const tl_data_folder *folder);
void tl_data_folder_write_mark(tl_data_folder *folder, tl_store_entry_id newest);
