/* A packed request is the struct itself, followed by what each of its non-NULL pointers points to.
 * It uses the journal's encoding, which preserves values exactly. */
#include "room/core/join_request.h"

#include "storage/record_codec.h"

/* Every pointer in a tl_hello must be listed here, except `tags`. */
typedef struct hello_pointers {
    const char **texts[8];
    const tl_value **values[3];
} hello_pointers;

static hello_pointers pointers_in(tl_hello *hello)
{
    return (hello_pointers){{&hello->name, &hello->room, &hello->prefab, &hello->token,
                             &hello->resume, &hello->incarnation, &hello->viewpoint, &hello->team},
                            {&hello->ref, &hello->after, &hello->vars}};
}

void tl_join_request_pack(tl_buffer *out, tl_join_request request)
{
    tl_buffer_append(out, &request, sizeof request);
    hello_pointers pointers = pointers_in(&request.hello);
    for (size_t i = 0; i < TL_COUNT(pointers.texts); i++)
        if (*pointers.texts[i])
            tl_record_write_text(out, *pointers.texts[i]);
    for (size_t i = 0; i < TL_COUNT(pointers.values); i++)
        if (*pointers.values[i])
            tl_record_write_value(out, *pointers.values[i]);
    for (uint32_t i = 0; i < request.hello.tags.count; i++)
        tl_record_write_text(out, request.hello.tags.items[i]);
    for (uint32_t i = 0; i < request.commands.count; i++)
        tl_record_write_value(out, &request.commands.items[i]);
}

static const tl_value *read_values(tl_record_reader *in, uint32_t count, tl_arena *arena)
{
    tl_value *values = tl_arena_alloc(arena, count * sizeof *values);
    for (uint32_t i = 0; i < count; i++)
        values[i] = tl_record_read_value(in, arena);
    return values;
}

tl_join_request tl_join_request_unpack(const uint8_t *body, size_t size, tl_arena *arena)
{
    tl_join_request request;
    memcpy(&request, body, sizeof request);
    tl_record_reader in = {.rest = {body + sizeof request, size - sizeof request}};
    hello_pointers pointers = pointers_in(&request.hello);
    for (size_t i = 0; i < TL_COUNT(pointers.texts); i++)
        if (*pointers.texts[i])
            *pointers.texts[i] = tl_record_read_text(&in);
    for (size_t i = 0; i < TL_COUNT(pointers.values); i++)
        if (*pointers.values[i])
            *pointers.values[i] = read_values(&in, 1, arena);
    const char **tags = tl_arena_alloc(arena, request.hello.tags.count * sizeof *tags);
    for (uint32_t i = 0; i < request.hello.tags.count; i++)
        tags[i] = tl_record_read_text(&in);
    request.hello.tags.items = tags;
    request.commands.items = read_values(&in, request.commands.count, arena);
    return request;
}
