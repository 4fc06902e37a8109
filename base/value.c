/* Implements tl_value, the JSON-like tree of <tripline/value.h>. */
#include "base/bytes.h"
#include "base/each.h"

/* The caller copies the result sixteen bytes at a time. That load would stall on several smaller
 * stores, for longer than all else that building a value takes, so this makes one store. */
TL_ALWAYS_INLINE tl_value stored_whole(tl_value value)
{
    _Static_assert(offsetof(tl_value, line) == 16, "kind, size and contents are two words");
    union {
        uint32_t halves[2];
        uint64_t word;
    } head = {{value.kind, value.size}};
    union {
        uint64_t words __attribute__((vector_size(16)));
        tl_value value;
    } whole = {{head.word, (uint64_t)value.integer}};
    whole.value.line = whole.value.column = 0;
    return whole.value;
}

tl_value tl_null(void)
{
    return (tl_value){.kind = TL_NULL};
}

tl_value tl_bool(bool boolean)
{
    return (tl_value){.kind = TL_BOOL, .boolean = boolean};
}

tl_value tl_int(int64_t integer)
{
    return stored_whole((tl_value){.kind = TL_INT, .integer = integer});
}

tl_value tl_float(double number)
{
    return stored_whole((tl_value){.kind = TL_FLOAT, .number = number});
}

tl_value tl_text(const char *text)
{
    if (!text)
        return tl_null();
    return stored_whole((tl_value){.kind = TL_TEXT, .size = (uint32_t)strlen(text), .text = text});
}

tl_value tl_vector(tl_arena *arena, tl_vec3 vector)
{
    tl_value *items = tl_arena_alloc(arena, 3 * sizeof *items);
    if (!items)
        return tl_null();
    items[0] = (tl_value){.kind = TL_FLOAT, .number = vector.x};
    items[1] = (tl_value){.kind = TL_FLOAT, .number = vector.y};
    items[2] = (tl_value){.kind = TL_FLOAT, .number = vector.z};
    return stored_whole((tl_value){.kind = TL_LIST, .size = 3, .items = items});
}

tl_value tl_list(void)
{
    return (tl_value){.kind = TL_LIST};
}

tl_value tl_map(void)
{
    return (tl_value){.kind = TL_MAP};
}

/* A value has no capacity field, so its capacity is implied: the size rounded up to a power of two,
 * and at least MIN_CAPACITY. */
static void *grow_if_full(tl_arena *arena, const void *items, uint32_t count, size_t item_size)
{
    enum { MIN_CAPACITY = 4 };
    if (count > 0 && (count < MIN_CAPACITY || (count & (count - 1)) != 0))
        return (void *)items;
    void *larger = tl_arena_alloc(arena, (count ? 2 * (size_t)count : MIN_CAPACITY) * item_size);
    if (larger && count > 0)
        memcpy(larger, items, count * item_size);
    return larger;
}

void tl_list_add(tl_arena *arena, tl_value *list, tl_value item)
{
    tl_value *items = grow_if_full(arena, list->items, list->size, sizeof *items);
    if (items) {
        items[list->size++] = item;
        list->items = items;
    }
}

void tl_map_add(tl_arena *arena, tl_value *map, const char *key, tl_value value)
{
    tl_member *members = grow_if_full(arena, map->members, map->size, sizeof *members);
    if (members && key) { /* The key is NULL if copying it ran out of memory. */
        members[map->size++] = (tl_member){tl_text(key), value};
        map->members = members;
    }
}

tl_value tl_map_of(tl_arena *arena, const tl_named_value *members, size_t count)
{
    tl_value map = tl_map();
    for (size_t i = 0; i < count; i++)
        tl_map_add(arena, &map, members[i].key, members[i].value);
    return map;
}

void tl_map_add_all(tl_arena *arena, tl_value *map, const tl_value *more)
{
    EACH_MEMBER (member, more)
        tl_map_add(arena, map, member->key.text, member->value);
}

tl_value tl_map_copy(tl_arena *arena, const tl_value *map)
{
    tl_value copy = tl_map();
    tl_map_add_all(arena, &copy, map);
    return copy;
}

tl_value tl_map_with(tl_arena *arena, const tl_value *map, const char *key, tl_value value)
{
    tl_value copy = tl_map();
    EACH_MEMBER (old, map)
        tl_map_add(arena, &copy, old->key.text, strcmp(old->key.text, key) ? old->value : value);
    return copy;
}

tl_value tl_map_without(tl_arena *arena, const tl_value *map, const char *key)
{
    tl_value copy = tl_map();
    EACH_MEMBER (old, map)
        if (strcmp(old->key.text, key) != 0)
            tl_map_add(arena, &copy, old->key.text, old->value);
    return copy;
}

const tl_value *tl_get(const tl_value *map, const char *key)
{
    if (!map || map->kind != TL_MAP || !key)
        return NULL;
    size_t size = strlen(key);
    for (uint32_t i = 0; i < map->size; i++) {
        const tl_member *member = &map->members[i];
        if (member->key.size == size && member->key.text[0] == key[0] &&
            tl_same_bytes(member->key.text, key, size))
            return &member->value;
    }
    return NULL;
}

const char *tl_as_text(const tl_value *value)
{
    return value && (value->kind == TL_TEXT || value->kind == TL_PLAIN) ? value->text : NULL;
}

double tl_as_number(const tl_value *value, double otherwise)
{
    if (value && value->kind == TL_INT)
        return (double)value->integer;
    return value && value->kind == TL_FLOAT ? value->number : otherwise;
}

static tl_value copy_list(tl_arena *arena, tl_value list)
{
    tl_value *items = tl_arena_alloc(arena, list.size * sizeof *items);
    for (uint32_t i = 0; items && i < list.size; i++)
        items[i] = tl_value_copy(arena, &list.items[i]);
    list.items = items;
    return items ? list : tl_null();
}

static tl_value copy_map(tl_arena *arena, tl_value map)
{
    tl_member *members = tl_arena_alloc(arena, map.size * sizeof *members);
    for (uint32_t i = 0; members && i < map.size; i++) {
        members[i].key = tl_value_copy(arena, &map.members[i].key);
        members[i].value = tl_value_copy(arena, &map.members[i].value);
        if (members[i].key.kind == TL_NULL)
            return tl_null();
    }
    map.members = members;
    return members ? map : tl_null();
}

tl_value tl_value_copy(tl_arena *arena, const tl_value *value)
{
    tl_value copy = value ? *value : tl_null();
    switch (copy.kind) {
    case TL_TEXT:
    case TL_PLAIN:
    case TL_BYTES:
        copy.text = tl_arena_text(arena, copy.text, copy.size);
        return copy.text ? copy : tl_null();
    case TL_LIST:
        return copy_list(arena, copy);
    case TL_MAP:
        return copy_map(arena, copy);
    default:
        return copy;
    }
}

/* The comparison is exact, even if the integer has more digits than a double can hold. */
static bool same_number(int64_t integer, double number)
{
    return (double)integer == number && number < 0x1p63 && (int64_t)number == integer;
}

static bool same_contents(const tl_value *a, const tl_value *b)
{
    for (uint32_t i = 0; i < a->size; i++)
        if ((a->kind == TL_MAP && !tl_value_equal(&a->members[i].key, &b->members[i].key)) ||
            !tl_value_equal(tl_child_at(a, i), tl_child_at(b, i)))
            return false;
    return true;
}

bool tl_value_equal(const tl_value *a, const tl_value *b)
{
    if (!a || !b)
        return a == b;
    if (a->kind == TL_INT && b->kind == TL_FLOAT)
        return same_number(a->integer, b->number);
    if (a->kind == TL_FLOAT && b->kind == TL_INT)
        return same_number(b->integer, a->number);
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case TL_NULL:
        return true;
    case TL_BOOL:
        return a->boolean == b->boolean;
    case TL_INT:
        return a->integer == b->integer;
    case TL_FLOAT:
        return a->number == b->number;
    case TL_LIST:
    case TL_MAP:
        return a->size == b->size && same_contents(a, b);
    default:
        return a->size == b->size && (a->size == 0 || memcmp(a->bytes, b->bytes, a->size) == 0);
    }
}

tl_value tl_quat_to_value(tl_arena *arena, tl_quat rot)
{
    tl_value list = tl_list();
    const double xyzw[] = {rot.x, rot.y, rot.z, rot.w};
    for (size_t i = 0; i < TL_COUNT(xyzw); i++)
        tl_list_add(arena, &list, tl_float(xyzw[i]));
    return list;
}
