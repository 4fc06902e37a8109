/* Keeps each viewer's hash table of items, and each item's list of viewers, in step. The entries
 * are stored in the table itself, so that reading a view touches few cache lines. */
#include "interest/interest.h"

enum { SMALLEST_TABLE = 8 };

static tl_view_entry *unused_slot(const tl_viewer *viewer, const tl_view_item *item)
{
    uint32_t i = tl_entry_hash(item);
    while (viewer->entries[i & viewer->mask].item)
        i++;
    return &viewer->entries[i & viewer->mask];
}

static void resize_table(tl_world *world, tl_viewer *viewer, uint32_t size)
{
    tl_view_entry *old = viewer->entries;
    uint32_t old_size = old ? viewer->mask + 1 : 0;
    viewer->entries = tl_heap_alloc(&world->heap, size * sizeof *viewer->entries);
    viewer->mask = size - 1;
    for (uint32_t i = 0; i < old_size; i++)
        if (old[i].item)
            *unused_slot(viewer, old[i].item) = old[i];
    tl_heap_free(&world->heap, old);
}

tl_view_entry *tl_entry_add(tl_world *world, tl_viewer *viewer, tl_view_item *item)
{
    if (!viewer->entries || viewer->entry_count >= viewer->mask - viewer->mask / 3)
        resize_table(world, viewer, viewer->entries ? 2 * (viewer->mask + 1) : SMALLEST_TABLE);
    tl_view_entry *entry = unused_slot(viewer, item);
    *entry = (tl_view_entry){item, .index = item->viewers.count};
    TL_APPEND(&world->heap, item->viewers) = viewer;
    viewer->entry_count++;
    return entry;
}

static void remove_from_item(const tl_view_entry *entry)
{
    tl_viewers *viewers = &entry->item->viewers;
    tl_viewer *last = viewers->items[--viewers->count];
    if (entry->index == viewers->count)
        return;
    viewers->items[entry->index] = last;
    tl_entry_of(last, entry->item)->index = entry->index;
}

/* Backward-shift deletion, which keeps linear probing free of tombstones. */
static void remove_from_table(tl_viewer *viewer, const tl_view_entry *entry)
{
    tl_view_entry *slots = viewer->entries;
    uint32_t mask = viewer->mask, hole = (uint32_t)(entry - slots);
    for (uint32_t i = (hole + 1) & mask; slots[i].item; i = (i + 1) & mask) {
        if (((i - tl_entry_hash(slots[i].item)) & mask) >= ((i - hole) & mask)) {
            slots[hole] = slots[i];
            hole = i;
        }
    }
    slots[hole].item = NULL;
    viewer->entry_count--;
}

void tl_entry_remove(tl_world *world, tl_viewer *viewer, const tl_view_item *item)
{
    const tl_view_entry *entry = tl_entry_of(viewer, item);
    remove_from_item(entry);
    remove_from_table(viewer, entry);
    if (viewer->mask >= SMALLEST_TABLE && viewer->entry_count < viewer->mask / 8)
        resize_table(world, viewer, (viewer->mask + 1) / 2);
}

void tl_item_remove_entries(tl_world *world, tl_view_item *item)
{
    while (item->viewers.count > 0)
        tl_entry_remove(world, item->viewers.items[item->viewers.count - 1], item);
    tl_heap_free(&world->heap, item->viewers.items);
    item->viewers = (tl_viewers){0};
}

void tl_viewer_remove_entries(tl_world *world, tl_viewer *viewer)
{
    TL_EACH_ENTRY (entry, viewer)
        remove_from_item(entry);
    tl_heap_free(&world->heap, viewer->entries);
}
