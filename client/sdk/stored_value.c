#include "sdk/stored_value.h"

#include "base/base.h"

static bool has_bytes(const tl_value *value)
{
    return value->kind == TL_TEXT || value->kind == TL_BYTES || value->kind == TL_PLAIN;
}

/* The size of what the value points to directly. Text is padded to keep the next array aligned. */
static size_t direct_size(const tl_value *value)
{
    if (has_bytes(value))
        return (value->size / _Alignof(tl_value) + 1) * _Alignof(tl_value);
    return tl_container_size(value) *
           (value->kind == TL_MAP ? sizeof(tl_member) : sizeof(tl_value));
}

size_t tl_stored_value_size(const tl_value *container)
{
    size_t size = direct_size(container);
    for (uint32_t i = 0; i < tl_container_size(container); i++) {
        size += tl_stored_value_size(tl_child_at(container, i));
        if (container->kind == TL_MAP)
            size += direct_size(&container->members[i].key);
    }
    return size;
}

static tl_value copy_to(char **cursor, const tl_value *value)
{
    tl_value copy = *value;
    void *start = *cursor;
    *cursor += direct_size(value);
    if (has_bytes(value)) {
        char *text = start;
        if (value->size > 0)
            memcpy(text, value->text, value->size);
        text[value->size] = '\0';
        copy.text = text;
    } else if (value->kind == TL_LIST) {
        tl_value *items = start;
        for (uint32_t i = 0; i < value->size; i++)
            items[i] = copy_to(cursor, &value->items[i]);
        copy.items = items;
    } else if (value->kind == TL_MAP) {
        tl_member *members = start;
        for (uint32_t i = 0; i < value->size; i++) {
            members[i].key = copy_to(cursor, &value->members[i].key);
            members[i].value = copy_to(cursor, &value->members[i].value);
        }
        copy.members = members;
    }
    return copy;
}

bool tl_stored_value_create(const tl_allocator *allocator, const tl_value *container, tl_value *out)
{
    if (container->size == 0) {
        *out = (tl_value){.kind = container->kind};
        return true;
    }
    char *cursor = tl_resize(allocator, NULL, tl_stored_value_size(container));
    if (!cursor)
        return false;
    *out = copy_to(&cursor, container);
    return true;
}

void tl_stored_value_destroy(const tl_allocator *allocator, tl_value *stored)
{
    tl_resize(allocator, (void *)stored->items, 0);
    *stored = (tl_value){.kind = stored->kind};
}
