/* The internal interface between the steps that load a level. A loader lives on the stack for one
 * call of tl_level_read or tl_flatten_spawn, and allocates from the checker's arena. */
#pragma once

#include "base/each.h"
#include "base/name_table.h"
#include "level/level.h"
#include "schema/check.h"

typedef struct tl_level_loader {
    tl_checker *checker;
    tl_value prefabs;           /* a map by name, with inheritance between prefabs resolved */
    tl_name_table prefab_index; /* left empty for a spawn, which does few lookups */
    tl_name_table entity_index;
    uint64_t values;         /* values after prefab expansion, bounded by tl_max_expansion */
    uint64_t names_compared; /* work spent on spelling hints, which is capped */
} tl_level_loader;

/* prefabs.c */
void tl_prefabs_resolve(tl_level_loader *loader, const tl_value *unresolved);
/* Returns the prefab that these keys name, or NULL. */
const tl_value *tl_find_prefab(const tl_level_loader *loader, const tl_value *keys);
void tl_report_unknown_prefab(tl_level_loader *loader, const tl_key_path *path,
                              const tl_value *name);

/* flatten.c
 * Charges an entity's keys, except `children`, to `values`. Faults and fails past the limit. */
bool tl_charge_expansion(tl_level_loader *loader, const tl_value *keys, const tl_value *at);

/* Returns false, and makes no blueprint, if a limit is exceeded. */
bool tl_flatten_entities(tl_level_loader *loader, const tl_value *entities, uint32_t count,
                         tl_blueprints *out);

/* hierarchy.c */
void tl_index_entities(tl_level_loader *loader, tl_blueprints *entities);
void tl_link_parents(tl_level_loader *loader, tl_blueprints *entities);

/* references.c, graphs.c, name_warnings.c and trigger_warnings.c find the faults and warnings that
 * depend on the whole file. */
typedef struct tl_reaction_effects {
    bool may_reconfigure; /* some reaction or script may change components or the hierarchy */
    bool may_send_stay;   /* some reaction or script may run the `stay` command */
} tl_reaction_effects;

tl_reaction_effects tl_check_references(tl_level_loader *loader, const tl_value *world,
                                        bool knows_entities);
void tl_warn_about_undefined_names(tl_level_loader *loader, const tl_value *world);
void tl_warn_about_triggers(tl_level_loader *loader, const tl_blueprints *entities,
                            tl_reaction_effects effects);
void tl_warn_about_audiences(tl_level_loader *loader, const tl_value *world,
                             const tl_blueprints *entities, tl_reaction_effects effects);

typedef struct tl_graph_index {
    const tl_value *graphs;
    tl_name_table names;
    tl_name_table *gates; /* one for each graph */
} tl_graph_index;

tl_graph_index tl_check_graphs(tl_level_loader *loader, const tl_value *graphs);
void tl_check_graph_command(tl_level_loader *loader, const tl_graph_index *index,
                            const tl_key_path *path, const tl_value *command);

/* level.c */
bool tl_contains_invalid(const tl_value *value); /* searches the whole tree */

/* Reports at load time the faults that spawning these keys would report at run time. */
void tl_check_spawn_keys(tl_level_loader *loader, const tl_value *keys);

/* Returns the name that `word` is most likely a misspelling of, or NULL. */
const char *tl_suggest_name(tl_level_loader *loader, const tl_name_table *names, const char *word);

static inline uint32_t tl_find_name(const tl_name_table *table, const tl_value *name)
{
    return tl_as_text(name) ? tl_name_table_find(table, name->text, name->size) : TL_NAME_NOT_FOUND;
}
