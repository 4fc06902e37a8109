#include "bots/util/bvh.h"

#include <stdlib.h>

static int compare_sort_keys(const void *first, const void *second)
{
    const bot_bvh_node *a = first, *b = second;
    return (a->sort_key > b->sort_key) - (a->sort_key < b->sort_key);
}

void bot_bvh_build(bot_bvh_node *items, uint32_t count)
{
    if (count == 0)
        return;
    bot_aabb subtree_bounds = AABB_EMPTY, centres = AABB_EMPTY;
    for (uint32_t i = 0; i < count; i++) {
        subtree_bounds = aabb_union(subtree_bounds, items[i].bounds);
        centres = aabb_union(centres, aabb_around(aabb_centre(items[i].bounds), 0));
    }
    tl_vec3 size = aabb_size(centres);
    double widest = max_of(size.x, max_of(size.y, size.z));
    for (uint32_t i = 0; i < count; i++) {
        tl_vec3 centre = aabb_centre(items[i].bounds);
        items[i].sort_key = size.x == widest ? centre.x : size.y == widest ? centre.y : centre.z;
    }
    qsort(items, count, sizeof *items, compare_sort_keys);

    uint32_t middle = count / 2;
    items[middle].subtree_bounds = subtree_bounds;
    bot_bvh_build(items, middle);
    bot_bvh_build(items + middle + 1, count - middle - 1);
}

void bot_bvh_query(const bot_bvh_node *items, uint32_t count, bot_aabb area, bot_bvh_visitor *visit,
                   void *context)
{
    uint32_t middle = count / 2;
    if (count == 0 || !aabb_overlap(items[middle].subtree_bounds, area))
        return;
    if (aabb_overlap(items[middle].bounds, area))
        visit(context, items[middle].data);
    bot_bvh_query(items, middle, area, visit, context);
    bot_bvh_query(items + middle + 1, count - middle - 1, area, visit, context);
}
