#include "sdk/pending_commands.h"

#include "base/base.h"
#include "base/limits.h"
#include <inttypes.h>
#include <stdlib.h>

#define REF_PREFIX "$key:"

enum { MAX_BYTES = 64 << 20 };

/* One slot of an array sorted by serial. Once answered, `bytes` is NULL until compact() runs. */
typedef struct pending_command {
    uint64_t serial;
    uint8_t *bytes; /* the command, followed by the game's own `ref` if it gave one */
    size_t size, ref_size;
} pending_command;

static pending_command *slots(const tl_pending_commands *pending)
{
    return (pending_command *)pending->commands.bytes;
}

static size_t slot_count(const tl_pending_commands *pending)
{
    return pending->commands.size / sizeof(pending_command);
}

static bool is_given(const tl_value *value)
{
    return value && value->kind != TL_NULL;
}

tl_status tl_pending_commands_add(tl_pending_commands *pending, tl_value *command, tl_arena *arena,
                                  tl_error *err)
{
    if (!is_given(tl_get(command, "key")))
        return TL_OK;
    if (pending->count >= TL_MAX_UNANSWERED || pending->bytes > MAX_BYTES)
        return tl_fail(err, TL_ERR_LIMIT,
                       "%d commands with a key, or 64 MiB of them, await replies",
                       TL_MAX_UNANSWERED);

    const tl_value *ref = tl_get(command, "ref");
    *command = tl_map_without(arena, command, "ref");
    tl_map_add(arena, command, "ref",
               tl_text(tl_arena_printf(arena, REF_PREFIX "%" PRIu64, pending->last_serial + 1)));
    tl_buffer stored = {.allocator = pending->commands.allocator};
    tl_msgpack_write(&stored, command);
    size_t size = stored.size;
    if (is_given(ref))
        tl_msgpack_write(&stored, ref);
    if (stored.failed || tl_arena_failed(arena) ||
        !tl_buffer_reserve(&pending->commands, sizeof(pending_command))) {
        tl_buffer_release(&stored);
        return tl_fail(err, TL_ERR_MEMORY, "no memory to keep a command");
    }
    /* Shrink the allocation, since a new buffer is far larger than most commands. */
    uint8_t *shrunk = tl_resize(&stored.allocator, stored.bytes, stored.size);
    stored.bytes = shrunk ? shrunk : stored.bytes;
    slots(pending)[slot_count(pending)] =
        (pending_command){++pending->last_serial, stored.bytes, size, stored.size - size};
    pending->commands.size += sizeof(pending_command);
    pending->count++;
    pending->bytes += size;
    return TL_OK;
}

static void release_command(tl_pending_commands *pending, pending_command *stored)
{
    if (!stored->bytes)
        return;
    tl_resize(&pending->commands.allocator, stored->bytes, 0);
    stored->bytes = NULL;
    pending->count--;
    pending->bytes -= stored->size;
}

void tl_pending_commands_rollback(tl_pending_commands *pending, uint64_t serial)
{
    while (slot_count(pending) > 0 && slots(pending)[slot_count(pending) - 1].serial > serial) {
        release_command(pending, &slots(pending)[slot_count(pending) - 1]);
        pending->commands.size -= sizeof(pending_command);
    }
}

static int compare_serials(const void *serial, const void *item)
{
    uint64_t a = *(const uint64_t *)serial, b = ((const pending_command *)item)->serial;
    return (a > b) - (a < b);
}

static pending_command *find_by_ref(const tl_pending_commands *pending, const char *ref)
{
    if (pending->count == 0 || !ref || !tl_after_prefix(ref, REF_PREFIX))
        return NULL;
    uint64_t serial = strtoull(ref + strlen(REF_PREFIX), NULL, 10);
    pending_command *found = bsearch(&serial, slots(pending), slot_count(pending),
                                     sizeof(pending_command), compare_serials);
    return found && found->bytes ? found : NULL;
}

static void compact(tl_pending_commands *pending)
{
    if (pending->count > slot_count(pending) / 2)
        return;
    pending_command *next = slots(pending);
    for (size_t i = 0; i < slot_count(pending); i++)
        if (slots(pending)[i].bytes)
            *next++ = slots(pending)[i];
    pending->commands.size = pending->count * sizeof(pending_command);
}

static const tl_value *original_ref(const pending_command *stored, tl_arena *arena)
{
    tl_value *ref = stored->ref_size ? tl_arena_alloc(arena, sizeof *ref) : NULL;
    if (!ref ||
        tl_msgpack_read(arena, stored->bytes + stored->size, stored->ref_size, ref, NULL) != TL_OK)
        return NULL;
    *ref = tl_value_copy(arena, ref); /* The decoded value points into `stored`. */
    return ref;
}

bool tl_pending_commands_resolve(tl_pending_commands *pending, tl_event *event, tl_arena *arena)
{
    pending_command *answered = find_by_ref(pending, tl_as_text(event->ref));
    if (!answered)
        return true;
    event->ref = original_ref(answered, arena);
    release_command(pending, answered);
    compact(pending);
    return event->ref || event->kind != TL_EVENT_OK;
}

bool tl_pending_commands_each(const tl_pending_commands *pending, uint64_t serial,
                              bool (*visit)(void *context, const void *bytes, size_t size),
                              void *context)
{
    for (size_t i = 0; i < slot_count(pending) && slots(pending)[i].serial <= serial; i++)
        if (slots(pending)[i].bytes &&
            !visit(context, slots(pending)[i].bytes, slots(pending)[i].size))
            return false;
    return true;
}

void tl_pending_commands_clear(tl_pending_commands *pending)
{
    tl_pending_commands_rollback(pending, 0);
    tl_buffer_release(&pending->commands);
}
