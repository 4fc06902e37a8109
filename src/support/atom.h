/* Interned text: equal atoms are the same pointer, and last while anyone holds them. */
#pragma once

#include "base/table.h"
#include "support/sort.h"

typedef struct tl_atoms {
    tl_heap *heap;
    tl_table table;
} tl_atoms;

const char *tl_atom_hold(tl_atoms *atoms, const char *text);
void tl_atom_release(tl_atoms *atoms, const char *atom);
bool tl_atom_is_held(const tl_atoms *atoms, const char *text);

/* Atoms in alphabetical order. Adding and removing tell whether that was a change. */
typedef TL_ARRAY(const char *) tl_names;

bool tl_names_have(const tl_names *names, const char *text);
bool tl_names_add(tl_atoms *atoms, tl_names *names, const char *text);
void tl_names_add_all(tl_atoms *atoms, tl_names *names, const tl_value *texts);
bool tl_names_remove(tl_atoms *atoms, tl_names *names, const char *text);
void tl_names_clear(tl_atoms *atoms, tl_names *names);
tl_value tl_names_value(tl_arena *arena, const tl_names *names); /* a list of copies */
