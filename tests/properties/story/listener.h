/* What a client knows from the events alone. It complains of those that make no sense to it. */
#pragma once

#include "story/story.h"

typedef enum fact_kind {
    INSIDE,   /* trigger, object */
    TOUCHING, /* trigger, collider */
    FOCUSED,  /* interactor, target */
    /* In this tick a new entity took this name, perhaps while the old one was still leaving. */
    REBORN
} fact_kind;

typedef struct fact {
    fact_kind kind;
    char owner[24], other[24];
    uint32_t owner_slot; /* of a trigger */
    bool bygone;         /* it is about an earlier bearer of the other's name */
} fact;

typedef struct listener {
    fact facts[16384];
    uint32_t count;
    uint64_t seq;
    bool by_name_alone; /* for one that hears several worlds, whose slots differ */
} listener;

/* Hears the last step's events, calling `before` (or NULL) ahead of each. */
typedef void eavesdropper(void *context, const tl_event *event, const tl_route *route);
void listen_to_tick(listener *l, stage *s, eavesdropper *before, void *context);

/* A NULL name stands for any. */
uint32_t count_facts(const listener *l, fact_kind kind, const char *owner, const char *other);
bool is_reborn(const listener *l, const char *name);
