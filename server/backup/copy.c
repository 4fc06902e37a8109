/* From a store to a target, in batches: the notes, each room's journal, and the webhook's backlog.
 */
#include "backup/backup.h"

#include "cluster/tokens.h"
#include "common/log.h"
#include "storage/playback.h"
#include "storage/sqlite/database.h"
#include <stdio.h>

/* In a backup whose source went on while it was made. */
#define SERVED_NOTE "served"

enum { BATCH_BYTES = 8 << 20, BATCH_ENTRIES = 4096 };
enum { TRIES = 3 }; /* with a room whose journal is trimmed while it is read */

typedef struct copy {
    tl_store *from;
    tl_copy_target *to;
    const tl_copy_options *options;
    tl_copy_counts *counts;
    tl_status status; /* once it is a failure, nothing more is done */
    tl_error *err;

    TL_ARRAY(tl_store_entry) batch; /* each owns the buffer that starts at its `events` */
    size_t batch_bytes;
    tl_store_entry_kind last_kind;
    TL_ARRAY(const char *) rooms;
    int64_t levels[256];      /* some that the target has; it takes any other again */
    tl_store_entry_id copied; /* as in a tl_storage */
    tl_buffer memory;
} copy;

static void flush(copy *self)
{
    if (self->status == TL_OK)
        self->status = self->to->write(self->to, self->batch.items, self->batch.count, self->err);
    for (size_t i = 0; i < self->batch.count; i++)
        free((void *)self->batch.items[i].events.at);
    self->batch.count = self->batch_bytes = 0;
}

/* A page stays in the batch until the checkpoint after it has come, which may relabel it. */
static void add(copy *self, tl_store_entry entry)
{
    bool is_full = self->batch_bytes >= BATCH_BYTES || self->batch.count >= BATCH_ENTRIES;
    if (is_full && !self->options->room &&
        (entry.kind == TL_ENTRY_BATCH || self->last_kind != TL_ENTRY_BATCH))
        flush(self);
    self->last_kind = entry.kind;
    tl_store_entry_copy_into(&entry, &(tl_buffer){.allocator = tl_aborting_allocator});
    TL_PUSH(self->batch, entry);
    self->batch_bytes += entry.events.size + entry.body.size;
}

static void copy_note(void *context, const tl_store_entry *note)
{
    copy *self = context;
    const char *room = self->options->room;
    if (strcmp(note->name, TL_LAST_COPIED_KEY) == 0) /* the target has other ids */
        self->copied =
            (tl_store_entry_id)tl_record_read_varint(&(tl_record_reader){.rest = note->body});
    else if (room ? tl_after_prefix(note->name, TL_WEBHOOK_CURSOR_KEY) &&
                        strcmp(note->name + strlen(TL_WEBHOOK_CURSOR_KEY), room) == 0
                  : note->time > 0 && !tl_after_prefix(note->name, TL_WEBHOOK_BACKLOG_KEY) &&
                        strcmp(note->name, SERVED_NOTE) != 0)
        add(self, *note);
    self->counts->tokens +=
        !room && note->time > 0 && tl_after_prefix(note->name, TL_USED_TOKEN_KEY);
}

/* Its body begins with the room, the incarnation, a number, and the seqs that it lies between. */
static void copy_backlog(void *context, const tl_store_entry *stored)
{
    copy *self = context;
    tl_record_reader in = {.rest = stored->body};
    tl_store_entry part = {TL_ENTRY_WEBHOOK_BACKLOG, tl_record_read_text(&in),
                           .body = stored->body};
    snprintf(part.incarnation, sizeof part.incarnation, "%s", tl_record_read_text(&in));
    for (int i = 0; i < 3; i++)
        part.seq = tl_record_read_varint(&in);
    if (part.body.size > self->to->max_backlog && self->status == TL_OK)
        self->status = tl_fail(self->err, TL_ERR_LIMIT,
                               "the webhook's backlog needs a max_payload above %zu bytes in NATS",
                               part.body.size);
    if (!in.failed)
        add(self, part);
}

/* Of one room. From here on, damage is TL_ERR_NOT_FOUND. */
typedef struct room_copy {
    const char *room;
    tl_store_entry_ids entries;
    tl_store_entry_id last_checkpoint;
    int64_t shift;        /* each store has its own clock, so the newest entry is made new */
    char incarnation[17]; /* empty until the first checkpoint */
    bool is_restored, has_begun;
} room_copy;

static tl_status read_entry(copy *self, tl_store_entry_id id, tl_read_depth depth,
                            tl_store_entry *out)
{
    tl_status status =
        self->from->methods->read(self->from, id, depth, &self->memory, out, self->err);
    return status == TL_OK && !out->name ? TL_ERR_NOT_FOUND : status;
}

static tl_status copy_level(copy *self, int64_t number)
{
    int64_t *known = &self->levels[(uint64_t)number % TL_COUNT(self->levels)];
    if (*known == number)
        return TL_OK;
    tl_buffer bytes = {.allocator = tl_aborting_allocator};
    tl_status status = self->from->methods->read_level(self->from, number, &bytes, self->err);
    if (status == TL_OK) {
        add(self, (tl_store_entry){TL_ENTRY_LEVEL, .level = number, .body = tl_bytes_of(&bytes)});
        *known = number;
    }
    tl_buffer_release(&bytes);
    return status;
}

static tl_status copy_checkpoint(copy *self, room_copy *room, tl_store_entry checkpoint,
                                 bool is_last)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_checkpoint_header heading;
    tl_value saved;
    bool is_sound = tl_checkpoint_read(checkpoint.body, arena, &heading, &saved);
    tl_arena_destroy(arena);
    if (!is_sound)
        return TL_ERR_NOT_FOUND;

    /* A new incarnation's first page is filed with its first checkpoint, and before it. */
    memcpy(room->incarnation, heading.incarnation, sizeof room->incarnation);
    if (room->has_begun && self->last_kind == TL_ENTRY_BATCH)
        memcpy(self->batch.items[self->batch.count - 1].incarnation, room->incarnation,
               sizeof room->incarnation);

    tl_status status = copy_level(self, checkpoint.level);
    tl_buffer marked = {.allocator = tl_aborting_allocator};
    if (is_last && room->is_restored) {
        tl_checkpoint_mark_restored(&marked, checkpoint.body);
        checkpoint.body = tl_bytes_of(&marked);
    }
    if (status == TL_OK)
        add(self, checkpoint);
    room->has_begun |= status == TL_OK;
    tl_buffer_release(&marked);
    return status;
}

/* Pages hold whole ticks, so they can be joined. A single write then has few entries. */
static void join_pages(copy *self)
{
    size_t first = self->batch.count;
    while (self->batch.items[first - 1].kind == TL_ENTRY_BATCH)
        first--;
    if (first == self->batch.count)
        return;
    tl_buffer events = {.allocator = tl_aborting_allocator}, body = events;
    tl_store_entry joined = self->batch.items[self->batch.count - 1];
    for (size_t i = first; i < self->batch.count; i++) {
        const tl_store_entry *page = &self->batch.items[i];
        tl_buffer_append(&events, page->events.at, page->events.size);
        tl_buffer_append(&body, page->body.at, page->body.size);
        free((void *)page->events.at);
    }
    self->batch.count = first;
    joined.name = self->options->room;
    joined.events = tl_bytes_of(&events);
    joined.body = tl_bytes_of(&body);
    add(self, joined);
    tl_buffer_release(&events);
    tl_buffer_release(&body);
}

static tl_status plan_room(copy *self, room_copy *room)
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
    room->shift = self->to->time - entry.time;
    room->is_restored =
        newest <= self->copied || !(self->options->is_backup || self->options->keep_incarnations);
    if (self->options->room)
        return TL_OK;
    entries->count = 0;
    return tl_store_list_entries(self->from, room->room, true, entries, self->err);
}

/* Pages whose checkpoint has been trimmed are left out. */
static tl_status copy_entries(copy *self, room_copy *room)
{
    tl_status status = plan_room(self, room);
    bool is_whole = false;
    for (size_t i = 0; i < room->entries.count && status == TL_OK && self->status == TL_OK; i++) {
        tl_store_entry entry;
        bool is_last = room->entries.items[i] == room->last_checkpoint;
        status = read_entry(self, room->entries.items[i], TL_READ_ALL, &entry);
        entry.time += room->shift;
        memcpy(entry.incarnation, room->incarnation, sizeof entry.incarnation);
        if (status == TL_OK && entry.kind != TL_ENTRY_BATCH)
            status = copy_checkpoint(self, room, entry, is_last);
        else if (status == TL_OK && room->has_begun)
            add(self, entry);
        is_whole |= is_last;
    }
    return status == TL_OK && self->status == TL_OK && !is_whole ? TL_ERR_NOT_FOUND : status;
}

static void erase(copy *self, const char *room)
{
    add(self, (tl_store_entry){TL_ENTRY_TOMBSTONE, room, .time = self->to->time});
}

static tl_status try_room(copy *self, const char *name)
{
    if (!self->from->methods->newest(self->from, name)) /* it has been deleted meanwhile */
        return TL_OK;
    room_copy room = {.room = name};
    tl_status status = copy_entries(self, &room);
    free(room.entries.items);
    if (status != TL_OK && room.has_begun)
        erase(self, name);
    self->counts->rooms += status == TL_OK;
    return status;
}

static void copy_room(copy *self, const char *room)
{
    tl_store *from = self->from;
    tl_status status = try_room(self, room);
    for (int i = 1; i < TRIES && status == TL_ERR_NOT_FOUND && from->methods->refresh_room; i++)
        if ((status = from->methods->refresh_room(from, room, self->err)) == TL_OK)
            status = try_room(self, room);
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

static void list_room(void *context, const char *room)
{
    TL_PUSH(((copy *)context)->rooms, room);
}

static void keep_failure(copy *self, tl_status status)
{
    self->status = self->status == TL_OK ? status : self->status;
}

static void copy_all(copy *self)
{
    tl_store *from = self->from;
    from->methods->each_room(from, list_room, self);
    for (size_t i = 0; i < self->rooms.count && self->status == TL_OK; i++)
        copy_room(self, self->rooms.items[i]);
    if (self->status == TL_OK)
        keep_failure(self, from->methods->each_backlog(from, NULL, copy_backlog, self, self->err));
}

static void copy_one(copy *self)
{
    erase(self, self->options->room);
    copy_room(self, self->options->room);
    if (self->status == TL_OK)
        join_pages(self);
}

tl_status tl_copy(const tl_copy_source *source, tl_copy_target *target,
                  const tl_copy_options *options, tl_copy_counts *counts, tl_error *err)
{
    tl_store *from = source->store;
    *counts = (tl_copy_counts){0};
    copy self = {from,   target,     options,
                 counts, .err = err, .memory.allocator = tl_aborting_allocator};
    if (options->is_backup && source->is_served)
        add(&self, (tl_store_entry){TL_ENTRY_METADATA, SERVED_NOTE, .time = TL_NEVER_EXPIRES});
    keep_failure(&self, from->methods->each_metadata(from, "", copy_note, &self, err));
    if (self.status == TL_OK && source->nats)
        keep_failure(&self, tl_cluster_tokens_export(source->nats, copy_note, &self, err));
    if (self.status == TL_OK)
        (options->room ? copy_one : copy_all)(&self);
    flush(&self);
    free(self.batch.items);
    free(self.rooms.items);
    tl_buffer_release(&self.memory);
    return self.status == TL_OK ? target->finish(target, err) : self.status;
}

static void note_served(void *is_served, const tl_store_entry *note)
{
    (void)note;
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
        from->methods->each_metadata(from, SERVED_NOTE, note_served, &is_served, err);
    if (status == TL_OK && is_served)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "it was made beside a running server, which may have announced more than it "
                       "holds; leave out --keep-incarnations");
    return status;
}
