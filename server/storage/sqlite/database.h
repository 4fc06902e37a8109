/* The inside of the SQLite store. */
#pragma once

#include "base/base.h"
#include "common/name_map.h"
#include "storage/sqlite/folder.h"
#include <sqlite3.h>
#include <uv.h>

/* Of the tables and of all the bytes in them. Format 1 has the same tables, so it is read as it is.
 */
#define TL_FORMAT 2
#define TL_APPLICATION_ID 1414680654 /* "TRPN" */

#define TL_DAMAGED TL_DATABASE_FILE " is damaged: "

/* The columns that tl_entry_of_row reads: these, then `events` and `body` or NULLs for them. */
#define TL_HEADER_COLUMNS "room, previous, kind, time, tick, seq, level, checksum"
#define TL_METADATA_COLUMNS "name, 0, 5, expires, 0, 0, 0, checksum, NULL, body"
_Static_assert(TL_ENTRY_METADATA == 5, "TL_NOTE_COLUMNS has this number");

/* Entries are only ever appended, each naming its room's last. An index by room would cost every
 * commit a page for every room, so the newest of each is found when the folder is checked. */
typedef struct tl_room_head {
    tl_store_entry_id newest;     /* as of the last commit */
    tl_store_entry_id pending;    /* as of the open transaction; 0 after an erasure */
    tl_store_entry_id checkpoint; /* the newest, when the folder was checked */
    size_t index;
    char room[];
} tl_room_head;

typedef enum tl_statement {
    TL_SQL_BEGIN,
    TL_SQL_COMMIT,
    TL_SQL_ROLLBACK,
    TL_SQL_READ_HEAD, /* these three are in the order of tl_read_depth */
    TL_SQL_READ_EVENTS,
    TL_SQL_READ_ALL,
    TL_SQL_APPEND,
    TL_SQL_END_CHAPTER,
    TL_SQL_EXPIRE_CHAPTERS,
    TL_SQL_OLD_CHAPTER,
    TL_SQL_DROP_ENTRIES,
    TL_SQL_DROP_CHAPTER,
    TL_SQL_LEVEL,
    TL_SQL_ADD_LEVEL,
    TL_SQL_DROP_LEVELS,
    TL_SQL_NOTES,
    TL_SQL_PUT_NOTE,
    TL_SQL_EXPIRY_OF_REPLACED_NOTE,
    TL_SQL_EXPIRIES_OF_OLD_NOTES,
    TL_SQL_DROP_NOTES,
    TL_SQL_COUNT
} tl_statement;

typedef struct tl_database {
    tl_store store;
    tl_data_folder folder;
    uv_mutex_t lock; /* of all below */
    sqlite3 *connection;
    sqlite3_stmt *statements[TL_SQL_COUNT]; /* each is prepared on its first use */
    int format;
    bool blank; /* it has no tables yet */
    tl_name_map heads_by_room;
    TL_ARRAY(tl_room_head *) heads;
    tl_store_entry_id newest, pending; /* of any room, as in a head */
} tl_database;

/* connection.c */
tl_status tl_database_connect_read_only(tl_database *self,
                                        tl_error *err); /* connects, changing no file */
tl_status tl_database_connect_for_writing(tl_database *self,
                                          tl_error *err); /* connects afresh, for writing */
void tl_database_disconnect(tl_database *self);
tl_status tl_database_failure(tl_database *self, tl_error *err); /* names the last call's cause */

/* statements.c: a statement with its first parameters bound. After a failure it is NULL, which
 * SQLite's other calls refuse in turn. */
sqlite3_stmt *tl_sql(tl_database *self, tl_statement which, const int64_t *numbers, size_t count);
#define TL_SQL(self, which, ...)                                                                   \
    tl_sql(self, which, (int64_t[]){__VA_ARGS__}, TL_COUNT(((int64_t[]){__VA_ARGS__})))

bool tl_sql_bind_text(sqlite3_stmt *statement, int index, const char *text);
bool tl_sql_bind_bytes(sqlite3_stmt *statement, int index, tl_bytes bytes);
bool tl_sql_finish(sqlite3_stmt *statement); /* runs one that has no rows */

/* notes.c: each is a part of a transaction. */
#define TL_WEBHOOK_BACKLOG_KEY "backlog "
bool tl_database_put_metadata(tl_database *self, const tl_store_entry *note);
bool tl_database_put_backlog(tl_database *self, const tl_store_entry *part);
bool tl_database_drop_expired_metadata(tl_database *self, int64_t now);

/* check.c: reads it all, and finds the heads. */
tl_status tl_database_check(tl_database *self, tl_error *err);

/* writing.c: the store's methods of these names, without the lock. */
tl_status tl_database_write(tl_database *self, const tl_store_entry *entries, size_t count,
                            tl_error *err);
bool tl_database_trim(tl_database *self, int64_t before, int64_t now);

/* rows.c */
tl_room_head *tl_room_head_get(tl_database *self, const char *room); /* made if need be */
void tl_room_head_remove(tl_database *self, tl_room_head *head);
tl_store_entry tl_entry_of_row(sqlite3_stmt *row);
bool tl_row_is_intact(sqlite3_stmt *row);
tl_bytes tl_column_bytes(sqlite3_stmt *row, int column);
