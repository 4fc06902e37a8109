/* The store's methods, on one SQLite database. */
#include "storage/sqlite/database.h"

#include "common/loop.h"

static tl_database *enter(tl_store *store)
{
    tl_database *self = (tl_database *)store;
    uv_mutex_lock(&self->lock);
    return self;
}

static tl_status leave(tl_database *self, tl_status status)
{
    uv_mutex_unlock(&self->lock);
    return status;
}

static tl_status end_query(tl_database *self, sqlite3_stmt *row, int code, tl_error *err)
{
    bool good = code == SQLITE_ROW || code == SQLITE_DONE;
    tl_status status = good ? TL_OK : tl_database_failure(self, err);
    sqlite3_reset(row);
    return leave(self, status);
}

static tl_store_entry_id newest(tl_store *store, const char *room)
{
    tl_database *self = enter(store);
    const tl_room_head *head = room ? tl_name_map_get(&self->heads_by_room, room) : NULL;
    tl_store_entry_id id = head ? head->newest : room ? 0 : self->newest;
    leave(self, TL_OK);
    return id;
}

static void each_room(tl_store *store, tl_room_visitor *visit, void *context)
{
    tl_database *self = enter(store);
    for (size_t i = 0; i < self->heads.count; i++)
        visit(context, self->heads.items[i]->room);
    leave(self, TL_OK);
}

static tl_status each_metadata(tl_store *store, const char *prefix, tl_store_entry_visitor *visit,
                               void *context, tl_error *err)
{
    tl_database *self = enter(store);
    if (self->blank)
        return leave(self, TL_OK);
    sqlite3_stmt *row = tl_sql(self, TL_SQL_NOTES, NULL, 0);
    sqlite3_bind_text(row, 1, prefix, -1, SQLITE_STATIC);
    int code;
    while ((code = sqlite3_step(row)) == SQLITE_ROW) {
        tl_store_entry note = tl_entry_of_row(row);
        visit(context, &note);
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
    tl_database *self = enter(store);
    sqlite3_stmt *row = TL_SQL(self, (tl_statement)(TL_SQL_READ_HEAD + depth), id);
    int code = sqlite3_step(row);
    *out = (tl_store_entry){0};
    if (code != SQLITE_ROW)
        return end_query(self, row, code, err);

    /* The folder's check may have been long ago. */
    bool intact = depth != TL_READ_ALL || tl_row_is_intact(row);
    *out = tl_entry_of_row(row);
    tl_store_entry_copy_into(out, memory);
    end_query(self, row, code, err);
    return intact ? TL_OK : tl_fail(err, TL_ERR_STORAGE, "it does not match its checksum");
}

static tl_status read_level(tl_store *store, int64_t level, tl_buffer *out, tl_error *err)
{
    tl_database *self = enter(store);
    sqlite3_stmt *row = TL_SQL(self, TL_SQL_LEVEL, level);
    int code = sqlite3_step(row);
    tl_bytes body = code == SQLITE_ROW ? tl_column_bytes(row, 0) : (tl_bytes){0};
    tl_buffer_clear(out);
    tl_buffer_append(out, body.at, body.size);
    return end_query(self, row, code, err);
}

static tl_status begin_writing(tl_store *store, tl_error *err)
{
    tl_database *self = enter(store);
    return leave(self, tl_database_connect_for_writing(self, err));
}

static tl_status write_entries(tl_store *store, const tl_store_entry *entries, size_t count,
                               tl_error *err)
{
    tl_database *self = enter(store);
    return leave(self, tl_database_write(self, entries, count, err));
}

static bool forget(tl_store *store, int64_t before, int64_t now)
{
    tl_database *self = enter(store);
    bool more = tl_database_trim(self, before, now);
    leave(self, TL_OK);
    return more;
}

static void close_store(tl_store *store)
{
    tl_database *self = (tl_database *)store;
    tl_database_disconnect(self);
    tl_data_folder_close(&self->folder);
    for (size_t i = 0; i < self->heads.count; i++)
        free(self->heads.items[i]);
    free(self->heads.items);
    tl_name_map_release(&self->heads_by_room);
    uv_mutex_destroy(&self->lock);
    free(self);
}

tl_status tl_sqlite_store_open(const char *folder, tl_store_mode use, tl_store **out, tl_error *err)
{
    static const tl_store_methods methods = {
        .newest = newest,
        .each_room = each_room,
        .each_metadata = each_metadata,
        .each_backlog = each_backlog,
        .read = read_entry,
        .read_level = read_level,
        .begin_writing = begin_writing,
        .write = write_entries,
        .trim = forget,
        .close = close_store,
    };
    tl_database *self = TL_NEW(tl_database, 1);
    self->store = (tl_store){&methods, .medium = "the disk",
                             .clock = tl_journal_clock_starting_at(tl_wall_time_ms()),
                             .max_backlog_part_bytes = SIZE_MAX};
    tl_uv_require(uv_mutex_init(&self->lock), "make a lock");

    tl_status status = tl_data_folder_open(&self->folder, folder, use, err);
    if (status == TL_OK)
        status = tl_database_check(self, err);
    if (status == TL_OK && use != TL_STORE_EXCLUSIVE && self->blank)
        status = tl_fail(err, TL_ERR_STORAGE, "no server has stored anything in it");
    if (status != TL_OK)
        close_store(&self->store);
    *out = status == TL_OK ? &self->store : NULL;
    return status;
}
