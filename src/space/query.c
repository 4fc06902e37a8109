/* Searching a grid. */
#include "space/cell.h"

typedef struct search {
    tl_heap *heap;
    tl_slots *found;
    tl_grid_entry limit; /* an entry meets the box if none of its six numbers exceeds these */
    int32_t low[3], high[3];
} search;

/* A box that spans several of the searched cells is reported only from the lowest of them. */
static void scan_cell(const search *query, const tl_grid_cell *cell)
{
    uint32_t repeated = 0;
    for (int axis = 0; axis < 3; axis++)
        repeated |= (uint32_t)(cell->at[axis] > query->low[axis]) << axis;

    tl_slots *found = query->found;
    TL_RESERVE(query->heap, *found, found->count + cell->count);
    uint32_t count = found->count;
    for (uint32_t i = 0; i < cell->count; i++) {
        const tl_grid_entry *entry = &cell->entries[i];
        bool meets = !(entry->place & repeated);
        for (int axis = 0; axis < 3; axis++)
            meets &= (entry->min[axis] <= query->limit.min[axis]) &
                     (entry->negated_max[axis] <= query->limit.negated_max[axis]);
        found->items[count] = entry->slot;
        count += meets;
    }
    found->count = count;
}

static void scan_range(const search *query, const tl_grid_level *level)
{
    int32_t at[3];
    for (at[1] = query->low[1]; at[1] <= query->high[1]; at[1]++)
        for (at[2] = query->low[2]; at[2] <= query->high[2]; at[2]++)
            for (at[0] = query->low[0]; at[0] <= query->high[0]; at[0]++) {
                const tl_grid_cell *cell = tl_cell_find(level, at);
                if (cell->count > 0)
                    scan_cell(query, cell);
            }
}

static void scan_table(const search *query, const tl_grid_level *level)
{
    for (uint32_t i = 0; i <= level->mask; i++) {
        const tl_grid_cell *cell = &level->cells[i];
        bool wanted = cell->count > 0;
        for (int axis = 0; axis < 3; axis++)
            wanted &= cell->at[axis] >= query->low[axis] && cell->at[axis] <= query->high[axis];
        if (wanted)
            scan_cell(query, cell);
    }
}

void tl_grid_query(tl_heap *heap, const tl_grid *grid, const tl_box *box, tl_slots *found)
{
    search query = {.heap = heap,
                    .found = found,
                    .limit = {.min = {box->max[0], box->max[1], box->max[2]},
                              .negated_max = {-box->min[0], -box->min[1], -box->min[2]}}};
    for (uint32_t left = grid->occupied; left; left &= left - 1) {
        unsigned index = (unsigned)__builtin_ctz(left);
        const tl_grid_level *level = &grid->levels[index];
        double cells = 1;
        for (int axis = 0; axis < 3; axis++) {
            int32_t low = tl_cell_coordinate(box->min[axis], index);
            int32_t high = tl_cell_coordinate(box->max[axis], index);
            query.low[axis] = low > level->low[axis] ? low : level->low[axis];
            query.high[axis] = high < level->high[axis] ? high : level->high[axis];
            int32_t span = query.high[axis] - query.low[axis] + 1;
            cells *= span > 0 ? span : 0;
        }
        /* A huge box over fine cells would look up more of them than there are. */
        if (cells > level->mask)
            scan_table(&query, level);
        else if (cells > 0)
            scan_range(&query, level);
    }
}
