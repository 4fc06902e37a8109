/* Writes and expires metadata entries. */
#include "storage/sqlite/database.h"

#include <inttypes.h>
#include <stdio.h>

static bool replace(tl_database *self, tl_store_entry entry)
{
    sqlite3_stmt *put =
        TL_SQL(self, "REPLACE INTO notes (expires, checksum, name, body) VALUES (?, ?, ?, ?)",
               entry.time, tl_store_entry_checksum(&entry));
    return tl_sql_bind_text(put, 3, entry.name) && tl_sql_bind_bytes(put, 4, entry.body) &&
           tl_sql_run(put);
}

static bool read_expired(tl_database *self, tl_expiry_ranges *out)
{
    sqlite3_stmt *row = tl_sql(self, TL_SELECT_METADATA, NULL, 0);
    tl_sql_bind_text(row, 1, TL_EXPIRED_RANGES_KEY);
    int code = sqlite3_step(row);
    if (code == SQLITE_ROW)
        tl_expired_ranges_decode(out, tl_entry_of_row(row).body);
    sqlite3_reset(row);
    return code == SQLITE_ROW || code == SQLITE_DONE;
}

/* Records, under TL_EXPIRED_RANGES_KEY, the expiry times of entries that are about to be dropped.
 * If the clock is later set back, those ranges keep a forgotten token from being used again. */
static bool record_expiries(tl_database *self, sqlite3_stmt *times)
{
    tl_expiry_ranges expired = {0};
    int code;
    while ((code = sqlite3_step(times)) == SQLITE_ROW) {
        double time = sqlite3_column_double(times, 0) / 1000;
        tl_expiry_ranges_add(&expired, (tl_time_range){time, time});
    }
    sqlite3_reset(times);
    if (code != SQLITE_DONE || expired.count == 0)
        return code == SQLITE_DONE;
    if (!read_expired(self, &expired))
        return false;

    tl_buffer memory = {.allocator = tl_aborting_allocator};
    bool done = replace(self, tl_expired_ranges_encode(&memory, &expired));
    tl_buffer_release(&memory);
    return done;
}

bool tl_database_put_last_copied(tl_database *self)
{
    tl_buffer memory = {.allocator = tl_aborting_allocator};
    bool done = replace(self, tl_last_copied_encode(&memory, self->store.last_copied_entry));
    tl_buffer_release(&memory);
    return done;
}

bool tl_database_put_metadata(tl_database *self, const tl_store_entry *entry)
{
    sqlite3_stmt *old = TL_SQL(self,
                               "SELECT expires FROM notes WHERE expires > 0"
                               " AND expires < ? AND name = ?",
                               entry->time);
    return tl_sql_bind_text(old, 2, entry->name) && record_expiries(self, old) &&
           replace(self, *entry);
}

bool tl_database_put_backlog(tl_database *self, const tl_store_entry *part)
{
    char name[64];
    snprintf(name, sizeof name, TL_WEBHOOK_BACKLOG_KEY "%s %" PRIu64, part->incarnation, part->seq);
    int64_t expires = part->body.size > 0 ? TL_NEVER_EXPIRES : 0;
    return replace(self, (tl_store_entry){TL_ENTRY_METADATA, name, expires, .body = part->body});
}

bool tl_database_drop_expired_metadata(tl_database *self, int64_t now)
{
    return record_expiries(
               self,
               TL_SQL(self, "SELECT expires FROM notes WHERE expires > 0 AND expires < ?", now)) &&
           tl_sql_run(TL_SQL(self, "DELETE FROM notes WHERE expires < ?", now));
}
