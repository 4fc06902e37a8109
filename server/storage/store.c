#include "storage/store.h"

#include <endian.h>
#include <sodium.h>

void tl_incarnation_copy(tl_incarnation to, const char *from)
{
    size_t size = strnlen(from, sizeof(tl_incarnation) - 1);
    memcpy(to, from, size);
    to[size] = '\0';
}

/* Chains the hashes: the first half of `key` is the hash so far, and is replaced with the next. */
static void hash_field(uint64_t key[2], const void *bytes, size_t size)
{
    uint8_t hash[crypto_shorthash_siphash24_BYTES];
    crypto_shorthash_siphash24(hash, size > 0 ? bytes : "", size, (const uint8_t *)key);
    memcpy(key, hash, sizeof hash);
}

int64_t tl_store_entry_checksum(const tl_store_entry *entry)
{
    const uint64_t numbers[] = {htole64(entry->previous), htole64(entry->kind),
                                htole64(entry->time),     htole64(entry->tick),
                                htole64(entry->seq),      htole64(entry->level_hash)};
    uint64_t key[2] = {0};
    hash_field(key, numbers, sizeof numbers);
    hash_field(key, entry->name, entry->name ? strlen(entry->name) : 0);
    hash_field(key, entry->events.at, entry->events.size);
    hash_field(key, entry->body.at, entry->body.size);
    return (int64_t)le64toh(key[0]);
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

void tl_store_entries_truncate(tl_store_entries *list, size_t count)
{
    while (list->count > count)
        free((void *)list->items[--list->count].events.at);
}

int64_t tl_wall_time_ms(void)
{
    uv_timeval64_t now;
    uv_gettimeofday(&now);
    return now.tv_sec * 1000 + now.tv_usec / 1000;
}
