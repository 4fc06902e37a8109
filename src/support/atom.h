/* Atoms are interned, reference-counted strings: equal atoms are the same pointer. A table has no
 * lock, and belongs to one world. */
#pragma once

#include "base/table.h"
#include "support/sort.h"

typedef struct tl_atoms {
    tl_heap *heap;
    tl_table table;
} tl_atoms;

const char *tl_atom_acquire(tl_atoms *atoms, const char *text);
void tl_atom_release(tl_atoms *atoms, const char *atom);

/* A set of atoms in alphabetical order. Adding and removing return whether the set changed. */
typedef TL_ARRAY(const char *) tl_atom_set;

bool tl_atom_set_contains(const tl_atom_set *set, const char *text);
bool tl_atom_set_add(tl_atoms *atoms, tl_atom_set *set, const char *text);
void tl_atom_set_add_all(tl_atoms *atoms, tl_atom_set *set, const tl_value *texts);
bool tl_atom_set_remove(tl_atoms *atoms, tl_atom_set *set, const char *text);
void tl_atom_set_clear(tl_atoms *atoms, tl_atom_set *set);
tl_value tl_atom_set_to_value(tl_arena *arena, const tl_atom_set *set); /* copies the texts */
