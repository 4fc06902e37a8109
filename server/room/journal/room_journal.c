/* When a room's journal becomes pages, and its state checkpoints. */
#include "room/journal/commit_queue.h"

#include "room/audience/webhook_feed.h"
#include "schema/commands.h"
#include "webhook/webhook.h"

enum { PAGE_SIZE = 256 << 10, MAX_ENTRY_MIB = 900 }; /* SQLite takes no row over 1 GB */

/* A chapter ends before replaying it takes long, but lasts long enough to be worth its checkpoint.
 * History is forgotten by the chapter, so it also lasts only a part of --history. */
#define CHAPTER_WORK TL_SECOND
enum { CHAPTER_SIZE = 16 << 20, CHAPTERS_IN_HISTORY = 4 };
enum { SIZE_PER_CHECKPOINT = 4, TIME_PER_CHECKPOINT = 20 };

/* Where each page takes a round trip to read, a quick takeover is worth more bytes than that. */
enum { CHECKPOINTS_PER_SIZE = 4 };

static tl_checkpoint_header heading_of(const tl_room *room)
{
    tl_checkpoint_header heading = {.limits = room->venue->config->limits,
                                    .has_reader = room->history.has_reader,
                                    .keeps_all = room->history.keeps_all,
                                    .own_world = room->own != NULL};
    memcpy(heading.incarnation, room->incarnation, sizeof heading.incarnation);
    return heading;
}

static const tl_level_blob *edition_of(const tl_room *room)
{
    return room->own ? &room->own->edition : &room->kept->keeper->edition;
}

static bool is_chapter_complete(const tl_room *room)
{
    const tl_chapter *chapter = &room->kept->chapter;
    if (chapter->must_end || chapter->heading.has_reader != room->history.has_reader ||
        chapter->heading.keeps_all != room->history.keeps_all)
        return true;
    uint64_t age = tl_now() - chapter->began;
    uint64_t worthwhile = TIME_PER_CHECKPOINT * chapter->checkpoint_took;
    uint32_t many_pages = room->kept->keeper->def.storage->store->max_segment_batches;
    return (many_pages && chapter->pages >= many_pages && age >= worthwhile &&
            chapter->size >= chapter->checkpoint_size / CHECKPOINTS_PER_SIZE) ||
           (age >= TL_SECOND && age >= worthwhile &&
            age >= tl_duration(room->venue->config->history / CHAPTERS_IN_HISTORY)) ||
           (chapter->work >= CHAPTER_WORK && chapter->work >= worthwhile) ||
           (chapter->size >= CHAPTER_SIZE &&
            chapter->size >= SIZE_PER_CHECKPOINT * chapter->checkpoint_size);
}

static tl_store_entry entry_of(const tl_room *room, tl_store_entry_kind kind)
{
    return (tl_store_entry){kind, room->name, tl_journal_clock_now(room->kept->clock),
                            tl_world_tick(room->world), .seq = tl_world_published_seq(room->world)};
}

static tl_store_entry page_of(const tl_room *room)
{
    const tl_journal *journal = &room->kept->journal;
    tl_store_entry page = entry_of(room, TL_ENTRY_BATCH);
    memcpy(page.incarnation, room->incarnation, sizeof page.incarnation);
    page.events = tl_bytes_of(&journal->events);
    page.body = (tl_bytes){journal->records.bytes, journal->complete_size};
    return page;
}

static size_t page_size(const tl_journal *journal)
{
    return journal->events.size + journal->complete_size;
}

static tl_status check_size(size_t size, const char *what, tl_error *err)
{
    if (size >> 20 < MAX_ENTRY_MIB)
        return TL_OK;
    return tl_fail(err, TL_ERR_LIMIT, "%s is too large to store: the limit is %d MiB", what,
                   MAX_ENTRY_MIB);
}

static void file_page(tl_room *room, tl_mailbox *held)
{
    tl_room_journal *kept = room->kept;
    tl_store_entry page = page_of(room);
    tl_commit_queue_file(kept->keeper, &page, 1, held);
    kept->chapter.pages++;
    kept->chapter.size += page_size(&kept->journal);
    tl_journal_drop_batch(&kept->journal);
}

/* All in one transaction, so that a restart or a reload is never stored without its outcome. */
static void file_with_checkpoint(tl_room *room, tl_store_entry checkpoint)
{
    tl_room_journal *kept = room->kept;
    tl_store_entry entries[3];
    size_t count = 0;
    if (kept->chapter.new_level)
        entries[count++] = (tl_store_entry){TL_ENTRY_LEVEL, .level = kept->level,
                                            .body = tl_bytes_of(&edition_of(room)->bytes)};
    if (kept->journal.complete_size > 0)
        entries[count++] = page_of(room);
    entries[count++] = checkpoint;
    tl_commit_queue_file(kept->keeper, entries, count, &kept->held);
    tl_journal_drop_batch(&kept->journal);
    tl_journal_begin_segment(&kept->journal);
}

static tl_status end_chapter(tl_room *room, tl_store_entry_kind kind, tl_error *err)
{
    tl_chapter next = {.heading = heading_of(room), .began = tl_now()};
    tl_buffer state = {.allocator = tl_aborting_allocator};
    tl_status status = tl_checkpoint_write(&state, &next.heading, room->world, err);
    if (status == TL_OK)
        status = check_size(state.size, "the room's state", err);
    if (status == TL_OK) {
        tl_store_entry checkpoint = entry_of(room, kind);
        checkpoint.level = room->kept->level;
        checkpoint.body = tl_bytes_of(&state);
        file_with_checkpoint(room, checkpoint);
        next.checkpoint_took = tl_now() - next.began;
        next.checkpoint_size = state.size;
        room->kept->chapter = next;
    }
    tl_buffer_release(&state);
    return status;
}

tl_status tl_room_journal_end_tick(tl_room *room, tl_error *err)
{
    tl_room_journal *kept = room->kept;
    kept->chapter.work += room->last_tick_took;
    if (check_size(page_size(&kept->journal), "one tick", err) != TL_OK)
        return TL_ERR_LIMIT;
    if (is_chapter_complete(room))
        return end_chapter(room, TL_ENTRY_CHECKPOINT, err);
    if (kept->held.unsent.size > 0 || page_size(&kept->journal) >= PAGE_SIZE)
        file_page(room, &kept->held);
    return TL_OK;
}

void tl_room_journal_turn_page(tl_room *room)
{
    /* What is held now was said during the coming tick, and waits for that. */
    if (room->kept->journal.complete_size > 0)
        file_page(room, NULL);
}

void tl_room_journal_note_command(tl_room *room, const tl_value *command, const tl_sender *sender,
                                  tl_status outcome)
{
    /* A malformed one may be a misspelt hello, token and all. Any other may have used up a `key`.
     */
    tl_checker checker = {.arena = room->venue->arena, .limits = &room->venue->config->limits};
    tl_command read;
    if (outcome == TL_OK || tl_command_read(&checker, command, sender->player, &read))
        tl_journal_command(&room->kept->journal, command, sender);
}

void tl_room_journal_note_reload(tl_room *room)
{
    tl_room_journal *kept = room->kept;
    kept->level = edition_of(room)->hash;
    tl_journal_record(&kept->journal, TL_RECORD_RELOAD, (uint64_t)kept->level);
    kept->chapter.must_end = kept->chapter.new_level = true;
}

tl_status tl_room_journal_begin(tl_commit_queue *keeper, tl_room *room, const tl_recovery *from,
                                tl_error *err)
{
    tl_room_journal *kept = room->kept = TL_NEW(tl_room_journal, 1);
    *kept =
        (tl_room_journal){.keeper = keeper,
                          .index = keeper->rooms.count,
                          .clock = from->clock,
                          .held.unsent.allocator = tl_aborting_allocator,
                          .chapter = {from->playback.header, tl_now(), .new_level = !from->newest}};
    kept->level = edition_of(room)->hash;
    TL_PUSH(keeper->rooms, room);
    tl_journal_init(&kept->journal);
    room->outbox = &kept->held;

    if (from->restarted)
        tl_journal_record(&kept->journal, TL_RECORD_RESTART, 0);
    if (from->has_new_limits) {
        tl_value limits = tl_limits_to_value(&room->venue->config->limits, room->venue->arena);
        tl_journal_record(&kept->journal, TL_RECORD_LIMITS, 0);
        tl_record_write_value(&kept->journal.records, &limits);
    }
    kept->chapter.must_end =
        from->restarted || from->has_new_limits ||
        (from->newest && kept->chapter.heading.own_world != (room->own != NULL)) ||
        strcmp(room->incarnation, kept->chapter.heading.incarnation) != 0;
    if (from->reloaded)
        tl_room_journal_note_reload(room);
    return from->newest ? TL_OK : end_chapter(room, TL_ENTRY_CHECKPOINT, err);
}

void tl_room_journal_end(tl_room *room, bool in_good_order)
{
    tl_room_journal *kept = room->kept;
    tl_commit_queue *keeper = kept->keeper;
    if (!in_good_order || end_chapter(room, TL_ENTRY_FINAL_CHECKPOINT, NULL) != TL_OK) {
        tl_thread_messages_keep_only(&kept->held.unsent, TL_MESSAGE_DISCONNECT);
        tl_commit_queue_file(keeper, NULL, 0, &kept->held);
        in_good_order = false;
    }
    if (kept->owes_backlog && in_good_order)
        tl_store_webhook_backlog(room, keeper->def.storage->store->max_backlog_part_bytes);
    else if (kept->owes_backlog)
        tl_webhook_store_gap(room->venue->webhook, room->name);
    tl_room *last = keeper->rooms.items[--keeper->rooms.count];
    keeper->rooms.items[last->kept->index = kept->index] = last;

    tl_journal_release(&kept->journal);
    tl_buffer_release(&kept->held.unsent);
    free(kept);
    room->kept = NULL;
    room->outbox = room->venue->outbox;
}
