/* The journal is only ever cut from its front, because NATS remembers each gap in a stream for as
 * long as an older message stays. So a room that rests is first copied to the shelf: the leaves of
 * its last chapter, each under its seq, and then a mark with its spine. Of a room whose chapter has
 * a gap, all that the journal has is kept, and the mark keeps the room refused. */
#include "storage/jetstream/log_format.h"

#include "common/log.h"
#include <inttypes.h>

typedef TL_ARRAY(uint64_t) seqs;

typedef struct shelved {
    const char *key;
    tl_nats_subject subject;
    tl_nats_message message; /* zero if the room is not on the shelf */
    uint64_t as_of;          /* the book's last message then */
    uint64_t newest;         /* volume */
    bool is_damaged;
} shelved;

static tl_status look_up(tl_nats *nats, const char *key, shelved *out, tl_error *err)
{
    *out = (shelved){key, .subject = tl_nats_stream_subject(nats, TL_STREAM_ARCHIVE,
                                                            TL_ARCHIVE_ROOMS ".%s", key)};
    tl_fragment mark = {0};
    tl_status status =
        tl_nats_get_last(nats, TL_STREAM_ARCHIVE, out->subject.text, &out->message, err);
    if (status == TL_OK && tl_fragment_read(&out->message, &mark, NULL) != TL_OK)
        mark = (tl_fragment){0};
    out->is_damaged = mark.data.size > 0;
    out->as_of = mark.before;
    out->newest = mark.spine.newest;
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

/* The leaves of the chapter that ends with this volume, newest first. */
static tl_status list_chapter(tl_nats *nats, const char *key, uint64_t seq, seqs *out,
                              tl_error *err)
{
    tl_status status = TL_OK;
    while (seq && status == TL_OK) {
        tl_append_batch volume;
        status = tl_append_batch_fetch(nats, key, seq, &volume, err);
        for (size_t i = 0; i < volume.leaves.count; i++)
            TL_PUSH(*out, volume.leaves.items[i]);
        seq = tl_append_batch_starts_segment(&volume) ? 0 : volume.previous;
        tl_append_batch_release(&volume);
    }
    return status;
}

static tl_status copy_leaf(tl_nats *nats, const char *key, uint64_t seq, tl_error *err)
{
    tl_nats_subject subject =
        tl_nats_stream_subject(nats, TL_STREAM_ARCHIVE, TL_ARCHIVE_FRAGMENT, seq);
    tl_nats_message leaf;
    tl_status status = tl_nats_get(nats, TL_STREAM_JOURNAL, seq, &leaf, err);
    if (status == TL_OK)
        status = tl_nats_append(nats,
                                &(tl_nats_append_op){TL_STREAM_ARCHIVE, subject.text, TL_UNFENCED,
                                                     leaf.data, .headers = {{TL_ROOM_HEADER, key}}},
                                err);
    tl_nats_message_release(&leaf);
    return status == TL_ERR_NOT_FOUND ? TL_OK : status; /* it is on the shelf already */
}

/* Those of the shelved chapter that are before `first_needed`. */
static tl_status remove_leaves(tl_nats *nats, const shelved *old, uint64_t first_needed,
                               tl_error *err)
{
    seqs leaves = {0};
    tl_status status = list_chapter(nats, old->key, old->newest, &leaves, err);
    if (status == TL_ERR_NOT_FOUND) /* an earlier sweep was cut short, or another is at it */
        status = TL_OK;
    for (size_t i = leaves.count; status == TL_OK && i-- > 0 && leaves.items[i] < first_needed;)
        status = tl_nats_remove_last(
            nats, TL_STREAM_ARCHIVE,
            tl_nats_stream_subject(nats, TL_STREAM_ARCHIVE, TL_ARCHIVE_FRAGMENT, leaves.items[i])
                .text,
            err);
    free(leaves.items);
    return status;
}

/* For an operator to look into. Nodes do not read these. */
static tl_status keep(tl_nats *nats, const char *key, uint64_t seq, tl_bytes leaf, tl_error *err)
{
    tl_nats_subject to =
        tl_nats_stream_subject(nats, TL_STREAM_ARCHIVE, TL_ARCHIVE_DAMAGED "%" PRIu64, key, seq);
    return tl_nats_append(
        nats, &(tl_nats_append_op){TL_STREAM_ARCHIVE, to.text, TL_UNFENCED, .data = leaf}, err);
}

static tl_status keep_journal(tl_nats *nats, const shelved *old, uint64_t last, tl_error *err)
{
    tl_nats_subject from = tl_nats_stream_subject(nats, TL_STREAM_JOURNAL, "%s", old->key);
    tl_status status = TL_OK;
    for (uint64_t seq = 0; seq < last && status == TL_OK;) {
        tl_nats_message leaf;
        status = tl_nats_get_next(nats, TL_STREAM_JOURNAL, from.text, seq + 1, &leaf, err);
        seq = leaf.seq;
        if (status == TL_OK)
            status = keep(nats, old->key, seq, leaf.data, err);
        tl_nats_message_release(&leaf);
    }
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

static tl_status keep_shelved(tl_nats *nats, const shelved *old, tl_error *err)
{
    seqs leaves = {0};
    tl_status status = list_chapter(nats, old->key, old->newest, &leaves, err);
    for (size_t i = 0; i < leaves.count && status != TL_ERR_STORAGE; i++) {
        tl_nats_subject from =
            tl_nats_stream_subject(nats, TL_STREAM_ARCHIVE, TL_ARCHIVE_FRAGMENT, leaves.items[i]);
        tl_nats_message leaf;
        status = tl_nats_get_last(nats, TL_STREAM_ARCHIVE, from.text, &leaf, err);
        if (status == TL_OK)
            status = keep(nats, old->key, leaves.items[i], leaf.data, err);
        tl_nats_message_release(&leaf);
    }
    free(leaves.items);
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

static tl_status remove_damaged(tl_nats *nats, const shelved *old, tl_error *err)
{
    tl_nats_subject all =
        tl_nats_stream_subject(nats, TL_STREAM_ARCHIVE, TL_ARCHIVE_DAMAGED "*", old->key);
    return old->is_damaged ? tl_nats_remove_all(nats, TL_STREAM_ARCHIVE, all.text, err) : TL_OK;
}

/* The mark of a damaged room has a word for its data. */
static tl_status put_mark(tl_nats *nats, const tl_room_log_tail *tail, const shelved *old,
                          bool is_damaged, tl_error *err)
{
    tl_bytes word = {(const uint8_t *)"damaged", is_damaged ? strlen("damaged") : 0};
    tl_buffer mark = {.allocator = tl_aborting_allocator};
    tl_fragment_write(&mark, &(tl_fragment){TL_FRAGMENT_STATE_ONLY, .spine = tail->spine,
                                            .before = tail->seq, .data = word});
    tl_nats_append_op append = {TL_STREAM_ARCHIVE, old->subject.text, old->message.seq,
                                .data = tl_bytes_of(&mark)};
    tl_status status = tl_nats_append(nats, &append, err);
    tl_buffer_release(&mark);
    return status;
}

static tl_status shelve_damaged(tl_nats *nats, const tl_room_log_tail *tail, const shelved *old,
                                tl_error *err)
{
    char room[TL_MAX_NAME + 1];
    tl_nats_unescape(old->key, room);
    tl_log(TL_LOG_ERROR,
           "room %s has a damaged journal. That is kept, and the room is refused until it is "
           "restored or deleted",
           tl_quote(room).text);
    tl_status status = keep_shelved(nats, old, err);
    if (status == TL_OK)
        status = keep_journal(nats, old, tail->seq, err);
    if (status == TL_OK)
        status = put_mark(nats, tail, old, true, err);
    return status == TL_OK ? remove_leaves(nats, old, UINT64_MAX, err) : status;
}

static tl_status shelve(tl_nats *nats, const tl_room_log_tail *tail, const shelved *old,
                        tl_error *err)
{
    if (tail->spine.newest == old->newest)
        return put_mark(nats, tail, old, old->is_damaged, err);
    seqs leaves = {0};
    tl_status status = list_chapter(nats, old->key, tail->spine.newest, &leaves, err);
    bool is_damaged = status == TL_ERR_NOT_FOUND;
    for (size_t i = 0; i < leaves.count && status == TL_OK; i++)
        status = copy_leaf(nats, old->key, leaves.items[i], err);
    if (status == TL_OK)
        status = remove_damaged(nats, old, err);
    if (status == TL_OK)
        status = put_mark(nats, tail, old, false, err);
    if (status == TL_OK && leaves.count > 0)
        status = remove_leaves(nats, old, leaves.items[leaves.count - 1], err);
    free(leaves.items);
    return is_damaged ? shelve_damaged(nats, tail, old, err) : status;
}

static tl_status unshelve(tl_nats *nats, const shelved *old, tl_error *err)
{
    tl_status status = remove_leaves(nats, old, UINT64_MAX, err);
    if (status == TL_OK)
        status = remove_damaged(nats, old, err);
    return status == TL_OK ? tl_nats_remove(nats, TL_STREAM_ARCHIVE, old->message.seq, err)
                           : status;
}

static tl_status tend(tl_nats *nats, const char *key, uint64_t horizon, tl_error *err)
{
    tl_room_log_tail tail;
    tl_status status = tl_room_log_fetch_tail(nats, key, &tail, err);
    if (status != TL_OK || tail.is_blank || (tail.spine.exists && tail.spine.chapter >= horizon))
        return status;
    shelved old;
    status = look_up(nats, key, &old, err);
    bool is_news = status == TL_OK && old.as_of < tail.seq;
    if (is_news && tail.spine.exists)
        status = shelve(nats, &tail, &old, err);
    else if (is_news && old.message.seq)
        status = unshelve(nats, &old, err);
    tl_nats_message_release(&old.message);
    return status;
}

/* The first message that is not from before this time. */
static tl_status find_horizon(tl_nats *nats, tl_nats_seq_range extent, int64_t before,
                              uint64_t *out, tl_error *err)
{
    uint64_t low = extent.first, high = extent.last + 1;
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
    tl_nats_seq_range extent = {0}, afterwards = {0};
    uint64_t horizon = 0;
    tl_status status = tl_nats_get_seq_range(nats, TL_STREAM_JOURNAL, &extent, err);
    if (status == TL_OK)
        status = find_horizon(nats, extent, before, &horizon, err);
    if (status != TL_OK || horizon <= extent.first)
        return status;

    /* A long list comes in pages, which another node's cut could shift. */
    tl_nats_keys rooms;
    status = tl_nats_list(nats, TL_STREAM_JOURNAL, nats->roots[TL_STREAM_JOURNAL], &rooms, err);
    if (status == TL_OK)
        status = tl_nats_get_seq_range(nats, TL_STREAM_JOURNAL, &afterwards, err);
    bool goes_on = afterwards.first == extent.first;
    for (size_t i = 0; i < rooms.count && status == TL_OK && (goes_on &= !*stop); i++)
        status = tend(nats, rooms.items[i], horizon, err);
    tl_nats_keys_release(&rooms);
    return status == TL_OK && goes_on ? tl_nats_remove_before(nats, TL_STREAM_JOURNAL, horizon, err)
                                      : status;
}
