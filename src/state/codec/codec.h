/* x */
#pragma once

#include "base/name_table.h"
#include "definition/definition.h"

/* One saving or loading. */
typedef struct tl_state_codec {
    tl_world *world;
    tl_arena *arena;
    tl_entities row_entities; /* by row of `entities` */
    TL_ARRAY(tl_component_spec *) specs;

    /* Saving. */
    tl_entities all_entities;
    uint32_t *row_by_slot; /* by slot */
    tl_name_table spec_rows[TL_COMPONENT_COUNT];

    /* Loading. */
    const char *section;
    uint32_t row;
    tl_error *err;
} tl_state_codec;

/* What a column holds, and after the colon the member that it is kept in. */
typedef enum tl_cell_type {
    TL_CELL_FLAG,     /* bool */
    TL_CELL_ID,       /* int32_t */
    TL_CELL_EPOCH,    /* uint32_t */
    TL_CELL_COUNT,    /* of ticks, events and the like: uint64_t */
    TL_CELL_BITS,     /* any uint64_t */
    TL_CELL_TEXT,     /* const char * */
    TL_CELL_NAME,     /* const char * */
    TL_CELL_REASON,   /* tl_reason */
    TL_CELL_CAUSE,    /* tl_cause */
    TL_CELL_STANDING, /* tl_contact_state */
    TL_CELL_VECTOR,   /* tl_vec3 */
    TL_CELL_ROTATION, /* tl_quat */
    TL_CELL_ENTITY,   /* its name or, if it has gone, its row: tl_entity * */
    TL_CELL_SPEC,     /* a row of `components`: tl_component_spec * */
    TL_CELL_LIST,     /* tl_value, which is null if absent */
    TL_CELL_MAP       /* likewise */
} tl_cell_type;

/* A table of these ends with a NULL name. */
typedef struct tl_column {
    const char *name;
    tl_cell_type cell;
    size_t offset, size;
    bool required;
} tl_column;

#define TL_COLUMN(name, cell, type, member)                                                        \
    name, TL_CELL_##cell, offsetof(type, member), .size = sizeof(((type *)NULL)->member)

/* columns.c. Whatever loads returns false once it has said why, through tl_codec_fail. */
bool tl_codec_fail(tl_state_codec *codec, const char *format, ...) TL_PRINTF(2, 3);
tl_value tl_row_write(tl_state_codec *codec, const tl_column *columns, const void *row);
bool tl_row_read(tl_state_codec *codec, const tl_column *columns, const tl_value *map, void *row);
bool tl_cell_read(tl_state_codec *codec, tl_cell_type cell, const tl_value *value, void *member);
bool tl_check_name_list(tl_state_codec *codec, const tl_value *names);
bool tl_codec_check_keys(tl_state_codec *codec, const tl_record *record, const tl_value *keys,
                         tl_value *out);

/* sections.c */
void tl_section_add(tl_state_codec *codec, tl_value *section, tl_value row);
void tl_section_add_row(tl_state_codec *codec, tl_value *section, const tl_column *columns,
                        const void *row);
typedef bool tl_row_loader(tl_state_codec *codec, const tl_value *row);
bool tl_section_load(tl_state_codec *codec, const char *name, const tl_value *section,
                     tl_row_loader *load);

/* gates.c: all of an entity's gates, or with NULL the room's, apart from the graphs. A row that no
 * graph has a place for is kept as hidden, and comes with the rows of the next time. */
tl_value tl_gates_to_rows(tl_world *world, const tl_entity *entity); /* in the scratch arena */
void tl_gates_from_rows(tl_world *world, tl_entity *entity, const tl_value *rows);
bool tl_check_gate_rows(tl_state_codec *codec, const tl_value *rows);
void tl_save_gates(tl_state_codec *codec, tl_value *section);
tl_row_loader tl_load_gates;

/* waiting.c: a copy that holds its command itself, and so needs nothing of the level. */
tl_timer tl_timer_detach(tl_world *world, const tl_timer *timer);
void tl_save_timer_list(tl_state_codec *codec, tl_timer_list timers, uint64_t waits_for,
                        tl_value *section);
tl_row_loader tl_load_timer;
bool tl_check_press(tl_state_codec *codec, const tl_entity *actor, const tl_entity *target);
