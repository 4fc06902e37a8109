/* Opens and closes the SQLite store, and implements its methods that read. */
#include "storage/sqlite/database.h"

#include "common/thread.h"

static tl_database *lock_database(tl_store *store)
{
    tl_database *self = (tl_database *)store;
    uv_mutex_lock(&self->lock);
    return self;
}

static tl_status unlock_database(tl_database *self, tl_status status)
{
    uv_mutex_unlock(&self->lock);
    return status;
}

/* Resets the statement and releases the lock. `code` is the result of the last sqlite3_step. */
static tl_status end_query(tl_database *self, sqlite3_stmt *row, int code, tl_error *err)
{
    bool ok = code == SQLITE_ROW || code == SQLITE_DONE;
    tl_status status = ok ? TL_OK : tl_database_failure(self, err);
    sqlite3_reset(row);
    return unlock_database(self, status);
}

static tl_store_entry_id newest(tl_store *store, const char *room)
{
    tl_database *self = lock_database(store);
    const tl_room_head *head = tl_name_map_get(&self->heads_by_room, room);
    tl_store_entry_id id = head ? head->newest : 0;
    unlock_database(self, TL_OK);
    return id;
}

static void list_rooms(tl_store *store, tl_strings *out)
{
    tl_database *self = lock_database(store);
    TL_EACH (head, self->heads)
        tl_strings_add(out, (*head)->room);
    unlock_database(self, TL_OK);
}

static tl_status each_metadata(tl_store *store, const char *prefix, tl_store_entry_visitor *visit,
                               void *context, tl_error *err)
{
    tl_database *self = lock_database(store);
    if (self->is_blank)
        return unlock_database(self, TL_OK);
    sqlite3_stmt *row = tl_sql(self, TL_SELECT_METADATA, NULL, 0);
    sqlite3_bind_text(row, 1, prefix, -1, SQLITE_STATIC);
    int code;
    while ((code = sqlite3_step(row)) == SQLITE_ROW) {
        tl_store_entry entry = tl_entry_of_row(row);
        visit(context, &entry);
    }
    return end_query(self, row, code, err);
}

static tl_status each_backlog(tl_store *store, const char *room, tl_store_entry_visitor *visit,
                              void *context, tl_error *err)
{
    (void)room;
    return each_metadata(store, TL_WEBHOOK_BACKLOG_KEY, visit, context, err);
}

static tl_status read_entry(tl_store *store, tl_store_entry_id id, tl_read_depth depth,
                            tl_buffer *memory, tl_store_entry *out, tl_error *err)
{
    static const char *const queries[] = {
        [TL_READ_HEADER] = "SELECT " TL_HEADER_COLUMNS ", NULL, NULL FROM entries WHERE id = ?",
        [TL_READ_EVENTS] = "SELECT " TL_HEADER_COLUMNS ", events, NULL FROM entries WHERE id = ?",
        [TL_READ_ALL] = "SELECT " TL_HEADER_COLUMNS ", events, body FROM entries WHERE id = ?",
    };
    tl_database *self = lock_database(store);
    sqlite3_stmt *row = TL_SQL(self, queries[depth], id);
    int code = sqlite3_step(row);
    *out = (tl_store_entry){0};
    if (code != SQLITE_ROW)
        return end_query(self, row, code, err);

    /* The row may have been damaged since the check at startup. */
    bool intact = depth != TL_READ_ALL || tl_row_is_intact(row);
    *out = tl_entry_of_row(row);
    tl_store_entry_copy_into(out, memory);
    end_query(self, row, code, err);
    return intact ? TL_OK : tl_fail(err, TL_ERR_STORAGE, "it does not match its checksum");
}

static tl_status read_level(tl_store *store, int64_t level, tl_buffer *out, tl_error *err)
{
    tl_database *self = lock_database(store);
    sqlite3_stmt *row = TL_SQL(self, "SELECT body FROM levels WHERE level = ?", level);
    int code = sqlite3_step(row);
    tl_bytes body = code == SQLITE_ROW ? tl_column_bytes(row, 0) : (tl_bytes){0};
    tl_buffer_clear(out);
    tl_buffer_append(out, body.at, body.size);
    return end_query(self, row, code, err);
}

static tl_status begin_writing(tl_store *store, tl_error *err)
{
    tl_database *self = lock_database(store);
    if (self->is_copy)
        store->last_copied_entry = self->newest;
    return unlock_database(self, tl_database_connect_for_writing(self, err));
}

static void close_store(tl_store *store)
{
    tl_database *self = (tl_database *)store;
    tl_database_disconnect(self);
    tl_data_folder_close(&self->folder);
    for (size_t i = 0; i < self->heads.count; i++)
        free(self->heads.items[i]);
    free(self->heads.items);
    free(self->statements.items);
    tl_name_map_release(&self->heads_by_room);
    uv_mutex_destroy(&self->lock);
    free(self);
}

tl_status tl_sqlite_store_open(const char *path, tl_store_mode mode, tl_store **out, tl_error *err)
{
    static const tl_store_methods methods = {
        .newest = newest,
        .list_rooms = list_rooms,
        .each_metadata = each_metadata,
        .each_backlog = each_backlog,
        .read = read_entry,
        .read_level = read_level,
        .begin_writing = begin_writing,
        .write = tl_database_write,
        .trim = tl_database_trim,
        .close = close_store,
    };
    tl_database *self = TL_NEW(tl_database, 1);
    self->store = (tl_store){&methods, .medium = "the disk",
                             .clock = tl_journal_clock_starting_at(tl_wall_time_ms()),
                             .max_backlog_part_bytes = SIZE_MAX};
    tl_mutex_init(&self->lock);

    tl_status status = tl_data_folder_open(&self->folder, path, mode, err);
    if (status == TL_OK)
        status = tl_database_check_and_load(self, err);
    if (status == TL_OK && mode != TL_STORE_EXCLUSIVE && self->is_blank)
        status = tl_fail(err, TL_ERR_STORAGE, "no server has stored anything in it");
    if (status != TL_OK)
        close_store(&self->store);
    *out = status == TL_OK ? &self->store : NULL;
    return status;
}
