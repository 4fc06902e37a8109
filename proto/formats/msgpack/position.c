/* Reads a position update. These are most of the packets that a server receives, so they are
 * decoded directly, which is faster than through msgpack-c's parser. */
#include "base/base.h"
#include "base/limits.h"
#include "formats/wire.h"

#include <math.h>

enum {
    FIXARRAY = 0x90,
    NIL = 0xc0,
    FLOAT32 = 0xca,
    FLOAT64 = 0xcb,
    UINT8 = 0xcc,
    INT8 = 0xd0,
    INT64 = 0xd3,
    ARRAY16 = 0xdc,
    ARRAY32 = 0xdd,
    NEGATIVE_FIXINT = 0xe0
};

typedef struct cursor {
    const uint8_t *at, *end;
} cursor;

static inline bool read_big_endian(cursor *in, unsigned width, uint64_t *bits)
{
    if ((size_t)(in->end - in->at) < width)
        return false;
    *bits = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < width; i++)
        *bits = *bits << 8 | in->at[i];
    in->at += width;
    return true;
}

static inline bool read_array_header(cursor *in, uint64_t *count)
{
    uint64_t tag;
    if (!read_big_endian(in, 1, &tag))
        return false;
    *count = tag & 0x0f;
    if (tag == ARRAY16 || tag == ARRAY32)
        return read_big_endian(in, tag == ARRAY16 ? 2 : 4, count);
    return (tag & 0xf0) == FIXARRAY;
}

static inline bool starts_number(uint64_t tag)
{
    return tag < 0x80 || tag >= NEGATIVE_FIXINT || (tag >= FLOAT32 && tag <= INT64);
}

static bool read_integer(cursor *in, uint64_t tag, double *number)
{
    if (tag < UINT8 || tag > INT64) {
        *number = (int8_t)tag;
        return starts_number(tag);
    }
    unsigned width = 1U << (tag & 3);
    uint64_t bits, sign = (uint64_t)1 << (8 * width - 1);
    if (!read_big_endian(in, width, &bits))
        return false;
    *number = tag >= INT8 ? (double)(int64_t)((bits ^ sign) - sign) : (double)bits;
    return true;
}

static inline bool read_number(cursor *in, double *number)
{
    uint64_t tag, bits;
    if (!read_big_endian(in, 1, &tag))
        return false;
    if (tag == FLOAT32 && read_big_endian(in, 4, &bits)) {
        float narrow;
        memcpy(&narrow, &(uint32_t){(uint32_t)bits}, sizeof narrow);
        *number = narrow;
        return true;
    }
    if (tag == FLOAT64 && read_big_endian(in, 8, &bits)) {
        memcpy(number, &bits, sizeof *number);
        return true;
    }
    return tag != FLOAT32 && tag != FLOAT64 && read_integer(in, tag, number);
}

static cursor cursor_over(const uint8_t *bytes, size_t size)
{
    return (cursor){bytes, size ? bytes + size : bytes};
}

bool tl_is_position(const void *bytes, size_t size)
{
    cursor in = cursor_over(bytes, size);
    uint64_t count;
    return read_array_header(&in, &count) && count > 0 && in.at < in.end && starts_number(*in.at);
}

enum { YAW = 3, EPOCH, FIELD_COUNT };
static const char *const field_names[FIELD_COUNT] = {"x", "y", "z", "yaw", "epoch"};

static tl_status check_fields(const double fields[FIELD_COUNT], tl_error *err)
{
    for (int i = 0; i < YAW; i++)
        if (!(fabs(fields[i]) <= TL_MAX_COORDINATE))
            return tl_fail(err, TL_ERR_BAD_VALUE, "a position's %s is %.10g, must be within ±%.0f",
                           field_names[i], fields[i], TL_MAX_COORDINATE);
    if (!isfinite(fields[YAW]))
        return tl_fail(err, TL_ERR_BAD_VALUE, "a position's yaw is %g, must be finite",
                       fields[YAW]);
    double epoch = fields[EPOCH];
    if (!(epoch >= 0 && epoch <= UINT32_MAX) || epoch != (uint32_t)epoch)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "a position's epoch is %.10g, must be a whole number from 0 to %u", epoch,
                       UINT32_MAX);
    return TL_OK;
}

tl_status tl_position_read(const void *bytes, size_t size, tl_position *out, tl_error *err)
{
    cursor in = cursor_over(bytes, size);
    uint64_t count;
    if (!read_array_header(&in, &count) || count < YAW || count > FIELD_COUNT)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "a position must be [x, y, z], [x, y, z, yaw] or [x, y, z, yaw, epoch]");

    double fields[FIELD_COUNT] = {0};
    bool has_yaw = false;
    for (unsigned i = 0; i < count; i++) {
        if (in.at < in.end && *in.at == NIL && i >= YAW) {
            in.at++;
            continue;
        }
        if (in.at < in.end && !starts_number(*in.at))
            return tl_fail(err, TL_ERR_BAD_VALUE, "a position's %s is not a number",
                           field_names[i]);
        if (!read_number(&in, &fields[i]))
            return tl_fail(err, TL_ERR_MALFORMED, "a position ends early, in its %s",
                           field_names[i]);
        has_yaw |= i == YAW;
    }
    if (in.at < in.end)
        return tl_fail(err, TL_ERR_MALFORMED, "a position is followed by more bytes");

    tl_status status = check_fields(fields, err);
    if (status == TL_OK)
        *out = (tl_position){.pos = {fields[0], fields[1], fields[2]},
                             .yaw = fields[YAW],
                             .has_yaw = has_yaw,
                             .epoch = (uint32_t)fields[EPOCH]};
    return status;
}
