/* The internals of the SQLite store. Unless a function says otherwise, its caller holds the `lock`
 * of the tl_database, or is still opening the store. */
#pragma once

#include "common/name_map.h"
#include "storage/metadata.h"
#include "storage/sqlite/folder.h"
#include <sqlite3.h>

/* The version of the tables and of the bytes in them. Format 1 is read without conversion. */
#define TL_FOLDER_FORMAT 3
#define TL_APPLICATION_ID 1414680654 /* "TRPN" */

#define TL_DAMAGED TL_DATABASE_FILE " is damaged: "

/* tl_entry_of_row reads these columns, followed by `events` and `body` or NULL for each. */
#define TL_HEADER_COLUMNS "room, previous, kind, time, tick, seq, level, checksum"
#define TL_METADATA_COLUMNS "name, 0, 5, expires, 0, 0, 0, checksum, NULL, body"
#define TL_SELECT_METADATA "SELECT " TL_METADATA_COLUMNS " FROM notes WHERE name GLOB ? || '*'"
_Static_assert(TL_ENTRY_METADATA == 5, "TL_METADATA_COLUMNS has this number");

/* The head of a room's linked list of entries. An SQL index by room would make each commit write
 * one more page per room, so the heads are found at startup and kept in memory. */
typedef struct tl_room_head {
    tl_store_entry_id newest;     /* as of the last commit */
    tl_store_entry_id pending;    /* as of the open transaction; 0 after a tombstone */
    tl_store_entry_id checkpoint; /* the newest checkpoint at startup */
    size_t index;                 /* in the database's `heads` */
    char room[];
} tl_room_head;

typedef struct tl_cached_statement {
    const char *sql;
    sqlite3_stmt *statement;
} tl_cached_statement;

typedef struct tl_database {
    tl_store store;
    tl_data_folder folder;
    uv_mutex_t lock; /* guards the fields below */
    sqlite3 *connection;
    TL_ARRAY(tl_cached_statement) statements;
    int format;
    bool is_blank; /* the database has no tables yet */
    bool is_copy;  /* a backup or other copy (no mark file), not yet written to */
    tl_name_map heads_by_room;
    TL_ARRAY(tl_room_head *) heads;
    tl_store_entry_id newest, pending; /* as in tl_room_head, but across all rooms */
} tl_database;

tl_status tl_database_connect_read_only(tl_database *self, tl_error *err); /* changes no file */
tl_status tl_database_connect_for_writing(tl_database *self, tl_error *err);
void tl_database_disconnect(tl_database *self);
tl_status tl_database_failure(tl_database *self, tl_error *err); /* describes the last error */

/* statements.c: returns a statement with its first parameters bound. `sql` must be a literal, since
 * statements are cached by its address. A failure gives NULL, which SQLite's other calls reject. */
sqlite3_stmt *tl_sql(tl_database *self, const char *sql, const int64_t *numbers, size_t count);
#define TL_SQL(self, sql, ...)                                                                     \
    tl_sql(self, sql, (int64_t[]){__VA_ARGS__}, TL_COUNT(((int64_t[]){__VA_ARGS__})))

bool tl_sql_bind_text(sqlite3_stmt *statement, int index, const char *text);
bool tl_sql_bind_bytes(sqlite3_stmt *statement, int index, tl_bytes bytes);
bool tl_sql_run(sqlite3_stmt *statement); /* for a statement that returns no rows */

/* metadata.c: call these inside a transaction. */
bool tl_database_put_metadata(tl_database *self, const tl_store_entry *entry);
bool tl_database_put_last_copied(tl_database *self);
bool tl_database_put_backlog(tl_database *self, const tl_store_entry *part);
bool tl_database_drop_expired_metadata(tl_database *self, int64_t now);

/* check.c: verifies the whole database, and loads the room heads, the clock and `is_copy`. */
tl_status tl_database_check_and_load(tl_database *self, tl_error *err);

/* transactions.c: the store's `write` and `trim` methods. They take the lock. */
tl_status tl_database_write(tl_store *store, tl_store_entry *entries, size_t count, tl_error *err);
bool tl_database_trim(tl_store *store, int64_t before, int64_t now);

tl_room_head *tl_room_head_ensure(tl_database *self, const char *room);
void tl_room_head_remove(tl_database *self, tl_room_head *head);
tl_store_entry tl_entry_of_row(sqlite3_stmt *row);
bool tl_row_is_intact(sqlite3_stmt *row);
tl_bytes tl_column_bytes(sqlite3_stmt *row, int column);
