/* The data folder as files: its lock, and the mark of how far the database should reach. */
#pragma once

#include "storage/store.h"

#define TL_DATABASE_FILE "tripline.db"
#define TL_LOG_FILE TL_DATABASE_FILE "-wal"
#define TL_MARK_FILE "tripline.mark"

typedef struct tl_folder {
    char *path;
    int descriptor, mark_descriptor; /* or -1 */
    bool served;                     /* by another process, while this one reads */
} tl_folder;

/* Close it even after a failure. */
tl_status tl_folder_open(tl_folder *folder, const char *path, tl_store_use use, tl_error *err);
void tl_folder_close(tl_folder *folder);

int64_t tl_folder_size_of(const tl_folder *folder, const char *file); /* -1 if it is missing */

/* SQLite takes a log that is cut short or missing for one that was never committed. The mark tells
 * them apart: it is written after each commit, so it can lag but is never ahead. A
 * database that has no mark beside it is a copy. */
tl_entry_id tl_folder_mark(const tl_folder *folder);
void tl_folder_set_mark(tl_folder *folder, tl_entry_id newest);
