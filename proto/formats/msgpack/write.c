/* Values into MessagePack. */
#include "formats/wire.h"

#include <float.h>
#include <msgpack.h>

/* A buffer remembers a failure, so msgpack-c need not hear of it. */
static inline int append(void *buffer, const char *bytes, size_t size)
{
    tl_buffer_append(buffer, bytes, size);
    return 0;
}

/* Made afresh for each call, so that the compiler sees which function it holds and inlines it. */
#define PACKER(buffer) (&(msgpack_packer){.data = (buffer), .callback = append})

static inline void write_text(tl_buffer *buffer, const tl_value *text)
{
    msgpack_pack_str(PACKER(buffer), text->size);
    tl_buffer_append(buffer, text->text, text->size);
}

__attribute__((flatten)) void tl_msgpack_write(tl_buffer *buffer, const tl_value *value)
{
    switch (value->kind) {
    case TL_NULL:
        msgpack_pack_nil(PACKER(buffer));
        break;
    case TL_BOOL:
        if (value->boolean)
            msgpack_pack_true(PACKER(buffer));
        else
            msgpack_pack_false(PACKER(buffer));
        break;
    case TL_INT:
        msgpack_pack_int64(PACKER(buffer), value->integer);
        break;
    case TL_FLOAT:
        msgpack_pack_double(PACKER(buffer), value->number);
        break;
    case TL_TEXT:
    case TL_PLAIN:
        write_text(buffer, value);
        break;
    case TL_BYTES:
        msgpack_pack_bin(PACKER(buffer), value->size);
        tl_buffer_append(buffer, value->bytes, value->size);
        break;
    case TL_LIST:
        msgpack_pack_array(PACKER(buffer), value->size);
        for (uint32_t i = 0; i < value->size; i++)
            tl_msgpack_write(buffer, &value->items[i]);
        break;
    case TL_MAP:
        msgpack_pack_map(PACKER(buffer), value->size);
        for (uint32_t i = 0; i < value->size; i++) {
            write_text(buffer, &value->members[i].key);
            tl_msgpack_write(buffer, &value->members[i].value);
        }
        break;
    }
}

void tl_msgpack_write_array_header(tl_buffer *buffer, uint32_t count)
{
    msgpack_pack_array(PACKER(buffer), count);
}

/* For output whose greatest size is known, and for which the caller has made room. */
static int append_unchecked(void *cursor, const char *bytes, size_t size)
{
    uint8_t **at = cursor;
    memcpy(*at, bytes, size);
    *at += size;
    return 0;
}

size_t tl_msgpack_array_header(uint8_t out[TL_MAX_ARRAY_HEADER], uint32_t count)
{
    uint8_t *at = out;
    msgpack_pack_array(&(msgpack_packer){&at, append_unchecked}, count);
    return (size_t)(at - out);
}

static void pack_narrowly(msgpack_packer *packer, double number)
{
    if (number >= -FLT_MAX && number <= FLT_MAX && (float)number == number)
        msgpack_pack_float(packer, (float)number);
    else
        msgpack_pack_double(packer, number);
}

size_t tl_position_write(const tl_position *position, uint8_t out[TL_MAX_POSITION])
{
    uint8_t *at = out;
    msgpack_packer packer = {&at, append_unchecked};
    msgpack_pack_array(&packer, position->epoch ? 5 : position->has_yaw ? 4 : 3);
    pack_narrowly(&packer, position->pos.x);
    pack_narrowly(&packer, position->pos.y);
    pack_narrowly(&packer, position->pos.z);
    if (position->has_yaw)
        pack_narrowly(&packer, position->yaw);
    else if (position->epoch)
        msgpack_pack_nil(&packer);
    if (position->epoch)
        msgpack_pack_uint32(&packer, position->epoch);
    return (size_t)(at - out);
}
