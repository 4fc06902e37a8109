#include "bots/world/tree.h"

#include <stdlib.h>

static tl_vec3 centre_of(const void *item)
{
    return box_centre(((const tree_item *)item)->bounds);
}

static int order(double a, double b)
{
    return (a > b) - (a < b);
}

static int by_x(const void *a, const void *b)
{
    return order(centre_of(a).x, centre_of(b).x);
}

static int by_y(const void *a, const void *b)
{
    return order(centre_of(a).y, centre_of(b).y);
}

static int by_z(const void *a, const void *b)
{
    return order(centre_of(a).z, centre_of(b).z);
}

void tree_arrange(tree_item *items, uint32_t count)
{
    if (count == 0)
        return;
    box span = EMPTY_BOX, centres = EMPTY_BOX;
    for (uint32_t i = 0; i < count; i++) {
        span = box_join(span, items[i].bounds);
        centres = box_join(centres, box_around(centre_of(&items[i]), 0));
    }
    tl_vec3 size = box_size(centres);
    double widest = most(size.x, most(size.y, size.z));
    qsort(items, count, sizeof *items, size.x == widest ? by_x : size.y == widest ? by_y : by_z);

    uint32_t middle = count / 2;
    items[middle].span = span;
    tree_arrange(items, middle);
    tree_arrange(items + middle + 1, count - middle - 1);
}

void tree_search(const tree_item *items, uint32_t count, box area, tree_visitor *visit,
                 void *context)
{
    uint32_t middle = count / 2;
    if (count == 0 || !boxes_meet(items[middle].span, area))
        return;
    if (boxes_meet(items[middle].bounds, area))
        visit(context, items[middle].data);
    tree_search(items, middle, area, visit, context);
    tree_search(items + middle + 1, count - middle - 1, area, visit, context);
}
