/* Writing the table of notes. */
#include "storage/sqlite/database.h"

#include "storage/record_codec.h"
#include <inttypes.h>
#include <stdio.h>

static bool replace(tl_database *self, const tl_store_entry *note)
{
    sqlite3_stmt *put = TL_SQL(self, TL_SQL_PUT_NOTE, note->time, tl_store_entry_checksum(note));
    return tl_sql_bind_text(put, 3, note->name) && tl_sql_bind_bytes(put, 4, note->body) &&
           tl_sql_finish(put);
}

static bool read_expired(tl_database *self, tl_expiry_ranges *out)
{
    sqlite3_stmt *row = tl_sql(self, TL_SQL_NOTES, NULL, 0);
    tl_sql_bind_text(row, 1, TL_EXPIRED_RANGES_KEY);
    int code = sqlite3_step(row);
    if (code == SQLITE_ROW)
        tl_record_read_expiries(&(tl_record_reader){.rest = tl_entry_of_row(row).body}, out);
    sqlite3_reset(row);
    return code == SQLITE_ROW || code == SQLITE_DONE;
}

/* Adds the times that the query finds to TL_EXPIRED_RANGES_KEY. */
static bool note_expiries(tl_database *self, sqlite3_stmt *times)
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

    tl_buffer body = {.allocator = tl_aborting_allocator};
    tl_record_write_expiries(&body, &expired);
    bool done = replace(self, &(tl_store_entry){TL_ENTRY_METADATA, TL_EXPIRED_RANGES_KEY,
                                                TL_NEVER_EXPIRES, .body = tl_bytes_of(&body)});
    tl_buffer_release(&body);
    return done;
}

bool tl_database_put_metadata(tl_database *self, const tl_store_entry *note)
{
    sqlite3_stmt *old = TL_SQL(self, TL_SQL_EXPIRY_OF_REPLACED_NOTE, note->time);
    return tl_sql_bind_text(old, 2, note->name) && note_expiries(self, old) && replace(self, note);
}

bool tl_database_put_backlog(tl_database *self, const tl_store_entry *part)
{
    char name[64];
    snprintf(name, sizeof name, TL_WEBHOOK_BACKLOG_KEY "%s %" PRIu64, part->incarnation, part->seq);
    return replace(self, &(tl_store_entry){TL_ENTRY_METADATA, name,
                                           part->body.size > 0 ? TL_NEVER_EXPIRES : 0,
                                           .body = part->body});
}

bool tl_database_drop_expired_metadata(tl_database *self, int64_t now)
{
    return note_expiries(self, TL_SQL(self, TL_SQL_EXPIRIES_OF_OLD_NOTES, now)) &&
           tl_sql_finish(TL_SQL(self, TL_SQL_DROP_NOTES, now));
}
