/* The files of a data folder: its lock, and the mark file, which holds the id of the last committed
 * entry. The store's lock guards it. */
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

/* Close the folder even after a failure. */
tl_status tl_data_folder_open(tl_data_folder *folder, const char *path, tl_store_mode mode,
                              tl_error *err);
void tl_data_folder_close(tl_data_folder *folder);

/* Returns -1 if the file is missing. */
int64_t tl_data_folder_file_size(const tl_data_folder *folder, const char *file);

/* SQLite cannot tell a truncated or missing WAL from one that was never committed, but the mark
 * can. It is written after each commit, so it may lag but is never ahead. A database without a mark
 * file is a copy. */
tl_store_entry_id tl_data_folder_read_mark(const tl_data_folder *folder);
void tl_data_folder_write_mark(tl_data_folder *folder, tl_store_entry_id newest);
