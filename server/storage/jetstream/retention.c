/* Trims the journal stream. Messages are dropped only from its front, because NATS remembers each
 * gap in a stream for as long as an older message remains. An idle room still needs its last
 * segment, so that is archived first: each fragment under its seq, and then the log's state.
 *
 * If that segment has a gap, all of the room's messages are kept for an operator to inspect, and
 * the archived state keeps the room from being opened. */
#include "storage/jetstream/log_format.h"

#include "common/log.h"

#define DAMAGED "damaged.%s." /* the room, then a seq; nodes never read these subjects */

typedef TL_ARRAY(uint64_t) seq_list;

/* A room's state in the archive. The last four fields are zero if the room is not archived. */
typedef struct archived_room {
    tl_nats *nats;
    const char *escaped_room;
    tl_nats_subject subject;
    uint64_t revision; /* the seq of its state in the archive */
    uint64_t as_of;    /* the seq of the log's last message when it was archived */
    uint64_t last_batch;
    bool is_damaged;
} archived_room;

/* An archived state is a fragment: `previous` holds `as_of`, and non-empty `data` means damaged. */
static tl_status read_state(tl_nats *nats, const char *escaped_room, archived_room *out,
                            tl_error *err)
{
    tl_nats_subject subject = TL_ARCHIVE_SUBJECT(nats, TL_ARCHIVE_ROOMS ".%s", escaped_room);
    tl_nats_message message;
    tl_fragment fragment;
    tl_status status = tl_archive_get(nats, subject, &message, err);
    if (status != TL_OK || tl_fragment_read(&message, &fragment, NULL) != TL_OK)
        fragment = (tl_fragment){0};
    *out = (archived_room){nats,
                           escaped_room,
                           subject,
                           message.seq,
                           fragment.previous,
                           fragment.state.last_batch,
                           .is_damaged = fragment.data.size > 0};
    tl_nats_message_release(&message);
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

static tl_status write_state(const archived_room *room, const tl_room_log_tail *tail,
                             bool is_damaged, tl_error *err)
{
    tl_bytes data = {(const uint8_t *)"damaged", is_damaged ? strlen("damaged") : 0};
    tl_buffer bytes = {.allocator = tl_aborting_allocator};
    tl_fragment_write(&bytes,
                      &(tl_fragment){TL_FRAGMENT_STATE_ONLY, 0, tail->state, tail->seq, data});
    tl_nats_append_op append = {TL_STREAM_ARCHIVE, room->subject.text, room->revision,
                                .data = tl_bytes_of(&bytes)};
    tl_status status = tl_nats_append(room->nats, &append, err);
    tl_buffer_release(&bytes);
    return status;
}

/* Lists the fragments of the segment that ends with the batch `seq`, newest first. */
static tl_status list_segment(const archived_room *room, uint64_t seq, seq_list *out, tl_error *err)
{
    tl_status status = TL_OK;
    while (seq && status == TL_OK) {
        tl_append_batch batch;
        status = tl_append_batch_fetch(room->nats, room->escaped_room, seq, &batch, err);
        TL_EACH (fragment, batch.fragments)
            TL_PUSH(*out, *fragment);
        seq = tl_append_batch_starts_segment(&batch) ? 0 : batch.previous;
        tl_append_batch_release(&batch);
    }
    return status;
}

static tl_nats_subject fragment_subject(const archived_room *room, uint64_t seq)
{
    return TL_ARCHIVE_SUBJECT(room->nats, TL_ARCHIVE_FRAGMENT, seq);
}

static tl_status archive_fragment(const archived_room *room, uint64_t seq, tl_error *err)
{
    tl_nats_subject subject = fragment_subject(room, seq);
    tl_nats_message message;
    tl_status status = tl_nats_get(room->nats, TL_STREAM_JOURNAL, seq, &message, err);
    tl_nats_append_op append = {TL_STREAM_ARCHIVE, subject.text, TL_UNFENCED, message.data,
                                .headers = {{TL_ROOM_HEADER, room->escaped_room}}};
    if (status == TL_OK)
        status = tl_nats_append(room->nats, &append, err);
    tl_nats_message_release(&message);
    return status == TL_ERR_NOT_FOUND ? TL_OK : status; /* it has been archived already */
}

static tl_status remove_fragments(const archived_room *room, uint64_t first_needed, tl_error *err)
{
    seq_list seqs = {0};
    tl_status status = list_segment(room, room->last_batch, &seqs, err);
    if (status == TL_ERR_NOT_FOUND) /* an earlier trim was interrupted, or another is running */
        status = TL_OK;
    for (size_t i = seqs.count; status == TL_OK && i-- > 0 && seqs.items[i] < first_needed;)
        status = tl_nats_remove_last(room->nats, TL_STREAM_ARCHIVE,
                                     fragment_subject(room, seqs.items[i]).text, err);
    free(seqs.items);
    return status;
}

static tl_status save_damaged(const archived_room *room, uint64_t seq, tl_bytes data, tl_error *err)
{
    tl_nats_subject subject =
        TL_ARCHIVE_SUBJECT(room->nats, DAMAGED "%" PRIu64, room->escaped_room, seq);
    return tl_archive_put(room->nats, subject, data, err);
}

static tl_status save_damaged_journal(const archived_room *room, uint64_t last_seq, tl_error *err)
{
    tl_nats_subject from =
        tl_nats_stream_subject(room->nats, TL_STREAM_JOURNAL, "%s", room->escaped_room);
    tl_status status = TL_OK;
    for (uint64_t seq = 0; seq < last_seq && status == TL_OK;) {
        tl_nats_message message;
        status = tl_nats_get_next(room->nats, TL_STREAM_JOURNAL, from.text, seq + 1, &message, err);
        seq = message.seq;
        if (status == TL_OK)
            status = save_damaged(room, seq, message.data, err);
        tl_nats_message_release(&message);
    }
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

static tl_status save_damaged_segment(const archived_room *room, tl_error *err)
{
    seq_list seqs = {0};
    tl_status status = list_segment(room, room->last_batch, &seqs, err);
    for (size_t i = 0; i < seqs.count && status != TL_ERR_STORAGE; i++) {
        tl_nats_message message;
        status = tl_archive_get(room->nats, fragment_subject(room, seqs.items[i]), &message, err);
        if (status == TL_OK)
            status = save_damaged(room, seqs.items[i], message.data, err);
        tl_nats_message_release(&message);
    }
    free(seqs.items);
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

static tl_status remove_damaged(const archived_room *room, tl_error *err)
{
    tl_nats_subject all = TL_ARCHIVE_SUBJECT(room->nats, DAMAGED "*", room->escaped_room);
    return room->is_damaged ? tl_nats_remove_all(room->nats, TL_STREAM_ARCHIVE, all.text, err)
                            : TL_OK;
}

static tl_status archive_damaged(const archived_room *room, const tl_room_log_tail *tail,
                                 tl_error *err)
{
    char name[TL_MAX_NAME + 1];
    tl_nats_unescape(room->escaped_room, name);
    tl_log(TL_LOG_ERROR,
           "room %s has a damaged journal. That is kept, and the room is refused until it is "
           "restored or deleted",
           tl_quote(name).text);
    tl_status status = save_damaged_segment(room, err);
    if (status == TL_OK)
        status = save_damaged_journal(room, tail->seq, err);
    if (status == TL_OK)
        status = write_state(room, tail, true, err);
    return status == TL_OK ? remove_fragments(room, UINT64_MAX, err) : status;
}

/* Archives the log's last segment, and only then removes the segment that was archived before. */
static tl_status archive_room(const archived_room *room, const tl_room_log_tail *tail,
                              tl_error *err)
{
    if (tail->state.last_batch == room->last_batch)
        return write_state(room, tail, room->is_damaged, err);
    seq_list seqs = {0};
    tl_status status = list_segment(room, tail->state.last_batch, &seqs, err);
    bool is_damaged = status == TL_ERR_NOT_FOUND;
    for (size_t i = 0; i < seqs.count && status == TL_OK; i++)
        status = archive_fragment(room, seqs.items[i], err);
    if (status == TL_OK)
        status = remove_damaged(room, err);
    if (status == TL_OK)
        status = write_state(room, tail, false, err);
    if (status == TL_OK && seqs.count > 0)
        status = remove_fragments(room, seqs.items[seqs.count - 1], err);
    free(seqs.items);
    return is_damaged ? archive_damaged(room, tail, err) : status;
}

static tl_status remove_from_archive(const archived_room *room, tl_error *err)
{
    tl_status status = remove_fragments(room, UINT64_MAX, err);
    if (status == TL_OK)
        status = remove_damaged(room, err);
    if (status == TL_OK)
        status = tl_nats_remove(room->nats, TL_STREAM_ARCHIVE, room->revision, err);
    return status;
}

/* Updates the archive so that the room needs no journal message before the seq `cutoff`. */
static tl_status sync_archive(tl_nats *nats, const char *escaped_room, uint64_t cutoff,
                              tl_error *err)
{
    tl_room_log_tail tail;
    tl_status status = tl_room_log_fetch_tail(nats, escaped_room, &tail, err);
    if (status != TL_OK || tail.is_empty ||
        (tail.state.exists && tail.state.segment_start >= cutoff))
        return status;
    archived_room room;
    if ((status = read_state(nats, escaped_room, &room, err)) != TL_OK || room.as_of >= tail.seq)
        return status;
    if (tail.state.exists)
        return archive_room(&room, &tail, err);
    return room.revision ? remove_from_archive(&room, err) : TL_OK;
}

/* Finds the first message that is not older than `before`, by binary search. */
static tl_status find_cutoff(tl_nats *nats, tl_nats_seq_range range, int64_t before, uint64_t *out,
                             tl_error *err)
{
    uint64_t low = range.first, high = range.last + 1;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        tl_nats_message message;
        tl_status status = tl_nats_get(nats, TL_STREAM_JOURNAL, middle, &message, err);
        bool is_old = status == TL_ERR_NOT_FOUND || message.time < before;
        tl_nats_message_release(&message);
        if (status == TL_ERR_STORAGE)
            return status;
        *(is_old ? &low : &high) = middle + is_old;
    }
    *out = low;
    return TL_OK;
}

tl_status tl_jetstream_trim(tl_nats *nats, int64_t before, const _Atomic bool *stop, tl_error *err)
{
    tl_nats_seq_range range = {0}, after_listing = {0};
    uint64_t cutoff = 0;
    tl_status status = tl_nats_get_seq_range(nats, TL_STREAM_JOURNAL, &range, err);
    if (status == TL_OK)
        status = find_cutoff(nats, range, before, &cutoff, err);
    if (status != TL_OK || cutoff <= range.first)
        return status;

    /* NATS returns a long list in pages. If another node trims meanwhile, rooms may be left out. */
    tl_strings rooms;
    status = tl_nats_list(nats, TL_STREAM_JOURNAL, nats->prefixes[TL_STREAM_JOURNAL], &rooms, err);
    if (status == TL_OK)
        status = tl_nats_get_seq_range(nats, TL_STREAM_JOURNAL, &after_listing, err);
    bool may_trim = after_listing.first == range.first;
    for (size_t i = 0; i < rooms.count && status == TL_OK && (may_trim &= !*stop); i++)
        status = sync_archive(nats, rooms.items[i], cutoff, err);
    tl_strings_release(&rooms);
    if (status == TL_OK && may_trim)
        status = tl_nats_remove_before(nats, TL_STREAM_JOURNAL, cutoff, err);
    return status;
}
