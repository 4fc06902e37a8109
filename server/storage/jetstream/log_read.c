/* Fetches the append batches and the state of room logs, from the journal stream or the archive. */
#include "storage/jetstream/log_format.h"

/* This happens when a NATS replica loses a write, which shifts the seqs of later messages. */
static tl_status out_of_place(uint64_t seq, tl_error *err)
{
    return tl_fail(err, TL_ERR_NOT_FOUND, "message %" PRIu64 " in NATS is out of place", seq);
}

/* Try the journal first: a fragment is archived before it is trimmed, so it cannot be missed. */
static tl_status fetch_fragment(tl_nats *nats, const char *escaped_room, uint64_t seq,
                                tl_nats_message *out, tl_error *err)
{
    tl_status status = tl_nats_get(nats, TL_STREAM_JOURNAL, seq, out, err);
    if (status == TL_OK &&
        strcmp(natsMsg_GetSubject(out->raw),
               tl_nats_stream_subject(nats, TL_STREAM_JOURNAL, "%s", escaped_room).text) != 0)
        return out_of_place(seq, err);
    if (status != TL_ERR_NOT_FOUND)
        return status;
    status = tl_archive_get(nats, TL_ARCHIVE_SUBJECT(nats, TL_ARCHIVE_FRAGMENT, seq), out, err);
    const char *owner = tl_nats_header(out->raw, TL_ROOM_HEADER);
    return owner && strcmp(owner, escaped_room) != 0 ? out_of_place(seq, err) : status;
}

static void reverse(uint8_t *bytes, size_t size)
{
    for (size_t first = 0, end = size; first + 1 < end; first++, end--) {
        uint8_t swapped = bytes[first];
        bytes[first] = bytes[end - 1];
        bytes[end - 1] = swapped;
    }
}

tl_status tl_append_batch_fetch(tl_nats *nats, const char *escaped_room, uint64_t seq,
                                tl_append_batch *out, tl_error *err)
{
    *out = (tl_append_batch){seq, .bytes.allocator = tl_aborting_allocator};
    tl_buffer *bytes = &out->bytes;
    tl_status status = TL_OK;
    for (tl_fragment fragment = {.previous = seq}; status == TL_OK && (seq = fragment.previous);) {
        tl_nats_message message;
        status = fetch_fragment(nats, escaped_room, seq, &message, err);
        if (status == TL_OK)
            status = tl_fragment_read(&message, &fragment, err);
        if (status == TL_OK &&
            (fragment.previous >= seq || fragment.state.last_batch >= seq ||
             fragment.kind != (seq == out->seq ? TL_FRAGMENT_FINAL : TL_FRAGMENT_PARTIAL)))
            status = out_of_place(seq, err);
        if (status == TL_OK) {
            /* Fragments arrive last first. Reversing each, and then all, restores their order. */
            tl_buffer_append(bytes, fragment.data.at, fragment.data.size);
            TL_PUSH(out->fragments, seq);
            if (fragment.data.size > 0 && (fragment.previous || out->fragments.count > 1))
                reverse(bytes->bytes + bytes->size - fragment.data.size, fragment.data.size);
            out->previous = fragment.state.last_batch;
        }
        tl_nats_message_release(&message);
    }
    if (out->fragments.count > 1)
        reverse(bytes->bytes, bytes->size);
    return status == TL_OK ? tl_append_batch_read_entries(out, err) : status;
}

size_t tl_append_batch_copy_entry(const tl_append_batch *batch, tl_store_entry_id id,
                                  const char *room, tl_read_depth depth, tl_buffer *memory,
                                  tl_store_entry *out)
{
    size_t index = (size_t)id & TL_LAST_ENTRY_INDEX, last = batch->entries.count - 1;
    index = index < last ? index : last;
    *out = batch->entries.items[index];
    out->name = out->kind == TL_ENTRY_TOMBSTONE ? NULL : room;
    out->body.size = depth >= TL_READ_ALL ? out->body.size : 0;
    out->events.size = depth >= TL_READ_EVENTS ? out->events.size : 0;
    tl_store_entry_copy_into(out, memory);
    return index;
}

bool tl_append_batch_starts_segment(const tl_append_batch *batch)
{
    TL_EACH (entry, batch->entries)
        if (entry->kind != TL_ENTRY_BATCH)
            return true;
    return false;
}

void tl_append_batch_release(tl_append_batch *batch)
{
    free(batch->fragments.items);
    free(batch->entries.items);
    tl_buffer_release(&batch->bytes);
    *batch = (tl_append_batch){0};
}

static tl_status fetch_last(tl_nats *nats, tl_nats_stream stream, tl_nats_subject subject,
                            tl_room_log_tail *out, tl_error *err)
{
    tl_nats_message message;
    tl_fragment last = {TL_FRAGMENT_EMPTY_CLAIM};
    tl_status status = tl_nats_get_last(nats, stream, subject.text, &message, err);
    if (status == TL_OK && tl_fragment_read(&message, &last, NULL) != TL_OK)
        last = (tl_fragment){TL_FRAGMENT_STATE_ONLY,
                             .state = {TL_UNREADABLE_SEQ, message.seq, .exists = true}};
    *out = (tl_room_log_tail){message.seq, last.kind == TL_FRAGMENT_EMPTY_CLAIM, last.state};
    if (last.kind == TL_FRAGMENT_FINAL)
        out->state.last_batch = message.seq;
    tl_nats_message_release(&message);
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

tl_status tl_room_log_fetch_tail(tl_nats *nats, const char *escaped_room, tl_room_log_tail *out,
                                 tl_error *err)
{
    tl_nats_subject subject = tl_nats_stream_subject(nats, TL_STREAM_JOURNAL, "%s", escaped_room);
    return fetch_last(nats, TL_STREAM_JOURNAL, subject, out, err);
}

tl_status tl_archive_read_state(tl_nats *nats, const char *escaped_room, tl_room_log_state *out,
                                tl_error *err)
{
    tl_nats_subject subject = TL_ARCHIVE_SUBJECT(nats, TL_ARCHIVE_ROOMS ".%s", escaped_room);
    tl_room_log_tail tail;
    tl_status status = fetch_last(nats, TL_STREAM_ARCHIVE, subject, &tail, err);
    *out = tail.state;
    return status;
}

tl_status tl_room_log_fetch_state(tl_nats *nats, const char *escaped_room, tl_room_log_state *out,
                                  tl_error *err)
{
    tl_room_log_tail tail;
    tl_status status = tl_room_log_fetch_tail(nats, escaped_room, &tail, err);
    *out = tail.state;
    return status == TL_OK && tail.is_empty ? tl_archive_read_state(nats, escaped_room, out, err)
                                            : status;
}

/* List the journal first: a room is archived before it is trimmed, so it cannot be missed. */
tl_status tl_room_log_list_rooms(tl_nats *nats, tl_strings *out, size_t *in_journal, tl_error *err)
{
    tl_strings archived = {0};
    tl_status status =
        tl_nats_list(nats, TL_STREAM_JOURNAL, nats->prefixes[TL_STREAM_JOURNAL], out, err);
    if (status == TL_OK)
        status = tl_nats_list(nats, TL_STREAM_ARCHIVE,
                              TL_ARCHIVE_SUBJECT(nats, TL_ARCHIVE_ROOMS).text, &archived, err);
    size_t count = *in_journal = out->count;
    tl_strings_sort(out);
    TL_EACH (name, archived)
        if (count == 0 || !bsearch(name, out->items, count, sizeof *name, tl_compare_texts))
            tl_strings_add(out, *name);
    tl_strings_release(&archived);
    return status;
}
