/* A world file's faults, kept in order as they are added. */
#include "base/base.h"
#include "base/limits.h"

#include <string.h>

struct tl_faults {
    tl_allocator allocator;
    tl_arena *messages;
    tl_fault *items;
    size_t count, capacity;
    size_t warning_count; /* limited apart, so that warnings never crowd out a fault */
    tl_fault last;        /* says what was left out, if it has a message */
};

tl_faults *tl_faults_create(const tl_allocator *allocator)
{
    tl_faults *faults = tl_resize(allocator, NULL, sizeof *faults);
    if (!faults)
        return NULL;
    *faults = (tl_faults){.messages = tl_arena_create(allocator)};
    if (allocator)
        faults->allocator = *allocator;
    if (faults->messages)
        return faults;
    tl_faults_destroy(faults);
    return NULL;
}

void tl_faults_destroy(tl_faults *faults)
{
    if (!faults)
        return;
    tl_allocator allocator = faults->allocator;
    tl_arena_destroy(faults->messages);
    tl_resize(&allocator, faults->items, 0);
    tl_resize(&allocator, faults, 0);
}

static uint64_t position_of(const tl_fault *fault)
{
    return (uint64_t)fault->line << 32 | fault->column;
}

/* Behind all that are at the same position. */
static size_t place_for(const tl_faults *faults, const tl_fault *fault)
{
    size_t low = 0, high = faults->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (position_of(&faults->items[middle]) <= position_of(fault))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_repeat(const tl_faults *faults, const tl_fault *fault, size_t place)
{
    while (place > 0 && position_of(&faults->items[--place]) == position_of(fault))
        if (strcmp(faults->items[place].message, fault->message) == 0)
            return true;
    return false;
}

static bool make_room(tl_faults *faults)
{
    if (faults->count < faults->capacity)
        return true;
    size_t capacity = faults->capacity ? 2 * faults->capacity : 8;
    tl_fault *items = tl_resize(&faults->allocator, faults->items, capacity * sizeof *items);
    if (!items)
        return false;
    faults->items = items;
    faults->capacity = capacity;
    return true;
}

static void leave_out(tl_faults *faults, tl_fault fault, const char *why)
{
    fault.message = why;
    if (!faults->last.message || (faults->last.warning && !fault.warning))
        faults->last = fault;
}

void tl_faults_add(tl_faults *faults, tl_fault fault)
{
    if (!faults)
        return;
    size_t place = place_for(faults, &fault);
    if (is_repeat(faults, &fault, place))
        return;
    size_t alike = fault.warning ? faults->warning_count : faults->count - faults->warning_count;
    if (alike == TL_MAX_FAULTS) {
        leave_out(faults, fault,
                  fault.warning ? "there are more warnings, which are not listed"
                                : "there are more faults, which are not listed");
        return;
    }
    fault.message = tl_arena_text(faults->messages, fault.message, strlen(fault.message));
    if (!fault.message || !make_room(faults)) {
        leave_out(faults, fault, "memory ran out, so not everything is listed");
        return;
    }
    memmove(faults->items + place + 1, faults->items + place,
            (faults->count - place) * sizeof fault);
    faults->items[place] = fault;
    faults->count++;
    faults->warning_count += fault.warning;
}

const tl_fault *tl_faults_at(tl_faults *faults, size_t index)
{
    if (!faults)
        return NULL;
    if (index < faults->count)
        return &faults->items[index];
    return index == faults->count && faults->last.message ? &faults->last : NULL;
}
