/* Converts between structs and the rows of a saved state, using tables of columns. A row is a map
 * that omits zeros, and a section is a list of rows. Loading validates every value, and a loader
 * that fails calls tl_codec_fail and returns false. Only the world's thread calls these. */
#pragma once

#include "definition/definition.h"

typedef struct tl_state_codec {
    tl_world *world;
    tl_arena *arena;
    tl_entities row_entities;            /* by row of the `entities` section */
    TL_ARRAY(tl_component_spec *) specs; /* by row of the `components` section */

    /* Used only to save. */
    tl_entities all_entities;
    uint32_t *row_by_slot; /* each entity's index in `row_entities` */
    tl_name_table spec_rows[TL_COMPONENT_COUNT];

    /* Used only to load. `section` and `row` locate an error. */
    const char *section;
    uint32_t row;
    tl_error *err;
} tl_state_codec;

/* The type of a column. Each comment gives the C type of the struct field that holds it. */
typedef enum tl_cell_type {
    TL_CELL_FLAG,          /* bool */
    TL_CELL_ID,            /* int32_t */
    TL_CELL_EPOCH,         /* uint32_t */
    TL_CELL_COUNTER,       /* uint64_t: a tick, a sequence number or the like */
    TL_CELL_BITS,          /* uint64_t: any value */
    TL_CELL_NUMBER,        /* double: finite */
    TL_CELL_TEXT,          /* const char * */
    TL_CELL_NAME,          /* const char * */
    TL_CELL_REASON,        /* tl_reason */
    TL_CELL_CAUSE,         /* tl_cause */
    TL_CELL_CONTACT_STATE, /* tl_contact_state */
    TL_CELL_VECTOR,        /* tl_vec3 */
    TL_CELL_ROTATION,      /* tl_quat */
    TL_CELL_ENTITY,        /* tl_entity *: stored as its name or, if despawned, its row number */
    TL_CELL_SPEC,          /* tl_component_spec *: stored as a row number in `components` */
    TL_CELL_LIST,          /* tl_value: null if the row omits it */
    TL_CELL_MAP            /* tl_value: null if the row omits it */
} tl_cell_type;

/* Maps a stored key to a struct field. A table of columns ends with a NULL name. */
typedef struct tl_column {
    const char *name;
    tl_cell_type cell;
    size_t offset, size;
    bool required;
} tl_column;

#define TL_COLUMN(name, cell, type, field)                                                         \
    name, TL_CELL_##cell, offsetof(type, field), .size = sizeof(((type *)NULL)->field)

/* rows.c */
bool tl_codec_fail(tl_state_codec *codec, const char *format, ...) TL_PRINTF(2, 3);
tl_value tl_row_write(tl_state_codec *codec, const tl_column *columns, const void *row);
bool tl_row_read(tl_state_codec *codec, const tl_column *columns, const tl_value *map, void *row);
bool tl_cell_read(tl_state_codec *codec, tl_cell_type cell, const tl_value *value, void *field);
bool tl_check_name_list(tl_state_codec *codec, const char *key, const tl_value *names);
bool tl_codec_check_keys(tl_state_codec *codec, const tl_record *record, const tl_value *keys,
                         tl_value *out);

/* sections.c. A section is null until it gets its first row. */
void tl_section_add(tl_state_codec *codec, tl_value *section, tl_value row);
void tl_section_add_row(tl_state_codec *codec, tl_value *section, const tl_column *columns,
                        const void *row);
typedef bool tl_row_loader(tl_state_codec *codec, const tl_value *row);
bool tl_section_load(tl_state_codec *codec, const char *name, const tl_value *section,
                     tl_row_loader *load);

/* gates.c. These convert all gates of an entity, or of the room if it is NULL. A row that matches
 * no current graph is kept as hidden state, and is included in the next tl_gates_to_rows. */
tl_value tl_gates_to_rows(tl_world *world, const tl_entity *entity); /* in the scratch arena */
void tl_gates_from_rows(tl_world *world, tl_entity *entity, const tl_value *rows);
bool tl_check_gate_rows(tl_state_codec *codec, const tl_value *rows);
void tl_save_gates(tl_state_codec *codec, tl_value *section);
tl_row_loader tl_load_gates;

/* timers.c. The copy owns its command, and so can outlive the level that defined it. */
tl_timer tl_timer_owned_copy(tl_world *world, const tl_timer *timer);
void tl_save_timer_list(tl_state_codec *codec, tl_timer_list timers, uint64_t waits_for,
                        tl_value *section);
tl_row_loader tl_load_timer;
bool tl_check_press(tl_state_codec *codec, const tl_entity *actor, const tl_entity *target);
