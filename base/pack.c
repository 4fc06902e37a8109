/* Values as compact bytes. Each starts with a byte that holds its form and a small count; a larger
 * count follows, seven bits at a time. The bytes never leave the process. */
#include "base/base.h"

#include <string.h>

/* The other forms are the kinds themselves. */
enum { WHOLE_FLOAT = TL_PLAIN + 1 };
enum { COUNT_BITS = 4, COUNT_FOLLOWS = (1 << COUNT_BITS) - 1 };

typedef struct packer {
    uint8_t *out; /* NULL: only measure */
    size_t size;
} packer;

static void put_byte(packer *p, uint64_t byte)
{
    if (p->out)
        p->out[p->size] = (uint8_t)byte;
    p->size++;
}

static void put_bytes(packer *p, const void *bytes, size_t size)
{
    if (p->out && size > 0)
        memcpy(p->out + p->size, bytes, size);
    p->size += size;
}

static void put_head(packer *p, unsigned form, uint64_t count)
{
    put_byte(p, form << COUNT_BITS | (count < COUNT_FOLLOWS ? count : COUNT_FOLLOWS));
    if (count < COUNT_FOLLOWS)
        return;
    for (; count >= 0x80; count >>= 7)
        put_byte(p, count | 0x80);
    put_byte(p, count);
}

/* 0, -1, 1, -2, ... so that small negative numbers are short too. */
static uint64_t fold_sign(int64_t integer)
{
    return integer < 0 ? ~((uint64_t)integer << 1) : (uint64_t)integer << 1;
}

static int64_t unfold_sign(uint64_t count)
{
    return (int64_t)(count & 1 ? ~(count >> 1) : count >> 1);
}

static void put_float(packer *p, double number)
{
    if (number > -0x1p48 && number < 0x1p48 && number == (double)(int64_t)number) {
        put_head(p, WHOLE_FLOAT, fold_sign((int64_t)number));
    } else {
        put_head(p, TL_FLOAT, 0);
        put_bytes(p, &number, sizeof number);
    }
}

static void put_value(packer *p, const tl_value *value)
{
    switch (value->kind) {
    case TL_NULL:
    case TL_BOOL:
        put_head(p, value->kind, value->kind == TL_BOOL && value->boolean);
        break;
    case TL_INT:
        put_head(p, TL_INT, fold_sign(value->integer));
        break;
    case TL_FLOAT:
        put_float(p, value->number);
        break;
    case TL_LIST:
        put_head(p, TL_LIST, value->size);
        for (uint32_t i = 0; i < value->size; i++)
            put_value(p, &value->items[i]);
        break;
    case TL_MAP:
        put_head(p, TL_MAP, value->size);
        for (uint32_t i = 0; i < value->size; i++) {
            put_value(p, &value->members[i].key);
            put_value(p, &value->members[i].value);
        }
        break;
    default:
        put_head(p, value->kind, value->size);
        put_bytes(p, value->bytes, value->size);
    }
}

size_t tl_value_pack(const tl_value *value, uint8_t *out)
{
    packer p = {out, 0};
    put_value(&p, value);
    return p.size;
}

typedef struct unpacker {
    tl_arena *arena;
    const uint8_t *at;
} unpacker;

static uint64_t take_count(unpacker *u)
{
    uint64_t count = *u->at++ & COUNT_FOLLOWS;
    if (count < COUNT_FOLLOWS)
        return count;
    count = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *u->at++;
        count |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return count;
    }
}

static bool take_value(unpacker *u, tl_value *out);

static bool take_items(unpacker *u, tl_value *list)
{
    tl_value *items = tl_arena_alloc(u->arena, list->size * sizeof *items);
    list->items = items;
    for (uint32_t i = 0; items && i < list->size; i++)
        if (!take_value(u, &items[i]))
            return false;
    return items != NULL;
}

static bool take_members(unpacker *u, tl_value *map)
{
    tl_member *members = tl_arena_alloc(u->arena, map->size * sizeof *members);
    map->members = members;
    for (uint32_t i = 0; members && i < map->size; i++)
        if (!take_value(u, &members[i].key) || !take_value(u, &members[i].value))
            return false;
    return members != NULL;
}

static bool take_value(unpacker *u, tl_value *out)
{
    unsigned form = *u->at >> COUNT_BITS;
    uint64_t count = take_count(u);
    *out = (tl_value){.kind = (tl_kind)form};
    switch (form) {
    case TL_NULL:
    case TL_BOOL:
        out->boolean = count;
        return true;
    case TL_INT:
        out->integer = unfold_sign(count);
        return true;
    case WHOLE_FLOAT:
        *out = tl_float((double)unfold_sign(count));
        return true;
    case TL_FLOAT:
        memcpy(&out->number, u->at, sizeof out->number);
        u->at += sizeof out->number;
        return true;
    case TL_LIST:
    case TL_MAP:
        out->size = (uint32_t)count;
        return form == TL_LIST ? take_items(u, out) : take_members(u, out);
    default:
        out->size = (uint32_t)count;
        out->text = tl_arena_text(u->arena, (const char *)u->at, count);
        u->at += count;
        return out->text != NULL;
    }
}

tl_value tl_value_unpack(tl_arena *arena, const uint8_t *bytes)
{
    unpacker u = {arena, bytes};
    tl_value value;
    return take_value(&u, &value) ? value : tl_null();
}
