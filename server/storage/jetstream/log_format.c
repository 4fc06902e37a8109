#include "storage/jetstream/log_format.h"

/* NATS returns a stored message as base64 inside JSON, so large fragments are slow to read. */
enum { MAX_FRAGMENT = 256 << 10, MAX_FRAGMENT_HEADER = 128 };

/* This flag is added to a fragment's kind. A node that knows only storage format 1 rejects such a
 * fragment, so it can neither claim nor trim a room that a newer node has claimed. */
enum { FORMAT_2 = 4 };

size_t tl_fragment_capacity(tl_nats *nats)
{
    size_t size = tl_nats_max_data(nats);
    return (size < MAX_FRAGMENT ? size : MAX_FRAGMENT) - MAX_FRAGMENT_HEADER;
}

static tl_status unreadable(uint64_t seq, tl_error *err)
{
    return tl_fail(err, TL_ERR_NOT_FOUND,
                   "message %" PRIu64 " in NATS is not in the format that this version writes",
                   seq);
}

void tl_fragment_write(tl_buffer *out, const tl_fragment *fragment)
{
    const tl_room_log_state *state = &fragment->state;
    const uint64_t numbers[] = {fragment->kind | FORMAT_2, fragment->writer_id,  fragment->previous,
                                state->last_batch,         state->segment_start, state->exists,
                                state->published_through,  state->delivered.seq};
    for (size_t i = 0; i < TL_COUNT(numbers); i++)
        tl_record_write_varint(out, numbers[i]);
    tl_record_write_text(out, state->delivered.incarnation);
    tl_record_write_bytes(out, fragment->data);
}

tl_status tl_fragment_read(const tl_nats_message *message, tl_fragment *out, tl_error *err)
{
    tl_record_reader in = {.rest = message->data};
    uint64_t kind = tl_record_read_varint(&in);
    out->kind = (tl_fragment_kind)(kind & TL_FRAGMENT_FINAL);
    out->writer_id = tl_record_read_varint(&in);
    out->previous = tl_record_read_varint(&in);
    out->state.last_batch = tl_record_read_varint(&in);
    out->state.segment_start = tl_record_read_varint(&in);
    out->state.exists = tl_record_read_varint(&in);
    out->state.published_through = tl_record_read_varint(&in);
    out->state.delivered.seq = tl_record_read_varint(&in);
    tl_incarnation_copy(out->state.delivered.incarnation, tl_record_read_text(&in));
    out->data = tl_record_read_bytes(&in);
    bool is_valid = !in.failed && kind <= (FORMAT_2 | TL_FRAGMENT_FINAL);
    return is_valid ? TL_OK : unreadable(message->seq, err);
}

void tl_append_batch_write_entry(tl_buffer *out, const tl_store_entry *entry)
{
    const uint64_t numbers[] = {
        entry->kind, (uint64_t)entry->time,       entry->tick,
        entry->seq,  (uint64_t)entry->level_hash, (uint64_t)entry->previous};
    for (size_t i = 0; i < TL_COUNT(numbers); i++)
        tl_record_write_varint(out, numbers[i]);
    tl_record_write_text(out, entry->incarnation);
    tl_record_write_bytes(out, entry->events);
    tl_record_write_bytes(out, entry->body);
}

tl_status tl_append_batch_read_entries(tl_append_batch *batch, tl_error *err)
{
    tl_record_reader in = {.rest = tl_bytes_of(&batch->bytes)};
    do {
        uint64_t kind = tl_record_read_varint(&in);
        tl_store_entry entry = {.kind = (tl_store_entry_kind)(kind & TL_ENTRY_TOMBSTONE)};
        entry.time = (int64_t)tl_record_read_varint(&in);
        entry.tick = tl_record_read_varint(&in);
        entry.seq = tl_record_read_varint(&in);
        entry.level_hash = (int64_t)tl_record_read_varint(&in);
        uint64_t previous = tl_record_read_varint(&in);
        tl_incarnation_copy(entry.incarnation, tl_record_read_text(&in));
        entry.events = tl_record_read_bytes(&in);
        entry.body = tl_record_read_bytes(&in);

        size_t index = batch->entries.count;
        if (in.failed || kind != entry.kind || index == TL_LAST_ENTRY_INDEX ||
            previous >> TL_ENTRY_INDEX_BITS >= batch->seq)
            return unreadable(batch->seq, err);
        entry.previous = previous    ? (tl_store_entry_id)previous
                         : index > 0 ? tl_entry_id_in_batch(batch->seq, index - 1)
                                     : tl_entry_id_in_batch(batch->previous, TL_LAST_ENTRY_INDEX);
        TL_PUSH(batch->entries, entry);
    } while (tl_record_has_more(&in));
    return TL_OK;
}
