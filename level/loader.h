/* What the steps of loading a level share. */
#pragma once

#include "base/name_table.h"
#include "level/level.h"
#include "schema/check.h"

typedef struct tl_level_loader {
    tl_checker *checker;
    tl_value prefabs;           /* each with its own `prefab` applied */
    tl_name_table prefab_index; /* empty for a spawn, which looks up too few to be worth it */
    tl_name_table entity_index;
    uint64_t values;  /* towards tl_max_expansion */
    uint64_t offered; /* spellings tried, so that many faults among many names stay quick */
} tl_level_loader;

/* prefabs.c */
void tl_prefabs_resolve(tl_level_loader *loading, const tl_value *written);
const tl_value *tl_find_prefab(const tl_level_loader *loading, const tl_value *keys); /* or NULL */
void tl_report_unknown_prefab(tl_level_loader *loading, const tl_key_path *site,
                              const tl_value *name);

/* expand.c. Charges an entity's keys, without its children, to the limit; false once past it. */
bool tl_count_expanded_values(tl_level_loader *loading, const tl_value *keys, const tl_value *at);

/* False, with none made, past a limit. */
bool tl_flatten_entities(tl_level_loader *loading, const tl_value *entities, uint32_t count,
                         tl_blueprints *out);

/* hierarchy.c */
void tl_index_entities(tl_level_loader *loading, tl_blueprints *entities);
void tl_link_parents(tl_level_loader *loading, tl_blueprints *entities);

/* references.c, graphs.c, slips.c, wiring.c: faults and warnings that take the whole file to see.
 */
typedef struct tl_reaction_effects {
    bool rewired; /* some reaction or script may change components or the hierarchy */
    bool stays;   /* one may send `stay` */
} tl_reaction_effects;

tl_reaction_effects tl_check_references(tl_level_loader *loading, const tl_value *world,
                                        bool knows_entities);
void tl_warn_about_undefined_names(tl_level_loader *loading, const tl_value *world);
void tl_warn_about_triggers(tl_level_loader *loading, const tl_blueprints *entities,
                            tl_reaction_effects outlook);

typedef struct tl_graph_index {
    const tl_value *graphs;
    tl_name_table names;
    tl_name_table *gates; /* one for each graph */
} tl_graph_index;

tl_graph_index tl_check_graphs(tl_level_loader *loading, const tl_value *graphs);
void tl_check_graph_command(tl_level_loader *loading, const tl_graph_index *index,
                            const tl_key_path *site, const tl_value *command);

/* level.c */
bool tl_contains_invalid(const tl_value *value); /* anywhere in it */
tl_value tl_with_name(tl_arena *arena, const tl_value *keys, const char *name);

/* Reports now what spawning these keys would report later. */
void tl_check_spawn_keys(tl_level_loader *loading, const tl_value *keys);

/* The nearest spelling, or NULL. */
const char *tl_suggest_name(tl_level_loader *loading, const tl_name_table *names, const char *word);

static inline uint32_t tl_find_name(const tl_name_table *table, const tl_value *name)
{
    return tl_as_text(name) ? tl_name_table_find(table, name->text, name->size) : TL_NAME_NOT_FOUND;
}

/* 0 for what is absent or at fault. */
static inline uint32_t tl_container_size(const tl_value *value)
{
    return value && (value->kind == TL_LIST || value->kind == TL_MAP) ? value->size : 0;
}
