#include "storage/jetstream/volume.h"

#include <stdio.h>

/* NATS hands a stored message back as base 64 inside JSON, so large ones are slow to read. */
enum { MAX_LEAF = 256 << 10 };

/* Added to a leaf's kind. A node of format 1 cannot read such a leaf, and so can neither claim nor
 * sweep a room that a later node has claimed. */
enum { FORMAT_2 = 4 };

size_t tl_leaf_capacity(tl_nats *nats)
{
    size_t size = tl_nats_max_data(nats);
    return (size < MAX_LEAF ? size : MAX_LEAF) - TL_MAX_LEAF_HEAD;
}

static tl_status unreadable(uint64_t seq, tl_error *err)
{
    return tl_fail(err, TL_ERR_NOT_FOUND,
                   "message %llu in NATS is not in the format that this version writes",
                   (unsigned long long)seq);
}

static void take_incarnation(tl_taker *in, char out[17])
{
    snprintf(out, 17, "%s", tl_take_text(in));
}

void tl_put_leaf(tl_buffer *out, const tl_leaf *leaf)
{
    const tl_spine *spine = &leaf->spine;
    const uint64_t counts[] = {leaf->kind | FORMAT_2, leaf->writer,        leaf->before,
                               spine->newest,         spine->chapter,      spine->exists,
                               spine->published,      spine->delivered.seq};
    for (size_t i = 0; i < TL_COUNT(counts); i++)
        tl_put_count(out, counts[i]);
    tl_put_text(out, spine->delivered.incarnation);
    tl_put_bytes(out, leaf->data);
}

tl_status tl_leaf_read(const tl_message *message, tl_leaf *out, tl_error *err)
{
    tl_taker in = {.rest = message->data};
    tl_spine *spine = &out->spine;
    uint64_t kind = tl_take_count(&in);
    out->kind = (tl_leaf_kind)(kind & TL_LEAF_LAST);
    out->writer = tl_take_count(&in);
    out->before = tl_take_count(&in);
    spine->newest = tl_take_count(&in);
    spine->chapter = tl_take_count(&in);
    spine->exists = tl_take_count(&in);
    spine->published = tl_take_count(&in);
    spine->delivered.seq = tl_take_count(&in);
    take_incarnation(&in, spine->delivered.incarnation);
    out->data = tl_take_bytes(&in);
    return in.failed || kind > (FORMAT_2 | TL_LEAF_LAST) ? unreadable(message->seq, err) : TL_OK;
}

void tl_put_entry(tl_buffer *out, const tl_entry *entry)
{
    const uint64_t counts[] = {entry->kind, (uint64_t)entry->time,  entry->tick,
                               entry->seq,  (uint64_t)entry->level, (uint64_t)entry->previous};
    for (size_t i = 0; i < TL_COUNT(counts); i++)
        tl_put_count(out, counts[i]);
    tl_put_text(out, entry->incarnation);
    tl_put_bytes(out, entry->events);
    tl_put_bytes(out, entry->body);
}

tl_status tl_take_entries(tl_volume *volume, tl_error *err)
{
    tl_taker in = {.rest = tl_bytes_of(&volume->bytes)};
    do {
        uint64_t kind = tl_take_count(&in);
        tl_entry entry = {.kind = (tl_entry_kind)(kind & TL_ENTRY_ERASURE)};
        entry.time = (int64_t)tl_take_count(&in);
        entry.tick = tl_take_count(&in);
        entry.seq = tl_take_count(&in);
        entry.level = (int64_t)tl_take_count(&in);
        uint64_t previous = tl_take_count(&in);
        take_incarnation(&in, entry.incarnation);
        entry.events = tl_take_bytes(&in);
        entry.body = tl_take_bytes(&in);

        size_t place = volume->entries.count;
        if (in.failed || kind != entry.kind || place == TL_LAST_PLACE ||
            previous >> TL_PLACE_BITS >= volume->seq)
            return unreadable(volume->seq, err);
        entry.previous = previous    ? (tl_entry_id)previous
                         : place > 0 ? tl_entry_at(volume->seq, place - 1)
                                     : tl_entry_at(volume->previous, TL_LAST_PLACE);
        TL_PUSH(volume->entries, entry);
    } while (tl_has_more(&in));
    return TL_OK;
}
