#include "webhook/batch.h"

#include "storage/journal.h"

enum { MAX_BODY = 96000 };    /* bytes; Express, for one, refuses more than 100 KB by default */
enum { GAP_BYTES = 100 };     /* the usual size of a gap as JSON */
enum { GROWTH_DIVISOR = 32 }; /* a lowered limit rises by 1/32 after each full body */

void tl_webhook_batch_init(tl_webhook_batch *self)
{
    *self = (tl_webhook_batch){.limit = MAX_BODY,
                               .body.allocator = tl_aborting_allocator,
                               .scratch.allocator = tl_aborting_allocator,
                               .arena = tl_arena_create(&tl_aborting_allocator)};
}

void tl_webhook_batch_release(tl_webhook_batch *self)
{
    tl_webhook_items_free(&self->items);
    tl_buffer_release(&self->body);
    tl_buffer_release(&self->scratch);
    tl_arena_destroy(self->arena);
}

static size_t cost_of(const tl_webhook_item *item)
{
    return 1 + (item->events.size > 0 ? item->events.size : GAP_BYTES);
}

/* The returned JSON is valid until the next call. */
static tl_bytes encode(tl_webhook_batch *self, const tl_webhook_item *item, const tl_value *event)
{
    tl_value labelled = tl_map_copy(self->arena, event);
    if (item->room[0]) {
        tl_map_add(self->arena, &labelled, "room", tl_text(item->room));
        tl_map_add(self->arena, &labelled, "incarnation", tl_text(item->range.incarnation));
    }
    tl_buffer_recycle(&self->scratch);
    tl_json_write(&self->scratch, &labelled);
    tl_arena_reset(self->arena);
    return tl_bytes_of(&self->scratch);
}

static tl_bytes encode_gap(tl_webhook_batch *self, const tl_webhook_item *item)
{
    tl_value gap = TL_MAP_OF(self->arena, {"ev", tl_text("gap")});
    if (item->room[0]) {
        tl_map_add(self->arena, &gap, "after", tl_int((int64_t)item->range.after));
        tl_map_add(self->arena, &gap, "through", tl_int((int64_t)item->range.through));
    }
    return encode(self, item, &gap);
}

static void append(tl_webhook_batch *self, const tl_webhook_item *from, tl_webhook_range range,
                   tl_bytes json)
{
    tl_webhook_item *item = tl_webhook_item_create(from->room, range, json);
    item->time = from->time;
    tl_webhook_items_append(&self->items, item);
    self->bytes += cost_of(item);
}

/* Adds one item per event, and an empty item to move the cursor past trailing filtered-out seqs. */
static void add_events(tl_webhook_batch *self, const tl_webhook_item *item)
{
    tl_webhook_range one = item->range;
    one.count = 1;
    for (tl_record_reader in = {.rest = item->events}; tl_record_has_more(&in);) {
        tl_stored_event stored = tl_stored_event_read(&in);
        one.after = stored.seq - 1;
        one.through = stored.seq;
        tl_value event;
        bool is_read =
            tl_msgpack_read(self->arena, stored.bytes.at, stored.bytes.size, &event, NULL) == TL_OK;
        append(self, item, one, is_read ? encode(self, item, &event) : (tl_bytes){0});
    }
    tl_webhook_range skipped = item->range;
    skipped.after = one.through;
    skipped.count = 0;
    if (skipped.after < skipped.through)
        append(self, item, skipped, (tl_bytes){item->events.at, 0});
}

void tl_webhook_batch_add(tl_webhook_batch *self, tl_webhook_items items)
{
    while (items.first) {
        tl_webhook_item *item = tl_webhook_items_take_first(&items);
        if (item->events.size > 0) {
            add_events(self, item);
            free(item);
        } else {
            tl_webhook_items_append(&self->items, item);
            self->bytes += cost_of(item);
        }
    }
}

static void replace_with_gap(tl_webhook_batch *self, tl_webhook_item *item)
{
    self->bytes -= cost_of(item);
    item->is_gap |= item->events.size > 0;
    item->events.size = 0;
    self->bytes += cost_of(item);
}

static bool can_merge(const tl_webhook_item *gap, const tl_webhook_item *next)
{
    return gap->is_gap && next->is_gap && gap->range.through <= next->range.through &&
           strcmp(gap->room, next->room) == 0 &&
           strcmp(gap->range.incarnation, next->range.incarnation) == 0;
}

void tl_webhook_batch_expire(tl_webhook_batch *self, uint64_t now, uint64_t max_age)
{
    tl_webhook_items kept = {0};
    while (self->items.first) {
        tl_webhook_item *item = tl_webhook_items_take_first(&self->items);
        if (now > item->time + max_age)
            replace_with_gap(self, item);
        if (kept.first && can_merge(kept.last, item)) {
            kept.last->range.through = item->range.through;
            self->bytes -= cost_of(item);
            free(item);
        } else {
            tl_webhook_items_append(&kept, item);
        }
    }
    self->items = kept;
}

void tl_webhook_batch_compose(tl_webhook_batch *self)
{
    tl_buffer *body = &self->body;
    tl_buffer_recycle(body);
    self->items_in_body = self->events_in_body = 0;
    for (const tl_webhook_item *item = self->items.first; item;
         item = item->next, self->items_in_body++) {
        tl_bytes json = item->is_gap ? encode_gap(self, item) : item->events;
        if (json.size == 0)
            continue;
        if (body->size > 0 && body->size + json.size + strlen(",]") > self->limit)
            break;
        tl_buffer_append_byte(body, body->size > 0 ? ',' : '[');
        tl_buffer_append(body, json.at, json.size);
        self->events_in_body++;
    }
    if (body->size > 0)
        tl_buffer_append_byte(body, ']');
}

tl_webhook_items tl_webhook_batch_take_posted(tl_webhook_batch *self)
{
    tl_webhook_items posted = {0};
    for (; self->items_in_body > 0; self->items_in_body--) {
        tl_webhook_items_append(&posted, tl_webhook_items_take_first(&self->items));
        self->bytes -= cost_of(posted.last);
    }
    if (self->items.first)
        self->limit += self->limit / GROWTH_DIVISOR;
    if (self->limit > MAX_BODY)
        self->limit = MAX_BODY;
    return posted;
}

bool tl_webhook_batch_shrink(tl_webhook_batch *self)
{
    if (self->events_in_body > 1) {
        self->limit = self->body.size / 2;
        return true;
    }
    tl_webhook_item *only_event = self->items.first;
    while (!only_event->is_gap && only_event->events.size == 0)
        only_event = only_event->next;
    if (only_event->is_gap)
        return false;
    replace_with_gap(self, only_event);
    return true;
}
