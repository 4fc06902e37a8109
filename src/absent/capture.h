/* What a record says of each of its entities, and the definitions that it is relative to. Lists
 * and values here are in the scratch arena. */
#pragma once

#include "absent/absent.h"
#include "commands/change.h"
#include "definition/overrides.h"
#include "level/level.h"
#include "state/codec/codec.h"

/* What the file or a prefab says of one entity. */
typedef struct tl_definition {
    const char *name, *parent; /* the second may be NULL */
    tl_value keys;             /* flat */
} tl_definition;

typedef struct tl_definitions {
    TL_ARRAY(tl_definition) list; /* each after its parent */
    tl_name_table indexes;
} tl_definitions;

typedef struct tl_absent_entity {
    const char *name;
    const char *parent; /* at the time, or NULL */
    bool spawned;       /* it has no definition, so all its keys are overrides */
    bool despawned;     /* it has one, and had gone before the rest did */
    bool reparented;    /* it has one, with another parent */
    uint64_t identity;
    tl_value overrides, gates;

    /* Of its interactable. */
    bool used;
    uint64_t ready_tick;
    tl_value used_by;
} tl_absent_entity;

typedef TL_ARRAY(tl_absent_entity) tl_absent_entities;

/* parts.c */
bool tl_absent_entity_read(tl_state_codec *codec, const tl_value *row, tl_absent_entity *out);
tl_absent_entities tl_absent_unpack(tl_world *world,
                                    const tl_absent_record *record); /* takes NULL */
void tl_absent_pack(tl_world *world, tl_absent_record *record, tl_absent_entities entities);
/* These two look for a part of this name that has a definition. */
bool tl_was_captured(tl_absent_entities entities, const char *name);
bool tl_was_despawned(tl_absent_entities entities, const char *name);
/* Calls `edit` on each part of every record, and stores the result where it returns true. */
typedef bool tl_absent_editor(tl_world *world, tl_absent_entity *saved, const void *context);
void tl_absent_edit_all(tl_world *world, tl_absent_editor *edit, const void *context);

/* definitions.c */
void tl_definitions_add(tl_world *world, tl_definitions *definitions, tl_definition definition);
const tl_definition *tl_definition_named(const tl_definitions *definitions, const char *name);
tl_value tl_definitions_to_value(tl_arena *arena, const tl_definitions *definitions);
tl_definitions tl_definitions_from_value(tl_world *world, const tl_value *value);
bool tl_expand_player(tl_world *world, tl_checker *checker, const char *prefab,
                      const tl_value *keys, tl_blueprints *out);
/* Empty if the level has no such prefab, or an incomplete one. */
tl_definitions tl_prefab_definitions(tl_world *world, const char *prefab, const char *name);
tl_definitions tl_player_definitions(tl_world *world, const tl_player *player);
tl_value tl_absent_player_keys(tl_world *world, const tl_absent_record *player); /* flat keys */

/* capture.c */
/* The first step of going absent: the exits, while their reactions can still change the entity. */
void tl_begin_leaving(tl_world *world, tl_entity *top, tl_reason reason);
/* Adds `top` and its descendants, but for players, transients and those named in `apart`. */
void tl_capture(tl_world *world, tl_entity *top, const tl_definitions *definitions,
                const tl_definitions *excluded, tl_absent_entities *entities);
void tl_capture_despawned(tl_world *world, const char *name, tl_absent_entities *entities);

/* restore.c */
typedef struct tl_restored_entity {
    tl_entity *entity;
    bool is_new;
    tl_entity_change change;
    tl_value vars;
} tl_restored_entity;

typedef TL_ARRAY(tl_restored_entity) tl_restored_list;

/* Each of these three sends no event, and leaves the vars for the announcement to set. */
tl_restored_entity tl_apply_definition(tl_world *world, tl_entity *entity, tl_entity *parent,
                                       const tl_value *definition, const tl_value *overrides,
                                       tl_precedence precedence);
/* False if there is no room for it. */
bool tl_restore_as_new(tl_world *world, const char *name, tl_entity *parent,
                       const tl_value *definition, const tl_value *overrides,
                       tl_restored_entity *out);
/* Applies a record to `top` and its descendants. The parts that have no place stay in it. */
void tl_restore_record(tl_world *world, tl_entity *top, const tl_definitions *definitions,
                       tl_absent_record *record, tl_restored_list *out);
/* The caller announces the entity `top` itself, if there is one. */
void tl_announce_restored(tl_world *world, const tl_restored_entity *restored,
                          const tl_entity *top);

/* player_names.c: `name` with ~1, ~2 and so on after it. */
const char *tl_numbered_name(tl_arena *arena, const char *name, uint32_t number);
