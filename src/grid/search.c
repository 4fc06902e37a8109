/* Finds the boxes in a grid that overlap a batch of query boxes. */
#include "grid/cell.h"

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>
#define HAS_AVX_PATH
#endif

enum { FEW_CELLS = 27 }; /* for so few cells, checking their blocks first is slower */

/* One query's scan of one cell. */
typedef struct tl_grid_visit {
    const tl_grid_level *level;
    int32_t at[3];
    uint32_t hash, query;
    /* A box that shares several cells with the query is reported only from the lowest of them. So
     * an entry is skipped if it is an upper corner on one of these axes. */
    uint32_t duplicate_axes;
    uint32_t count;
    tl_grid_entry *entries;
} tl_grid_visit;

static void add_visit(tl_heap *heap, tl_grid_search *search, tl_grid_visit visit,
                      const tl_cell_range *cells)
{
    for (int axis = 0; axis < 3; axis++)
        visit.duplicate_axes |= (uint32_t)(visit.at[axis] > cells->low[axis]) << axis;
    visit.hash = tl_cell_hash(visit.at);
    __builtin_prefetch(&visit.level->cells[visit.hash & visit.level->mask]);
    TL_APPEND(heap, search->visits) = visit;
}

static void visit_range(tl_heap *heap, tl_grid_search *search, const tl_grid_level *level,
                        uint32_t query, const tl_cell_range *cells)
{
    for (int32_t y = cells->low[1]; y <= cells->high[1]; y++)
        for (int32_t z = cells->low[2]; z <= cells->high[2]; z++)
            for (int32_t x = cells->low[0]; x <= cells->high[0]; x++)
                add_visit(heap, search, (tl_grid_visit){level, {x, y, z}, .query = query}, cells);
}

static bool is_within(const tl_grid_cell *cell, const tl_cell_range *range)
{
    bool within = cell->count > 0;
    for (int axis = 0; axis < 3; axis++)
        within &= cell->at[axis] >= range->low[axis] && cell->at[axis] <= range->high[axis];
    return within;
}

static void visit_table(tl_heap *heap, tl_grid_search *search, const tl_grid_level *level,
                        uint32_t query, const tl_cell_range *cells)
{
    for (uint32_t i = 0; i <= level->mask; i++) {
        const int32_t *at = level->cells[i].at;
        if (is_within(&level->cells[i], cells))
            add_visit(heap, search, (tl_grid_visit){level, {at[0], at[1], at[2]}, .query = query},
                      cells);
    }
}

/* Sets `cells` to the level's cells that the box may overlap, and returns their number. */
static inline double cells_in(const tl_grid *grid, unsigned index, const tl_cell_range *metres,
                              tl_cell_range *cells)
{
    const tl_grid_level *level = &grid->levels[index];
    double count = 1;
    for (int axis = 0; axis < 3; axis++) {
        int32_t low = tl_cell_coordinate(metres->low[axis], index);
        int32_t high = tl_cell_coordinate(metres->high[axis], index);
        cells->low[axis] = low > level->low[axis] ? low : level->low[axis];
        cells->high[axis] = high < level->high[axis] ? high : level->high[axis];
        int32_t span = cells->high[axis] - cells->low[axis] + 1;
        count *= span > 0 ? span : 0;
    }
    return count;
}

static bool table_has_any(const tl_grid_level *table, const tl_cell_range *range)
{
    for (uint32_t i = 0; i <= table->mask; i++)
        if (is_within(&table->cells[i], range))
            return true;
    return false;
}

static bool range_has_any(const tl_grid_level *table, const tl_cell_range *range)
{
    for (int32_t y = range->low[1]; y <= range->high[1]; y++)
        for (int32_t z = range->low[2]; z <= range->high[2]; z++)
            for (int32_t x = range->low[0]; x <= range->high[0]; x++)
                if (tl_cell_find(table, (int32_t[]){x, y, z})->count > 0)
                    return true;
    return false;
}

/* Gives up and returns false if the check would cost far more than one pass along the range. */
static bool lies_in_empty_blocks(const tl_grid_level *blocks, const tl_cell_range *cells)
{
    tl_cell_range range;
    double count = 1, budget = 32;
    for (int axis = 0; axis < 3; axis++) {
        range.low[axis] = tl_block_coordinate(cells->low[axis]);
        range.high[axis] = tl_block_coordinate(cells->high[axis]);
        double span = range.high[axis] - range.low[axis] + 1;
        count *= span;
        budget += 2 * span;
    }
    if (count > blocks->mask)
        return blocks->mask <= budget && !table_has_any(blocks, &range);
    return count <= budget && !range_has_any(blocks, &range);
}

bool tl_grid_is_clear(const tl_grid *grid, const tl_aabb *box, double metres)
{
    if (grid->base && !tl_grid_is_clear(grid->base, box, metres))
        return false;
    const tl_cell_range whole = tl_box_in_whole_metres(box);
    for (uint32_t left = grid->own_levels; left; left &= left - 1) {
        unsigned index = (unsigned)__builtin_ctz(left);
        tl_cell_range cells;
        if ((double)(INT64_C(2) << 2 * index) < metres &&
            cells_in(grid, index, &whole, &cells) > 0 &&
            !lies_in_empty_blocks(&grid->blocks[index], &cells))
            return false;
    }
    return true;
}

TL_ALWAYS_INLINE void visit_levels(tl_heap *heap, tl_grid_search *search, const tl_grid *grid,
                                   uint32_t query)
{
    const tl_cell_range metres = tl_box_in_whole_metres(&search->queries.items[query].box);
    for (uint32_t left = grid->own_levels; left; left &= left - 1) {
        unsigned index = (unsigned)__builtin_ctz(left);
        const tl_grid_level *level = &grid->levels[index];
        tl_cell_range cells;
        double count = cells_in(grid, index, &metres, &cells);
        if (count == 0 || (count > FEW_CELLS && lies_in_empty_blocks(&grid->blocks[index], &cells)))
            continue;
        /* For a huge box, scanning the table is quicker than looking up each cell. */
        if (count > level->mask)
            visit_table(heap, search, level, query, &cells);
        else
            visit_range(heap, search, level, query, &cells);
    }
}

static void plan_visits(tl_heap *heap, tl_grid_search *search, uint32_t query)
{
    for (const tl_grid *grid = search->queries.items[query].grid; grid; grid = grid->base)
        if (grid->own_levels)
            visit_levels(heap, search, grid, query);
}

/* Whether the slot's box in this cell has been removed, although the cell still lists it. */
static bool is_removed(const tl_grid *grid, const tl_grid_visit *visit, uint32_t slot)
{
    return grid->any_removed && visit->entries[0].proxy_and_corner / 8 <= grid->base_proxies &&
           grid->removed[slot / 64] >> slot % 64 & 1;
}

static tl_grid_hit *drop_removed(const tl_grid *grid, const tl_grid_visit *visit,
                                 tl_grid_hit *first, const tl_grid_hit *end)
{
    tl_grid_hit *kept = first;
    for (const tl_grid_hit *hit = first; hit < end; hit++)
        if (!is_removed(grid, visit, hit->slot))
            *kept++ = *hit;
    return kept;
}

/* Finds and prefetches the cell of each visit. Returns their total number of entries. */
static size_t look_up_cells(tl_grid_search *search)
{
    size_t total = 0;
    TL_EACH (visit, search->visits) {
        const tl_grid_cell *cell = tl_cell_find_from(visit->level, visit->at, visit->hash);
        visit->entries = cell->entries;
        total += visit->count = cell->count;
        /* Prefetching a few lines too many costs less than a loop of unpredictable length. */
        for (uintptr_t line = 0; line < 4; line++) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            __builtin_prefetch((const void *)((uintptr_t)cell->entries + line * TL_CACHE_LINE));
    }
    return total;
}

/* Both scans write every entry to `out`, and advance only past those that overlap. A branch would
 * be mispredicted too often, which is also why the short-circuiting glm_aabb_aabb is not used. */
typedef tl_grid_hit *scan_function(const tl_grid_visit *visit, const tl_grid_query *query,
                                   tl_grid_hit *out);

static tl_grid_hit *scan_portably(const tl_grid_visit *visit, const tl_grid_query *query,
                                  tl_grid_hit *out)
{
    tl_grid_query copy = *query; /* cglm takes no const boxes */
    for (uint32_t i = 0; i < visit->count; i++) {
        tl_grid_entry *entry = &visit->entries[i];
        vec3 overlap[2], size;
        glm_aabb_crop(entry->box.corners, copy.box.corners, overlap);
        glm_vec3_sub(overlap[1], overlap[0], size);
        *out = (tl_grid_hit){copy.tag, entry->slot};
        out += (glm_vec3_min(size) >= 0) & !(entry->proxy_and_corner & visit->duplicate_axes);
    }
    return out;
}

#ifdef HAS_AVX_PATH
/* With the maximum corner negated, one comparison tests all six sides. The entry's two integers are
 * compared with infinity, which is always false. */
__attribute__((target("avx"))) static tl_grid_hit *
scan_with_avx(const tl_grid_visit *visit, const tl_grid_query *query, tl_grid_hit *out)
{
    const float *min = query->box.corners[0], *max = query->box.corners[1];
    const __m256 limit =
        _mm256_setr_ps(max[0], max[1], max[2], -min[0], -min[1], -min[2], INFINITY, INFINITY);
    const __m256 signs = _mm256_setr_ps(0, 0, 0, -0.0F, -0.0F, -0.0F, 0, 0);
    const uint32_t duplicate_axes = visit->duplicate_axes, tag = query->tag;
    for (uint32_t i = 0, count = visit->count; i < count; i++) {
        const tl_grid_entry *entry = &visit->entries[i];
        __m256 sides = _mm256_xor_ps(_mm256_loadu_ps((const float *)entry), signs);
        __m256 beyond = _mm256_cmp_ps(sides, limit, _CMP_GT_OQ);
        *out = (tl_grid_hit){tag, entry->slot};
        out += !((uint32_t)_mm256_movemask_ps(beyond) | (entry->proxy_and_corner & duplicate_axes));
    }
    return out;
}
#endif

void tl_grid_search_run(tl_heap *heap, tl_grid_search *search)
{
    search->visits.count = 0;
    for (uint32_t query = 0; query < search->queries.count; query++)
        plan_visits(heap, search, query);
    size_t entries = look_up_cells(search);

    TL_RESERVE(heap, search->hits, entries + 1);
    scan_function *scan = scan_portably;
#ifdef HAS_AVX_PATH
    if (!search->portable && __builtin_cpu_supports("avx"))
        scan = scan_with_avx;
#endif
    tl_grid_hit *out = search->hits.items;
    TL_EACH (visit, search->visits) {
        const tl_grid_query *query = &search->queries.items[visit->query];
        tl_grid_hit *end = scan(visit, query, out);
        out = query->grid->any_removed ? drop_removed(query->grid, visit, out, end) : end;
    }
    search->hits.count = (uint32_t)(out - search->hits.items);
    search->queries.count = 0;
}

/* Moves one side of the region, the one that then stays farthest from `inner`. */
static void cut_off(tl_aabb *region, const tl_aabb *inner, const tl_aabb *box)
{
    float widest = -INFINITY, *side = NULL, limit = 0;
    for (int axis = 0; axis < 3; axis++) {
        for (int upper = 0; upper < 2; upper++) {
            float face = box->corners[!upper][axis], gap = face - inner->corners[upper][axis];
            gap = upper ? gap : -gap;
            if (gap > widest) {
                widest = gap;
                side = &region->corners[upper][axis];
                limit = face;
            }
        }
    }
    if (side)
        *side = limit;
}

void tl_grid_search_region(tl_heap *heap, tl_grid_search *search, const tl_grid *grid,
                           tl_aabb inner, tl_aabb *region)
{
    TL_APPEND(heap, search->queries) = (tl_grid_query){*region, grid, 0};
    search->visits.count = search->hits.count = 0;
    plan_visits(heap, search, 0);
    look_up_cells(search);
    search->queries.count = 0;
    TL_EACH (visit, search->visits) {
        for (uint32_t i = 0; i < visit->count; i++) {
            tl_grid_entry *entry = &visit->entries[i];
            if (entry->proxy_and_corner & visit->duplicate_axes ||
                !glm_aabb_aabb(entry->box.corners, region->corners) ||
                is_removed(grid, visit, entry->slot))
                continue;
            if (!glm_aabb_aabb(entry->box.corners, inner.corners)) {
                cut_off(region, &inner, &entry->box);
                continue;
            }
            TL_APPEND(heap, search->hits) = (tl_grid_hit){0, entry->slot};
            vec3 both[2];
            glm_aabb_merge(entry->box.corners, inner.corners, both);
            glm_aabb_crop(region->corners, both, region->corners);
        }
    }
}
