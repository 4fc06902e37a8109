/* The schema declares every command, event and world key once, in the table_*.c files. tl_check
 * validates what a user wrote and returns a canonical value, and tl_read_struct reads that value
 * into a struct. The tables are constant, and all other state is in the caller's tl_checker. */
#pragma once

#include "base/base.h"
#include "base/limits.h"

typedef struct tl_record tl_record;

typedef enum tl_lua_kind { TL_LUA_EXPRESSION, TL_LUA_SCRIPT } tl_lua_kind;

/* The state of checking one or more values. The caller fills in the fields up to `evaluate`, and
 * leaves the rest zero. */
typedef struct tl_checker {
    tl_arena *arena;         /* holds the results, which may also borrow from the input */
    tl_faults *faults;       /* optional: gets every fault, not only the first */
    const tl_limits *limits; /* from tl_limits_resolve, or NULL for the defaults */
    void *context;
    /* Optional. Checks that a piece of Lua compiles. */
    tl_status (*compile)(void *context, const char *source, tl_lua_kind kind, tl_error *err);
    /* Evaluates a {lua: ...}. Set only when a reaction's command is about to run. Reactions nested
     * in the command, such as those of an entity that it spawns, are not evaluated yet. */
    tl_status (*evaluate)(void *context, const char *source, tl_value *out, tl_error *err);

    tl_status status; /* of the first fault */
    tl_error error;
    uint32_t fault_count;
} tl_checker;

static inline const tl_limits *tl_limits_of(const tl_checker *checker)
{
    return checker->limits ? checker->limits : &tl_default_limits;
}

/* These report at the line and column of `at`, which may be NULL. */
void tl_checker_fault(tl_checker *checker, const tl_value *at, tl_status status, const char *format,
                      ...) TL_PRINTF(4, 5);
void tl_checker_warn(tl_checker *checker, const tl_value *at, const char *format, ...)
    TL_PRINTF(3, 4);

typedef enum tl_check_mode {
    TL_CHECK_WHOLE,
    TL_CHECK_PATCH /* will be merged later: no key is required, and null removes a key */
} tl_check_mode;

/* Returns true if `value` is valid for the record. `out` is then canonical: it has no TL_PLAIN,
 * every field has its declared type, and a single item that stands for a list is wrapped in one. No
 * defaults are added, and checking the result again changes nothing. */
bool tl_check(tl_checker *checker, const tl_record *record, tl_check_mode mode,
              const tl_value *value, tl_value *out);

/* Fills the record's struct from a checked value, with defaults for absent keys. The struct borrows
 * from the value and the arena. It fails only if memory runs out, which tl_arena_failed reports. */
void tl_read_struct(const tl_record *record, const tl_value *value, void *out, tl_arena *arena);

/* A list of strings. `items` is NULL if the key is absent, which can mean something other than an
 * empty list. */
typedef struct tl_texts {
    const char *const *items;
    uint32_t count;
} tl_texts;

static inline bool tl_texts_have(tl_texts texts, const char *text)
{
    for (uint32_t i = 0; i < texts.count; i++)
        if (strcmp(texts.items[i], text) == 0)
            return true;
    return false;
}

/* The strings before the first NULL, as a repeated flag leaves them. The result borrows `items`. */
static inline tl_texts tl_texts_before_null(const char *const *items, uint32_t capacity)
{
    tl_texts texts = {.items = items};
    while (texts.count < capacity && items[texts.count])
        texts.count++;
    return texts;
}

/* The list borrows the strings. */
static inline tl_value tl_texts_to_list(tl_arena *arena, tl_texts texts)
{
    tl_value list = tl_list();
    for (uint32_t i = 0; i < texts.count; i++)
        tl_list_add(arena, &list, tl_text(texts.items[i]));
    return list;
}
