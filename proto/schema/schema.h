/* The tables that declare commands, events and world keys, and the two ways through them:
 * tl_check turns what a user wrote into a canonical value, and tl_read_struct turns that into a
 * struct. */
#pragma once

#include "base/base.h"
#include "base/limits.h"

typedef struct tl_record tl_record;

typedef enum tl_lua_kind { TL_LUA_EXPRESSION, TL_LUA_SCRIPT } tl_lua_kind;

/* One check of one or more values. Fill in the first part; the second starts as zero. */
typedef struct tl_checker {
    tl_arena *arena;         /* holds the results, which may also borrow from the input */
    tl_faults *faults;       /* optional: gets every fault, not only the first */
    const tl_limits *limits; /* settled; NULL for the defaults */
    void *context;
    /* Optional: is this Lua well formed? */
    tl_status (*compile)(void *context, const char *source, tl_lua_kind kind, tl_error *err);
    /* Set while a reaction is about to run: the value of one of its {lua: ...}. Reactions nested
     * in it, such as those of something it spawns, keep theirs for later. */
    tl_status (*evaluate)(void *context, const char *source, tl_value *out, tl_error *err);

    tl_status status; /* of the first fault */
    tl_error error;
    uint32_t fault_count;
} tl_checker;

static inline const tl_limits *tl_limits_of(const tl_checker *checker)
{
    return checker->limits ? checker->limits : &tl_default_limits;
}

/* Reports at the position of `at`, which may be NULL. */
void tl_checker_fault(tl_checker *checker, const tl_value *at, tl_status status, const char *format,
                      ...) TL_PRINTF(4, 5);
void tl_checker_warn(tl_checker *checker, const tl_value *at, const char *format, ...)
    TL_PRINTF(3, 4);

typedef enum tl_check_mode {
    TL_CHECK_WHOLE,
    TL_CHECK_PATCH /* to be merged later: nothing is required, and null stands for removal */
} tl_check_mode;

/* True if `value` fits the record. `out` then has no TL_PLAIN, each field in its own type, a list
 * wherever a lone item may stand for one, and no defaults added. Checking it again changes nothing.
 */
bool tl_check(tl_checker *checker, const tl_record *record, tl_check_mode mode,
              const tl_value *value, tl_value *out);

/* Fills the record's struct from a checked value, with defaults for what is absent. The struct
 * borrows from the value and the arena. Only memory can fail: see tl_arena_failed. */
void tl_read_struct(const tl_record *record, const tl_value *value, void *out, tl_arena *arena);

/* `items` is NULL when the key is absent, which is not always the same as an empty list. */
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
