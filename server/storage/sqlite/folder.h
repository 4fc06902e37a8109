/* The data folder as files: its lock, and the mark of how far the database should reach. */
#pragma once

#include "storage/store.h"

#define TL_DATABASE_FILE "tripline.db"
#define TL_WAL_FILE TL_DATABASE_FILE "-wal"
#define TL_MARK_FILE "tripline.mark"

typedef struct tl_data_folder {
    char *path;
    int descriptor, mark_descriptor; /* or -1 */
    bool served;                     /* by another process, while this one reads */
} tl_data_folder;

/* Close it even after a failure. */
tl_status tl_data_folder_open(tl_data_folder *folder, const char *path, tl_store_mode use,
                              tl_error *err);
void tl_data_folder_close(tl_data_folder *folder);

int64_t tl_data_folder_file_size(const tl_data_folder *folder,
                                 const char *file); /* -1 if it is missing */

/* SQLite takes a log that is cut short or missing for one that was never committed. The mark tells
 * them apart: it is written after each commit, so it can lag but is never ahead. A
 * database that has no mark beside it is a copy. */
tl_store_entry_id tl_data_folder_read_mark(const tl_data_folder *folder);
void tl_data_folder_write_mark(tl_data_folder *folder, tl_store_entry_id newest);
