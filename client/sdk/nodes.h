/* The servers that a client knows of: those of its list, and those that redirects have named. */
#pragma once

#include "sdk/address.h"
#include <tripline/event.h>

enum { TL_MAX_LISTED_NODES = 32, TL_MAX_KNOWN_NODES = 64 };

typedef struct tl_nodes {
    tl_endpoint all[TL_MAX_KNOWN_NODES]; /* the listed ones first */
    uint32_t count, listed;
    uint32_t learnt; /* ever; once there is no place, each takes that of the oldest */
} tl_nodes;

/* HOST:PORT, or several with commas between. */
tl_status tl_nodes_parse(const char *text, tl_nodes *out, tl_error *err);

/* Finds or adds the node that a `redirect` names. */
tl_status tl_nodes_learn(tl_nodes *nodes, const tl_event *redirect, uint32_t *index, tl_error *err);

static inline bool tl_nodes_are_cluster(const tl_nodes *nodes)
{
    return nodes->count > 1;
}
