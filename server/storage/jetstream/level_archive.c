/* Stores level blobs in the archive under their hash, for all rooms to share. A blob is split into
 * chunks. Its header (blob size, chunk size) is written last, and so marks the blob as complete. */
#include "storage/jetstream/room_log.h"

#define HEADER "worlds.%016" PRIx64          /* the hash */
#define CHUNK HEADER ".%" PRIu64 ".%" PRIu64 /* then the chunk size and the offset */

static tl_status write_blob(tl_nats *nats, uint64_t hash, tl_bytes blob, tl_error *err)
{
    uint64_t chunk_size = tl_fragment_capacity(nats);
    tl_status status = TL_OK;
    for (uint64_t at = 0; at < blob.size && status == TL_OK; at += chunk_size) {
        tl_bytes chunk = {blob.at + at, blob.size - at < chunk_size ? blob.size - at : chunk_size};
        status =
            tl_archive_put(nats, TL_ARCHIVE_SUBJECT(nats, CHUNK, hash, chunk_size, at), chunk, err);
    }
    tl_buffer sizes = {.allocator = tl_aborting_allocator};
    tl_record_write_varint(&sizes, blob.size);
    tl_record_write_varint(&sizes, chunk_size);
    if (status == TL_OK)
        status =
            tl_archive_put(nats, TL_ARCHIVE_SUBJECT(nats, HEADER, hash), tl_bytes_of(&sizes), err);
    tl_buffer_release(&sizes);
    return status;
}

tl_status tl_archive_write_level(tl_jetstream *self, const tl_store_entry *level, tl_error *err)
{
    tl_nats *nats = self->nats;
    uint64_t hash = (uint64_t)level->level_hash;
    int64_t *known = &self->archived_levels[hash % TL_COUNT(self->archived_levels)];
    if (*known == level->level_hash && *known)
        return TL_OK;
    tl_nats_message header;
    tl_status status = tl_archive_get(nats, TL_ARCHIVE_SUBJECT(nats, HEADER, hash), &header, err);
    tl_nats_message_release(&header);
    if (status == TL_ERR_NOT_FOUND)
        status = write_blob(nats, hash, level->body, err);
    if (status == TL_OK)
        *known = level->level_hash;
    return status;
}

tl_status tl_archive_read_level(tl_nats *nats, int64_t level, tl_buffer *out, tl_error *err)
{
    uint64_t hash = (uint64_t)level;
    tl_nats_message message;
    tl_status status = tl_archive_get(nats, TL_ARCHIVE_SUBJECT(nats, HEADER, hash), &message, err);
    tl_record_reader header = {.rest = message.data};
    uint64_t size = tl_record_read_varint(&header), chunk_size = tl_record_read_varint(&header);
    tl_nats_message_release(&message);
    tl_buffer_clear(out);
    for (uint64_t at = 0; at < size && chunk_size > 0 && status == TL_OK; at += chunk_size) {
        tl_nats_subject subject = TL_ARCHIVE_SUBJECT(nats, CHUNK, hash, chunk_size, at);
        status = tl_archive_get(nats, subject, &message, err);
        tl_buffer_append(out, message.data.at, message.data.size);
        tl_nats_message_release(&message);
    }
    tl_store_entry read = {TL_ENTRY_LEVEL, .body = tl_bytes_of(out)};
    if (status == TL_ERR_STORAGE || tl_store_entry_checksum(&read) == level)
        return status;
    return tl_fail(err, TL_ERR_NOT_FOUND, "its world file is missing from NATS, or damaged");
}
