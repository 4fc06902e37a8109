/* The events of a tick, and the memory that they point into. A world has two buffers: its thread
 * fills one while the host reads the other. Whatever an event points at must stay valid until its
 * buffer is cleared, so despawned entities and released specs are freed only then. */
#pragma once

#include "host/host_api.h"
#include "host/kick_api.h"
#include "world/component.h"

typedef struct tl_routed_event {
    tl_event event;
    tl_route route;
} tl_routed_event;

typedef struct tl_event_buffer {
    tl_arena *arena;
    TL_ARRAY(tl_routed_event) entries;
    uint32_t first_tick_end_reply; /* an index of `entries`, once the tick has ended */
    TL_ARRAY(tl_kick) kicks;       /* the clients that the tick disconnects at its end */
    tl_entities dead_entities;
    TL_ARRAY(tl_component_spec *) dead_specs;
    TL_ARRAY(tl_arena *) dead_levels; /* levels that a reload has replaced */
    uint32_t underused_ticks;
} tl_event_buffer;

/* The entities that an event concerns, as in tl_route. Every field is optional. */
typedef struct tl_event_scope {
    const tl_entity *subject, *actor;
    const tl_entity *source;
    tl_audience audience;
    uint64_t sender;
    bool uses_up, clears;
    bool numbers_reply; /* a `denied` that backends get too */
} tl_event_scope;

typedef struct tl_reply_target {
    uint64_t sender;
    const tl_value *ref; /* the command's `ref`, which the reply echoes; or NULL */
} tl_reply_target;

/* Sets the event's tick and seq, and appends it. Its texts are not copied, so they must be entity
 * names, come from a spec, or come from tl_event_copy_text. */
void tl_emit_event(tl_world *world, tl_event *event, tl_event_scope scope);
/* Emits an event whose only subject is `entity`, and sets event->entity unless that is NULL. */
void tl_emit_entity_event(tl_world *world, const tl_entity *entity, tl_event *event);
/* Appends an event as it is, with the tick and seq that it has. */
void tl_append_event(tl_world *world, const tl_event *event, const tl_event_scope *scope);

void tl_reply_ok(tl_world *world, tl_reply_target reply,
                 const tl_value *details); /* if it has a ref */
void tl_reply_error(tl_world *world, tl_reply_target reply, tl_status status, const char *message);

/* These make copies that last as long as this tick's events. Both return NULL for NULL. */
const char *tl_event_copy_text(tl_world *world, const char *text);
const tl_value *tl_event_copy_value(tl_world *world, const tl_value *value);
const tl_value *tl_event_detail(tl_world *world, const char *key, tl_value value); /* as a map */

/* Writes a line to the host's log, if the component has `debug`. */
void tl_debug_log(tl_world *world, const tl_component_state *state, const char *what,
                  const tl_entity *other, const char *why);

/* Hands this tick's events to the host, and frees the memory of the previous tick's. */
void tl_publish_events(tl_world *world);
