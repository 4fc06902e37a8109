#include "support/sort.h"

static void merge_sort(char *items, char *buffer, size_t count, size_t size, tl_less_than *precedes)
{
    if (count < 2)
        return;
    size_t half = count / 2;
    char *right = items + half * size, *right_end = items + count * size;
    merge_sort(items, buffer, half, size, precedes);
    merge_sort(right, buffer, count - half, size, precedes);
    if (!precedes(right, right - size))
        return;

    char *left = memcpy(buffer, items, half * size), *left_end = left + half * size;
    for (; left < left_end && right < right_end; items += size) {
        char **next = precedes(right, left) ? &right : &left;
        memcpy(items, *next, size);
        *next += size;
    }
    memcpy(items, left, (size_t)(left_end - left));
}

void tl_sort(tl_arena *scratch, void *items, size_t count, size_t size, tl_less_than *precedes)
{
    if (count < 2)
        return;
    tl_arena_mark mark = tl_arena_save(scratch);
    merge_sort(items, tl_arena_alloc(scratch, count / 2 * size), count, size, precedes);
    tl_arena_rewind(scratch, mark);
}
