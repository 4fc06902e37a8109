/* A static bounding volume hierarchy, stored in one array. The middle node of any range is the root
 * of that range, and the two halves are its subtrees. It is read-only once it is built. */
#pragma once

#include "bots/util/vector.h"

typedef struct bot_bvh_node {
    bot_aabb bounds;
    void *data;
    bot_aabb subtree_bounds; /* filled in by bot_bvh_build */
    double sort_key;         /* scratch space for bot_bvh_build */
} bot_bvh_node;

void bot_bvh_build(bot_bvh_node *items, uint32_t count);

typedef void bot_bvh_visitor(void *context, void *data);
void bot_bvh_query(const bot_bvh_node *items, uint32_t count, bot_aabb area, bot_bvh_visitor *visit,
                   void *context);
