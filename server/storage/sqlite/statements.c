/* Prepares, caches, binds and runs SQL statements. */
#include "storage/sqlite/database.h"

sqlite3_stmt *tl_sql(tl_database *self, const char *sql, const int64_t *numbers, size_t count)
{
    size_t index = 0;
    while (index < self->statements.count && self->statements.items[index].sql != sql)
        index++;
    if (index == self->statements.count)
        TL_PUSH(self->statements, (tl_cached_statement){.sql = sql});
    sqlite3_stmt **statement = &self->statements.items[index].statement;
    if (!*statement)
        sqlite3_prepare_v3(self->connection, sql, -1, SQLITE_PREPARE_PERSISTENT, statement, NULL);
    for (size_t i = 0; i < count; i++)
        sqlite3_bind_int64(*statement, (int)i + 1, numbers[i]);
    return *statement;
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

bool tl_sql_run(sqlite3_stmt *statement)
{
    bool done = sqlite3_step(statement) == SQLITE_DONE;
    sqlite3_reset(statement);
    return done;
}
