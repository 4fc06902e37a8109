#include "sdk/unanswered.h"

#include "base/base.h"
#include "base/limits.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define REF_PREFIX "$key:"

enum { MAX_BYTES = 64 << 20, REF_SIZE = 32 };

/* In order of serial. An answered one has no bytes, and stays until most are so. */
typedef struct slot {
    uint64_t serial;
    uint8_t *bytes; /* the command, and then any `ref` of the game's */
    size_t size, ref_size;
} slot;

static slot *slots(const tl_unanswered *all)
{
    return (slot *)all->slots.bytes;
}

static size_t length(const tl_unanswered *all)
{
    return all->slots.size / sizeof(slot);
}

static tl_value with_ref(const tl_value *command, uint64_t serial, tl_arena *arena)
{
    char text[REF_SIZE];
    int size = snprintf(text, sizeof text, REF_PREFIX "%" PRIu64, serial);
    tl_value changed = tl_map();
    for (const tl_member *at = command->members; at < command->members + command->size; at++)
        if (strcmp(at->key.text, "ref") != 0)
            tl_map_add(arena, &changed, at->key.text, at->value);
    tl_map_add(arena, &changed, "ref", tl_text(tl_arena_text(arena, text, size)));
    return changed;
}

static bool is_given(const tl_value *value)
{
    return value && value->kind != TL_NULL;
}

tl_status tl_unanswered_add(tl_unanswered *all, tl_value *command, tl_arena *arena, tl_error *err)
{
    if (!is_given(tl_get(command, "key")))
        return TL_OK;
    if (all->count >= TL_MAX_UNANSWERED || all->bytes > MAX_BYTES)
        return tl_fail(err, TL_ERR_LIMIT,
                       "%d commands with a key, or 64 MiB of them, await replies",
                       TL_MAX_UNANSWERED);

    const tl_value *ref = tl_get(command, "ref");
    *command = with_ref(command, all->last_serial + 1, arena);
    tl_buffer kept = {.allocator = all->slots.allocator};
    tl_msgpack_write(&kept, command);
    size_t size = kept.size;
    if (is_given(ref))
        tl_msgpack_write(&kept, ref);
    if (kept.failed || tl_arena_failed(arena) || !tl_buffer_reserve(&all->slots, sizeof(slot))) {
        tl_buffer_release(&kept);
        return tl_fail(err, TL_ERR_MEMORY, "no memory to keep a command");
    }
    /* A buffer starts far larger than most commands are. */
    uint8_t *fitted = tl_resize(&kept.allocator, kept.bytes, kept.size);
    kept.bytes = fitted ? fitted : kept.bytes;
    slots(all)[length(all)] = (slot){++all->last_serial, kept.bytes, size, kept.size - size};
    all->slots.size += sizeof(slot);
    all->count++;
    all->bytes += size;
    return TL_OK;
}

static void forget(tl_unanswered *all, slot *gone)
{
    if (!gone->bytes)
        return;
    tl_resize(&all->slots.allocator, gone->bytes, 0);
    gone->bytes = NULL;
    all->count--;
    all->bytes -= gone->size;
}

void tl_unanswered_rewind(tl_unanswered *all, uint64_t serial)
{
    while (length(all) > 0 && slots(all)[length(all) - 1].serial > serial) {
        forget(all, &slots(all)[length(all) - 1]);
        all->slots.size -= sizeof(slot);
    }
}

static int compare(const void *serial, const void *item)
{
    uint64_t a = *(const uint64_t *)serial, b = ((const slot *)item)->serial;
    return (a > b) - (a < b);
}

static slot *find(const tl_unanswered *all, const char *ref)
{
    if (all->count == 0 || !ref || strncmp(ref, REF_PREFIX, strlen(REF_PREFIX)) != 0)
        return NULL;
    uint64_t serial = strtoull(ref + strlen(REF_PREFIX), NULL, 10);
    slot *found = bsearch(&serial, slots(all), length(all), sizeof(slot), compare);
    return found && found->bytes ? found : NULL;
}

static void compact(tl_unanswered *all)
{
    if (all->count > length(all) / 2)
        return;
    slot *next = slots(all);
    for (size_t i = 0; i < length(all); i++)
        if (slots(all)[i].bytes)
            *next++ = slots(all)[i];
    all->slots.size = all->count * sizeof(slot);
}

static const tl_value *games_ref(const slot *kept, tl_arena *arena)
{
    tl_value *ref = kept->ref_size ? tl_arena_alloc(arena, sizeof *ref) : NULL;
    if (!ref ||
        tl_msgpack_read(arena, kept->bytes + kept->size, kept->ref_size, ref, NULL) != TL_OK)
        return NULL;
    *ref = tl_value_copy(arena, ref); /* bytes are only borrowed */
    return ref;
}

bool tl_unanswered_settle(tl_unanswered *all, tl_event *event, tl_arena *arena)
{
    slot *answered = find(all, tl_as_text(event->ref));
    if (!answered)
        return true;
    event->ref = games_ref(answered, arena);
    forget(all, answered);
    compact(all);
    return event->ref || event->kind != TL_EVENT_OK;
}

bool tl_unanswered_each(const tl_unanswered *all, uint64_t serial,
                        bool (*visit)(void *context, const void *bytes, size_t size), void *context)
{
    for (size_t i = 0; i < length(all) && slots(all)[i].serial <= serial; i++)
        if (slots(all)[i].bytes && !visit(context, slots(all)[i].bytes, slots(all)[i].size))
            return false;
    return true;
}

void tl_unanswered_clear(tl_unanswered *all)
{
    tl_unanswered_rewind(all, 0);
    tl_buffer_release(&all->slots);
}
