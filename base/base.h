/* Internal helpers that the whole project uses: errors, allocation, and operations on values and
 * text. None of them has shared state. An arena or a fault list belongs to one thread at a time. */
#pragma once

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <tripline/faults.h>
#include <tripline/value.h>

#define TL_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TL_ALWAYS_INLINE static inline __attribute__((always_inline))

/* To MinGW's GCC, `printf` means the formats of an old Microsoft library, which lack %zu. */
#ifdef __MINGW_PRINTF_FORMAT
#define TL_PRINTF_FORMAT __MINGW_PRINTF_FORMAT
#else
#define TL_PRINTF_FORMAT printf
#endif
#define TL_PRINTF(format_at, first_at)                                                             \
    __attribute__((format(TL_PRINTF_FORMAT, format_at, first_at)))

/* Formats the message into `err`, unless `err` is NULL, and returns `status`. */
tl_status tl_fail(tl_error *err, tl_status status, const char *format, ...) TL_PRINTF(3, 4);
tl_status tl_vfail(tl_error *err, tl_status status, const char *format, va_list arguments)
    TL_PRINTF(3, 0);

/* Adds a fault and copies its message. Faults beyond TL_MAX_FAULTS are replaced by one last entry,
 * which says that there are more. `faults` may be NULL. */
void tl_faults_add(tl_faults *faults, tl_fault fault);

/* Makes a user's text safe for a message or a log. It is put in quotes, control characters are
 * escaped, and long text is truncated.
 *     tl_fail(err, TL_ERR_UNKNOWN_ENTITY, "no entity is named %s", tl_quote(name).text); */
typedef struct tl_quoted {
    char text[144];
} tl_quoted;

tl_quoted tl_quote(const char *text);

/* Finds the "did you mean" suggestion for a misspelt word. Set `word`, pass each valid name to
 * tl_suggestion_consider, and then read `best`. */
typedef struct tl_suggestion {
    const char *word;
    const char *best; /* NULL while no candidate is close enough */
    unsigned distance;
} tl_suggestion;

void tl_suggestion_consider(tl_suggestion *suggestion, const char *candidate);

/* Like realloc, but a size of 0 frees. A NULL or zeroed allocator means the C library's. */
void *tl_resize(const tl_allocator *allocator, void *block, size_t size);

/* The arena functions return NULL if memory runs out. Memory is aligned to 8 bytes. */
void *tl_arena_alloc(tl_arena *arena, size_t size);
void *tl_arena_zeroed(tl_arena *arena, size_t size);
/* Copies `size` bytes into the arena and appends a NUL. */
char *tl_arena_text(tl_arena *arena, const char *text, size_t size);
char *tl_arena_strdup(tl_arena *arena, const char *text);
char *tl_arena_printf(tl_arena *arena, const char *format, ...) TL_PRINTF(2, 3);

/* A position in an arena. Rewinding to it releases everything allocated since, for reuse. */
typedef struct tl_arena_mark {
    void *block;
    size_t used;
} tl_arena_mark;

tl_arena_mark tl_arena_save(const tl_arena *arena);
void tl_arena_rewind(tl_arena *arena, tl_arena_mark mark);
void tl_arena_trim(tl_arena *arena); /* frees the blocks that rewinding has kept for reuse */

enum { TL_CACHE_LINE = 64 };

/* Declares a function that only prefetches. GCC removes calls to such a function unless it is
 * inlined, because it has no visible effect. */
#define TL_PREFETCHER TL_ALWAYS_INLINE

TL_PREFETCHER void tl_prefetch(const void *start, size_t bytes)
{
    if (!start)
        return;
    for (size_t line = 0; line < bytes; line += TL_CACHE_LINE)
        __builtin_prefetch((const char *)start + line);
    __builtin_prefetch((const char *)start + bytes - 1);
}

static inline uint32_t tl_load_le32(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

/* A quaternion. It must have unit length wherever it is used as a rotation. */
typedef struct tl_quat {
    double x, y, z, w;
} tl_quat;

/* Returns whether the map has `true` under this key. `map` may be NULL or of another kind. */
static inline bool tl_get_flag(const tl_value *map, const char *key)
{
    const tl_value *flag = tl_get(map, key);
    return flag && flag->kind == TL_BOOL && flag->boolean;
}

static inline const char *tl_get_text(const tl_value *map, const char *key)
{
    return tl_as_text(tl_get(map, key));
}

static inline bool tl_is_container(const tl_value *value)
{
    return value->kind == TL_LIST || value->kind == TL_MAP;
}

/* Returns the number of items or members, or 0 for NULL and for any other kind of value. */
static inline uint32_t tl_container_size(const tl_value *value)
{
    return value && tl_is_container(value) ? value->size : 0;
}

/* Returns an item of a list, or the value of a map's member. */
static inline const tl_value *tl_child_at(const tl_value *container, uint32_t index)
{
    return container->kind == TL_LIST ? &container->items[index] : &container->members[index].value;
}

/* Returns `value` with the line and column of `at`. */
static inline tl_value tl_located_at(tl_value value, const tl_value *at)
{
    value.line = at->line;
    value.column = at->column;
    return value;
}

typedef struct tl_named_value {
    const char *key;
    tl_value value;
} tl_named_value;

/* Builds a map that tl_map_add can extend. The arguments are evaluated in no fixed order.
 *     TL_MAP_OF(arena, {"op", tl_text("ping")}, {"ref", tl_int(7)}) */
#define TL_MAP_OF(arena, ...)                                                                      \
    tl_map_of(arena, (const tl_named_value[]){__VA_ARGS__},                                        \
              sizeof((const tl_named_value[]){__VA_ARGS__}) / sizeof(tl_named_value))
tl_value tl_map_of(tl_arena *arena, const tl_named_value *members, size_t count);
void tl_map_add_all(tl_arena *arena, tl_value *map, const tl_value *more);

/* Each returns a shallow copy, to which tl_map_add may add members. tl_map_with replaces the value
 * of `key`, but does not add a key that is missing. */
tl_value tl_map_copy(tl_arena *arena, const tl_value *map);
tl_value tl_map_with(tl_arena *arena, const tl_value *map, const char *key, tl_value value);
tl_value tl_map_without(tl_arena *arena, const tl_value *map, const char *key);

tl_value tl_quat_to_value(tl_arena *arena, tl_quat rot);

static inline bool tl_is_one_of(const char *text, const char *a, const char *b, const char *c)
{
    return strcmp(text, a) == 0 || strcmp(text, b) == 0 || strcmp(text, c) == 0;
}

/* Compares two pointers to strings, for qsort and bsearch. */
static inline int tl_compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A hash for tables in memory. Never store it, because it differs between machines and versions. */
uint64_t tl_hash(const void *bytes, size_t size);
bool tl_utf8_valid(const char *text, size_t size);

static inline uint64_t tl_hash_text(const char *text)
{
    return tl_hash(text, strlen(text));
}

/* Returns the text after the prefix, or NULL if the text does not begin with the prefix. */
static inline const char *tl_after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Splits a list such as "a, b" without changing it. Returns the next item and sets its `size`, or
 * returns NULL after the last. Spaces before an item are skipped, and an item may be empty. */
static inline const char *tl_split(const char **rest, const char *separators, size_t *size)
{
    if (!*rest)
        return NULL;
    const char *item = *rest + strspn(*rest, " ");
    *size = strcspn(item, separators);
    *rest = item[*size] ? item + *size + 1 : NULL;
    return item;
}
