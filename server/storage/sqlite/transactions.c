/* The transactions that change the database. The table `chapters` lists the finished segments. */
#include "storage/sqlite/database.h"

enum { MAX_SEGMENTS_PER_TRIM = 64, MAX_ENTRIES_PER_TRIM = 2000 }; /* commits wait during a trim */

static bool run(tl_database *self, const char *sql)
{
    return tl_sql_run(tl_sql(self, sql, NULL, 0));
}

static bool add_level(tl_database *self, const tl_store_entry *level)
{
    sqlite3_stmt *add =
        TL_SQL(self, "INSERT OR IGNORE INTO levels (level, body) VALUES (?, ?)", level->level_hash);
    return tl_sql_bind_bytes(add, 2, level->body) && tl_sql_run(add);
}

static bool append(tl_database *self, tl_room_head *head, tl_store_entry entry)
{
    entry.previous = head->pending;
    head->pending = ++self->pending;
    sqlite3_stmt *add =
        TL_SQL(self,
               "INSERT INTO entries (id, previous, kind, time, tick, seq, level, checksum,"
               " room, events, body) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               head->pending, entry.previous, entry.kind, entry.time, (int64_t)entry.tick,
               (int64_t)entry.seq, entry.level_hash, tl_store_entry_checksum(&entry));
    return tl_sql_bind_text(add, 9, entry.name) && tl_sql_bind_bytes(add, 10, entry.events) &&
           tl_sql_bind_bytes(add, 11, entry.body) && tl_sql_run(add);
}

static bool end_segment(tl_database *self, const tl_room_head *head, int64_t time)
{
    sqlite3_stmt *end = TL_SQL(self, "INSERT INTO chapters (ended, last, room) VALUES (?, ?, ?)",
                               time, head->pending);
    return tl_sql_bind_text(end, 3, head->room) && tl_sql_run(end);
}

/* The room's segments are only marked as expired. Dropping them at once would delay other rooms. */
static bool expire_room(tl_database *self, tl_room_head *head)
{
    sqlite3_stmt *expire = tl_sql(self, "UPDATE chapters SET ended = 0 WHERE room = ?", NULL, 0);
    bool done =
        end_segment(self, head, 0) && tl_sql_bind_text(expire, 1, head->room) && tl_sql_run(expire);
    head->pending = 0;
    return done;
}

static bool write_to_room(tl_database *self, const tl_store_entry *entry)
{
    tl_room_head *head = tl_room_head_ensure(self, entry->name);
    if (entry->kind != TL_ENTRY_BATCH && head->pending && !end_segment(self, head, entry->time))
        return false;
    return append(self, head, *entry) &&
           (entry->kind != TL_ENTRY_TOMBSTONE || expire_room(self, head));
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

static void record_outcome(tl_database *self, tl_store_entry *entries, size_t count, bool committed)
{
    self->newest = self->pending = committed ? self->pending : self->newest;
    for (tl_store_entry *entry = entries; entry < entries + count; entry++) {
        entry->is_committed = committed;
        if (entry->kind > TL_ENTRY_TOMBSTONE)
            continue;
        tl_room_head *head = tl_room_head_ensure(self, entry->name);
        head->newest = head->pending = committed ? head->pending : head->newest;
        if (!head->newest)
            tl_room_head_remove(self, head);
    }
}

/* Also runs a WAL checkpoint, so that the WAL's space can be reused when the disk is full. */
static void roll_back(tl_database *self)
{
    if (!sqlite3_get_autocommit(self->connection))
        run(self, "ROLLBACK");
    sqlite3_wal_checkpoint_v2(self->connection, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
}

/* The first commit gives a copied folder a mark file, after which nothing else would show that its
 * entries came from a copy. So that commit also stores `last_copied_entry`. */
tl_status tl_database_write(tl_store *store, tl_store_entry *entries, size_t count, tl_error *err)
{
    tl_database *self = (tl_database *)store;
    uv_mutex_lock(&self->lock);
    bool ok = run(self, "BEGIN IMMEDIATE") && (!self->is_copy || tl_database_put_last_copied(self));
    for (size_t i = 0; ok && i < count; i++)
        ok = write_entry(self, &entries[i]);
    ok = ok && run(self, "COMMIT");

    tl_status status = ok ? TL_OK : tl_database_failure(self, err);
    record_outcome(self, entries, count, ok);
    self->is_copy &= !ok;
    if (ok)
        tl_data_folder_write_mark(&self->folder, self->newest);
    else
        roll_back(self);
    uv_mutex_unlock(&self->lock);
    return status;
}

/* Adds the number of dropped entries to `dropped`. The newest entry of the store stays, even if it
 * is a tombstone, so that the next start knows the highest id. */
static bool drop_old_segment(tl_database *self, int64_t before, int *dropped)
{
    sqlite3_stmt *old = TL_SQL(self,
                               "SELECT ended, last FROM chapters WHERE ended <= ? AND last < ?"
                               " ORDER BY ended, last LIMIT 1",
                               before > 0 ? before : 0, self->newest);
    bool found = sqlite3_step(old) == SQLITE_ROW;
    int64_t ended = sqlite3_column_int64(old, 0), last = sqlite3_column_int64(old, 1);
    sqlite3_reset(old);
    if (!found || !tl_sql_run(TL_SQL(self,
                                     "WITH RECURSIVE chain (id) AS (VALUES (?) UNION ALL"
                                     " SELECT previous FROM chain JOIN entries USING (id))"
                                     " DELETE FROM entries WHERE id IN chain",
                                     last)))
        return false;
    *dropped += sqlite3_changes(self->connection);
    return tl_sql_run(
        TL_SQL(self, "DELETE FROM chapters WHERE ended = ? AND last = ?", ended, last));
}

bool tl_database_trim(tl_store *store, int64_t before, int64_t now)
{
    tl_database *self = (tl_database *)store;
    uv_mutex_lock(&self->lock);
    bool ok = run(self, "BEGIN IMMEDIATE") && tl_database_drop_expired_metadata(self, now);
    bool more = ok;
    int dropped = 0;
    for (int i = 0; more && i < MAX_SEGMENTS_PER_TRIM && dropped < MAX_ENTRIES_PER_TRIM; i++)
        more = drop_old_segment(self, before, &dropped);
    if (dropped > 0)
        run(self, "DELETE FROM levels WHERE NOT EXISTS (SELECT * FROM entries"
                  " WHERE entries.level = levels.level AND kind != 0)");
    ok = ok && run(self, "COMMIT");
    if (!ok)
        roll_back(self);
    uv_mutex_unlock(&self->lock);
    return ok && more;
}
