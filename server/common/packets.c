#include "common/packets.h"

#include <math.h>

tl_status tl_packet_read(tl_arena *arena, const uint8_t *bytes, size_t size, uint32_t nesting,
                         tl_packet_commands *out, tl_error *err)
{
    tl_value *packet = tl_arena_alloc(arena, sizeof *packet);
    tl_status status = tl_msgpack_read_within(arena, bytes, size, nesting, packet, err);
    if (status != TL_OK)
        return status;
    *out = packet->kind == TL_LIST ? (tl_packet_commands){packet->items, packet->size}
                                   : (tl_packet_commands){packet, 1};
    return TL_OK;
}

const tl_value *tl_command_ref(const tl_value *command)
{
    const tl_value *ref = tl_get(command, "ref");
    bool usable = ref && (ref->kind == TL_BOOL || ref->kind == TL_INT || ref->kind == TL_TEXT ||
                          (ref->kind == TL_FLOAT && isfinite(ref->number)));
    return usable ? ref : NULL;
}

void tl_event_write(tl_buffer *buffer, const tl_event *event, tl_arena *arena)
{
    tl_event_storage storage;
    tl_event copy;
    if (event->kind == TL_EVENT_DENIED && event->seq) { /* only its reply has the `ref` */
        copy = *event;
        copy.ref = NULL;
        event = &copy;
    }
    tl_value value = tl_event_view(event, &storage, arena);
    tl_msgpack_write(buffer, &value);
}

void tl_packet_of_event(tl_buffer *buffer, const tl_event *event, tl_arena *arena)
{
    tl_buffer_clear(buffer);
    tl_msgpack_write_array_header(buffer, 1);
    tl_event_write(buffer, event, arena);
}
