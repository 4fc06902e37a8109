/* The events of a tick, and the memory that they point into. */
#pragma once

#include "host/host_api.h"
#include "world/component.h"

typedef struct tl_entry {
    tl_event event;
    tl_route route;
} tl_entry;

/* A world has two: one is filled while the host reads the other. */
typedef struct tl_ledger {
    tl_arena *arena;
    TL_ARRAY(tl_entry) entries;
    tl_entities dead_entities;
    TL_ARRAY(tl_spec *) dead_specs;
    TL_ARRAY(tl_arena *) dead_levels; /* that a reload has replaced */
    uint32_t calm_ticks;
} tl_ledger;

/* Whom an event concerns. Anything may be left out. */
typedef struct tl_about {
    const tl_entity *subject, *actor;
    const tl_spec *spec; /* of the component whose `audience` and `debug` apply */
    uint64_t sender;
    bool uses_up;
} tl_about;

/* Where a command's answer goes. */
typedef struct tl_reply {
    uint64_t sender;
    const tl_value *ref;
} tl_reply;

static inline bool tl_is_reply(tl_event_kind kind)
{
    return kind == TL_EVENT_OK || kind == TL_EVENT_RESULT || kind == TL_EVENT_ERROR ||
           kind == TL_EVENT_DENIED;
}

/* Stamps the event and lists it. Its texts must last: names and specs do, and tl_keep's. */
void tl_announce(tl_world *world, tl_event *event, tl_about about);
void tl_announce_entity(tl_world *world, tl_event_kind kind, const tl_entity *entity);
tl_route tl_route_for(const tl_world *world, tl_about about);

void tl_reply_ok(tl_world *world, tl_reply reply, const tl_value *details); /* if it has a ref */
void tl_reply_error(tl_world *world, tl_reply reply, tl_status status, const char *message);

/* Copies that last as long as this tick's events. Both take NULL. */
const char *tl_keep(tl_world *world, const char *text);
const tl_value *tl_keep_value(tl_world *world, const tl_value *value);

/* A line for the host's log, if the component has `debug`. */
void tl_debug(tl_world *world, const tl_component_state *state, const char *what,
              const tl_entity *whom, const char *why);

/* Hands this tick's events to the host, and frees what only the last tick's still named. */
void tl_ledger_close(tl_world *world);
