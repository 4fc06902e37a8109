#include "storage/jetstream/volume.h"

#include <inttypes.h>

/* A replica that has lost a write gives later messages other numbers than were acknowledged. */
static tl_status out_of_place(uint64_t seq, tl_error *err)
{
    return tl_fail(err, TL_ERR_NOT_FOUND, "message %" PRIu64 " in NATS is out of place", seq);
}

static tl_status fetch_leaf(tl_nats *nats, const char *key, uint64_t seq, tl_message *out,
                            tl_error *err)
{
    /* In this order, because a leaf is shelved before it leaves the journal. */
    tl_status status = tl_nats_get(nats, TL_STREAM_JOURNAL, seq, out, err);
    if (status == TL_OK && strcmp(natsMsg_GetSubject(out->whole),
                                  tl_key_in(nats, TL_STREAM_JOURNAL, "%s", key).text) != 0)
        return out_of_place(seq, err);
    if (status != TL_ERR_NOT_FOUND)
        return status;
    status = tl_nats_get_last(nats, TL_STREAM_SHELF,
                              tl_key_in(nats, TL_STREAM_SHELF, TL_SHELF_LEAF, seq).text, out, err);
    const char *owner = tl_message_header(out, TL_ROOM_HEADER);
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

tl_status tl_volume_fetch(tl_nats *nats, const char *key, uint64_t seq, tl_volume *out,
                          tl_error *err)
{
    *out = (tl_volume){seq, .bytes.allocator = tl_aborting_allocator};
    tl_buffer *bytes = &out->bytes;
    tl_status status = TL_OK;
    for (tl_leaf leaf = {.before = seq}; status == TL_OK && (seq = leaf.before);) {
        tl_message message;
        status = fetch_leaf(nats, key, seq, &message, err);
        if (status == TL_OK)
            status = tl_leaf_read(&message, &leaf, err);
        if (status == TL_OK && (leaf.before >= seq || leaf.spine.newest >= seq ||
                                leaf.kind != (seq == out->seq ? TL_LEAF_LAST : TL_LEAF_PART)))
            status = out_of_place(seq, err);
        if (status == TL_OK) {
            /* The leaves come last first. Turning each round, and then all, puts that right. */
            tl_buffer_append(bytes, leaf.data.at, leaf.data.size);
            TL_PUSH(out->leaves, seq);
            if (leaf.data.size > 0 && (leaf.before || out->leaves.count > 1))
                reverse(bytes->bytes + bytes->size - leaf.data.size, leaf.data.size);
            out->previous = leaf.spine.newest;
        }
        tl_message_release(&message);
    }
    if (out->leaves.count > 1)
        reverse(bytes->bytes, bytes->size);
    return status == TL_OK ? tl_take_entries(out, err) : status;
}

size_t tl_volume_copy_entry(const tl_volume *volume, tl_entry_id id, const char *room,
                            tl_depth depth, tl_buffer *memory, tl_entry *out)
{
    size_t place = (size_t)id & TL_LAST_PLACE, last = volume->entries.count - 1;
    place = place < last ? place : last;
    *out = volume->entries.items[place];
    out->name = out->kind == TL_ENTRY_ERASURE ? NULL : room;
    out->body.size = depth >= TL_READ_ALL ? out->body.size : 0;
    out->events.size = depth >= TL_READ_EVENTS ? out->events.size : 0;
    tl_entry_move_to(out, memory);
    return place;
}

bool tl_volume_begins_chapter(const tl_volume *volume)
{
    for (size_t i = 0; i < volume->entries.count; i++)
        if (volume->entries.items[i].kind != TL_ENTRY_PAGE)
            return true;
    return false;
}

void tl_volume_release(tl_volume *volume)
{
    free(volume->leaves.items);
    free(volume->entries.items);
    tl_buffer_release(&volume->bytes);
    *volume = (tl_volume){0};
}

static tl_status fetch_last(tl_nats *nats, tl_stream stream, const char *subject, tl_tail *out,
                            tl_error *err)
{
    tl_message message;
    tl_leaf leaf = {TL_LEAF_BLANK};
    tl_status status = tl_nats_get_last(nats, stream, subject, &message, err);
    if (status == TL_OK && tl_leaf_read(&message, &leaf, NULL) != TL_OK)
        leaf = (tl_leaf){TL_LEAF_MARK, .spine = {TL_UNREADABLE, message.seq, .exists = true}};
    *out = (tl_tail){message.seq, leaf.kind == TL_LEAF_BLANK, leaf.spine};
    if (leaf.kind == TL_LEAF_LAST)
        out->spine.newest = message.seq;
    tl_message_release(&message);
    return status == TL_ERR_NOT_FOUND ? TL_OK : status;
}

tl_status tl_tail_fetch(tl_nats *nats, const char *key, tl_tail *out, tl_error *err)
{
    return fetch_last(nats, TL_STREAM_JOURNAL, tl_key_in(nats, TL_STREAM_JOURNAL, "%s", key).text,
                      out, err);
}

tl_status tl_shelved_spine(tl_nats *nats, const char *key, tl_spine *out, tl_error *err)
{
    tl_tail tail;
    tl_status status =
        fetch_last(nats, TL_STREAM_SHELF,
                   tl_key_in(nats, TL_STREAM_SHELF, TL_SHELF_ROOMS ".%s", key).text, &tail, err);
    *out = tail.spine;
    return status;
}

tl_status tl_spine_fetch(tl_nats *nats, const char *key, tl_spine *out, tl_error *err)
{
    tl_tail tail;
    tl_status status = tl_tail_fetch(nats, key, &tail, err);
    *out = tail.spine;
    return status == TL_OK && tail.is_blank ? tl_shelved_spine(nats, key, out, err) : status;
}

/* The journal comes first, because a room is shelved before it leaves that. */
tl_status tl_books_list(tl_nats *nats, tl_keys *out, size_t *recent, tl_error *err)
{
    tl_keys shelved = {0};
    tl_status status =
        tl_nats_list(nats, TL_STREAM_JOURNAL, nats->roots[TL_STREAM_JOURNAL], out, err);
    if (status == TL_OK)
        status = tl_nats_list(nats, TL_STREAM_SHELF,
                              tl_key_in(nats, TL_STREAM_SHELF, TL_SHELF_ROOMS).text, &shelved, err);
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
