#include "storage/jetstream/log_format.h"

#include <stdio.h>

/* NATS hands a stored message back as base 64 inside JSON, so large ones are slow to read. */
enum { MAX_LEAF = 256 << 10 };

/* Added to a leaf's kind. A node of format 1 cannot read such a leaf, and so can neither claim nor
 * sweep a room that a later node has claimed. */
enum { FORMAT_2 = 4 };

size_t tl_fragment_capacity(tl_nats *nats)
{
    size_t size = tl_nats_max_data(nats);
    return (size < MAX_LEAF ? size : MAX_LEAF) - TL_MAX_FRAGMENT_HEADER;
}

static tl_status unreadable(uint64_t seq, tl_error *err)
{
    return tl_fail(err, TL_ERR_NOT_FOUND,
                   "message %llu in NATS is not in the format that this version writes",
                   (unsigned long long)seq);
}

static void take_incarnation(tl_record_reader *in, char out[17])
{
    snprintf(out, 17, "%s", tl_record_read_text(in));
}

void tl_fragment_write(tl_buffer *out, const tl_fragment *leaf)
{
    const tl_room_log_state *spine = &leaf->spine;
    const uint64_t counts[] = {leaf->kind | FORMAT_2, leaf->writer,        leaf->before,
                               spine->newest,         spine->chapter,      spine->exists,
                               spine->published,      spine->delivered.seq};
    for (size_t i = 0; i < TL_COUNT(counts); i++)
        tl_record_write_varint(out, counts[i]);
    tl_record_write_text(out, spine->delivered.incarnation);
    tl_record_write_bytes(out, leaf->data);
}

tl_status tl_fragment_read(const tl_nats_message *message, tl_fragment *out, tl_error *err)
{
    tl_record_reader in = {.rest = message->data};
    tl_room_log_state *spine = &out->spine;
    uint64_t kind = tl_record_read_varint(&in);
    out->kind = (tl_fragment_kind)(kind & TL_FRAGMENT_FINAL);
    out->writer = tl_record_read_varint(&in);
    out->before = tl_record_read_varint(&in);
    spine->newest = tl_record_read_varint(&in);
    spine->chapter = tl_record_read_varint(&in);
    spine->exists = tl_record_read_varint(&in);
    spine->published = tl_record_read_varint(&in);
    spine->delivered.seq = tl_record_read_varint(&in);
    take_incarnation(&in, spine->delivered.incarnation);
    out->data = tl_record_read_bytes(&in);
    return in.failed || kind > (FORMAT_2 | TL_FRAGMENT_FINAL) ? unreadable(message->seq, err)
                                                              : TL_OK;
}

void tl_append_batch_write_entry(tl_buffer *out, const tl_store_entry *entry)
{
    const uint64_t counts[] = {entry->kind, (uint64_t)entry->time,  entry->tick,
                               entry->seq,  (uint64_t)entry->level, (uint64_t)entry->previous};
    for (size_t i = 0; i < TL_COUNT(counts); i++)
        tl_record_write_varint(out, counts[i]);
    tl_record_write_text(out, entry->incarnation);
    tl_record_write_bytes(out, entry->events);
    tl_record_write_bytes(out, entry->body);
}

tl_status tl_append_batch_read_entries(tl_append_batch *volume, tl_error *err)
{
    tl_record_reader in = {.rest = tl_bytes_of(&volume->bytes)};
    do {
        uint64_t kind = tl_record_read_varint(&in);
        tl_store_entry entry = {.kind = (tl_store_entry_kind)(kind & TL_ENTRY_TOMBSTONE)};
        entry.time = (int64_t)tl_record_read_varint(&in);
        entry.tick = tl_record_read_varint(&in);
        entry.seq = tl_record_read_varint(&in);
        entry.level = (int64_t)tl_record_read_varint(&in);
        uint64_t previous = tl_record_read_varint(&in);
        take_incarnation(&in, entry.incarnation);
        entry.events = tl_record_read_bytes(&in);
        entry.body = tl_record_read_bytes(&in);

        size_t place = volume->entries.count;
        if (in.failed || kind != entry.kind || place == TL_LAST_ENTRY_INDEX ||
            previous >> TL_ENTRY_INDEX_BITS >= volume->seq)
            return unreadable(volume->seq, err);
        entry.previous = previous    ? (tl_store_entry_id)previous
                         : place > 0 ? tl_entry_id_in_batch(volume->seq, place - 1)
                                     : tl_entry_id_in_batch(volume->previous, TL_LAST_ENTRY_INDEX);
        TL_PUSH(volume->entries, entry);
    } while (tl_record_has_more(&in));
    return TL_OK;
}
