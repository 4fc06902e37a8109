#include "room/core/proximity_grid.h"

#include <math.h>

/* Keeps the cast to an integer defined, however far scales and parents have moved an entity. */
#define MAX_CELL_COORDINATE 1e15

typedef struct cell {
    int64_t x, y, z;
} cell;

typedef struct tl_proximity_grid_point {
    tl_vec3 pos;
    void *item;
    uint64_t cell_key;
    uint32_t next; /* 1 + the index of the next point in its bucket, or 0 */
} point;

static int64_t cell_along(const tl_proximity_grid *grid, double coordinate)
{
    return (int64_t)fmax(-MAX_CELL_COORDINATE,
                         fmin(floor(coordinate / grid->cell_size), MAX_CELL_COORDINATE));
}

static cell cell_at(const tl_proximity_grid *grid, tl_vec3 pos, double shift)
{
    return (cell){cell_along(grid, pos.x + shift), cell_along(grid, pos.y + shift),
                  cell_along(grid, pos.z + shift)};
}

/* Neighbouring cells never share a key. Distant cells may, but they fail the distance test. */
static uint64_t key_of(cell at)
{
    return (uint64_t)at.x + ((uint64_t)at.y << 21) + ((uint64_t)at.z << 42);
}

static uint32_t *bucket_of(const tl_proximity_grid *grid, uint64_t key)
{
    uint64_t mixed = ((key ^ key >> 29) * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
    return &grid->buckets.items[mixed * grid->buckets.count >> 32];
}

void tl_proximity_grid_reset(tl_proximity_grid *grid, double radius, size_t expected)
{
    grid->radius = radius;
    grid->cell_size = fmax(2 * radius, 1); /* a search then spans two cells per axis */
    grid->points.count = 0;
    grid->buckets.count = 2 * expected + 1;
    TL_RESERVE_ZEROED(grid->buckets, grid->buckets.count);
    memset(grid->buckets.items, 0, grid->buckets.count * sizeof(uint32_t));
}

void tl_proximity_grid_add(tl_proximity_grid *grid, tl_vec3 pos, void *item)
{
    uint64_t key = key_of(cell_at(grid, pos, 0));
    uint32_t *first = bucket_of(grid, key);
    TL_PUSH(grid->points, (point){pos, item, key, *first});
    *first = (uint32_t)grid->points.count;
}

void tl_proximity_grid_release(tl_proximity_grid *grid)
{
    free(grid->points.items);
    free(grid->buckets.items);
}

static void each_in_cell(const tl_proximity_grid *grid, uint64_t key, tl_vec3 centre,
                         void (*visit)(void *context, void *item), void *context)
{
    for (uint32_t number = *bucket_of(grid, key); number;) {
        const point *found = &grid->points.items[number - 1];
        if (found->cell_key == key && tl_within_radius(found->pos, centre, grid->radius))
            visit(context, found->item);
        number = found->next;
    }
}

void tl_proximity_grid_each(const tl_proximity_grid *grid, tl_vec3 centre,
                            void (*visit)(void *context, void *item), void *context)
{
    cell low = cell_at(grid, centre, -grid->radius);
    cell high = cell_at(grid, centre, grid->radius);
    for (int64_t x = low.x; x <= high.x; x++)
        for (int64_t y = low.y; y <= high.y; y++)
            for (int64_t z = low.z; z <= high.z; z++)
                each_in_cell(grid, key_of((cell){x, y, z}), centre, visit, context);
}
