#include "webhook/backlog.h"

#include <stdio.h>

/* An empty body removes the part. */
static void hand_in(const tl_webhook_cursors *cursors, const char *room,
                    const tl_webhook_range *stretch, tl_bytes body)
{
    tl_store_entry entry = {TL_ENTRY_WEBHOOK_BACKLOG, room, .seq = stretch->through, .body = body};
    memcpy(entry.incarnation, stretch->incarnation, sizeof entry.incarnation);
    tl_journal_writer_submit(cursors->storage->writer, &entry, 1);
}

static void write_part(const tl_webhook_cursors *cursors, const char *room,
                       const tl_webhook_backlog_part *part, tl_bytes events)
{
    const tl_webhook_range *stretch = &part->stretch;
    tl_buffer body = {.allocator = tl_aborting_allocator};
    tl_record_write_text(&body, room);
    tl_record_write_text(&body, stretch->incarnation);
    const uint64_t counts[] = {part->number, stretch->after, stretch->through, stretch->count};
    for (size_t i = 0; i < TL_COUNT(counts); i++)
        tl_record_write_varint(&body, counts[i]);
    if (body.size + events.size <= cursors->storage->store->max_backlog_part_bytes)
        tl_buffer_append(&body, events.at, events.size);
    hand_in(cursors, room, stretch, tl_bytes_of(&body));
    tl_buffer_release(&body);
}

void tl_webhook_backlog_add(tl_webhook_cursors *cursors, const char *room, tl_webhook_range stretch,
                            tl_bytes events)
{
    tl_webhook_cursor *cursor = tl_webhook_cursor_for_room(cursors, room);
    size_t count = cursor->backlog.count;
    tl_webhook_backlog_part part = {stretch,
                                    count > 0 ? cursor->backlog.items[count - 1].number + 1 : 0,
                                    tl_now(), .is_gap = !events.at};
    TL_PUSH(cursor->backlog, part);
    write_part(cursors, room, &part, events);
}

void tl_webhook_backlog_expire(tl_webhook_cursors *cursors, uint64_t now, uint64_t max_age)
{
    for (size_t i = 0; i < cursors->all.count; i++) {
        tl_webhook_cursor *cursor = cursors->all.items[i];
        for (size_t j = 0; j < cursor->backlog.count; j++) {
            tl_webhook_backlog_part *part = &cursor->backlog.items[j];
            if (!part->is_gap && now > part->time + max_age) {
                part->is_gap = true;
                write_part(cursors, cursor->room, part, (tl_bytes){0});
            }
        }
    }
}

void tl_webhook_backlog_advance(tl_webhook_cursors *cursors, const char *room,
                                const tl_webhook_range *delivered)
{
    tl_webhook_cursor *cursor = tl_name_map_get(&cursors->by_room, room);
    if (!cursor)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < cursor->backlog.count; i++) {
        tl_webhook_backlog_part part = cursor->backlog.items[i];
        if (part.stretch.through <= delivered->through &&
            strcmp(part.stretch.incarnation, delivered->incarnation) == 0)
            hand_in(cursors, room, &part.stretch, (tl_bytes){0});
        else
            cursor->backlog.items[kept++] = part;
    }
    cursor->backlog.count = kept;
    tl_webhook_cursor_remove_if_unused(cursors, cursor);
}

static void read_part(void *context, const tl_store_entry *entry)
{
    tl_record_reader in = {.rest = entry->body};
    tl_webhook_range stretch = {0};
    const char *room = tl_record_read_text(&in);
    snprintf(stretch.incarnation, sizeof stretch.incarnation, "%s", tl_record_read_text(&in));
    uint64_t number = tl_record_read_varint(&in);
    stretch.after = tl_record_read_varint(&in);
    stretch.through = tl_record_read_varint(&in);
    stretch.count = (uint32_t)tl_record_read_varint(&in);
    if (in.failed) /* it has been removed */
        return;
    tl_webhook_item *item =
        tl_webhook_item_create(room, stretch, tl_record_has_more(&in) ? in.rest : (tl_bytes){0});
    TL_PUSH(*(tl_loaded_parts *)context, (tl_loaded_part){item, number});
}

static int compare_parts(const void *left, const void *right)
{
    uint64_t a = ((const tl_loaded_part *)left)->number,
             b = ((const tl_loaded_part *)right)->number;
    return (a > b) - (a < b);
}

tl_status tl_webhook_backlog_load(tl_store *store, const char *room, tl_loaded_parts *out,
                                  tl_error *err)
{
    *out = (tl_loaded_parts){0};
    tl_status status = store->methods->each_backlog(store, room, read_part, out, err);
    for (; status != TL_OK && out->count > 0; out->count--) /* or later ones would come first */
        free(out->items[out->count - 1].item);
    if (out->count > 0)
        qsort(out->items, out->count, sizeof *out->items, compare_parts);
    return status;
}

void tl_webhook_backlog_enqueue(tl_webhook_cursors *cursors, tl_webhook_queue *queue,
                                tl_loaded_parts *parts)
{
    for (size_t i = 0; i < parts->count; i++) {
        tl_webhook_item *item = parts->items[i].item;
        tl_webhook_cursor *cursor = tl_webhook_cursor_for_room(cursors, item->room);
        TL_PUSH(cursor->backlog, (tl_webhook_backlog_part){item->stretch, parts->items[i].number,
                                                           item->time, item->is_gap});
        tl_webhook_queue_add(queue, item);
    }
    free(parts->items);
}
