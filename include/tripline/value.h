/* Values: the tree that YAML, JSON, MessagePack and Lua data are read into and written from. An
 * arena belongs to one thread at a time. Threads may share a value that none of them changes. */
#ifndef TRIPLINE_VALUE_H
#define TRIPLINE_VALUE_H

#include <tripline/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An arena holds memory that is released all at once. A reset keeps the memory for reuse, so steady
 * use allocates nothing. A failed allocation is remembered until the reset. So build a whole value,
 * and then call tl_arena_failed once. */
typedef struct tl_arena tl_arena;

TL_API tl_arena *tl_arena_create(const tl_allocator *allocator); /* NULL for the C library's */
TL_API void tl_arena_destroy(tl_arena *arena);
TL_API void tl_arena_reset(tl_arena *arena);
TL_API bool tl_arena_failed(const tl_arena *arena);

typedef enum tl_kind {
    TL_NULL,
    TL_BOOL,
    TL_INT,
    TL_FLOAT,
    TL_TEXT,
    TL_BYTES,
    TL_LIST,
    TL_MAP,
    /* An unquoted YAML scalar. It is held as text until the schema's field decides its type. */
    TL_PLAIN
} tl_kind;

typedef struct tl_member tl_member;

/* A value borrows what it points to, usually from an arena. */
typedef struct tl_value {
    tl_kind kind;
    uint32_t size; /* bytes, items or members */
    union {
        bool boolean; /* also true in a JSON file's `null`, to tell it from a blank YAML value */
        int64_t integer;
        double number;
        const char *text; /* UTF-8, with a NUL after its `size` bytes */
        const uint8_t *bytes;
        const struct tl_value *items;
        const tl_member *members;
    };
    uint32_t line, column; /* from 1; 0 unless it was read from a file */
} tl_value;

struct tl_member {
    tl_value key; /* TL_TEXT */
    tl_value value;
};

TL_API tl_value tl_null(void);
TL_API tl_value tl_bool(bool boolean);
TL_API tl_value tl_int(int64_t integer);
TL_API tl_value tl_float(double number);
TL_API tl_value tl_text(const char *text); /* borrows; NULL gives TL_NULL */
TL_API tl_value tl_vector(tl_arena *arena, tl_vec3 vector);

/* Add only to a list or map that began as tl_list() or tl_map(). Keys are borrowed, and are not
 * checked for duplicates. */
TL_API tl_value tl_list(void);
TL_API tl_value tl_map(void);
TL_API void tl_list_add(tl_arena *arena, tl_value *list, tl_value item);
TL_API void tl_map_add(tl_arena *arena, tl_value *map, const char *key, tl_value value);

/* These accept NULL and values of the wrong kind, so that lookups can be chained. */
TL_API const tl_value *tl_get(const tl_value *map, const char *key);
TL_API const char *tl_as_text(const tl_value *value);                /* or NULL */
TL_API double tl_as_number(const tl_value *value, double otherwise); /* TL_INT or TL_FLOAT */

/* Returns a deep copy that borrows only from `arena`. */
TL_API tl_value tl_value_copy(tl_arena *arena, const tl_value *value);

/* Numbers compare by value, so 1 equals 1.0. Members compare in order. */
TL_API bool tl_value_equal(const tl_value *a, const tl_value *b);

#ifdef __cplusplus
}
#endif

#endif
