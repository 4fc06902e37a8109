/* Saved state: what has become of a world since its level made it.
 *
 * It is a map of sections, most of them lists of rows, and a row is a map whose zeros are left out.
 * It names what it refers to, and holds nothing that can be worked out again, such as indexes.
 * Stored states outlive builds: a new column may be added, but none may change its meaning. */
#pragma once

#include "absent/absent.h"
#include "base/names.h"

/* One saving or loading. */
typedef struct tl_archive {
    tl_world *world;
    tl_arena *arena;
    tl_entities listed; /* by row of `entities` */
    TL_ARRAY(tl_spec *) specs;

    /* Saving. */
    tl_entities everyone;
    uint32_t *rows; /* by slot */
    tl_name_table spec_rows[TL_COMPONENT_COUNT];

    /* Loading. */
    const char *section;
    uint32_t row;
    tl_error *err;
} tl_archive;

/* What a column holds, and after the colon the member that it is kept in. */
typedef enum tl_cell {
    TL_CELL_FLAG,     /* bool */
    TL_CELL_ID,       /* int32_t */
    TL_CELL_EPOCH,    /* uint32_t */
    TL_CELL_COUNT,    /* of ticks, events and the like: uint64_t */
    TL_CELL_BITS,     /* any uint64_t */
    TL_CELL_TEXT,     /* const char * */
    TL_CELL_NAME,     /* const char * */
    TL_CELL_REASON,   /* tl_reason */
    TL_CELL_CAUSE,    /* tl_cause */
    TL_CELL_STANDING, /* tl_standing */
    TL_CELL_VECTOR,   /* tl_vec3 */
    TL_CELL_ROTATION, /* tl_quat */
    TL_CELL_ENTITY,   /* its name or, if it has gone, its row: tl_entity * */
    TL_CELL_SPEC,     /* a row of `components`: tl_spec * */
    TL_CELL_LIST,     /* tl_value, which is null if absent */
    TL_CELL_MAP       /* likewise */
} tl_cell;

/* A table of these ends with a NULL name. */
typedef struct tl_column {
    const char *name;
    tl_cell cell;
    size_t offset, size;
    bool required;
} tl_column;

#define TL_COLUMN(name, cell, type, member)                                                        \
    name, TL_CELL_##cell, offsetof(type, member), .size = sizeof(((type *)NULL)->member)

/* columns.c. Whatever loads returns false once it has said why, through tl_damaged. */
bool tl_damaged(tl_archive *archive, const char *format, ...) TL_PRINTF(2, 3);
tl_value tl_columns_write(tl_archive *archive, const tl_column *columns, const void *row);
bool tl_columns_read(tl_archive *archive, const tl_column *columns, const tl_value *map, void *row);
tl_value tl_cell_write(tl_archive *archive, tl_cell cell, const void *member);
bool tl_cell_read(tl_archive *archive, tl_cell cell, const tl_value *value, void *member);
bool tl_keys_read(tl_archive *archive, const tl_record *record, const tl_value *keys,
                  tl_value *out);

/* sections.c */
void tl_section_add(tl_archive *archive, tl_value *section, tl_value row);
typedef bool tl_row_loader(tl_archive *archive, const tl_value *row);
bool tl_section_load(tl_archive *archive, const char *name, const tl_value *section,
                     tl_row_loader *load);

/* The sections, in the order in which they are loaded. */
tl_value tl_save_components(tl_archive *archive); /* after all that refers to them */
tl_value tl_save_entities(tl_archive *archive);   /* before all that refers to them */
tl_value tl_save_absent(tl_archive *archive);
tl_value tl_save_players(tl_archive *archive);
tl_value tl_save_presences(tl_archive *archive);
tl_value tl_save_contacts(tl_archive *archive);
tl_value tl_save_holds(tl_archive *archive);
tl_value tl_save_timers(tl_archive *archive);
tl_value tl_save_shots(tl_archive *archive);
tl_value tl_save_gates(tl_archive *archive);

tl_row_loader tl_load_component, tl_load_presence, tl_load_contact, tl_load_hold, tl_load_timer,
    tl_load_shot, tl_load_gates, tl_load_absent, tl_load_player;
bool tl_load_entities(tl_archive *archive, const tl_value *rows, const tl_value *despawned);
bool tl_check_presences(tl_archive *archive);

/* parts.c: the state of an entity's components. */
bool tl_part_is_pristine(const tl_component_state *state);
tl_value tl_save_part(tl_archive *archive, const tl_component_state *state);
bool tl_add_part_to(tl_archive *archive, tl_component component, const tl_value *row,
                    tl_value *keys);
bool tl_load_part(tl_archive *archive, tl_entity *entity, tl_component component,
                  const tl_value *row);

/* waiting.c: a copy that holds its command itself, and so needs nothing of the level. */
tl_timer tl_timer_apart(tl_world *world, const tl_timer *timer);

/* gates.c: all of an entity's gates, or with NULL the room's, apart from the graphs. A row that no
 * graph has a place for is kept as hidden, and comes with the rows of the next time. */
tl_value tl_gates_as_rows(tl_world *world, const tl_entity *entity); /* in the scratch arena */
void tl_gates_from_rows(tl_world *world, tl_entity *entity, const tl_value *rows);
bool tl_check_gate_rows(tl_archive *archive, const tl_value *rows);

/* absent.c. An identity `is_held` by an entity that has not gone, or by a record. */
bool tl_check_identity(tl_archive *archive, uint64_t identity, bool is_held);
bool tl_check_hidden(tl_archive *archive, const tl_value *overrides, const tl_value *gates);

/* restart.c: its two halves. The first ends every hold, focus and stay in a trigger. */
void tl_end_all_ties(tl_world *world);
void tl_despawn_transients(tl_world *world);

/* agree.c */
struct tl_told;
void tl_agree(tl_world *world, const tl_world *checkpoint, const struct tl_told *told);

/* saved.c */
uint64_t tl_fingerprint(const tl_value *level);
tl_status tl_check_between_ticks(const tl_world *world, tl_stage latest, tl_error *err);
tl_status tl_restore(tl_world *world, const tl_value *saved, tl_error *err);
