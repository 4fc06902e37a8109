#include "storage/metadata.h"

#include "storage/record_codec.h"

/* `memory` already holds the value. This appends the metadata key to it. */
static tl_store_entry finish_entry(tl_buffer *memory, const char *prefix, const char *suffix)
{
    size_t size = memory->size;
    tl_buffer_append(memory, prefix, strlen(prefix));
    tl_buffer_append(memory, suffix, strlen(suffix) + 1);
    return (tl_store_entry){TL_ENTRY_METADATA, (const char *)memory->bytes + size, TL_NEVER_EXPIRES,
                            .body = {memory->bytes, size}};
}

tl_store_entry tl_cursor_encode(tl_buffer *memory, const char *room, tl_event_position delivered)
{
    tl_buffer_clear(memory);
    tl_record_write_text(memory, delivered.incarnation);
    tl_record_write_varint(memory, delivered.seq);
    return finish_entry(memory, TL_WEBHOOK_CURSOR_KEY, room);
}

const char *tl_cursor_decode(const tl_store_entry *entry, tl_event_position *delivered)
{
    if (entry->kind != TL_ENTRY_METADATA)
        return NULL;
    tl_record_reader in = {.rest = entry->body};
    tl_incarnation_copy(delivered->incarnation, tl_record_read_text(&in));
    delivered->seq = tl_record_read_varint(&in);
    return in.failed ? NULL : tl_after_prefix(entry->name, TL_WEBHOOK_CURSOR_KEY);
}

tl_store_entry tl_last_copied_encode(tl_buffer *memory, tl_store_entry_id id)
{
    tl_buffer_clear(memory);
    tl_record_write_varint(memory, (uint64_t)id);
    return finish_entry(memory, TL_LAST_COPIED_KEY, "");
}

tl_store_entry_id tl_last_copied_decode(const tl_store_entry *entry)
{
    return (tl_store_entry_id)tl_record_read_varint(&(tl_record_reader){.rest = entry->body});
}

/* The value is a MessagePack list with the first and the last time of each range. */
tl_store_entry tl_expired_ranges_encode(tl_buffer *memory, const tl_expiry_ranges *expired)
{
    tl_value times[2 * TL_COUNT(expired->ranges)];
    for (size_t i = 0; i < expired->count; i++) {
        times[2 * i] = tl_float(expired->ranges[i].first);
        times[2 * i + 1] = tl_float(expired->ranges[i].last);
    }
    tl_buffer_clear(memory);
    tl_msgpack_write(memory, &(tl_value){TL_LIST, 2 * (uint32_t)expired->count, .items = times});
    return finish_entry(memory, TL_EXPIRED_RANGES_KEY, "");
}

void tl_expired_ranges_decode(tl_expiry_ranges *expired, tl_bytes value)
{
    tl_arena *arena = tl_arena_create(&tl_aborting_allocator);
    tl_value times = tl_null();
    tl_msgpack_read(arena, value.at, value.size, &times, NULL);
    for (uint32_t i = 1; times.kind == TL_LIST && i < times.size; i += 2)
        tl_expiry_ranges_add(expired, (tl_time_range){tl_as_number(&times.items[i - 1], 0),
                                                      tl_as_number(&times.items[i], 0)});
    tl_arena_destroy(arena);
}
