/* Describes the events on the wire, and converts between a tl_event and its value. The tables are
 * constant, so any thread may use them. */
#pragma once

#include "base/base.h"
#include <tripline/event.h>

enum { TL_EVENT_KIND_COUNT = TL_EVENT_UNBANNED + 1, TL_REASON_COUNT = TL_REASON_UNSEEN + 1 };

enum { TL_STATUS_COUNT = TL_ERR_BANNED + 1 };

/* A set of event kinds is a uint64_t with these bits. */
#define TL_EVENT_BIT(kind) (UINT64_C(1) << (kind))

static inline bool tl_is_reply(tl_event_kind kind)
{
    return kind == TL_EVENT_OK || kind == TL_EVENT_RESULT || kind == TL_EVENT_ERROR ||
           kind == TL_EVENT_DENIED;
}

/* A world emits one `denied`, which is both a reply and, if it has a `seq`, an event for backends.
 * This returns the reply, which must not tell a player how the room's rules are written. */
static inline tl_event tl_denial_reply(const tl_event *denial)
{
    tl_event reply = *denial;
    reply.seq = 0;
    reply.unix_time = 0;
    reply.details = NULL;
    return reply;
}

/* Whether it is one of the room's numbered events, which backends and webhooks get. */
static inline bool tl_event_is_stored(tl_event_kind kind)
{
    return kind != TL_EVENT_UNKNOWN && (kind <= TL_EVENT_EMIT || kind == TL_EVENT_LEFT ||
                                        kind == TL_EVENT_EVICTED || kind >= TL_EVENT_ATTACHED);
}

/* An array initializer with the fields that a subscription's `entities` is matched against. */
#define TL_EVENT_ENTITY_NAMES(event)                                                               \
    {                                                                                              \
        (event)->entity, (event)->object, (event)->collider, (event)->trigger,                     \
            (event)->controller, (event)->interactor, (event)->target                              \
    }

tl_event_kind tl_event_kind_of(const char *name); /* or TL_EVENT_UNKNOWN */
tl_reason tl_reason_of(const char *name);         /* or TL_REASON_NONE */
tl_status tl_status_of(const char *name);         /* or TL_ERR_UNKNOWN */

/* How a field is stored in a tl_event. */
typedef enum tl_event_field_type {
    TL_AS_TEXT,
    TL_AS_BOOL,
    TL_AS_INT32,
    TL_AS_UINT32,
    TL_AS_UINT64,
    TL_AS_NUMBER,
    TL_AS_VECTOR,
    TL_AS_REASON,
    TL_AS_STATUS,
    TL_AS_VALUE,
    TL_AS_DETAIL /* a member of `details` */
} tl_event_field_type;

typedef struct tl_event_field {
    const char *name;
    uint8_t name_size;
    bool optional; /* omitted when zero; if not optional, a missing text or value is null */
    uint16_t offset;
    tl_event_field_type type;
    const char *doc;
    /* The type for the SDK generator, where `type` is not specific enough. It names a type or one
     * of tl_snapshot_row_specs, followed by [] for a list, {} for a map, or ? if it may be null. */
    const char *sdk_type;
} tl_event_field;

typedef struct tl_event_spec {
    const char *name, *doc;
    const tl_event_field *const *fields; /* ends with NULL; without `ev`, `tick` and `seq` */
} tl_event_spec;

extern const tl_event_spec tl_event_specs[TL_EVENT_KIND_COUNT];
extern const tl_event_spec tl_snapshot_row_specs[8]; /* the maps that are nested in events */

/* Space for an event's value on the stack. */
typedef struct tl_event_storage {
    tl_member members[48];
    tl_value numbers[6];
} tl_event_storage;

/* Like tl_event_to_value, but without allocating. The result borrows from the event and from
 * `storage`. `arena` is used only if `details` has too many members for `storage`, which never
 * happens with our own events. */
tl_value tl_event_view(const tl_event *event, tl_event_storage *storage, tl_arena *arena);

/* The event borrows from `value` and from the arena. A field that is unknown or has an unexpected
 * type goes into `details`, and so does an unknown `ev`, `reason` or `code`. Fails with
 * TL_ERR_MALFORMED if `value` is not a map with a text `ev`, or with TL_ERR_MEMORY. */
tl_status tl_event_from_value(tl_arena *arena, const tl_value *value, tl_event *out, tl_error *err);
