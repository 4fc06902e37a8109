/* Adds boxes to a grid, moves them and removes them. */
#include "grid/cell.h"

#include <float.h>

/* A few large cells are quicker to search than many small ones. So a small box goes below the 32 m
 * level only where that level is crowded. */
enum { DEFAULT_LEVEL = 2, CROWDED_CELL = 24 };

/* A proxy records where a box's entries are, so that removing the box scans no cell. */
typedef struct tl_grid_proxy {
    int32_t at[3];
    uint8_t level, spans; /* a bit for each axis on which it takes two cells */
    uint32_t index[8];    /* by corner; in a free proxy, [0] is the next free id */
} tl_grid_proxy;

/* This is far beyond any valid position, but within the one cell of the top level. Scaling can
 * carry a child even farther, and its box is then clamped to this edge. */
#define GRID_EDGE_METRES 0x1p29F

tl_aabb tl_aabb_from_bounds(tl_bounds bounds)
{
    tl_vec3 low = tl_sub(bounds.min, tl_scale(tl_abs(bounds.min), FLT_EPSILON));
    tl_vec3 high = tl_add(bounds.max, tl_scale(tl_abs(bounds.max), FLT_EPSILON));
    tl_aabb box = {{{(float)low.x, (float)low.y, (float)low.z},
                    {(float)high.x, (float)high.y, (float)high.z}}};
    glm_vec3_clamp(box.corners[0], -GRID_EDGE_METRES, GRID_EDGE_METRES);
    glm_vec3_clamp(box.corners[1], -GRID_EDGE_METRES, GRID_EDGE_METRES);
    return box;
}

static bool try_fit(const tl_cell_range *metres, unsigned level, tl_grid_proxy *proxy)
{
    proxy->level = (uint8_t)level;
    proxy->spans = 0;
    for (int axis = 0; axis < 3; axis++) {
        proxy->at[axis] = tl_cell_coordinate(metres->low[axis], level);
        int32_t span = tl_cell_coordinate(metres->high[axis], level) - proxy->at[axis];
        if (span > 1)
            return false;
        proxy->spans |= span << axis;
    }
    return true;
}

static bool is_crowded(const tl_grid *grid, const tl_grid_proxy *proxy)
{
    const tl_grid_level *level = &grid->levels[proxy->level];
    return level->cell_count > 0 && tl_cell_find(level, proxy->at)->count >= CROWDED_CELL;
}

static tl_grid_proxy choose_cells(const tl_grid *grid, const tl_aabb *box)
{
    tl_grid_proxy proxy = {0}, finer = {0};
    const tl_cell_range metres = tl_box_in_whole_metres(box);
    unsigned level = DEFAULT_LEVEL;
    while (!try_fit(&metres, level, &proxy))
        level++;
    while (level > 0 && is_crowded(grid, &proxy) && try_fit(&metres, --level, &finer))
        proxy = finer;
    return proxy;
}

/* Steps through the corners that the proxy covers, and returns 8 after the last. */
static unsigned next_corner(const tl_grid_proxy *proxy, unsigned corner)
{
    return corner == proxy->spans ? 8 : (corner - proxy->spans) & proxy->spans;
}

static void corner_coordinates(const tl_grid_proxy *proxy, unsigned corner, int32_t at[3])
{
    for (int axis = 0; axis < 3; axis++)
        at[axis] = proxy->at[axis] + (int32_t)(corner >> axis & 1);
}

static tl_grid_cell *cell_of(const tl_grid *grid, const tl_grid_proxy *proxy, unsigned corner,
                             int32_t at[3])
{
    corner_coordinates(proxy, corner, at);
    return tl_cell_find(&grid->levels[proxy->level], at);
}

static void reserve_cells(tl_heap *heap, tl_grid_level *level, uint32_t count)
{
    if ((level->cell_count + count) * 2 <= level->mask)
        return;
    tl_grid_level old = *level;
    uint32_t size = old.cells ? (old.mask + 1) * 2 : 32;
    size_t bytes = size * sizeof *level->cells;
    level->cells = memset(tl_heap_alloc_aligned(heap, bytes), 0, bytes);
    level->mask = size - 1;
    for (uint32_t i = 0; old.cells && i <= old.mask; i++)
        if (old.cells[i].count > 0)
            *tl_cell_find(level, old.cells[i].at) = old.cells[i];
    tl_heap_free_aligned(heap, old.cells);
}

static size_t list_size(uint32_t size_class)
{
    return ((size_t)2 << size_class) * sizeof(tl_grid_entry);
}

static void insert_cell(tl_grid_level *level, tl_grid_cell *cell, const int32_t at[3])
{
    *cell = (tl_grid_cell){.at = {at[0], at[1], at[2]}};
    for (int axis = 0; axis < 3; axis++) {
        if (level->cell_count == 0 || at[axis] < level->low[axis])
            level->low[axis] = at[axis];
        if (level->cell_count == 0 || at[axis] > level->high[axis])
            level->high[axis] = at[axis];
    }
    level->cell_count++;
}

/* Backward-shift deletion, which keeps linear probing free of tombstones. */
static void erase_cell(tl_grid_level *level, tl_grid_cell *cell)
{
    uint32_t mask = level->mask, hole = (uint32_t)(cell - level->cells);
    for (uint32_t i = (hole + 1) & mask; level->cells[i].count > 0; i = (i + 1) & mask) {
        if (((i - tl_cell_hash(level->cells[i].at)) & mask) >= ((i - hole) & mask)) {
            level->cells[hole] = level->cells[i];
            hole = i;
        }
    }
    level->cells[hole].count = 0;
    level->cell_count--;
}

static tl_grid_cell *block_of(const tl_grid_level *blocks, const tl_grid_cell *cell, int32_t at[3])
{
    for (int axis = 0; axis < 3; axis++)
        at[axis] = tl_block_coordinate(cell->at[axis]);
    return tl_cell_find(blocks, at);
}

static void create_cell(tl_heap *heap, tl_grid *grid, unsigned level, tl_grid_cell *cell,
                        const int32_t at[3])
{
    insert_cell(&grid->levels[level], cell, at);
    cell->entries = tl_pool_alloc(heap, &grid->entry_pools[0], list_size(0));

    tl_grid_level *blocks = &grid->blocks[level];
    reserve_cells(heap, blocks, 1);
    int32_t block_at[3];
    tl_grid_cell *block = block_of(blocks, cell, block_at);
    if (block->count == 0)
        insert_cell(blocks, block, block_at);
    block->count++;
}

static void destroy_cell(tl_grid *grid, unsigned level, tl_grid_cell *cell)
{
    int32_t block_at[3];
    tl_grid_cell *block = block_of(&grid->blocks[level], cell, block_at);
    if (--block->count == 0)
        erase_cell(&grid->blocks[level], block);
    tl_pool_free(&grid->entry_pools[cell->size_class], cell->entries, list_size(cell->size_class));
    erase_cell(&grid->levels[level], cell);
}

static void grow_cell(tl_heap *heap, tl_grid *grid, tl_grid_cell *cell)
{
    uint32_t old = cell->size_class++;
    tl_grid_entry *entries = tl_pool_alloc(heap, &grid->entry_pools[old + 1], list_size(old + 1));
    memcpy(entries, cell->entries, list_size(old));
    tl_pool_free(&grid->entry_pools[old], cell->entries, list_size(old));
    cell->entries = entries;
}

void tl_grid_set_base(tl_heap *heap, tl_grid *grid, const tl_grid *base, uint32_t slots)
{
    if (!base->occupied_levels)
        return;
    grid->base = base;
    grid->base_proxies = base->proxies.count;
    grid->occupied_levels = base->occupied_levels;
    grid->removed = tl_heap_alloc(heap, (slots / 64 + 1) * sizeof *grid->removed);
}

static tl_grid_proxy *own_proxy(const tl_grid *grid, uint32_t id)
{
    return &grid->proxies.items[id - grid->base_proxies - 1];
}

static void remove_from_base(tl_grid *grid, uint32_t proxy_id)
{
    const tl_grid_proxy *proxy = own_proxy(grid->base, proxy_id);
    int32_t at[3];
    uint32_t slot = cell_of(grid->base, proxy, 0, at)->entries[proxy->index[0]].slot;
    grid->removed[slot / 64] |= UINT64_C(1) << slot % 64;
    grid->any_removed = true;
}

static uint32_t allocate_proxy(tl_heap *heap, tl_grid *grid)
{
    uint32_t id = grid->free_proxy;
    if (id) {
        grid->free_proxy = own_proxy(grid, id)->index[0];
        return id;
    }
    TL_RESERVE(heap, grid->proxies, grid->proxies.count + 1);
    return grid->base_proxies + ++grid->proxies.count;
}

uint32_t tl_grid_add(tl_heap *heap, tl_grid *grid, const tl_aabb *box, uint32_t slot)
{
    uint32_t id = allocate_proxy(heap, grid);
    tl_grid_proxy *proxy = own_proxy(grid, id);
    *proxy = choose_cells(grid, box);
    reserve_cells(heap, &grid->levels[proxy->level], 8);

    for (unsigned corner = 0; corner < 8; corner = next_corner(proxy, corner)) {
        int32_t at[3];
        tl_grid_cell *cell = cell_of(grid, proxy, corner, at);
        if (cell->count == 0)
            create_cell(heap, grid, proxy->level, cell, at);
        else if (cell->count == 2U << cell->size_class)
            grow_cell(heap, grid, cell);
        proxy->index[corner] = cell->count;
        cell->entries[cell->count++] = (tl_grid_entry){*box, id * 8 + corner, slot};
    }
    grid->own_levels |= 1U << proxy->level;
    grid->occupied_levels |= grid->own_levels;
    return id;
}

void tl_grid_remove(tl_grid *grid, uint32_t proxy_id)
{
    if (proxy_id <= grid->base_proxies) {
        remove_from_base(grid, proxy_id);
        return;
    }
    tl_grid_proxy *removed = own_proxy(grid, proxy_id);
    tl_grid_level *level = &grid->levels[removed->level];
    for (unsigned corner = 0; corner < 8; corner = next_corner(removed, corner)) {
        int32_t at[3];
        tl_grid_cell *cell = cell_of(grid, removed, corner, at);
        tl_grid_entry last = cell->entries[--cell->count];
        cell->entries[removed->index[corner]] = last;
        own_proxy(grid, last.proxy_and_corner / 8)->index[last.proxy_and_corner % 8] =
            removed->index[corner];
        if (cell->count == 0)
            destroy_cell(grid, removed->level, cell);
    }
    if (level->cell_count == 0) {
        grid->own_levels &= ~(1U << removed->level);
        grid->occupied_levels = grid->own_levels | (grid->base ? grid->base->own_levels : 0);
    }
    removed->index[0] = grid->free_proxy;
    grid->free_proxy = proxy_id;
}

uint32_t tl_grid_move(tl_heap *heap, tl_grid *grid, uint32_t proxy_id, const tl_aabb *box,
                      uint32_t slot)
{
    const tl_grid_proxy *old = proxy_id > grid->base_proxies ? own_proxy(grid, proxy_id) : NULL;
    const tl_cell_range metres = tl_box_in_whole_metres(box);
    tl_grid_proxy now;
    if (!old || !try_fit(&metres, old->level, &now) || now.spans != old->spans ||
        memcmp(now.at, old->at, sizeof now.at) != 0) {
        tl_grid_remove(grid, proxy_id);
        return tl_grid_add(heap, grid, box, slot);
    }
    for (unsigned corner = 0; corner < 8; corner = next_corner(old, corner)) {
        int32_t at[3];
        cell_of(grid, old, corner, at)->entries[old->index[corner]] =
            (tl_grid_entry){*box, proxy_id * 8 + corner, slot};
    }
    return proxy_id;
}

void tl_grid_prefetch(const tl_grid *grid, uint32_t proxy_id, tl_grid_prefetch_stage stage)
{
    if (proxy_id <= grid->base_proxies)
        return;
    const tl_grid_proxy *found = own_proxy(grid, proxy_id);
    if (stage == TL_PREFETCH_PROXY) {
        tl_prefetch(found, sizeof *found);
        return;
    }
    const tl_grid_level *level = &grid->levels[found->level];
    for (unsigned corner = 0; corner < 8; corner = next_corner(found, corner)) {
        int32_t at[3];
        corner_coordinates(found, corner, at);
        const tl_grid_cell *cell = &level->cells[tl_cell_hash(at) & level->mask];
        if (stage == TL_PREFETCH_CELLS)
            __builtin_prefetch(cell);
        else if (found->index[corner] < cell->count)
            __builtin_prefetch(&cell->entries[found->index[corner]]);
    }
}
