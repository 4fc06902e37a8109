#include "webhook/backlog.h"

#include <stdio.h>

/* An empty body removes the part. */
static void hand_in(const tl_cursors *cursors, const char *room, const tl_stretch *stretch,
                    tl_bytes body)
{
    tl_entry entry = {TL_ENTRY_BACKLOG, room, .seq = stretch->through, .body = body};
    memcpy(entry.incarnation, stretch->incarnation, sizeof entry.incarnation);
    tl_scribe_hand_in(cursors->storage->scribe, &entry, 1);
}

static void write_part(const tl_cursors *cursors, const char *room, const tl_backlog_part *part,
                       tl_bytes events)
{
    const tl_stretch *stretch = &part->stretch;
    tl_buffer body = {.allocator = tl_aborting_allocator};
    tl_put_text(&body, room);
    tl_put_text(&body, stretch->incarnation);
    const uint64_t counts[] = {part->number, stretch->after, stretch->through, stretch->count};
    for (size_t i = 0; i < TL_COUNT(counts); i++)
        tl_put_count(&body, counts[i]);
    if (body.size + events.size <= cursors->storage->store->max_backlog)
        tl_buffer_append(&body, events.at, events.size);
    hand_in(cursors, room, stretch, tl_bytes_of(&body));
    tl_buffer_release(&body);
}

void tl_backlog_store(tl_cursors *cursors, const char *room, tl_stretch stretch, tl_bytes events)
{
    tl_cursor *cursor = tl_cursor_named(cursors, room);
    size_t count = cursor->backlog.count;
    tl_backlog_part part = {stretch, count > 0 ? cursor->backlog.items[count - 1].number + 1 : 0,
                            tl_now(), .is_gap = !events.at};
    TL_PUSH(cursor->backlog, part);
    write_part(cursors, room, &part, events);
}

void tl_backlog_expire(tl_cursors *cursors, uint64_t now, uint64_t max_age)
{
    for (size_t i = 0; i < cursors->all.count; i++) {
        tl_cursor *cursor = cursors->all.items[i];
        for (size_t j = 0; j < cursor->backlog.count; j++) {
            tl_backlog_part *part = &cursor->backlog.items[j];
            if (!part->is_gap && now > part->time + max_age) {
                part->is_gap = true;
                write_part(cursors, cursor->room, part, (tl_bytes){0});
            }
        }
    }
}

void tl_backlog_advance(tl_cursors *cursors, const char *room, const tl_stretch *delivered)
{
    tl_cursor *cursor = tl_name_map_get(&cursors->by_room, room);
    if (!cursor)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < cursor->backlog.count; i++) {
        tl_backlog_part part = cursor->backlog.items[i];
        if (part.stretch.through <= delivered->through &&
            strcmp(part.stretch.incarnation, delivered->incarnation) == 0)
            hand_in(cursors, room, &part.stretch, (tl_bytes){0});
        else
            cursor->backlog.items[kept++] = part;
    }
    cursor->backlog.count = kept;
    tl_cursor_remove_if_unused(cursors, cursor);
}

static void read_part(void *context, const tl_entry *entry)
{
    tl_taker in = {.rest = entry->body};
    tl_stretch stretch = {0};
    const char *room = tl_take_text(&in);
    snprintf(stretch.incarnation, sizeof stretch.incarnation, "%s", tl_take_text(&in));
    uint64_t number = tl_take_count(&in);
    stretch.after = tl_take_count(&in);
    stretch.through = tl_take_count(&in);
    stretch.count = (uint32_t)tl_take_count(&in);
    if (in.failed) /* it has been removed */
        return;
    tl_item *item = tl_item_create(room, stretch, tl_has_more(&in) ? in.rest : (tl_bytes){0});
    TL_PUSH(*(tl_loaded_parts *)context, (tl_loaded_part){item, number});
}

static int compare_parts(const void *left, const void *right)
{
    uint64_t a = ((const tl_loaded_part *)left)->number,
             b = ((const tl_loaded_part *)right)->number;
    return (a > b) - (a < b);
}

tl_status tl_backlog_load(tl_store *store, const char *room, tl_loaded_parts *out, tl_error *err)
{
    *out = (tl_loaded_parts){0};
    tl_status status = store->methods->each_backlog(store, room, read_part, out, err);
    for (; status != TL_OK && out->count > 0; out->count--) /* or later ones would come first */
        free(out->items[out->count - 1].item);
    if (out->count > 0)
        qsort(out->items, out->count, sizeof *out->items, compare_parts);
    return status;
}

void tl_backlog_queue(tl_cursors *cursors, tl_queue *queue, tl_loaded_parts *parts)
{
    for (size_t i = 0; i < parts->count; i++) {
        tl_item *item = parts->items[i].item;
        tl_cursor *cursor = tl_cursor_named(cursors, item->room);
        TL_PUSH(cursor->backlog,
                (tl_backlog_part){item->stretch, parts->items[i].number, item->time, item->is_gap});
        tl_queue_add(queue, item);
    }
    free(parts->items);
}
