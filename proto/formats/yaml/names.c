#include "formats/yaml/names.h"

#include "base/base.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 32 };

static tl_name_slot *probe(const tl_name_index *index, const char *name)
{
    for (size_t at = tl_hash(name, strlen(name));; at++) {
        tl_name_slot *slot = &index->slots[at & (index->capacity - 1)];
        if (!slot->name || strcmp(slot->name, name) == 0)
            return slot;
    }
}

static bool grow(tl_name_index *index)
{
    size_t capacity = index->capacity ? 2 * index->capacity : FIRST_CAPACITY;
    tl_name_index grown = {calloc(capacity, sizeof(tl_name_slot)), index->count, capacity};
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].name)
            *probe(&grown, index->slots[i].name) = index->slots[i];
    free(index->slots);
    *index = grown;
    return true;
}

tl_name_slot *tl_name_index_claim(tl_name_index *index, const char *name)
{
    if (2 * index->count >= index->capacity && !grow(index))
        return NULL;
    tl_name_slot *slot = probe(index, name);
    index->count += !slot->name;
    return slot;
}

void *tl_name_index_find(const tl_name_index *index, const char *name)
{
    return index->slots ? probe(index, name)->meaning : NULL;
}

void tl_name_index_clear(tl_name_index *index)
{
    /* One huge map must not make each small one after it pay for wiping its table. */
    if (index->capacity != FIRST_CAPACITY) {
        tl_name_index_release(index);
        return;
    }
    memset(index->slots, 0, FIRST_CAPACITY * sizeof *index->slots);
    index->count = 0;
}

void tl_name_index_release(tl_name_index *index)
{
    free(index->slots);
    *index = (tl_name_index){0};
}
