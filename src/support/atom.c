#include "support/atom.h"

typedef struct interned {
    uint64_t hash, ref_count;
    char text[];
} interned;

static bool has_text(const void *item, const void *text)
{
    return strcmp(((const interned *)item)->text, text) == 0;
}

const char *tl_atom_acquire(tl_atoms *atoms, const char *text)
{
    size_t size = strlen(text);
    uint64_t hash = tl_hash(text, size);
    interned *atom = tl_table_find(&atoms->table, hash, has_text, text);
    if (!atom) {
        atom = tl_heap_alloc(atoms->heap, sizeof *atom + size + 1);
        atom->hash = hash;
        memcpy(atom->text, text, size + 1);
        tl_table_add(tl_heap_allocator(atoms->heap), &atoms->table, hash, atom);
    }
    atom->ref_count++;
    return atom->text;
}

void tl_atom_release(tl_atoms *atoms, const char *atom)
{
    interned *held = (interned *)(atom - offsetof(interned, text));
    if (--held->ref_count > 0)
        return;
    tl_table_remove(&atoms->table, held->hash, held);
    tl_heap_free(atoms->heap, held);
}

/* Binary search. Sets `*at` to the index of the text, or to where it would be inserted. */
static bool search(const tl_atom_set *set, const char *text, uint32_t *at)
{
    uint32_t low = 0, high = set->count;
    while (low < high) {
        *at = low + (high - low) / 2;
        int order = set->items[*at] == text ? 0 : strcmp(text, set->items[*at]);
        if (order == 0)
            return true;
        if (order < 0)
            high = *at;
        else
            low = *at + 1;
    }
    *at = low;
    return false;
}

bool tl_atom_set_contains(const tl_atom_set *set, const char *text)
{
    uint32_t at;
    return search(set, text, &at);
}

bool tl_atom_set_add(tl_atoms *atoms, tl_atom_set *set, const char *text)
{
    uint32_t at;
    if (search(set, text, &at))
        return false;
    TL_RESERVE(atoms->heap, *set, set->count + 1);
    memmove(set->items + at + 1, set->items + at, (set->count++ - at) * sizeof *set->items);
    set->items[at] = tl_atom_acquire(atoms, text);
    return true;
}

bool tl_atom_set_remove(tl_atoms *atoms, tl_atom_set *set, const char *text)
{
    uint32_t at;
    if (!search(set, text, &at))
        return false;
    tl_atom_release(atoms, set->items[at]);
    memmove(set->items + at, set->items + at + 1, (--set->count - at) * sizeof *set->items);
    return true;
}

void tl_atom_set_clear(tl_atoms *atoms, tl_atom_set *set)
{
    TL_EACH (name, *set)
        tl_atom_release(atoms, *name);
    tl_heap_free(atoms->heap, set->items);
    *set = (tl_atom_set){0};
}

tl_value tl_atom_set_to_value(tl_arena *arena, const tl_atom_set *set)
{
    tl_value list = tl_list();
    TL_EACH (name, *set)
        tl_list_add(arena, &list, tl_text(tl_arena_strdup(arena, *name)));
    return list;
}

void tl_atom_set_add_all(tl_atoms *atoms, tl_atom_set *set, const tl_value *texts)
{
    EACH_ITEM (text, texts)
        tl_atom_set_add(atoms, set, text->text);
}
