/* The arena allocator. An arena is a linked list of blocks, and the blocks after the current one
 * are spares that are kept for reuse. */
#include "base/base.h"

#include <stdio.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#endif

enum { ALIGNMENT = 8, FIRST_BLOCK = 512, LARGEST_BLOCK = 4 << 20 };

typedef struct block {
    struct block *next;
    size_t capacity;
    _Alignas(ALIGNMENT) uint8_t bytes[];
} block;

struct tl_arena {
    block *first, *current; /* `current` is NULL while nothing is allocated */
    size_t used;            /* bytes used in the current block */
    size_t next_capacity;
    bool failed;
    tl_allocator allocator;
};

tl_arena *tl_arena_create(const tl_allocator *allocator)
{
    tl_arena *arena = tl_resize(allocator, NULL, sizeof *arena);
    if (arena) {
        *arena = (tl_arena){.next_capacity = FIRST_BLOCK};
        if (allocator)
            arena->allocator = *allocator;
    }
    return arena;
}

static void unlink_and_free(tl_arena *arena, block **link)
{
    block *freed = *link;
    *link = freed->next;
    ASAN_UNPOISON_MEMORY_REGION(freed->bytes, freed->capacity);
    tl_resize(&arena->allocator, freed, 0);
}

void tl_arena_destroy(tl_arena *arena)
{
    if (!arena)
        return;
    while (arena->first)
        unlink_and_free(arena, &arena->first);
    tl_allocator allocator = arena->allocator;
    tl_resize(&allocator, arena, 0);
}

static block *take_spare_block(block **link, size_t size)
{
    while (*link && (*link)->capacity < size)
        link = &(*link)->next;
    block *found = *link;
    if (found)
        *link = found->next;
    return found;
}

static block *allocate_block(tl_arena *arena, size_t size)
{
    size_t capacity = size > arena->next_capacity ? size : arena->next_capacity;
    block *fresh = tl_resize(&arena->allocator, NULL, sizeof *fresh + capacity);
    if (!fresh)
        return NULL;
    fresh->capacity = capacity;
    ASAN_POISON_MEMORY_REGION(fresh->bytes, capacity);
    if (arena->next_capacity < LARGEST_BLOCK)
        arena->next_capacity *= 2;
    return fresh;
}

void tl_arena_trim(tl_arena *arena)
{
    block **spares = arena->current ? &arena->current->next : &arena->first;
    while (*spares)
        unlink_and_free(arena, spares);
    if (!arena->current)
        arena->next_capacity = FIRST_BLOCK;
}

/* The allocator may longjmp out, so the block list must be consistent at every call to it. */
static bool start_next_block(tl_arena *arena, size_t size)
{
    block **spares = arena->current ? &arena->current->next : &arena->first;
    block *next = take_spare_block(spares, size);
    if (!next) {
        /* No spare is large enough. Free the spares, or requests that keep growing would pile up
         * blocks that are too small. */
        while (*spares)
            unlink_and_free(arena, spares);
        next = allocate_block(arena, size);
    }
    if (!next)
        return false;
    next->next = *spares;
    *spares = arena->current = next;
    arena->used = 0;
    return true;
}

void *tl_arena_alloc(tl_arena *arena, size_t size)
{
    size_t padded = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    bool fits = arena->current && padded <= arena->current->capacity - arena->used;
    if (size > SIZE_MAX / 2 || (!fits && !start_next_block(arena, padded))) {
        arena->failed = true;
        return NULL;
    }
    void *start = arena->current->bytes + arena->used;
    arena->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(start, size);
    return start;
}

void *tl_arena_zeroed(tl_arena *arena, size_t size)
{
    void *start = tl_arena_alloc(arena, size);
    return start ? memset(start, 0, size) : NULL;
}

char *tl_arena_text(tl_arena *arena, const char *text, size_t size)
{
    char *copy = tl_arena_alloc(arena, size + 1);
    if (!copy)
        return NULL;
    if (size > 0)
        memcpy(copy, text, size);
    copy[size] = '\0';
    return copy;
}

char *tl_arena_strdup(tl_arena *arena, const char *text)
{
    return tl_arena_text(arena, text, strlen(text));
}

char *tl_arena_printf(tl_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = tl_arena_alloc(arena, size);
    va_start(arguments, format);
    if (text)
        (void)vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

tl_arena_mark tl_arena_save(const tl_arena *arena)
{
    return (tl_arena_mark){arena->current, arena->used};
}

/* Lets AddressSanitizer detect a use of memory that a rewind has released. */
static void poison_since(const tl_arena *arena, tl_arena_mark mark)
{
    block *at = mark.block ? mark.block : arena->first;
    for (size_t from = mark.used; at && arena->current; at = at->next, from = 0) {
        size_t to = at == arena->current ? arena->used : at->capacity;
        ASAN_POISON_MEMORY_REGION(at->bytes + from, to > from ? to - from : 0);
        if (at == arena->current)
            break;
    }
}

void tl_arena_rewind(tl_arena *arena, tl_arena_mark mark)
{
    poison_since(arena, mark);
    arena->current = mark.block;
    arena->used = mark.used;
}

void tl_arena_reset(tl_arena *arena)
{
    tl_arena_rewind(arena, (tl_arena_mark){0});
    arena->failed = false;
}

bool tl_arena_failed(const tl_arena *arena)
{
    return arena->failed;
}
