/* Converts SQL result rows to store entries, and keeps the in-memory table of room heads. */
#include "storage/sqlite/database.h"

tl_room_head *tl_room_head_ensure(tl_database *self, const char *room)
{
    tl_room_head *head = tl_name_map_get(&self->heads_by_room, room);
    if (head)
        return head;
    size_t size = strlen(room) + 1;
    head = tl_must_alloc(calloc(1, sizeof *head + size));
    memcpy(head->room, room, size);
    tl_name_map_put(&self->heads_by_room, head->room, head);
    head->index = self->heads.count;
    TL_PUSH(self->heads, head);
    return head;
}

void tl_room_head_remove(tl_database *self, tl_room_head *head)
{
    TL_REMOVE_INDEXED(self->heads, head);
    tl_name_map_remove(&self->heads_by_room, head->room);
    free(head);
}

tl_bytes tl_column_bytes(sqlite3_stmt *row, int column)
{
    const uint8_t *at = sqlite3_column_blob(row, column);
    return (tl_bytes){at, (size_t)sqlite3_column_bytes(row, column)};
}

tl_store_entry tl_entry_of_row(sqlite3_stmt *row)
{
    const char *room = (const char *)sqlite3_column_text(row, 0);
    return (tl_store_entry){
        .name = room ? room : "",
        .previous = sqlite3_column_int64(row, 1),
        .kind = (tl_store_entry_kind)sqlite3_column_int(row, 2),
        .time = sqlite3_column_int64(row, 3),
        .tick = (uint64_t)sqlite3_column_int64(row, 4),
        .seq = (uint64_t)sqlite3_column_int64(row, 5),
        .level_hash = sqlite3_column_int64(row, 6),
        .events = tl_column_bytes(row, 8),
        .body = tl_column_bytes(row, 9),
    };
}

bool tl_row_is_intact(sqlite3_stmt *row)
{
    tl_store_entry entry = tl_entry_of_row(row);
    return tl_store_entry_checksum(&entry) == sqlite3_column_int64(row, 7);
}
