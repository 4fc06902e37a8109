/* Copies a store to a target: the metadata, each room's journal, and the webhook's backlog. */
#include "backup/backup.h"

#include "cluster/tokens.h"
#include "common/log.h"
#include "storage/metadata.h"
#include "webhook/backlog.h"

/* This metadata key marks a backup that was made while a server was running on the source. */
#define SERVED_KEY "served"

enum { FLUSH_BYTES = 8 << 20, FLUSH_ENTRIES = 4096 };
enum { MAX_TRIES = 3 }; /* for a room whose journal is trimmed while it is read */

typedef struct copy {
    tl_store *from;
    tl_copy_target *to;
    const tl_copy_options *options;
    tl_copy_counts *counts;
    tl_status status; /* after a failure nothing more is written */
    tl_error *err;

    tl_store_entries pending;
    size_t pending_bytes;
    tl_store_entry_kind last_kind;
    int64_t copied_levels[256]; /* a cache of hashes; writing a level blob twice is harmless */
    tl_buffer memory;
} copy;

static void flush(copy *self)
{
    if (self->status == TL_OK)
        self->status =
            self->to->write(self->to, self->pending.items, self->pending.count, self->err);
    tl_store_entries_truncate(&self->pending, 0);
    self->pending_bytes = 0;
}

/* Buffers an entry, and may first write out the earlier ones. A journal batch stays buffered until
 * the entry after it is known, because a checkpoint may change the batch's incarnation. */
static void add_entry(copy *self, tl_store_entry entry)
{
    bool is_full = self->pending_bytes >= FLUSH_BYTES || self->pending.count >= FLUSH_ENTRIES;
    if (is_full && !self->options->room &&
        (entry.kind == TL_ENTRY_BATCH || self->last_kind != TL_ENTRY_BATCH))
        flush(self);
    self->last_kind = entry.kind;
    tl_store_entry_copy_into(&entry, &(tl_buffer){.allocator = tl_aborting_allocator});
    TL_PUSH(self->pending, entry);
    self->pending_bytes += entry.events.size + entry.body.size;
}

/* Skips removed entries (`time` is 0), and TL_LAST_COPIED_KEY, whose entry id means nothing in the
 * target. The webhook's backlog is copied later, by copy_backlog. */
static void copy_metadata(void *context, const tl_store_entry *entry)
{
    copy *self = context;
    const char *key = entry->name, *cursor_room = tl_after_prefix(key, TL_WEBHOOK_CURSOR_KEY);
    if (self->options->room) {
        if (cursor_room && strcmp(cursor_room, self->options->room) == 0)
            add_entry(self, *entry);
    } else if (entry->time > 0 && !tl_after_prefix(key, TL_WEBHOOK_BACKLOG_KEY) &&
               strcmp(key, TL_LAST_COPIED_KEY) != 0 && strcmp(key, SERVED_KEY) != 0) {
        add_entry(self, *entry);
        self->counts->tokens += tl_after_prefix(key, TL_USED_TOKEN_KEY) != NULL;
    }
}

static void copy_backlog(void *context, const tl_store_entry *stored)
{
    copy *self = context;
    if (stored->body.size > self->to->max_backlog_part_bytes && self->status == TL_OK)
        self->status = tl_fail(self->err, TL_ERR_LIMIT,
                               "the webhook's backlog needs a max_payload above %zu bytes in NATS",
                               stored->body.size);
    tl_webhook_item *item = tl_webhook_backlog_decode(stored->body).item;
    if (!item)
        return;
    tl_store_entry part = {TL_ENTRY_WEBHOOK_BACKLOG, item->room, .seq = item->range.through,
                           .body = stored->body};
    tl_incarnation_copy(part.incarnation, item->range.incarnation);
    add_entry(self, part);
    free(item);
}

/* The functions below report a damaged journal as TL_ERR_NOT_FOUND. */
typedef struct room_copy {
    const char *room;
    tl_store_entry_ids entries;
    tl_store_entry_id last_checkpoint;
    int64_t time_shift;         /* added to each `time`, so that the newest entry is dated now */
    tl_incarnation incarnation; /* empty until the first checkpoint */
    bool needs_new_incarnation, has_checkpoint;
} room_copy;

static tl_status read_entry(copy *self, tl_store_entry_id id, tl_read_depth depth,
                            tl_store_entry *out)
{
    tl_status status =
        self->from->methods->read(self->from, id, depth, &self->memory, out, self->err);
    return status == TL_OK && !out->name ? TL_ERR_NOT_FOUND : status;
}

static tl_status copy_level(copy *self, int64_t hash)
{
    int64_t *known = &self->copied_levels[(uint64_t)hash % TL_COUNT(self->copied_levels)];
    if (*known == hash)
        return TL_OK;
    tl_buffer bytes = {.allocator = tl_aborting_allocator};
    tl_status status = self->from->methods->read_level(self->from, hash, &bytes, self->err);
    if (status == TL_OK) {
        add_entry(self, (tl_store_entry){TL_ENTRY_LEVEL, .level_hash = hash,
                                         .body = tl_bytes_of(&bytes)});
        *known = hash;
    }
    tl_buffer_release(&bytes);
    return status;
}

static tl_status copy_checkpoint(copy *self, room_copy *room, tl_store_entry checkpoint,
                                 bool is_last)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_checkpoint_header header;
    tl_value saved;
    bool is_valid = tl_checkpoint_read(checkpoint.body, arena, &header, &saved);
    tl_arena_destroy(arena);
    if (!is_valid)
        return TL_ERR_NOT_FOUND;

    /* A new incarnation's first batch is stored just before its first checkpoint. */
    tl_incarnation_copy(room->incarnation, header.incarnation);
    if (room->has_checkpoint && self->last_kind == TL_ENTRY_BATCH)
        tl_incarnation_copy(self->pending.items[self->pending.count - 1].incarnation,
                            room->incarnation);

    tl_status status = copy_level(self, checkpoint.level_hash);
    tl_buffer marked = {.allocator = tl_aborting_allocator};
    if (is_last && room->needs_new_incarnation) {
        tl_checkpoint_mark_restored(&marked, checkpoint.body);
        checkpoint.body = tl_bytes_of(&marked);
    }
    if (status == TL_OK)
        add_entry(self, checkpoint);
    room->has_checkpoint |= status == TL_OK;
    tl_buffer_release(&marked);
    return status;
}

/* Merges the trailing journal batches into one, so that a single write has few entries. */
static void merge_batches(copy *self)
{
    size_t first = self->pending.count;
    while (self->pending.items[first - 1].kind == TL_ENTRY_BATCH)
        first--;
    if (first == self->pending.count)
        return;
    tl_buffer events = {.allocator = tl_aborting_allocator}, body = events;
    tl_store_entry merged = self->pending.items[self->pending.count - 1];
    for (size_t i = first; i < self->pending.count; i++) {
        const tl_store_entry *batch = &self->pending.items[i];
        tl_buffer_append(&events, batch->events.at, batch->events.size);
        tl_buffer_append(&body, batch->body.at, batch->body.size);
    }
    tl_store_entries_truncate(&self->pending, first);
    merged.name = self->options->room;
    merged.events = tl_bytes_of(&events);
    merged.body = tl_bytes_of(&body);
    add_entry(self, merged);
    tl_buffer_release(&events);
    tl_buffer_release(&body);
}

static tl_status list_room_entries(copy *self, room_copy *room)
{
    tl_store_entry_ids *entries = &room->entries;
    tl_store_entry entry;
    tl_status status = tl_store_list_entries(self->from, room->room, false, entries, self->err);
    if (status != TL_OK || entries->count == 0)
        return status == TL_OK ? TL_ERR_NOT_FOUND : status;
    room->last_checkpoint = entries->items[0];
    tl_store_entry_id newest = entries->items[entries->count - 1];
    if ((status = read_entry(self, room->last_checkpoint, TL_READ_HEADER, &entry)) != TL_OK)
        return status;
    if (entry.kind == TL_ENTRY_BATCH)
        return TL_ERR_NOT_FOUND;
    if ((status = read_entry(self, newest, TL_READ_HEADER, &entry)) != TL_OK)
        return status;
    room->time_shift = self->to->time - entry.time;
    room->needs_new_incarnation = newest <= self->from->last_copied_entry ||
                                  !(self->options->is_backup || self->options->keep_incarnations);
    if (self->options->room)
        return TL_OK;
    entries->count = 0;
    return tl_store_list_entries(self->from, room->room, true, entries, self->err);
}

/* Skips the journal batches whose checkpoint has been trimmed, since they cannot be replayed. */
static tl_status copy_entries(copy *self, room_copy *room)
{
    tl_status status = list_room_entries(self, room);
    bool has_last_checkpoint = false;
    for (size_t i = 0; i < room->entries.count && status == TL_OK && self->status == TL_OK; i++) {
        tl_store_entry entry;
        bool is_last = room->entries.items[i] == room->last_checkpoint;
        status = read_entry(self, room->entries.items[i], TL_READ_ALL, &entry);
        entry.time += room->time_shift;
        tl_incarnation_copy(entry.incarnation, room->incarnation);
        if (status == TL_OK && entry.kind != TL_ENTRY_BATCH)
            status = copy_checkpoint(self, room, entry, is_last);
        else if (status == TL_OK && room->has_checkpoint)
            add_entry(self, entry);
        has_last_checkpoint |= is_last;
    }
    return status == TL_OK && self->status == TL_OK && !has_last_checkpoint ? TL_ERR_NOT_FOUND
                                                                            : status;
}

static void add_tombstone(copy *self, const char *room)
{
    add_entry(self, (tl_store_entry){TL_ENTRY_TOMBSTONE, room, .time = self->to->time});
}

static tl_status try_copy_room(copy *self, const char *name)
{
    if (!self->from->methods->newest(self->from, name)) /* the room was deleted meanwhile */
        return TL_OK;
    room_copy room = {.room = name};
    tl_status status = copy_entries(self, &room);
    free(room.entries.items);
    if (status != TL_OK && room.has_checkpoint)
        add_tombstone(self, name);
    self->counts->rooms += status == TL_OK;
    return status;
}

static void copy_room(copy *self, const char *room)
{
    tl_store *from = self->from;
    tl_status status = try_copy_room(self, room);
    for (int i = 1; i < MAX_TRIES && status == TL_ERR_NOT_FOUND && from->methods->refresh_room; i++)
        if ((status = from->methods->refresh_room(from, room, self->err)) == TL_OK)
            status = try_copy_room(self, room);
    if (status == TL_ERR_NOT_FOUND && self->options->skip_damaged)
        tl_log(TL_LOG_WARNING, "room %s has a damaged journal, and is left out",
               tl_quote(room).text);
    else if (status == TL_ERR_NOT_FOUND)
        self->status = tl_fail(
            self->err, TL_ERR_STORAGE, "room %s has a damaged journal%s", tl_quote(room).text,
            self->options->is_backup ? "; restore or delete it, or give --skip-damaged" : "");
    else if (status != TL_OK)
        self->status = status;
}

static void note_failure(copy *self, tl_status status)
{
    self->status = self->status == TL_OK ? status : self->status;
}

static void copy_all(copy *self)
{
    tl_store *from = self->from;
    tl_strings rooms = {0};
    from->methods->list_rooms(from, &rooms);
    for (size_t i = 0; i < rooms.count && self->status == TL_OK; i++)
        copy_room(self, rooms.items[i]);
    tl_strings_release(&rooms);
    if (self->status == TL_OK)
        note_failure(self, from->methods->each_backlog(from, NULL, copy_backlog, self, self->err));
}

static void copy_single_room(copy *self)
{
    add_tombstone(self, self->options->room);
    copy_room(self, self->options->room);
    if (self->status == TL_OK)
        merge_batches(self);
}

tl_status tl_copy(const tl_copy_source *source, tl_copy_target *target,
                  const tl_copy_options *options, tl_copy_counts *counts, tl_error *err)
{
    tl_store *from = source->store;
    *counts = (tl_copy_counts){0};
    copy self = {from,   target,     options,
                 counts, .err = err, .memory.allocator = tl_aborting_allocator};
    if (options->is_backup && source->is_served)
        add_entry(&self, (tl_store_entry){TL_ENTRY_METADATA, SERVED_KEY, .time = TL_NEVER_EXPIRES});
    note_failure(&self, from->methods->each_metadata(from, "", copy_metadata, &self, err));
    if (self.status == TL_OK && source->nats)
        note_failure(&self, tl_cluster_tokens_export(source->nats, copy_metadata, &self, err));
    if (self.status == TL_OK)
        (options->room ? copy_single_room : copy_all)(&self);
    flush(&self);
    free(self.pending.items);
    tl_buffer_release(&self.memory);
    return self.status == TL_OK ? target->finish(target, err) : self.status;
}

static void on_served_key(void *is_served, const tl_store_entry *entry)
{
    (void)entry;
    *(bool *)is_served = true;
}

tl_status tl_copy_check(const tl_copy_source *source, const tl_copy_options *options, tl_error *err)
{
    tl_store *from = source->store;
    if (options->room && !from->methods->newest(from, options->room))
        return tl_fail(err, TL_ERR_NOT_FOUND, "it has no room %s", tl_quote(options->room).text);
    if (!options->keep_incarnations)
        return TL_OK;
    bool is_served = source->is_served;
    tl_status status =
        from->methods->each_metadata(from, SERVED_KEY, on_served_key, &is_served, err);
    if (status == TL_OK && is_served)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "it was made beside a running server, which may have announced more than it "
                       "holds; leave out --keep-incarnations");
    return status;
}
