/* Verifies at startup that a database is Tripline's, has a known format, and is undamaged. */
#include "storage/sqlite/database.h"

#include <inttypes.h>

typedef tl_status row_check(tl_database *self, sqlite3_stmt *row, tl_error *err);

static tl_status check_rows(tl_database *self, const char *query, row_check *check, tl_error *err)
{
    sqlite3_stmt *row = NULL;
    tl_status status = TL_OK;
    int code = sqlite3_prepare_v2(self->connection, query, -1, &row, NULL);
    if (code == SQLITE_OK)
        while (status == TL_OK && (code = sqlite3_step(row)) == SQLITE_ROW)
            status = check(self, row, err);
    if (status == TL_OK && code != SQLITE_DONE)
        status = tl_database_failure(self, err);
    sqlite3_finalize(row);
    return status;
}

static tl_status check_and_load_format(tl_database *self, sqlite3_stmt *row, tl_error *err)
{
    int application = sqlite3_column_int(row, 0), format = sqlite3_column_int(row, 1);
    self->format = format;
    self->is_blank = application == 0 && format == 0 && sqlite3_column_int(row, 2) == 0;
    if (self->is_blank)
        return TL_OK;
    if (application != TL_APPLICATION_ID || format < 1)
        return tl_fail(err, TL_ERR_STORAGE, TL_DATABASE_FILE " was not made by Tripline");
    if (format > TL_FOLDER_FORMAT)
        return tl_fail(err, TL_ERR_STORAGE,
                       "it is from a newer version of Tripline: it has format %d, and " TL_VERSION
                       " reads up to format %d",
                       format, TL_FOLDER_FORMAT);
    return TL_OK;
}

static tl_status check_pages(tl_database *self, sqlite3_stmt *row, tl_error *err)
{
    (void)self;
    const char *result = (const char *)sqlite3_column_text(row, 0);
    if (!result || strcmp(result, "ok") == 0)
        return TL_OK;
    const char *last_line = strrchr(result, '\n');
    return tl_fail(err, TL_ERR_STORAGE, TL_DAMAGED "%s",
                   tl_quote(last_line ? last_line + 1 : result).text);
}

static tl_status check_and_index(tl_database *self, sqlite3_stmt *row, tl_error *err)
{
    tl_store_entry entry = tl_entry_of_row(row);
    tl_store_entry_id id = sqlite3_column_int64(row, sqlite3_column_count(row) - 1);
    if (!tl_row_is_intact(row) || id <= entry.previous || id <= self->newest)
        return tl_fail(err, TL_ERR_STORAGE,
                       TL_DAMAGED "entry %" PRId64 " does not match its checksum", id);
    tl_room_head *head = tl_room_head_ensure(self, entry.name);
    if (head->newest ? entry.previous != head->newest : entry.kind == TL_ENTRY_BATCH)
        return tl_fail(err, TL_ERR_STORAGE, TL_DAMAGED "entry %" PRId64 ", of room %s, is missing",
                       entry.previous, tl_quote(entry.name).text);
    self->newest = self->pending = head->newest = head->pending = id;
    self->store.clock = tl_journal_clock_starting_at(entry.time);
    if (entry.kind == TL_ENTRY_TOMBSTONE)
        tl_room_head_remove(self, head);
    else if (entry.kind != TL_ENTRY_BATCH)
        head->checkpoint = id;
    return TL_OK;
}

/* A finished segment that ended at the wrong entry would let a trim drop a room's current state. */
static tl_status check_segment(tl_database *self, sqlite3_stmt *row, tl_error *err)
{
    tl_store_entry_id last = sqlite3_column_int64(row, 0);
    const char *room = (const char *)sqlite3_column_text(row, 1);
    const tl_room_head *head = room ? tl_name_map_get(&self->heads_by_room, room) : NULL;
    if (last <= self->newest && (!head || last < head->checkpoint))
        return TL_OK;
    return tl_fail(err, TL_ERR_STORAGE, TL_DAMAGED "no checkpoint follows entry %" PRId64, last);
}

static tl_status check_level(tl_database *self, sqlite3_stmt *row, tl_error *err)
{
    (void)self;
    tl_store_entry level = {.kind = TL_ENTRY_LEVEL, .body = tl_column_bytes(row, 1)};
    if (tl_store_entry_checksum(&level) == sqlite3_column_int64(row, 0))
        return TL_OK;
    return tl_fail(err, TL_ERR_STORAGE, TL_DAMAGED "a stored world file is missing or spoilt");
}

static tl_status check_and_load_metadata(tl_database *self, sqlite3_stmt *row, tl_error *err)
{
    if (!tl_row_is_intact(row))
        return tl_fail(err, TL_ERR_STORAGE,
                       TL_DAMAGED "a metadata entry does not match its checksum");
    tl_store_entry entry = tl_entry_of_row(row);
    if (strcmp(entry.name, TL_LAST_COPIED_KEY) == 0)
        self->store.last_copied_entry = tl_last_copied_decode(&entry);
    return TL_OK;
}

static tl_status check_contents(tl_database *self, tl_error *err)
{
    static const struct {
        const char *query;
        row_check *check;
    } checks[] = {
        {"SELECT * FROM pragma_application_id, pragma_user_version,"
         " (SELECT count(*) FROM sqlite_master)",
         check_and_load_format},
        {"PRAGMA integrity_check(1)", check_pages},
        {"SELECT " TL_HEADER_COLUMNS ", events, body, id FROM entries ORDER BY id",
         check_and_index},
        {"SELECT last, entries.room FROM chapters LEFT JOIN entries ON id = last", check_segment},
        {"SELECT level, body FROM (SELECT DISTINCT level FROM entries WHERE kind != 0 AND level"
         " UNION SELECT level FROM levels) LEFT JOIN levels USING (level)",
         check_level},
        {"SELECT " TL_METADATA_COLUMNS " FROM notes", check_and_load_metadata},
    };
    self->is_blank = false;
    tl_status status = tl_database_connect_read_only(self, err);
    for (size_t i = 0; i < TL_COUNT(checks) && status == TL_OK && !self->is_blank; i++)
        status = check_rows(self, checks[i].query, checks[i].check, err);
    return status;
}

tl_status tl_database_check_and_load(tl_database *self, tl_error *err)
{
    tl_store_entry_id mark = tl_data_folder_read_mark(&self->folder);
    self->is_blank = true;
    if (tl_data_folder_file_size(&self->folder, TL_DATABASE_FILE) > 0) {
        if (check_contents(self, err) != TL_OK)
            return TL_ERR_STORAGE;
    } else if (mark > 0 || tl_data_folder_file_size(&self->folder, TL_WAL_FILE) > 0) {
        return tl_fail(err, TL_ERR_STORAGE,
                       "it is damaged: " TL_DATABASE_FILE " is missing or empty");
    }
    if (mark > self->newest)
        return tl_fail(err, TL_ERR_STORAGE,
                       "it is damaged: entries up to %" PRId64
                       " were stored, but they end at %" PRId64 ". " TL_WAL_FILE
                       " is missing or spoilt, or " TL_DATABASE_FILE
                       " is an old copy. To go on without the rest, remove " TL_MARK_FILE,
                       mark, self->newest);
    self->is_copy = self->newest > 0 && tl_data_folder_file_size(&self->folder, TL_MARK_FILE) < 0;
    return TL_OK;
}
