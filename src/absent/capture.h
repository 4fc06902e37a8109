/* Captures entities into an absent record, and restores them. A record holds overrides: differences
 * from each entity's definition in the world file or a prefab. `top` is the topmost entity of a
 * subtree. Only the world's thread calls these, and results live in the scratch arena. */
#pragma once

#include "absent/absent.h"
#include "commands/change.h"
#include "definition/overrides.h"
#include "state/codec/codec.h"

/* One entity as the world file or a prefab defines it. */
typedef struct tl_definition {
    const char *name, *parent; /* `parent` may be NULL */
    tl_value keys;             /* flattened: see definition/flat_keys.h */
} tl_definition;

typedef struct tl_definitions {
    TL_ARRAY(tl_definition) list; /* parents come first */
    tl_name_table indexes;        /* name -> index into `list` */
} tl_definitions;

typedef struct tl_absent_entity {
    const char *name;
    const char *parent; /* when it was captured, or NULL */
    bool spawned;       /* it has no definition, so all its keys are overrides */
    bool despawned;     /* it has a definition, but had been despawned before the capture */
    bool reparented;    /* it has a definition, but play gave it another parent */
    uint64_t identity;  /* links it to the timers that refer to it */
    tl_value overrides, gates;
    tl_last_ride ride;         /* only of the player itself */
    tl_motion_progress motion; /* zero if it has none */

    /* The state of its interactable component. */
    bool used;
    uint64_t ready_tick;
    tl_value used_by;
} tl_absent_entity;

typedef TL_ARRAY(tl_absent_entity) tl_absent_entities;

/* record_entities.c. Unpacking a NULL record gives an empty list. */
bool tl_absent_entity_read(tl_state_codec *codec, const tl_value *row, tl_absent_entity *out);
tl_absent_entities tl_absent_unpack(tl_world *world, const tl_absent_record *record);
void tl_absent_pack(tl_world *world, tl_absent_record *record, tl_absent_entities entities);
/* These two lookups skip entities whose `spawned` flag is set. */
const tl_absent_entity *tl_find_captured(tl_absent_entities entities, const char *name);
bool tl_was_despawned(tl_absent_entities entities, const char *name);
/* Calls `edit` on each entity of every record, and repacks a record if a call returned true. */
typedef bool tl_absent_editor(tl_world *world, tl_absent_entity *saved, const void *context);
void tl_absent_edit_all(tl_world *world, tl_absent_editor *edit, const void *context);

/* definitions.c */
void tl_definitions_add(tl_world *world, tl_definitions *definitions, tl_definition definition);
const tl_definition *tl_definition_named(const tl_definitions *definitions, const char *name);
bool tl_check_definitions(tl_state_codec *codec, const tl_value *rows);
void tl_player_store_definitions(tl_world *world, tl_player *player);
bool tl_expand_player(tl_world *world, tl_checker *checker, const char *prefab,
                      const tl_value *keys, tl_blueprints *out);
/* Defines the player `name` and its children. Empty if the prefab is missing or incomplete. */
tl_definitions tl_prefab_definitions(tl_world *world, const char *prefab, const char *name);
tl_definitions tl_player_definitions(tl_world *world, const tl_player *player);
tl_value tl_absent_player_keys(tl_world *world, const tl_absent_record *player);

/* capture.c. Sends the subtree's last exits. Call it before capturing: reactions change state. */
void tl_begin_leaving(tl_world *world, tl_entity *top, tl_reason reason);
/* Appends `top` and its descendants, except players, transients and those in `excluded`. */
void tl_capture(tl_world *world, tl_entity *top, const tl_definitions *definitions,
                const tl_definitions *excluded, tl_absent_entities *entities);

/* restore.c */
typedef struct tl_restored_entity {
    tl_entity *entity;
    bool is_new; /* created by the restore, not just patched */
    tl_entity_change change;
    tl_value vars; /* still to be set, by tl_emit_restored */
} tl_restored_entity;

typedef TL_ARRAY(tl_restored_entity) tl_restored_list;

/* tl_apply_definition, tl_restore_as_new and tl_restore_record leave events and vars for later. */
tl_restored_entity tl_apply_definition(tl_world *world, tl_entity *entity, tl_entity *parent,
                                       const tl_value *definition, const tl_value *overrides,
                                       tl_precedence precedence);
/* Creates an entity from its definition. If the room is at a limit, reports that and fails. */
bool tl_restore_as_new(tl_world *world, const char *name, tl_entity *parent,
                       const tl_value *definition, const tl_value *overrides,
                       tl_restored_entity *out);
/* Applies a record to `top` and its descendants. What cannot be restored stays in the record. */
void tl_restore_record(tl_world *world, tl_entity *top, const tl_definitions *definitions,
                       tl_absent_record *record, tl_restored_list *out);
/* Emits the events and sets the vars. The caller itself announces `top`, which may be NULL. */
void tl_emit_restored(tl_world *world, const tl_restored_entity *restored, const tl_entity *top);

/* player_names.c. Returns "name~number", truncating the name to stay within TL_MAX_NAME. */
const char *tl_numbered_name(tl_arena *arena, const char *name, uint32_t number);
