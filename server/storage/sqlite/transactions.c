/* The transactions that change the database. */
#include "storage/sqlite/database.h"

enum { CHAPTERS_AT_ONCE = 64, ENTRIES_AT_ONCE = 2000 }; /* to forget, while commits wait */

static bool run(tl_database *self, tl_statement which)
{
    return tl_sql_finish(tl_sql(self, which, NULL, 0));
}

static bool add_level(tl_database *self, const tl_store_entry *level)
{
    sqlite3_stmt *add = TL_SQL(self, TL_SQL_ADD_LEVEL, level->level);
    return tl_sql_bind_bytes(add, 2, level->body) && tl_sql_finish(add);
}

static bool append(tl_database *self, tl_room_head *head, tl_store_entry entry)
{
    entry.previous = head->pending;
    head->pending = ++self->pending;
    sqlite3_stmt *add = TL_SQL(self, TL_SQL_APPEND, head->pending, entry.previous, entry.kind,
                               entry.time, (int64_t)entry.tick, (int64_t)entry.seq, entry.level,
                               tl_store_entry_checksum(&entry));
    return tl_sql_bind_text(add, 9, entry.name) && tl_sql_bind_bytes(add, 10, entry.events) &&
           tl_sql_bind_bytes(add, 11, entry.body) && tl_sql_finish(add);
}

static bool end_chapter(tl_database *self, const tl_room_head *head, int64_t time)
{
    sqlite3_stmt *end = TL_SQL(self, TL_SQL_END_CHAPTER, time, head->pending);
    return tl_sql_bind_text(end, 3, head->room) && tl_sql_finish(end);
}

/* Its chapters are only made old, for dropping them all at once would hold up other rooms. */
static bool erase(tl_database *self, tl_room_head *head)
{
    sqlite3_stmt *expire = tl_sql(self, TL_SQL_EXPIRE_CHAPTERS, NULL, 0);
    bool done = end_chapter(self, head, 0) && tl_sql_bind_text(expire, 1, head->room) &&
                tl_sql_finish(expire);
    head->pending = 0;
    return done;
}

static bool write_to_room(tl_database *self, const tl_store_entry *entry)
{
    tl_room_head *head = tl_room_head_get(self, entry->name);
    if (entry->kind != TL_ENTRY_BATCH && head->pending && !end_chapter(self, head, entry->time))
        return false;
    return append(self, head, *entry) && (entry->kind != TL_ENTRY_TOMBSTONE || erase(self, head));
}

static bool write_entry(tl_database *self, const tl_store_entry *entry)
{
    switch (entry->kind) {
    case TL_ENTRY_METADATA:
        return tl_database_put_metadata(self, entry);
    case TL_ENTRY_WEBHOOK_BACKLOG:
        return tl_database_put_backlog(self, entry);
    case TL_ENTRY_LEVEL:
        return add_level(self, entry);
    default:
        return write_to_room(self, entry);
    }
}

static void settle_heads(tl_database *self, const tl_store_entry *entries, size_t count,
                         bool committed)
{
    self->newest = self->pending = committed ? self->pending : self->newest;
    for (const tl_store_entry *entry = entries; entry < entries + count; entry++) {
        if (entry->kind > TL_ENTRY_TOMBSTONE)
            continue;
        tl_room_head *head = tl_room_head_get(self, entry->name);
        head->newest = head->pending = committed ? head->pending : head->newest;
        if (!head->newest)
            tl_room_head_remove(self, head);
    }
}

/* The log is only reused once it has been folded into the database, which on a full disk may be
 * the one way to find space. */
static void give_up_transaction(tl_database *self)
{
    if (!sqlite3_get_autocommit(self->connection))
        run(self, TL_SQL_ROLLBACK);
    sqlite3_wal_checkpoint_v2(self->connection, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
}

tl_status tl_database_write(tl_database *self, const tl_store_entry *entries, size_t count,
                            tl_error *err)
{
    bool good = run(self, TL_SQL_BEGIN);
    for (size_t i = 0; good && i < count; i++)
        good = write_entry(self, &entries[i]);
    good = good && run(self, TL_SQL_COMMIT);

    tl_status status = good ? TL_OK : tl_database_failure(self, err);
    settle_heads(self, entries, count, good);
    if (good)
        tl_data_folder_write_mark(&self->folder, self->newest);
    else
        give_up_transaction(self);
    return status;
}

/* Adds the entries that went with it to `dropped`. The newest entry stays, even if it is an
 * erasure, so that the next start knows how far the ids have come. */
static bool drop_old_chapter(tl_database *self, int64_t before, int *dropped)
{
    sqlite3_stmt *old = TL_SQL(self, TL_SQL_OLD_CHAPTER, before > 0 ? before : 0, self->newest);
    bool found = sqlite3_step(old) == SQLITE_ROW;
    int64_t ended = sqlite3_column_int64(old, 0), last = sqlite3_column_int64(old, 1);
    sqlite3_reset(old);
    if (!found || !tl_sql_finish(TL_SQL(self, TL_SQL_DROP_ENTRIES, last)))
        return false;
    *dropped += sqlite3_changes(self->connection);
    return tl_sql_finish(TL_SQL(self, TL_SQL_DROP_CHAPTER, ended, last));
}

bool tl_database_trim(tl_database *self, int64_t before, int64_t now)
{
    if (!run(self, TL_SQL_BEGIN) || !tl_database_drop_expired_metadata(self, now)) {
        give_up_transaction(self);
        return false;
    }
    bool more = true;
    int dropped = 0;
    for (int chapters = 0; more && chapters < CHAPTERS_AT_ONCE && dropped < ENTRIES_AT_ONCE;
         chapters++)
        more = drop_old_chapter(self, before, &dropped);
    if (dropped > 0)
        run(self, TL_SQL_DROP_LEVELS);
    if (run(self, TL_SQL_COMMIT))
        return more;
    give_up_transaction(self);
    return false;
}
