/* Small things that all of the code needs, and that users of the libraries do not. */
#pragma once

#include <stdarg.h>
#include <string.h>
#include <tripline/faults.h>
#include <tripline/value.h>

#define TL_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TL_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Unit length wherever it is used as a rotation. */
typedef struct tl_quat {
    double x, y, z, w;
} tl_quat;

/* Fills `err`, if there is one, and returns `status`. */
tl_status tl_fail(tl_error *err, tl_status status, const char *format, ...) TL_PRINTF(3, 4);
tl_status tl_vfail(tl_error *err, tl_status status, const char *format, va_list arguments)
    TL_PRINTF(3, 0);

enum { TL_CACHE_LINE = 64 };

/* For a function that only prefetches. Unless it is inlined, GCC drops it as having no effect. */
#define TL_PREFETCHER static inline __attribute__((always_inline))

TL_PREFETCHER void tl_prefetch(const void *start, size_t bytes)
{
    if (!start)
        return;
    for (size_t line = 0; line < bytes; line += TL_CACHE_LINE)
        __builtin_prefetch((const char *)start + line);
    __builtin_prefetch((const char *)start + bytes - 1);
}

/* A NULL or zeroed allocator is the C library's. */
void *tl_resize(const tl_allocator *allocator, void *block, size_t size);

/* Aligned for any of our types and not cleared. NULL when memory runs out. */
void *tl_arena_alloc(tl_arena *arena, size_t size);
char *tl_arena_text(tl_arena *arena, const char *text, size_t size); /* adds the NUL */

/* Rewinding releases, for reuse, all that was allocated since the mark. */
typedef struct tl_arena_mark {
    void *block;
    size_t used;
} tl_arena_mark;

tl_arena_mark tl_arena_save(const tl_arena *arena);
void tl_arena_rewind(tl_arena *arena, tl_arena_mark mark);

/* Whether the map has `true` under this key. Like tl_get, it takes anything. */
static inline bool tl_get_flag(const tl_value *map, const char *key)
{
    const tl_value *flag = tl_get(map, key);
    return flag && flag->kind == TL_BOOL && flag->boolean;
}

/* A map with the same members, that may be added to. */
static inline tl_value tl_map_copy(tl_arena *arena, const tl_value *map)
{
    tl_value copy = tl_map();
    for (uint32_t i = 0; i < map->size; i++)
        tl_map_add(arena, &copy, map->members[i].key.text, map->members[i].value);
    return copy;
}

/* A copy in which `key`, which the map has, has this value. */
static inline tl_value tl_map_with(tl_arena *arena, const tl_value *map, const char *key,
                                   tl_value value)
{
    tl_value copy = tl_map();
    for (uint32_t i = 0; i < map->size; i++) {
        const tl_member *old = &map->members[i];
        tl_map_add(arena, &copy, old->key.text, strcmp(old->key.text, key) ? old->value : value);
    }
    return copy;
}

static inline bool tl_is_container(const tl_value *value)
{
    return value->kind == TL_LIST || value->kind == TL_MAP;
}

static inline uint32_t tl_load_le32(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline bool tl_is_one_of(const char *text, const char *a, const char *b, const char *c)
{
    return strcmp(text, a) == 0 || strcmp(text, b) == 0 || strcmp(text, c) == 0;
}

/* For qsort and bsearch, over pointers to text. */
static inline int tl_compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

uint64_t tl_hash(const void *bytes, size_t size);
bool tl_utf8_valid(const char *text, size_t size);

static inline uint64_t tl_hash_text(const char *text)
{
    return tl_hash(text, strlen(text));
}

/* The rest of the text, or NULL if it does not begin with the prefix. */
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

/* Users' text, fit for a message or a log: in quotes, control characters escaped, cut if long.
 *     tl_fail(err, TL_ERR_UNKNOWN_ENTITY, "no entity is named %s", tl_quote(name).text); */
typedef struct tl_quoted {
    char text[144];
} tl_quoted;

tl_quoted tl_quote(const char *text);

/* Finds the nearest valid spelling: offer each candidate, then read `best`. */
typedef struct tl_suggestion {
    const char *word;
    const char *best; /* NULL while nothing is near enough to be a likely slip */
    unsigned distance;
} tl_suggestion;

void tl_suggestion_consider(tl_suggestion *speller, const char *candidate);

/* Copies the message. Past TL_MAX_FAULTS, one last fault says that there are more. */
void tl_faults_add(tl_faults *faults, tl_fault fault);
