/* The building blocks of the schema's tables: a record is a list of fields, and each field has a
 * type. Checking, reading, merging, the reference and the JSON Schema are all driven by the tables,
 * so a new key needs only one tl_field and one struct member. The tables are constant. */
#pragma once

#include "schema/commands.h"

/* The forms that a value can have. The comments give the C type that each is read into. */
typedef enum tl_form {
    TL_FORM_BOOL,         /* bool */
    TL_FORM_INT,          /* int32_t or uint32_t */
    TL_FORM_NUMBER,       /* double */
    TL_FORM_PERIOD,       /* false, true or seconds: a double that is -1, 0 or the seconds */
    TL_FORM_TEXT,         /* const char *, like the next three */
    TL_FORM_NAME,         /* text of 1 to TL_MAX_NAME bytes */
    TL_FORM_ENTITY,       /* a name, or $self and the like */
    TL_FORM_LUA,          /* Lua source that compiles */
    TL_FORM_CHOICE,       /* one of `choices`: an enum */
    TL_FORM_VECTOR,       /* three numbers: tl_vec3, like the next two */
    TL_FORM_SCALE,        /* one number or three */
    TL_FORM_POINT,        /* two numbers or three */
    TL_FORM_ROTATION,     /* four numbers: tl_quat */
    TL_FORM_INT_OR_FLOAT, /* keeps its kind: const tl_value *, like the next five */
    TL_FORM_SCALAR,       /* a number, text or boolean */
    TL_FORM_DATA,         /* anything */
    TL_FORM_NAMES,        /* a long list of names */
    TL_FORM_NUMBERS,      /* a long list of numbers, or their bytes */
    TL_FORM_MAP,          /* a map from names to values of type `item` */
    TL_FORM_LIST,         /* a list of `item`: a struct of `items` and `count` */
    TL_FORM_FLAGS,        /* a list of choices: bits in a uint32_t, or uint64_t above 32 */
    TL_FORM_RECORD,       /* the record's struct */
    TL_FORM_ACTION        /* a command in a reaction: tl_action */
} tl_form;

/* What a name refers to, so that the level loader can find references to undefined names. An entity
 * is GIVEN a tag or layer, and a filter WANTS one. */
typedef enum tl_meaning {
    TL_MEANS_NOTHING,
    TL_MEANS_NEW_ENTITY,
    TL_MEANS_ENTITY,
    TL_MEANS_PREFAB,
    TL_MEANS_TAG_GIVEN,
    TL_MEANS_TAG_WANTED,
    TL_MEANS_LAYER_GIVEN,
    TL_MEANS_LAYER_WANTED
} tl_meaning;

/* The places where an entity's keys can be used. In each, the keys are checked as a patch. */
enum {
    TL_IN_FILE = 1 << 0,
    TL_IN_CHILD = 1 << 1,
    TL_IN_PREFAB = 1 << 2,
    TL_IN_SPAWN = 1 << 3,
    TL_IN_CONFIGURE = 1 << 4,
    TL_IN_SWEEP = 1 << 5
};

typedef struct tl_type {
    tl_form form;
    double min, max;        /* bounds a number, a list's or map's size, or a choice's index */
    bool exclusive_min;     /* `min` itself is not allowed */
    bool is_literal;        /* it cannot be a {lua: ...}, even in a reaction */
    bool allows_single;     /* a single item may be written instead of a list */
    bool or_true, or_false; /* that boolean may be written instead; needs TL_KEEP_AS_VALUE */
    uint8_t used_in;        /* for a record of entity keys, the TL_IN_* of where they stand */
    tl_meaning meaning;
    tl_lua_kind lua;
    const void *choices; /* an array whose items are, or start with, a const char * */
    size_t choice_stride;
    const struct tl_type *item;
    const tl_record *record;
} tl_type;

enum {
    TL_REQUIRED = 1 << 0,
    TL_REQUIRED_IN_PATCH = 1 << 1, /* required even in a patch, wherever it is allowed */
    TL_NULLABLE = 1 << 2,          /* null is a value here, and not the same as absence */
    TL_BACKEND_ONLY = 1 << 3,
    TL_KEEP_AS_VALUE = 1 << 4 /* read into a const tl_value *, whatever its form */
};

/* One key of a record. A field without a name includes all fields of its type's record. */
typedef struct tl_field {
    const char *name;
    uint32_t name_size;
    const tl_type *type;
    /* The TL_MEMBER_AT of the struct member for the value, and of a bool that is set if the key is
     * given. Either is 0 if there is no such member. */
    uint16_t value_at, present_at;
    uint8_t flags;
    uint8_t not_in;        /* the TL_IN_* places where this key is refused */
    const char *excludes;  /* a key that cannot be given with this one */
    double default_number; /* the default of a boolean, number, choice or set of flags */
    const char *default_text;
    const char *default_doc; /* the default in words, where it is not a value */
    const char *doc;
} tl_field;

static inline bool tl_is_required(const tl_field *field)
{
    return field->flags & (TL_REQUIRED | TL_REQUIRED_IN_PATCH);
}

typedef struct tl_key_path tl_key_path;

struct tl_record {
    const char *name, *doc;
    const tl_field *fields;
    uint32_t field_count;
    size_t size; /* of its struct */
    /* Optional. Checks the conditions between the fields of a complete value. Any field may be an
     * invalid marker or a {lua: ...}, and so have another kind than its type says. */
    void (*rule)(const tl_key_path *path, const tl_value *map);
};

typedef struct tl_op_spec {
    tl_record record; /* without `op`, `ref` and `key` */
    bool for_players;
} tl_op_spec;

/* A struct member's offset plus one, so that zero can mean "none". */
#define TL_MEMBER_AT(type, member) (offsetof(type, member) + 1)
/* For a member that has a bool beside it, named has_<member>. */
#define TL_OPTIONAL_AT(type, member)                                                               \
    .value_at = TL_MEMBER_AT(type, member), .present_at = TL_MEMBER_AT(type, has_##member)
#define TL_KEY(text, its_type) .name = (text), .name_size = sizeof(text) - 1, .type = (its_type)
#define TL_FIELDS(rows) .fields = (rows), .field_count = TL_COUNT(rows)

#define TL_TYPE(its_form, ...) (&(const tl_type){.form = TL_FORM_##its_form, __VA_ARGS__})
#define TL_CHOICES(array, first, last)                                                             \
    .choices = (array), .choice_stride = sizeof((array)[0]), .min = (first), .max = (last)
#define TL_CHOICE(array, first, last) TL_TYPE(CHOICE, TL_CHOICES(array, first, last))
#define TL_RECORD(its_record) TL_TYPE(RECORD, .record = &(its_record))
#define TL_LIST_OF(its_item, limit) TL_TYPE(LIST, .item = (its_item), .max = (limit))
#define TL_ONE_OR_LIST(its_item, limit)                                                            \
    TL_TYPE(LIST, .item = (its_item), .max = (limit), .allows_single = true)
#define TL_NAME_OF(what) TL_TYPE(NAME, .meaning = TL_MEANS_##what)
#define TL_KEYS_IN(where) TL_TYPE(RECORD, .record = &tl_entity_keys, .used_in = TL_IN_##where)

enum { TL_MAX_ITEMS = 65536 }; /* of a list that has no limit of its own */
enum { TL_MAX_FIELDS = 64 };   /* of a record, with those that it includes */
#define TL_MAX_DEGREES 1e9

extern const tl_type tl_bool_type, tl_id_type, tl_seconds_type, tl_metres_type, tl_degrees_type;
extern const tl_type tl_clock_type;
extern const tl_type tl_position_type, tl_text_type, tl_name_type, tl_entity_type, tl_script_type;
extern const tl_type tl_scalar_type, tl_vars_type, tl_conditions_type, tl_reaction_type;
extern const tl_type tl_audience_type, tl_op_type;

extern const tl_record tl_world_keys, tl_shape_keys, tl_orientation_keys, tl_volume_keys,
    tl_interactor_area_keys;
extern const tl_record tl_trigger_keys, tl_interactor_keys, tl_interactable_keys;
extern const tl_record tl_controller_keys, tl_command_keys, tl_action_keys;
extern const tl_op_spec tl_ops[TL_OP_COUNT];

typedef struct tl_shape_spec {
    const char *name;
    const char *needs[2]; /* the keys of its dimensions, such as `radius` */
    const char *doc;
} tl_shape_spec;

extern const tl_shape_spec tl_shapes[TL_SHAPE_UNION + 1];

tl_shape_kind tl_shape_of(const tl_value *keys); /* TL_SHAPE_NONE unless `shape` names one */
void tl_shape_rule(const tl_key_path *path, const tl_value *map); /* checks its dimensions */
bool tl_is_dimension(const char *key);
bool tl_shape_needs(tl_shape_kind shape, const char *key);

/* A field, as found through a record that may include it from another record. */
typedef struct tl_field_match {
    const tl_field *field; /* NULL if there is no such field */
    size_t base_offset;    /* add this to `value_at` and `present_at` */
    uint8_t used_in;       /* TL_IN_* if the field is an entity key, else 0 */
} tl_field_match;

tl_field_match tl_field_find(const tl_record *record, const tl_value *key);

/* Lists the record's fields in order, with included records expanded, and returns their number. */
size_t tl_fields_list(const tl_record *record, uint8_t used_in, tl_field_match out[TL_MAX_FIELDS]);

const char *tl_choice_name(const tl_type *choice, int index);
int tl_choice_index(const tl_type *choice, const char *word); /* or -1 */

/* Returns the complete record of a command, which points into `storage`: `op`, `ref`, `key`, the
 * op's fields (none for TL_OP_COUNT) and, in a reaction, `when`, `delay`, `clock` and `timer`. */
typedef struct tl_command_record_storage {
    tl_type op_type;
    tl_field fields[3];
} tl_command_record_storage;

tl_record tl_command_record(tl_op op, bool in_reaction, tl_command_record_storage *storage);
