/* The journal is only ever cut from its front, because NATS remembers each gap in a stream for as
 * long as an older message stays. So a room that rests is first copied to the shelf: the leaves of
 * its last chapter, each under its seq, and then a mark with its spine. */
#include "storage/jetstream/volume.h"

#include "common/log.h"
#include <inttypes.h>

typedef TL_ARRAY(uint64_t) seqs;

typedef struct shelved {
    const char *key;
    tl_subject subject;
    tl_message message; /* zero if the room is not on the shelf */
    uint64_t as_of;     /* the book's last message then */
    uint64_t newest;    /* volume */
} shelved;

static tl_status look_up(tl_nats *nats, const char *key, shelved *out, tl_error *err)
{
    *out = (shelved){key, .subject = tl_key_in(nats, TL_STREAM_SHELF, TL_SHELF_ROOMS ".%s", key)};
    tl_leaf mark = {0};
    tl_status status =
        tl_nats_get_last(nats, TL_STREAM_SHELF, out->subject.text, &out->message, err);
    if (status == TL_OK)
        status = tl_leaf_read(&out->message, &mark, err);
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
        tl_volume volume;
        status = tl_volume_fetch(nats, key, seq, &volume, err);
        for (size_t i = 0; i < volume.leaves.count; i++)
            TL_PUSH(*out, volume.leaves.items[i]);
        seq = tl_volume_begins_chapter(&volume) ? 0 : volume.previous;
        tl_volume_release(&volume);
    }
    return status;
}

static tl_status copy_leaf(tl_nats *nats, uint64_t seq, tl_error *err)
{
    tl_subject subject = tl_key_in(nats, TL_STREAM_SHELF, TL_SHELF_LEAF, seq);
    tl_message leaf;
    tl_status status = tl_nats_get(nats, TL_STREAM_JOURNAL, seq, &leaf, err);
    if (status == TL_OK)
        status = tl_nats_append(
            nats, &(tl_append){TL_STREAM_SHELF, subject.text, TL_UNFENCED, .data = leaf.data}, err);
    tl_message_release(&leaf);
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
            nats, TL_STREAM_SHELF,
            tl_key_in(nats, TL_STREAM_SHELF, TL_SHELF_LEAF, leaves.items[i]).text, err);
    free(leaves.items);
    return status;
}

static tl_status shelve(tl_nats *nats, const tl_tail *tail, const shelved *old, tl_error *err)
{
    seqs leaves = {0};
    tl_status status = tail->spine.newest == old->newest
                           ? TL_OK
                           : list_chapter(nats, old->key, tail->spine.newest, &leaves, err);
    for (size_t i = 0; i < leaves.count && leaves.items[i] > old->newest && status == TL_OK; i++)
        status = copy_leaf(nats, leaves.items[i], err);

    tl_buffer mark = {.allocator = tl_vital_memory};
    tl_put_leaf(&mark, &(tl_leaf){TL_LEAF_MARK, .spine = tail->spine, .before = tail->seq});
    tl_append append = {TL_STREAM_SHELF, old->subject.text, old->message.seq,
                        .data = tl_bytes_of(&mark)};
    if (status == TL_OK)
        status = tl_nats_append(nats, &append, err);
    if (status == TL_OK && leaves.count > 0)
        status = remove_leaves(nats, old, leaves.items[leaves.count - 1], err);
    tl_buffer_release(&mark);
    free(leaves.items);
    return status;
}

static tl_status unshelve(tl_nats *nats, const shelved *old, tl_error *err)
{
    tl_status status = remove_leaves(nats, old, UINT64_MAX, err);
    return status == TL_OK ? tl_nats_remove(nats, TL_STREAM_SHELF, old->message.seq, err) : status;
}

static tl_status tend(tl_nats *nats, const char *key, uint64_t horizon, tl_error *err)
{
    tl_tail tail;
    tl_status status = tl_tail_fetch(nats, key, &tail, err);
    if (status != TL_OK || tail.is_blank || (tail.spine.exists && tail.spine.chapter >= horizon))
        return status;
    shelved old;
    status = look_up(nats, key, &old, err);
    bool is_news = status == TL_OK && old.as_of < tail.seq;
    if (is_news && tail.spine.exists)
        status = shelve(nats, &tail, &old, err);
    else if (is_news && old.message.seq)
        status = unshelve(nats, &old, err);
    tl_message_release(&old.message);
    if (status != TL_ERR_NOT_FOUND)
        return status;
    tl_log(TL_LOG_ERROR, "a part of the journal on subject %s is missing from NATS", key);
    return TL_OK; /* or one damaged room would let the journal grow for ever */
}

/* The first message that is not from before this time. */
static tl_status find_horizon(tl_nats *nats, tl_extent extent, int64_t before, uint64_t *out,
                              tl_error *err)
{
    uint64_t low = extent.first, high = extent.last + 1;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        tl_message message;
        tl_status status = tl_nats_get(nats, TL_STREAM_JOURNAL, middle, &message, err);
        bool is_old = status == TL_ERR_NOT_FOUND || message.time < before;
        tl_message_release(&message);
        if (status == TL_ERR_STORAGE)
            return status;
        *(is_old ? &low : &high) = middle + is_old;
    }
    *out = low;
    return TL_OK;
}

tl_status tl_jetstream_sweep(tl_nats *nats, int64_t before, const _Atomic bool *stop, tl_error *err)
{
    tl_extent extent = {0}, afterwards = {0};
    uint64_t horizon = 0;
    tl_status status = tl_nats_measure(nats, TL_STREAM_JOURNAL, &extent, err);
    if (status == TL_OK)
        status = find_horizon(nats, extent, before, &horizon, err);
    if (status != TL_OK || horizon <= extent.first)
        return status;

    /* A long list comes in pages, which another node's cut could shift. */
    tl_keys rooms;
    status = tl_nats_list(nats, TL_STREAM_JOURNAL, nats->roots[TL_STREAM_JOURNAL], &rooms, err);
    if (status == TL_OK)
        status = tl_nats_measure(nats, TL_STREAM_JOURNAL, &afterwards, err);
    bool goes_on = afterwards.first == extent.first;
    for (size_t i = 0; i < rooms.count && status == TL_OK && (goes_on &= !*stop); i++)
        status = tend(nats, rooms.items[i], horizon, err);
    tl_keys_release(&rooms);
    return status == TL_OK && goes_on ? tl_nats_remove_before(nats, TL_STREAM_JOURNAL, horizon, err)
                                      : status;
}
