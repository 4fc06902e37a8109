/* World files, which rest on the shelf under their number for all rooms to share. A file's head is
 * written after its parts, and gives its size and theirs. */
#include "storage/jetstream/room_log.h"

#include <inttypes.h>

static tl_nats_subject head_of(const tl_nats *nats, int64_t number)
{
    return tl_nats_stream_subject(nats, TL_STREAM_ARCHIVE, "worlds.%016" PRIx64, (uint64_t)number);
}

static tl_nats_subject part_of(const tl_nats *nats, int64_t number, uint64_t step, uint64_t at)
{
    return tl_nats_stream_subject(nats, TL_STREAM_ARCHIVE,
                                  "worlds.%016" PRIx64 ".%" PRIu64 ".%" PRIu64, (uint64_t)number,
                                  step, at);
}

static tl_status put(tl_nats *nats, const char *subject, tl_bytes data, tl_error *err)
{
    return tl_nats_append(
        nats, &(tl_nats_append_op){TL_STREAM_ARCHIVE, subject, TL_UNFENCED, .data = data}, err);
}

static tl_status put_all(tl_nats *nats, const tl_store_entry *level, tl_error *err)
{
    size_t step = tl_fragment_capacity(nats), size = level->body.size;
    tl_status status = TL_OK;
    for (size_t at = 0; at < size && status == TL_OK; at += step)
        status = put(nats, part_of(nats, level->level, step, at).text,
                     (tl_bytes){level->body.at + at, size - at < step ? size - at : step}, err);
    tl_buffer head = {.allocator = tl_aborting_allocator};
    tl_record_write_varint(&head, size);
    tl_record_write_varint(&head, step);
    if (status == TL_OK)
        status = put(nats, head_of(nats, level->level).text, tl_bytes_of(&head), err);
    tl_buffer_release(&head);
    return status;
}

tl_status tl_archive_write_level(tl_jetstream *self, const tl_store_entry *level, tl_error *err)
{
    int64_t *known = &self->stored_levels[(uint64_t)level->level % TL_COUNT(self->stored_levels)];
    if (*known == level->level && *known)
        return TL_OK;
    tl_nats_message head;
    tl_status status = tl_nats_get_last(self->nats, TL_STREAM_ARCHIVE,
                                        head_of(self->nats, level->level).text, &head, err);
    tl_nats_message_release(&head);
    if (status == TL_ERR_NOT_FOUND)
        status = put_all(self->nats, level, err);
    if (status == TL_OK)
        *known = level->level;
    return status;
}

tl_status tl_archive_read_level(tl_nats *nats, int64_t number, tl_buffer *out, tl_error *err)
{
    tl_nats_message message;
    tl_status status =
        tl_nats_get_last(nats, TL_STREAM_ARCHIVE, head_of(nats, number).text, &message, err);
    tl_record_reader head = {.rest = message.data};
    uint64_t size = tl_record_read_varint(&head), step = tl_record_read_varint(&head);
    tl_nats_message_release(&message);
    for (uint64_t at = 0; at < size && step > 0 && status == TL_OK; at += step) {
        status = tl_nats_get_last(nats, TL_STREAM_ARCHIVE, part_of(nats, number, step, at).text,
                                  &message, err);
        tl_buffer_append(out, message.data.at, message.data.size);
        tl_nats_message_release(&message);
    }
    if (status == TL_ERR_STORAGE || tl_store_entry_checksum(&(tl_store_entry){
                                        TL_ENTRY_LEVEL, .body = tl_bytes_of(out)}) == number)
        return status;
    return tl_fail(err, TL_ERR_NOT_FOUND, "its world file is missing from NATS, or damaged");
}

tl_status tl_archive_read_level_cached(tl_jetstream *self, int64_t number, tl_buffer *out,
                                       tl_error *err)
{
    tl_buffer *bytes = &self->level_bytes;
    tl_status status = TL_OK;
    uv_mutex_lock(&self->level_lock);
    if (self->level != number || bytes->size == 0) {
        self->level = number;
        tl_buffer_release(bytes);
        status = tl_archive_read_level(self->nats, number, bytes, err);
    }
    if (status != TL_OK)
        tl_buffer_release(bytes);
    tl_buffer_clear(out);
    tl_buffer_append(out, bytes->bytes, bytes->size);
    uv_mutex_unlock(&self->level_lock);
    return status;
}
