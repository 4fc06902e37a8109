/* The event struct, which both the simulation and the client SDK return. An event belongs to the
 * world or client that returned it. */
#ifndef TRIPLINE_EVENT_H
#define TRIPLINE_EVENT_H

#include <tripline/value.h>

#ifdef __cplusplus
extern "C" {
#endif

/* New kinds and reasons go at the end. One that this library does not know becomes TL_EVENT_UNKNOWN
 * or TL_REASON_NONE. */
typedef enum tl_event_kind {
    TL_EVENT_UNKNOWN,
    TL_EVENT_ENTER,
    TL_EVENT_STAY,
    TL_EVENT_EXIT,
    TL_EVENT_COLLIDER_ENTER,
    TL_EVENT_COLLIDER_STAY,
    TL_EVENT_COLLIDER_EXIT,
    TL_EVENT_EMPTY,
    TL_EVENT_ACTIVATE,
    TL_EVENT_DEACTIVATE,
    TL_EVENT_FOCUS,
    TL_EVENT_UNFOCUS,
    TL_EVENT_HOLD,
    TL_EVENT_HOLD_END,
    TL_EVENT_INTERACT,
    TL_EVENT_DENIED,
    TL_EVENT_SPAWNED,
    TL_EVENT_CONFIGURED,
    TL_EVENT_DESPAWNED,
    TL_EVENT_ENABLED,
    TL_EVENT_DISABLED,
    TL_EVENT_RESTARTED,
    TL_EVENT_TAGGED,
    TL_EVENT_UNTAGGED,
    TL_EVENT_TELEPORTED,
    TL_EVENT_CHANGED,
    TL_EVENT_GATE,
    TL_EVENT_RUN,
    TL_EVENT_EMIT,
    TL_EVENT_OK,
    TL_EVENT_RESULT,
    TL_EVENT_ERROR,
    TL_EVENT_WELCOME,
    TL_EVENT_SNAPSHOT,
    TL_EVENT_PONG,
    TL_EVENT_MOVED,
    TL_EVENT_REDIRECT,
    TL_EVENT_LEFT,
    TL_EVENT_EVICTED,
    TL_EVENT_APPEARED,
    TL_EVENT_DISAPPEARED,
    TL_EVENT_USED,
    TL_EVENT_ATTACHED,
    TL_EVENT_DETACHED,
    TL_EVENT_ARRIVED,
    TL_EVENT_ACT,
    TL_EVENT_HIT,
    TL_EVENT_DENIALS_OMITTED,
    TL_EVENT_KICKED,
    TL_EVENT_UNBANNED
} tl_event_kind;

typedef enum tl_reason {
    TL_REASON_NONE,
    TL_REASON_LEFT,
    TL_REASON_TELEPORTED,
    TL_REASON_DISABLED,
    TL_REASON_DESPAWNED,
    TL_REASON_DISCONNECTED,
    TL_REASON_FILTERED,
    TL_REASON_TRIGGER_DISABLED,
    TL_REASON_TRIGGER_DESPAWNED,
    TL_REASON_RESTART,
    TL_REASON_REPLACED,
    TL_REASON_USED,
    TL_REASON_MANUAL,
    TL_REASON_NO_FOCUS,
    TL_REASON_OUT_OF_RANGE,
    TL_REASON_BLOCKED,
    TL_REASON_WRONG_INTERACTOR,
    TL_REASON_BUSY,
    TL_REASON_COOLDOWN,
    TL_REASON_CONDITION,
    TL_REASON_CANCELLED,
    TL_REASON_TELEPORT,
    TL_REASON_TOO_FAST,
    TL_REASON_UNSEEN
} tl_reason;

/* Fields have the same names as on the wire, and those that a kind does not have are zero. The
 * library only returns pointers to single events, so later versions can add fields at the end. */
typedef struct tl_event {
    tl_event_kind kind;
    tl_reason reason;
    uint64_t tick;
    uint64_t seq; /* 0 on replies, and on events that are made for one client; but see `denied` */

    const char *entity, *object, *collider, *trigger, *controller, *interactor;
    const char *target;               /* also the wire's `carrier` */
    int32_t id, interactor_id, index; /* `index` is also the wire's `point` */
    uint32_t epoch;

    double at; /* the instant within the tick, 0 to 1 */
    tl_vec3 pos;
    union {
        tl_vec3 velocity, dir;
    };
    double yaw;     /* degrees */
    double seconds; /* `seconds` of a hold; `hold` of a focus; `rewind` of an act or a hit */

    const char *prompt, *component;
    /* `name` of an emit, an act or a hit; also the wire's `var`, `tag`, `gate`, `root` and `action`
     */
    const char *name;
    const char *graph;
    bool triggered;

    tl_status code;
    const char *message;

    const tl_value *value; /* `value` of a change; `data` of an emit */
    const tl_value *ref;
    /* A map of the wire fields that this struct lacks, as in spawned, result and snapshot. */
    const tl_value *details;

    double unix_time; /* 0 without a `seq`, for players, and in a world that was given no time */
} tl_event;

TL_API const char *tl_event_kind_name(tl_event_kind kind);
TL_API const char *tl_reason_name(tl_reason reason);

/* Returns the event's wire form, which borrows from the event and from the arena. */
TL_API tl_value tl_event_to_value(tl_arena *arena, const tl_event *event);

#ifdef __cplusplus
}
#endif

#endif
