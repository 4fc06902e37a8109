/* An index of names: a file's anchors, or the keys of one map. */
#ifndef TL_YAML_NAMES_H
#define TL_YAML_NAMES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct tl_name_slot {
    const char *name; /* borrowed; NULL while the slot is vacant */
    void *meaning;
} tl_name_slot;

/* Start from zero. */
typedef struct tl_name_index {
    tl_name_slot *slots;
    size_t count, capacity;
} tl_name_index;

/* The slot that holds `name`, or a vacant one for the caller to fill. NULL when memory runs out. */
tl_name_slot *tl_name_index_claim(tl_name_index *index, const char *name);
void *tl_name_index_find(const tl_name_index *index, const char *name);
void tl_name_index_clear(tl_name_index *index);
void tl_name_index_release(tl_name_index *index);

#endif
