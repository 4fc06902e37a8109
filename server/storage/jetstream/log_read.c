#include "storage/jetstream/log_format.h"

#include <inttypes.h>

/* A replica that has lost a write gives later messages other numbers than were acknowledged. */
static tl_status out_of_place(uint64_t seq, tl_error *err)
{
    return tl_fail(err, TL_ERR_NOT_FOUND, "message %" PRIu64 " in NATS is out of place", seq);
}

static tl_status fetch_leaf(tl_nats *nats, const char *key, uint64_t seq, tl_nats_message *out,
                            tl_error *err)
{
    /* In this order, because a leaf is shelved before it leaves the journal. */
    tl_status status = tl_nats_get(nats, TL_STREAM_JOURNAL, seq, out, err);
    if (status == TL_OK &&
        strcmp(natsMsg_GetSubject(out->whole),
               tl_nats_stream_subject(nats, TL_STREAM_JOURNAL, "%s", key).text) != 0)
        return out_of_place(seq, err);
    if (status != TL_ERR_NOT_FOUND)
        return status;
    status = tl_nats_get_last(
        nats, TL_STREAM_ARCHIVE,
        tl_nats_stream_subject(nats, TL_STREAM_ARCHIVE, TL_ARCHIVE_FRAGMENT, seq).text, out, err);
    const char *owner = tl_nats_message_header(out, TL_ROOM_HEADER);
    return owner && strcmp(owner, key) != 0 ? out_of_place(seq, err) : status;
}

static void reverse(uint8_t *bytes, size_t size)
{
    for (size_t first = 0, end = size; first + 1 < end; first++, end--) {
        uint8_t held = bytes[first];
        bytes[first] = bytes[end - 1];
        bytes[end - 1] = held;
    }
}

tl_status tl_append_batch_fetch(tl_nats *nats, const char *key, uint64_t seq, tl_append_batch *out,
                                tl_error *err)
{
    *out = (tl_append_batch){seq, .bytes.allocator = tl_aborting_allocator};
    tl_buffer *bytes = &out->bytes;
    tl_status status = TL_OK;
    for (tl_fragment leaf = {.before = seq}; status == TL_OK && (seq = leaf.before);) {
        tl_nats_message message;
        status = fetch_leaf(nats, key, seq, &message, err);
        if (status == TL_OK)
            status = tl_fragment_read(&message, &leaf, err);
        if (status == TL_OK &&
            (leaf.before >= seq || leaf.spine.newest >= seq ||
             leaf.kind != (seq == out->seq ? TL_FRAGMENT_FINAL : TL_FRAGMENT_PARTIAL)))
            status = out_of_place(seq, err);
        if (status == TL_OK) {
            /* The leaves come last first. Turning each round, and then all, puts that right. */
            tl_buffer_append(bytes, leaf.data.at, leaf.data.size);
            TL_PUSH(out->leaves, seq);
            if (leaf.data.size > 0 && (leaf.before || out->leaves.count > 1))
                reverse(bytes->bytes + bytes->size - leaf.data.size, leaf.data.size);
            out->previous = leaf.spine.newest;
        }
        tl_nats_message_release(&message);
    }
    if (out->leaves.count > 1)
        reverse(bytes->bytes, bytes->size);
    return status == TL_OK ? tl_append_batch_read_entries(out, err) : status;
}

size_t tl_append_batch_copy_entry(const tl_append_batch *volume, tl_store_entry_id id,
                                  const char *room, tl_read_depth depth, tl_buffer *memory,
                                  tl_store_entry *out)
{
    size_t place = (size_t)id & TL_LAST_ENTRY_INDEX, last = volume->entries.count - 1;
    place = place < last ? place : last;
    *out = volume->entries.items[place];
    out->name = out->kind == TL_ENTRY_TOMBSTONE ? NULL : room;
    out->body.size = depth >= TL_READ_ALL ? out->body.size : 0;
    out->events.size = depth >= TL_READ_EVENTS ? out->events.size : 0;
    tl_store_entry_copy_into(out, memory);
    return place;
}

bool tl_append_batch_starts_segment(const tl_append_batch *volume)
{
    for (size_t i = 0; i < volume->entries.count; i++)
        if (volume->entries.items[i].kind != TL_ENTRY_BATCH)
            return true;
    return false;
}

void tl_append_batch_release(tl_append_batch *volume)
{
    free(volume->leaves.items);
    free(volume->entries.items);
    tl_buffer_release(&volume->bytes);
    *volume = (tl_append_batch){0};
}

static tl_status fetch_last(tl_nats *nats, tl_nats_stream stream, const char *subject,
                            tl_room_log_tail *out, tl_error *err)
{
    tl_nats_message message;
    tl_fragment leaf = {TL_FRAGMENT_EMPTY_CLAIM};
    tl_status status = tl_nats_get_last(nats, stream, subject, &message, err);
    if (status == TL_OK && tl_fragment_read(&message, &leaf, NULL) != TL_OK)
        leaf = (tl_fragment){TL_FRAGMENT_STATE_ONLY,
                             .spine = {TL_UNREADABLE_SEQ, message.seq, .exists = true}};
    *out = (tl_room_log_tail){message.seq, leaf.kind == TL_FRAGMENT_EMPTY_CLAIM, leaf.spine};
    if (leaf.kind == TL_FRAGMENT_FINAL)
        out->spine.newest = message.seq;
    tl_nats_message_release(&message);
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

tl_status tl_room_log_fetch_tail(tl_nats *nats, const char *key, tl_room_log_tail *out,
                                 tl_error *err)
{
    return fetch_last(nats, TL_STREAM_JOURNAL,
                      tl_nats_stream_subject(nats, TL_STREAM_JOURNAL, "%s", key).text, out, err);
}

tl_status tl_room_log_fetch_archived_state(tl_nats *nats, const char *key, tl_room_log_state *out,
                                           tl_error *err)
{
    tl_room_log_tail tail;
    tl_status status = fetch_last(
        nats, TL_STREAM_ARCHIVE,
        tl_nats_stream_subject(nats, TL_STREAM_ARCHIVE, TL_ARCHIVE_ROOMS ".%s", key).text, &tail,
        err);
    *out = tail.spine;
    return status;
}

tl_status tl_room_log_fetch_state(tl_nats *nats, const char *key, tl_room_log_state *out,
                                  tl_error *err)
{
    tl_room_log_tail tail;
    tl_status status = tl_room_log_fetch_tail(nats, key, &tail, err);
    *out = tail.spine;
    return status == TL_OK && tail.is_blank ? tl_room_log_fetch_archived_state(nats, key, out, err)
                                            : status;
}

/* The journal comes first, because a room is shelved before it leaves that. */
tl_status tl_room_log_list_keys(tl_nats *nats, tl_nats_keys *out, size_t *recent, tl_error *err)
{
    tl_nats_keys shelved = {0};
    tl_status status =
        tl_nats_list(nats, TL_STREAM_JOURNAL, nats->roots[TL_STREAM_JOURNAL], out, err);
    if (status == TL_OK)
        status = tl_nats_list(
            nats, TL_STREAM_ARCHIVE,
            tl_nats_stream_subject(nats, TL_STREAM_ARCHIVE, TL_ARCHIVE_ROOMS).text, &shelved, err);
    *recent = out->count;
    if (*recent > 0)
        qsort(out->items, *recent, sizeof *out->items, tl_compare_texts);
    for (size_t i = 0; i < shelved.count; i++) {
        char **key = &shelved.items[i];
        if (*recent > 0 && bsearch(key, out->items, *recent, sizeof *key, tl_compare_texts))
            free(*key);
        else
            TL_PUSH(*out, *key);
    }
    free(shelved.items);
    return status;
}
