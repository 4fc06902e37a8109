/* Opens the database, first read-only to verify it and only then for writing. */
#include "storage/sqlite/database.h"

#include <errno.h>

#define QUOTED(number) #number
#define TEXT_OF(number) QUOTED(number)

enum { BUSY_MS = 1000 };

#define SET_PRAGMA(pragma, number) "PRAGMA " pragma " = " TEXT_OF(number) ";"
#define VERSION_PRAGMAS                                                                            \
    SET_PRAGMA("application_id", TL_APPLICATION_ID) SET_PRAGMA("user_version", TL_FOLDER_FORMAT)

/* The table `chapters` lists the finished segments, and `notes` holds the metadata. */
static const char schema[] =
    "BEGIN;" VERSION_PRAGMAS "CREATE TABLE entries (id INTEGER PRIMARY KEY, room TEXT NOT NULL,"
    " previous INTEGER NOT NULL, kind INTEGER NOT NULL, time INTEGER NOT NULL,"
    " tick INTEGER NOT NULL, seq INTEGER NOT NULL, level INTEGER NOT NULL,"
    " checksum INTEGER NOT NULL, events BLOB NOT NULL, body BLOB NOT NULL);"
    "CREATE INDEX checkpoints ON entries (level) WHERE kind != 0;"
    "CREATE TABLE chapters (ended INTEGER NOT NULL, last INTEGER NOT NULL, room TEXT NOT NULL,"
    " PRIMARY KEY (ended, last)) WITHOUT ROWID;"
    "CREATE TABLE levels (level INTEGER PRIMARY KEY, body BLOB NOT NULL);"
    "CREATE TABLE notes (name TEXT PRIMARY KEY, expires INTEGER NOT NULL,"
    " checksum INTEGER NOT NULL, body BLOB NOT NULL) WITHOUT ROWID;"
    "CREATE INDEX expiry ON notes (expires);"
    "COMMIT;";

/* Some SQLite builds overwrite deleted data by default, which would write all history twice. */
static const char write_pragmas[] = "PRAGMA journal_mode = WAL;"
                                    "PRAGMA synchronous = FULL;"
                                    "PRAGMA fullfsync = ON;"
                                    "PRAGMA secure_delete = OFF;"
                                    "PRAGMA journal_size_limit = 8388608;";

/* SQLite reports no errno for a failed commit, but the WAL file's handle remembers it. */
static int last_errno(sqlite3 *connection)
{
    sqlite3_file *wal = NULL;
    int number = 0;
    sqlite3_file_control(connection, "main", SQLITE_FCNTL_JOURNAL_POINTER, &wal);
    if (wal && wal->pMethods)
        wal->pMethods->xFileControl(wal, SQLITE_FCNTL_LAST_ERRNO, &number);
    return number ? number : sqlite3_system_errno(connection);
}

tl_status tl_database_failure(tl_database *self, tl_error *err)
{
    int code = sqlite3_errcode(self->connection) & 0xff;
    const char *cause = sqlite3_errmsg(self->connection);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        return tl_fail(err, TL_ERR_STORAGE, TL_DAMAGED "%s", tl_quote(cause).text);
    int system = code == SQLITE_IOERR      ? last_errno(self->connection)
                 : code == SQLITE_CANTOPEN ? sqlite3_system_errno(self->connection)
                                           : 0;
    if (system != 0)
        return tl_fail(err, TL_ERR_STORAGE, TL_DATABASE_FILE ": %s (%s)", cause, strerror(system));
    return tl_fail(err, TL_ERR_STORAGE, TL_DATABASE_FILE ": %s", cause);
}

static tl_status run(tl_database *self, const char *sql, tl_error *err)
{
    bool done = sqlite3_exec(self->connection, sql, NULL, NULL, NULL) == SQLITE_OK;
    return done ? TL_OK : tl_database_failure(self, err);
}

/* Every byte of the path is escaped, so that none can be read as a URI option. */
static tl_status connect_with(tl_database *self, const char *options, tl_error *err)
{
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendall(text, "file:");
    for (const char *at = self->folder.path; *at; at++)
        sqlite3_str_appendf(text, "%%%02X", (unsigned)(uint8_t)*at);
    sqlite3_str_appendf(text, "/" TL_DATABASE_FILE "?%s", options);
    char *uri = tl_must_alloc(sqlite3_str_finish(text));
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    int code = sqlite3_open_v2(uri, &self->connection, flags, NULL);
    sqlite3_free(uri);
    if (code != SQLITE_OK)
        return tl_database_failure(self, err);
    sqlite3_busy_timeout(self->connection, BUSY_MS);
    return run(self, "PRAGMA trusted_schema = OFF", err);
}

/* An ordinary reader would create or rewrite the WAL index file, and might checkpoint the WAL into
 * the database. While the folder is locked, SQLite can be told to keep that index in memory. */
tl_status tl_database_connect_read_only(tl_database *self, tl_error *err)
{
    bool is_served = self->folder.is_served;
    bool has_wal = tl_data_folder_file_size(&self->folder, TL_WAL_FILE) > 0;
    const char *options = is_served ? "mode=ro"
                          : has_wal ? "mode=ro&vfs=unix-none"
                                    : "mode=ro&immutable=1";
    tl_status status = connect_with(self, options, err);
    if (status != TL_OK)
        return status;
    sqlite3_db_config(self->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return run(self, is_served ? "BEGIN" : "PRAGMA locking_mode = EXCLUSIVE; BEGIN", err);
}

tl_status tl_database_connect_for_writing(tl_database *self, tl_error *err)
{
    tl_database_disconnect(self);
    tl_status status = connect_with(self, "mode=rwc", err);
    if (status == TL_OK && sqlite3_db_readonly(self->connection, "main"))
        status = tl_fail(err, TL_ERR_STORAGE, TL_DATABASE_FILE ": %s", strerror(EACCES));
    /* Switching to WAL mode writes one page, and must not leave a rollback journal for a reader. */
    if (status == TL_OK && tl_data_folder_file_size(&self->folder, TL_DATABASE_FILE) <= 0)
        status = run(self, "PRAGMA journal_mode = MEMORY", err);
    if (status == TL_OK)
        status = run(self, write_pragmas, err);
    if (status == TL_OK && self->is_blank)
        status = run(self, schema, err);
    else if (status == TL_OK && self->format < TL_FOLDER_FORMAT)
        status = run(self, VERSION_PRAGMAS, err); /* so that older versions refuse the new data */
    self->is_blank &= status != TL_OK;
    return status;
}

void tl_database_disconnect(tl_database *self)
{
    while (self->statements.count > 0)
        sqlite3_finalize(self->statements.items[--self->statements.count].statement);
    sqlite3_close(self->connection);
    self->connection = NULL;
}
