#include "webhook/backlog.h"

/* A stored part is a MessagePack list of these fields. A gap has empty EVENTS. */
enum { ROOM, INCARNATION, ORDER, AFTER, THROUGH, COUNT, EVENTS, FIELD_COUNT };

/* An empty body removes the stored part. */
static void submit_part(const tl_webhook_cursors *cursors, const char *room,
                        const tl_webhook_range *range, tl_bytes body)
{
    tl_store_entry entry = {TL_ENTRY_WEBHOOK_BACKLOG, room, .seq = range->through, .body = body};
    tl_incarnation_copy(entry.incarnation, range->incarnation);
    tl_journal_writer_submit(cursors->storage->writer, &entry, 1);
}

/* A part that is too large for the store is stored as a gap. */
static void write_part(const tl_webhook_cursors *cursors, const char *room,
                       const tl_webhook_backlog_part *part, tl_bytes events)
{
    const tl_webhook_range *range = &part->range;
    tl_value fields[FIELD_COUNT] = {tl_text(room),
                                    tl_text(range->incarnation),
                                    tl_int((int64_t)part->order),
                                    tl_int((int64_t)range->after),
                                    tl_int((int64_t)range->through),
                                    tl_int(range->count),
                                    {TL_BYTES, (uint32_t)events.size, .bytes = events.at}};
    tl_buffer body = {.allocator = tl_aborting_allocator};
    tl_msgpack_write(&body, &(tl_value){TL_LIST, FIELD_COUNT, .items = fields});
    if (events.size > 0 && body.size > cursors->storage->store->max_backlog_part_bytes)
        write_part(cursors, room, part, (tl_bytes){0});
    else
        submit_part(cursors, room, range, tl_bytes_of(&body));
    tl_buffer_release(&body);
}

tl_loaded_part tl_webhook_backlog_decode(tl_bytes body)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_value list;
    bool is_valid = tl_msgpack_read(arena, body.at, body.size, &list, NULL) == TL_OK &&
                    list.kind == TL_LIST && list.size == FIELD_COUNT;
    for (int i = 0; is_valid && i < FIELD_COUNT; i++)
        is_valid = list.items[i].kind == (i < ORDER ? TL_TEXT : i < EVENTS ? TL_INT : TL_BYTES);
    tl_loaded_part part = {0};
    if (is_valid) {
        const tl_value *field = list.items;
        tl_webhook_range range = {"", (uint64_t)field[AFTER].integer,
                                  (uint64_t)field[THROUGH].integer, (uint32_t)field[COUNT].integer};
        tl_incarnation_copy(range.incarnation, field[INCARNATION].text);
        tl_bytes events = {field[EVENTS].size > 0 ? field[EVENTS].bytes : NULL, field[EVENTS].size};
        part.item = tl_webhook_item_create(field[ROOM].text, range, events);
        part.order = (uint64_t)field[ORDER].integer;
    }
    tl_arena_destroy(arena);
    return part;
}

void tl_webhook_backlog_add(tl_webhook_cursors *cursors, const char *room, tl_webhook_range range,
                            tl_bytes events)
{
    tl_webhook_cursor *cursor = tl_webhook_cursor_ensure(cursors, room);
    size_t count = cursor->backlog.count;
    uint64_t order = count > 0 ? cursor->backlog.items[count - 1].order + 1 : 0;
    TL_PUSH(cursor->backlog, (tl_webhook_backlog_part){range, order, tl_now(), !events.at});
    write_part(cursors, room, &cursor->backlog.items[count], events);
}

void tl_webhook_backlog_expire(tl_webhook_cursors *cursors, uint64_t now, uint64_t max_age)
{
    TL_EACH (cursor, cursors->all) {
        TL_EACH (part, (*cursor)->backlog) {
            if (!part->is_gap && now > part->time + max_age) {
                part->is_gap = true;
                write_part(cursors, (*cursor)->room, part, (tl_bytes){0});
            }
        }
    }
}

void tl_webhook_backlog_advance(tl_webhook_cursors *cursors, const tl_webhook_item *delivered)
{
    tl_webhook_cursor *cursor = tl_name_map_get(&cursors->by_room, delivered->room);
    if (!cursor)
        return;
    size_t kept = 0;
    TL_EACH (part, cursor->backlog) {
        if (part->range.through <= delivered->range.through &&
            strcmp(part->range.incarnation, delivered->range.incarnation) == 0)
            submit_part(cursors, cursor->room, &part->range, (tl_bytes){0});
        else
            cursor->backlog.items[kept++] = *part;
    }
    cursor->backlog.count = kept;
    tl_webhook_cursor_remove_if_unused(cursors, cursor);
}

static void load_part(void *parts, const tl_store_entry *entry)
{
    tl_loaded_part part = tl_webhook_backlog_decode(entry->body);
    if (part.item)
        TL_PUSH(*(tl_loaded_parts *)parts, part);
}

static int compare_parts(const void *left, const void *right)
{
    const tl_loaded_part *a = left, *b = right;
    return (a->order > b->order) - (a->order < b->order);
}

/* A failure discards the parts that were read, or they would overtake those that were not. */
tl_status tl_webhook_backlog_load(tl_store *store, const char *room, tl_loaded_parts *out,
                                  tl_error *err)
{
    *out = (tl_loaded_parts){0};
    tl_status status = store->methods->each_backlog(store, room, load_part, out, err);
    while (status != TL_OK && out->count > 0)
        free(out->items[--out->count].item);
    if (out->count > 0)
        qsort(out->items, out->count, sizeof *out->items, compare_parts);
    return status;
}

void tl_webhook_backlog_enqueue(tl_webhook_cursors *cursors, tl_webhook_queue *queue,
                                tl_loaded_parts parts)
{
    TL_EACH (part, parts) {
        tl_webhook_item *item = part->item;
        tl_webhook_cursor *cursor = tl_webhook_cursor_ensure(cursors, item->room);
        TL_PUSH(cursor->backlog,
                (tl_webhook_backlog_part){item->range, part->order, item->time, item->is_gap});
        tl_webhook_queue_add(queue, item);
    }
    free(parts.items);
}
