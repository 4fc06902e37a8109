/* The layout of a grid's cells, shared by grid.c and search.c. */
#pragma once

#include "grid/grid.h"

/* One box in one cell. A box covers up to eight cells, which are numbered as corners: a corner has
 * a bit for each axis on which it is the upper cell. An entry is exactly one AVX register. */
typedef struct tl_grid_entry {
    tl_aabb box;
    uint32_t proxy_and_corner; /* proxy id * 8 + corner */
    uint32_t slot;             /* the slot of the box's entity */
} tl_grid_entry;

typedef struct tl_grid_cell {
    int32_t at[3];
    uint32_t count; /* 0 marks an unused slot of the level's hash table */
    tl_grid_entry *entries;
    uint32_t size_class; /* `entries` has capacity for 2 << size_class */
} tl_grid_cell;

/* A box in integer coordinates: whole metres, or the cells of one level. */
typedef struct tl_cell_range {
    int32_t low[3], high[3];
} tl_cell_range;

static inline int32_t tl_floor_metres(float metres)
{
    int32_t whole = (int32_t)metres;
    return whole - (metres < (float)whole);
}

static inline tl_cell_range tl_box_in_whole_metres(const tl_aabb *box)
{
    tl_cell_range metres;
    for (int axis = 0; axis < 3; axis++) {
        metres.low[axis] = tl_floor_metres(box->corners[0][axis]);
        metres.high[axis] = tl_floor_metres(box->corners[1][axis]);
    }
    return metres;
}

/* Each level's cells are four times as wide as those of the level below. A cell is centred on the
 * origin, so that a flat map near height 0 needs only one layer of cells. */
static inline int32_t tl_cell_coordinate(int32_t metres, unsigned level)
{
    return (int32_t)((metres + (INT64_C(1) << 2 * level)) >> (2 * level + 1));
}

/* A block groups 32 cells per axis, so that a search can skip empty space. */
static inline int32_t tl_block_coordinate(int32_t cell)
{
    return (cell + 16) >> 5;
}

static inline uint32_t tl_cell_hash(const int32_t at[3])
{
    uint64_t mixed = (uint32_t)at[0] * 0x9e3779b97f4a7c15U + (uint32_t)at[1] * 0xc2b2ae3d27d4eb4fU +
                     (uint32_t)at[2] * 0xd6e8feb86659fd93U;
    return (uint32_t)((mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9U >> 32);
}

/* Returns the cell, or the unused slot where it would go. The level must have a table. */
static inline tl_grid_cell *tl_cell_find_from(const tl_grid_level *level, const int32_t at[3],
                                              uint32_t hash)
{
    for (uint32_t i = hash;; i++) {
        tl_grid_cell *cell = &level->cells[i & level->mask];
        if (cell->count == 0 ||
            (cell->at[0] == at[0] && cell->at[1] == at[1] && cell->at[2] == at[2]))
            return cell;
    }
}

static inline tl_grid_cell *tl_cell_find(const tl_grid_level *level, const int32_t at[3])
{
    return tl_cell_find_from(level, at, tl_cell_hash(at));
}
