/* What the steps of loading a level share. */
#pragma once

#include "base/names.h"
#include "level/level.h"
#include "schema/check/check.h"

typedef struct tl_loading {
    tl_checker *checker;
    tl_value prefabs;           /* each with its own `prefab` applied */
    tl_name_table prefab_index; /* empty for a spawn, which looks up too few to be worth it */
    tl_name_table entity_index;
    uint64_t values;  /* towards tl_max_expansion */
    uint64_t offered; /* spellings tried, so that many faults among many names stay quick */
} tl_loading;

/* prefabs.c */
void tl_prefabs_resolve(tl_loading *loading, const tl_value *written);
const tl_value *tl_prefab_of(const tl_loading *loading, const tl_value *keys); /* or NULL */
void tl_refuse_prefab(tl_loading *loading, const tl_site *site, const tl_value *name);

/* expand.c. Charges an entity's keys, without its children, to the limit; false once past it. */
bool tl_charge(tl_loading *loading, const tl_value *keys, const tl_value *at);

/* False, with none made, past a limit. */
bool tl_flatten(tl_loading *loading, const tl_value *entities, uint32_t count, tl_blueprints *out);

/* hierarchy.c */
void tl_index_entities(tl_loading *loading, tl_blueprints *entities);
void tl_link_parents(tl_loading *loading, tl_blueprints *entities);

/* references.c, graphs.c, slips.c, wiring.c: faults and warnings that take the whole file to see.
 */
typedef struct tl_outlook {
    bool rewired; /* some reaction or script may change components or the hierarchy */
    bool stays;   /* one may send `stay` */
} tl_outlook;

tl_outlook tl_check_references(tl_loading *loading, const tl_value *world, bool knows_entities);
void tl_check_slips(tl_loading *loading, const tl_value *world);
void tl_check_wiring(tl_loading *loading, const tl_blueprints *entities, tl_outlook outlook);

typedef struct tl_graph_index {
    const tl_value *graphs;
    tl_name_table names;
    tl_name_table *gates; /* one for each graph */
} tl_graph_index;

tl_graph_index tl_check_graphs(tl_loading *loading, const tl_value *graphs);
void tl_check_graph_command(tl_loading *loading, const tl_graph_index *index, const tl_site *site,
                            const tl_value *command);

/* level.c */
bool tl_has_fault(const tl_value *value); /* anywhere in it */
tl_value tl_with_name(tl_arena *arena, const tl_value *keys, const char *name);

/* Reports now what spawning these keys would report later. */
void tl_rehearse(tl_loading *loading, const tl_value *keys);

/* The nearest spelling, or NULL. */
const char *tl_nearest(tl_loading *loading, const tl_name_table *names, const char *word);

static inline uint32_t tl_number_of(const tl_name_table *table, const tl_value *name)
{
    return tl_as_text(name) ? tl_name_table_find(table, name->text, name->size) : TL_NO_NAME;
}

/* 0 for what is absent or at fault. */
static inline uint32_t tl_size_of(const tl_value *value)
{
    return value && (value->kind == TL_LIST || value->kind == TL_MAP) ? value->size : 0;
}
