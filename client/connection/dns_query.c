#include "connection/dns_query.h"

#include <stdatomic.h>
#include <stdlib.h>

/* This uses malloc, because the resolver thread may outlive the client and its allocator. */
struct tl_dns_query {
    tl_task task; /* first, so that it leads to the query */
    tl_endpoint endpoint;
    tl_resolved found;
    atomic_bool is_done;
    atomic_int ref_count;
};

void tl_dns_query_destroy(tl_dns_query *query)
{
    if (query && atomic_fetch_sub(&query->ref_count, 1) == 1)
        free(query);
}

static void resolve_on_thread(tl_task *task)
{
    tl_dns_query *query = (tl_dns_query *)task;
    query->found = tl_resolve(&query->endpoint);
    query->is_done = true;
    tl_dns_query_destroy(query);
}

tl_dns_query *tl_dns_query_create(const tl_endpoint *endpoint)
{
    tl_dns_query *query = calloc(1, sizeof *query);
    if (!query)
        return NULL;
    query->endpoint = *endpoint;
    query->found = tl_resolve_numeric(endpoint);
    if (query->found.count > 0) {
        query->is_done = true;
        query->ref_count = 1;
        return query;
    }

    query->task.run = resolve_on_thread;
    query->ref_count = 2;
    if (!tl_task_start(&query->task)) {
        free(query);
        return NULL;
    }
    return query;
}

bool tl_dns_query_poll(const tl_dns_query *query, tl_resolved *out)
{
    if (!query->is_done)
        return false;
    *out = query->found;
    return true;
}
