/* The list of a world file's faults and warnings, which is kept sorted by position. */
#include "base/base.h"
#include "base/buffer.h"
#include "base/limits.h"

struct tl_faults {
    tl_arena *messages;
    tl_buffer sorted; /* holds an array of tl_fault */
    size_t count;
    size_t warning_count; /* has its own limit, so warnings never displace a fault */
    tl_fault omission; /* the last entry, which says why some are omitted; no message if unused */
};

tl_faults *tl_faults_create(const tl_allocator *allocator)
{
    tl_faults *faults = tl_resize(allocator, NULL, sizeof *faults);
    if (!faults)
        return NULL;
    *faults = (tl_faults){.messages = tl_arena_create(allocator)};
    if (allocator)
        faults->sorted.allocator = *allocator;
    if (faults->messages)
        return faults;
    tl_faults_destroy(faults);
    return NULL;
}

void tl_faults_destroy(tl_faults *faults)
{
    if (!faults)
        return;
    tl_allocator allocator = faults->sorted.allocator;
    tl_arena_destroy(faults->messages);
    tl_buffer_release(&faults->sorted);
    tl_resize(&allocator, faults, 0);
}

static tl_fault *items_of(const tl_faults *faults)
{
    return (tl_fault *)faults->sorted.bytes;
}

static uint64_t position_of(const tl_fault *fault)
{
    return (uint64_t)fault->line << 32 | fault->column;
}

/* Faults at the same position stay in the order in which they were added. */
static size_t insertion_index(const tl_faults *faults, const tl_fault *fault)
{
    size_t low = 0, high = faults->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (position_of(&items_of(faults)[middle]) <= position_of(fault))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_duplicate(const tl_faults *faults, const tl_fault *fault, size_t index)
{
    while (index > 0 && position_of(&items_of(faults)[--index]) == position_of(fault))
        if (strcmp(items_of(faults)[index].message, fault->message) == 0)
            return true;
    return false;
}

static void note_omission(tl_faults *faults, tl_fault fault, const char *reason)
{
    fault.message = reason;
    if (!faults->omission.message || (faults->omission.warning && !fault.warning))
        faults->omission = fault;
}

void tl_faults_add(tl_faults *faults, tl_fault fault)
{
    if (!faults)
        return;
    size_t index = insertion_index(faults, &fault);
    if (is_duplicate(faults, &fault, index))
        return;
    size_t same_severity =
        fault.warning ? faults->warning_count : faults->count - faults->warning_count;
    if (same_severity == TL_MAX_FAULTS) {
        note_omission(faults, fault,
                      fault.warning ? "there are more warnings, which are not listed"
                                    : "there are more faults, which are not listed");
        return;
    }
    fault.message = tl_arena_strdup(faults->messages, fault.message);
    if (!fault.message || !tl_buffer_reserve(&faults->sorted, sizeof fault)) {
        note_omission(faults, fault, "memory ran out, so not everything is listed");
        return;
    }
    memmove(items_of(faults) + index + 1, items_of(faults) + index,
            (faults->count - index) * sizeof fault);
    items_of(faults)[index] = fault;
    faults->sorted.size += sizeof fault;
    faults->count++;
    faults->warning_count += fault.warning;
}

const tl_fault *tl_faults_at(tl_faults *faults, size_t index)
{
    if (!faults)
        return NULL;
    if (index < faults->count)
        return &items_of(faults)[index];
    return index == faults->count && faults->omission.message ? &faults->omission : NULL;
}
