/* What a client has heard begin and has not heard end: visits, focuses, and its own holds. */
#pragma once

#include <tripline/event.h>

/* Start from zero, with `allocator` and `limit` set. */
typedef struct tl_facts {
    tl_allocator allocator;
    size_t limit; /* past it, only facts about the client's own object are added */
    size_t count;
    uint64_t ever_added;
    struct tl_fact *root;
} tl_facts;

/* `own` is the client's object. False when memory runs out. */
bool tl_facts_apply(tl_facts *facts, const char *own, const tl_event *event);
void tl_facts_clear(tl_facts *facts);

/* Gets the `enter`, `focus` or `hold` that began a fact, less its time and place. */
typedef void tl_fact_visitor(void *context, tl_event beginning);

/* Visits each of `facts` that `others` lacks. */
void tl_facts_subtract(const tl_facts *facts, const tl_facts *others, tl_fact_visitor *visit,
                       void *context);
