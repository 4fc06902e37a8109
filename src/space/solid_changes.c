/* Records where solids move, so that a lift invalidates only the focus caches that are near it. */
#include "grid/cell.h"
#include "space/space.h"

enum { LEVEL = 2, MAX_CELLS = 16 }; /* that level's cells are 32 m wide */

/* Returns how many cells the box covers. If that is over MAX_CELLS, they are not listed. */
static uint32_t list_cells(const tl_aabb *box, uint32_t indexes[MAX_CELLS])
{
    tl_cell_range cells = tl_box_in_whole_metres(box);
    double total = 1;
    for (int axis = 0; axis < 3; axis++) {
        cells.low[axis] = tl_cell_coordinate(cells.low[axis], LEVEL);
        cells.high[axis] = tl_cell_coordinate(cells.high[axis], LEVEL);
        total *= cells.high[axis] - cells.low[axis] + 1;
    }
    if (total > MAX_CELLS)
        return MAX_CELLS + 1;
    uint32_t count = 0;
    for (int32_t y = cells.low[1]; y <= cells.high[1]; y++)
        for (int32_t z = cells.low[2]; z <= cells.high[2]; z++)
            for (int32_t x = cells.low[0]; x <= cells.high[0]; x++)
                indexes[count++] = tl_cell_hash((int32_t[]){x, y, z}) % TL_SOLID_CHANGE_CELLS;
    return count;
}

void tl_note_solid_change(tl_world *world, const tl_aabb *moved_to)
{
    tl_solid_changes *changes = &world->space.solid_changes;
    uint32_t indexes[MAX_CELLS], count = moved_to ? list_cells(moved_to, indexes) : MAX_CELLS + 1;
    changes->clock++;
    if (count > MAX_CELLS) {
        changes->anywhere = changes->clock;
        return;
    }
    if (!changes->by_cell)
        changes->by_cell =
            tl_heap_alloc(&world->heap, TL_SOLID_CHANGE_CELLS * sizeof *changes->by_cell);
    for (uint32_t i = 0; i < count; i++)
        changes->by_cell[indexes[i]] = changes->clock;
}

bool tl_solids_may_have_changed(const tl_world *world, uint64_t since, tl_vec3 centre,
                                double radius)
{
    const tl_solid_changes *changes = &world->space.solid_changes;
    if (changes->clock == since || changes->anywhere > since)
        return changes->anywhere > since;
    const tl_aabb box = tl_box_along((tl_bounds){0}, centre, centre, radius);
    uint32_t indexes[MAX_CELLS], count = list_cells(&box, indexes);
    bool has_changed = count > MAX_CELLS;
    for (uint32_t i = 0; i < count && !has_changed; i++)
        has_changed = changes->by_cell[indexes[i]] > since;
    return has_changed;
}
