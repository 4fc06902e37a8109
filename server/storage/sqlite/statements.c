#include "storage/sqlite/database.h"

static const char *const texts[TL_SQL_COUNT] = {
    [TL_SQL_BEGIN] = "BEGIN IMMEDIATE",
    [TL_SQL_COMMIT] = "COMMIT",
    [TL_SQL_ROLLBACK] = "ROLLBACK",

    [TL_SQL_READ_HEAD] = "SELECT " TL_HEADER_COLUMNS ", NULL, NULL FROM entries WHERE id = ?",
    [TL_SQL_READ_EVENTS] = "SELECT " TL_HEADER_COLUMNS ", events, NULL FROM entries WHERE id = ?",
    [TL_SQL_READ_ALL] = "SELECT " TL_HEADER_COLUMNS ", events, body FROM entries WHERE id = ?",
    [TL_SQL_APPEND] = "INSERT INTO entries (id, previous, kind, time, tick, seq, level, checksum,"
                      " room, events, body) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",

    [TL_SQL_END_CHAPTER] = "INSERT INTO chapters (ended, last, room) VALUES (?, ?, ?)",
    [TL_SQL_EXPIRE_CHAPTERS] = "UPDATE chapters SET ended = 0 WHERE room = ?",
    [TL_SQL_OLD_CHAPTER] = "SELECT ended, last FROM chapters WHERE ended <= ? AND last < ?"
                           " ORDER BY ended, last LIMIT 1",
    [TL_SQL_DROP_ENTRIES] = "WITH RECURSIVE chain (id) AS (VALUES (?) UNION ALL"
                            " SELECT previous FROM chain JOIN entries USING (id))"
                            " DELETE FROM entries WHERE id IN chain",
    [TL_SQL_DROP_CHAPTER] = "DELETE FROM chapters WHERE ended = ? AND last = ?",

    [TL_SQL_LEVEL] = "SELECT body FROM levels WHERE level = ?",
    [TL_SQL_ADD_LEVEL] = "INSERT OR IGNORE INTO levels (level, body) VALUES (?, ?)",
    [TL_SQL_DROP_LEVELS] = "DELETE FROM levels WHERE NOT EXISTS (SELECT * FROM entries"
                           " WHERE entries.level = levels.level AND kind != 0)",

    [TL_SQL_NOTES] = "SELECT " TL_METADATA_COLUMNS " FROM notes WHERE name GLOB ? || '*'",
    [TL_SQL_PUT_NOTE] = "REPLACE INTO notes (expires, checksum, name, body) VALUES (?, ?, ?, ?)",
    [TL_SQL_EXPIRY_OF_REPLACED_NOTE] = "SELECT expires FROM notes WHERE expires > 0"
                                       " AND expires < ? AND name = ?",
    [TL_SQL_EXPIRIES_OF_OLD_NOTES] = "SELECT expires FROM notes WHERE expires > 0 AND expires < ?",
    [TL_SQL_DROP_NOTES] = "DELETE FROM notes WHERE expires < ?",
};

sqlite3_stmt *tl_sql(tl_database *self, tl_statement which, const int64_t *numbers, size_t count)
{
    sqlite3_stmt **slot = &self->statements[which];
    if (!*slot)
        sqlite3_prepare_v3(self->connection, texts[which], -1, SQLITE_PREPARE_PERSISTENT, slot,
                           NULL);
    for (size_t i = 0; i < count; i++)
        sqlite3_bind_int64(*slot, (int)i + 1, numbers[i]);
    return *slot;
}

bool tl_sql_bind_text(sqlite3_stmt *statement, int index, const char *text)
{
    return sqlite3_bind_text(statement, index, text, -1, SQLITE_STATIC) == SQLITE_OK;
}

bool tl_sql_bind_bytes(sqlite3_stmt *statement, int index, tl_bytes bytes)
{
    const void *at = bytes.size > 0 ? (const void *)bytes.at : "";
    return sqlite3_bind_blob64(statement, index, at, bytes.size, SQLITE_STATIC) == SQLITE_OK;
}

bool tl_sql_finish(sqlite3_stmt *statement)
{
    bool done = sqlite3_step(statement) == SQLITE_DONE;
    sqlite3_reset(statement);
    return done;
}
