#include "storage/store.h"

#include "base/base.h"
#include "storage/record_codec.h"
#include <sodium.h>
#include <uv.h>

/* Each part is hashed with the hash of those before it for a key. */
static void fold(uint8_t key[crypto_shorthash_siphash24_KEYBYTES], const void *bytes, size_t size)
{
    uint8_t hash[crypto_shorthash_siphash24_BYTES];
    crypto_shorthash_siphash24(hash, size > 0 ? bytes : "", size, key);
    memcpy(key, hash, sizeof hash);
}

int64_t tl_store_entry_checksum(const tl_store_entry *entry)
{
    const uint64_t numbers[] = {
        (uint64_t)entry->previous, entry->kind, (uint64_t)entry->time, entry->tick, entry->seq,
        (uint64_t)entry->level};
    uint8_t head[sizeof numbers], key[crypto_shorthash_siphash24_KEYBYTES] = {0};
    for (size_t i = 0; i < TL_COUNT(numbers); i++)
        tl_write_little_endian(head + i * sizeof *numbers, numbers[i], sizeof *numbers);
    fold(key, head, sizeof head);
    fold(key, entry->name, entry->name ? strlen(entry->name) : 0);
    fold(key, entry->events.at, entry->events.size);
    fold(key, entry->body.at, entry->body.size);
    return (int64_t)tl_read_little_endian(key, sizeof(int64_t));
}

void tl_store_entry_copy_into(tl_store_entry *entry, tl_buffer *memory)
{
    size_t name_size = entry->name ? strlen(entry->name) + 1 : 0;
    tl_buffer_clear(memory);
    tl_buffer_reserve(memory, entry->events.size + entry->body.size + name_size + 1);
    tl_buffer_append(memory, entry->events.at, entry->events.size);
    tl_buffer_append(memory, entry->body.at, entry->body.size);
    tl_buffer_append(memory, entry->name, name_size);
    entry->events.at = memory->bytes;
    entry->body.at = entry->events.at + entry->events.size;
    entry->name = entry->name ? (const char *)entry->body.at + entry->body.size : NULL;
}

int64_t tl_wall_time_ms(void)
{
    uv_timeval64_t now;
    uv_gettimeofday(&now);
    return now.tv_sec * 1000 + now.tv_usec / 1000;
}
