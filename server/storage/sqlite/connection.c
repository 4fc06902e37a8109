/* Opening the database: first to look, and only then to write. */
#include "storage/sqlite/database.h"

#include <errno.h>

#define QUOTED(number) #number
#define TEXT_OF(number) QUOTED(number)

enum { BUSY_MS = 1000 };

#define STAMP(pragma, number) "PRAGMA " pragma " = " TEXT_OF(number) ";"
#define STAMPS STAMP("application_id", TL_APPLICATION_ID) STAMP("user_version", TL_FORMAT)

static const char tables[] =
    "BEGIN;" STAMPS "CREATE TABLE entries (id INTEGER PRIMARY KEY, room TEXT NOT NULL,"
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

/* Some builds overwrite what is deleted, which would write all history twice. */
static const char writing[] = "PRAGMA journal_mode = WAL;"
                              "PRAGMA synchronous = FULL;"
                              "PRAGMA fullfsync = ON;"
                              "PRAGMA secure_delete = OFF;"
                              "PRAGMA journal_size_limit = 8388608;";

/* SQLite passes on no errno from a commit, but its files remember theirs. */
static int last_errno(sqlite3 *connection)
{
    sqlite3_file *log = NULL;
    int number = 0;
    sqlite3_file_control(connection, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log);
    if (log && log->pMethods)
        log->pMethods->xFileControl(log, SQLITE_FCNTL_LAST_ERRNO, &number);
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

/* Every byte of the path is escaped, so none can be taken for an option. */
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

/* An ordinary reader would make or rewrite the log's index file, and might fold the log into the
 * database. Since the folder is locked, SQLite can be told to keep that index in memory. */
tl_status tl_database_connect_read_only(tl_database *self, tl_error *err)
{
    bool shared = self->folder.served;
    bool has_log = tl_data_folder_file_size(&self->folder, TL_WAL_FILE) > 0;
    const char *options = shared    ? "mode=ro"
                          : has_log ? "mode=ro&vfs=unix-none"
                                    : "mode=ro&immutable=1";
    tl_status status = connect_with(self, options, err);
    if (status != TL_OK)
        return status;
    sqlite3_db_config(self->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return run(self, shared ? "BEGIN" : "PRAGMA locking_mode = EXCLUSIVE; BEGIN", err);
}

tl_status tl_database_connect_for_writing(tl_database *self, tl_error *err)
{
    tl_database_disconnect(self);
    tl_status status = connect_with(self, "mode=rwc", err);
    if (status == TL_OK && sqlite3_db_readonly(self->connection, "main"))
        status = tl_fail(err, TL_ERR_STORAGE, TL_DATABASE_FILE ": %s", strerror(EACCES));
    /* The step into WAL mode is one page, and must not leave a journal for a reader to roll back.
     */
    if (status == TL_OK && tl_data_folder_file_size(&self->folder, TL_DATABASE_FILE) <= 0)
        status = run(self, "PRAGMA journal_mode = MEMORY", err);
    if (status == TL_OK)
        status = run(self, writing, err);
    if (status == TL_OK && self->blank)
        status = run(self, tables, err);
    else if (status == TL_OK && self->format < TL_FORMAT)
        status = run(self, STAMPS, err); /* so that earlier versions refuse what is written next */
    self->blank &= status != TL_OK;
    return status;
}

void tl_database_disconnect(tl_database *self)
{
    for (size_t i = 0; i < TL_SQL_COUNT; i++) {
        sqlite3_finalize(self->statements[i]);
        self->statements[i] = NULL;
    }
    sqlite3_close(self->connection);
    self->connection = NULL;
}
