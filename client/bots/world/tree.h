/* An index of boxes that never move. */
#pragma once

#include "bots/world/space.h"

/* The middle item of any span is the root of that span. */
typedef struct tree_item {
    box bounds;
    box span; /* filled in by tree_arrange */
    void *data;
} tree_item;

void tree_arrange(tree_item *items, uint32_t count);

typedef void tree_visitor(void *context, void *data);
void tree_search(const tree_item *items, uint32_t count, box area, tree_visitor *visit,
                 void *context);
