/* Tracks what a client would know from the events alone. It fails the case on an event that
 * contradicts earlier ones, such as an `exit` without an `enter`. */
#pragma once

#include "framework/property.h"

typedef enum fact_kind {
    INSIDE,   /* trigger, object */
    TOUCHING, /* trigger, collider */
    FOCUSED,  /* interactor, target */
    /* In this tick a new entity took this name, perhaps while the old one was still leaving. */
    NAME_REUSED
} fact_kind;

typedef struct fact {
    fact_kind kind;
    char owner[24], other[24];
    uint32_t owner_slot;       /* set only for a trigger */
    bool about_earlier_entity; /* `other` has since become another entity's name */
} fact;

typedef struct event_tracker {
    fact facts[16384];
    uint32_t count;
    uint64_t seq;
    bool ignores_slots; /* set it to track several worlds, whose slots differ */
} event_tracker;

/* Tracks the last step's events. `before`, if it is not NULL, is called ahead of each. */
typedef void event_callback(void *context, const tl_event *event, const tl_route *route);
void track_tick(event_tracker *tracker, fixture *fix, event_callback *before, void *context);

/* A NULL name matches every name. */
uint32_t count_facts(const event_tracker *tracker, fact_kind kind, const char *owner,
                     const char *other);
bool is_name_reused(const event_tracker *tracker, const char *name);
