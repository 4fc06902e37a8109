/* Events that the client makes up, to tell its game what no server can. They have no `seq`. */
#pragma once

#include "base/buffer.h"
#include "sdk/facts.h"

/* Start with only `arena` and the queue's allocator set. */
typedef struct tl_amends {
    tl_arena *arena;
    tl_buffer queue; /* of tl_event */
    size_t handed_over;
    uint64_t tick; /* for those that are added */
} tl_amends;

void tl_amends_add(tl_amends *amends, tl_event event); /* copies its texts */

/* Ends what the snapshot lacks, and then begins what is new in it. */
void tl_amends_reconcile(tl_amends *amends, const tl_facts *heard, const char *own,
                         const tl_event *snapshot, tl_reason reason);

/* Ends all facts about one object. */
void tl_amends_part(tl_amends *amends, const tl_facts *heard, const char *object);

/* Whether memory ran out for one of the queue, which is then of no use. */
bool tl_amends_failed(const tl_amends *amends);

/* False when there is none. That also releases the texts of the earlier ones. */
bool tl_amends_next(tl_amends *amends, tl_event *out);

void tl_amends_destroy(tl_amends *amends); /* with its arena */
