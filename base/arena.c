/* Arenas: a chain of blocks, of which those after the current one are spare. */
#include "base/base.h"

#include <string.h>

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
    size_t used;            /* of the current block */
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

static void free_first(tl_arena *arena, block **link)
{
    block *gone = *link;
    *link = gone->next;
    ASAN_UNPOISON_MEMORY_REGION(gone->bytes, gone->capacity);
    tl_resize(&arena->allocator, gone, 0);
}

void tl_arena_destroy(tl_arena *arena)
{
    if (!arena)
        return;
    while (arena->first)
        free_first(arena, &arena->first);
    tl_allocator allocator = arena->allocator;
    tl_resize(&allocator, arena, 0);
}

static block *take_spare(block **link, size_t size)
{
    while (*link && (*link)->capacity < size)
        link = &(*link)->next;
    block *found = *link;
    if (found)
        *link = found->next;
    return found;
}

static block *make_block(tl_arena *arena, size_t size)
{
    size_t capacity = size > arena->next_capacity ? size : arena->next_capacity;
    block *made = tl_resize(&arena->allocator, NULL, sizeof *made + capacity);
    if (!made)
        return NULL;
    made->capacity = capacity;
    ASAN_POISON_MEMORY_REGION(made->bytes, capacity);
    if (arena->next_capacity < LARGEST_BLOCK)
        arena->next_capacity *= 2;
    return made;
}

/* The allocator may jump out instead of returning, so the chain is whole whenever it is called. */
static bool advance(tl_arena *arena, size_t size)
{
    block **spares = arena->current ? &arena->current->next : &arena->first;
    block *next = take_spare(spares, size);
    if (!next) {
        /* Requests that keep growing would otherwise leave a trail of outgrown blocks. */
        while (*spares)
            free_first(arena, spares);
        next = make_block(arena, size);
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
    if (size > SIZE_MAX / 2 || (!fits && !advance(arena, padded))) {
        arena->failed = true;
        return NULL;
    }
    void *start = arena->current->bytes + arena->used;
    arena->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(start, size);
    return start;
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

tl_arena_mark tl_arena_save(const tl_arena *arena)
{
    return (tl_arena_mark){arena->current, arena->used};
}

/* Lets AddressSanitizer see a use of what was released. */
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
