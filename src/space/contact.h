/* What a trigger or an area overlaps, and why it does or does not count. */
#pragma once

#include "world/world.h"

/* The answers of `why`. They are what the deciding code itself returns. */
#define TL_CAUSES(X)                                                                               \
    X(TL_CAUSE_NONE, "none")                                                                       \
    X(TL_CAUSE_NO_SHAPE, "no_shape")                                                               \
    X(TL_CAUSE_DISABLED, "disabled")                                                               \
    X(TL_CAUSE_NOWHERE, "nowhere")                                                                 \
    X(TL_CAUSE_DISTANCE, "distance")                                                               \
    X(TL_CAUSE_OWN_OBJECT, "own_object")                                                           \
    X(TL_CAUSE_OWNER, "owner")                                                                     \
    X(TL_CAUSE_STATIC, "static")                                                                   \
    X(TL_CAUSE_TRIGGER, "trigger")                                                                 \
    X(TL_CAUSE_LAYER, "layer")                                                                     \
    X(TL_CAUSE_TAGS, "tags")                                                                       \
    X(TL_CAUSE_CONDITION, "condition")                                                             \
    X(TL_CAUSE_RESET, "reset")                                                                     \
    X(TL_CAUSE_DWELL, "dwell")                                                                     \
    X(TL_CAUSE_PENDING, "pending")                                                                 \
    X(TL_CAUSE_INSIDE, "inside")                                                                   \
    X(TL_CAUSE_NOT_INTERACTABLE, "not_interactable")                                               \
    X(TL_CAUSE_USED, "used")                                                                       \
    X(TL_CAUSE_DROPPED, "dropped")                                                                 \
    X(TL_CAUSE_ANGLE, "angle")                                                                     \
    X(TL_CAUSE_BLOCKED, "blocked")                                                                 \
    X(TL_CAUSE_OTHER_FOCUS, "other_focus")                                                         \
    X(TL_CAUSE_UNFOCUSED, "unfocused")                                                             \
    X(TL_CAUSE_FOCUSED, "focused")

#define TL_CAUSE_ENUMERATOR(id, name) id,
typedef enum tl_cause { TL_CAUSES(TL_CAUSE_ENUMERATOR) } tl_cause;
#undef TL_CAUSE_ENUMERATOR

typedef struct tl_filter_result {
    tl_cause cause;
    const char *detail; /* the condition that failed, or the name of what blocks */
} tl_filter_result;

typedef enum tl_contact_state {
    TL_CONTACT_REFUSED, /* by a filter, or forgotten by `reset` */
    TL_CONTACT_DWELLING,
    TL_CONTACT_INSIDE,
    TL_CONTACT_LINGERING /* disabled or despawned, and waiting for the trigger's sweep */
} tl_contact_state;

/* An object in a trigger, or an interactable in an area. */
typedef struct tl_presence {
    tl_sensor *sensor;
    tl_entity *entity;
    tl_list_link in_sensor, in_entity;
    uint64_t since;       /* trigger: the tick of entry; area: the order of becoming a candidate */
    uint64_t focus_order; /* the order of taking the focus */
    uint32_t collider_count;
    tl_reason exit_reason; /* why its last collider left */
    bool announced;
    bool swapping_colliders; /* another of its colliders enters in this round */
    bool candidate, new_candidate, focused, dropped, forced;
} tl_presence;

/* A collider that overlaps a sensor. */
typedef struct tl_contact {
    tl_sensor *sensor;
    tl_entity *collider;
    uint32_t sensor_slot, collider_slot; /* so that both can be fetched before either is read */
    tl_list_link in_sensor, in_collider;
    tl_presence *presence; /* while inside or lingering */
    uint64_t since;        /* the tick in which it got its standing */
    uint64_t payer;        /* of one that dwells: whose input began that, or 0 */
    tl_contact_state state;
    tl_reason exit_reason;    /* of one that lingers */
    tl_filter_result refusal; /* of one that is refused; its detail is an atom */
} tl_contact;

/* A reaction may end any contact, so those still to be dealt with are remembered as pairs. */
typedef struct tl_sensor_pair {
    tl_sensor *sensor;
    tl_entity *entity;
} tl_sensor_pair;

typedef TL_ARRAY(tl_sensor_pair) tl_sensor_pairs;

/* contact.c: bookkeeping only. None of these sends an event. */
tl_contact *tl_contact_find(const tl_world *world, const tl_sensor *sensor,
                            const tl_entity *collider);
/* Asks for the memory that making or ending this contact will touch. */
void tl_contact_prefetch(const tl_world *world, const tl_sensor *sensor, const tl_entity *collider);
tl_contact *tl_contact_create(tl_world *world, tl_sensor *sensor, tl_entity *collider);
void tl_contact_destroy(tl_world *world, tl_contact *contact);
void tl_contact_set_state(tl_world *world, tl_contact *contact, tl_contact_state state);
void tl_contact_refuse(tl_world *world, tl_contact *contact, tl_filter_result filter_result);
void tl_contact_admit(tl_world *world, tl_contact *contact, tl_entity *entity);
double tl_exit_margin(const tl_sensor *sensor, const tl_contact *contact); /* contact may be NULL */

tl_presence *tl_presence_find(const tl_world *world, const tl_sensor *sensor,
                              const tl_entity *entity);
tl_presence *tl_presence_find_same_name(const tl_world *world, const tl_sensor *sensor,
                                        const tl_entity *entity);
tl_presence *tl_ensure_presence(tl_world *world, tl_sensor *sensor,
                                tl_entity *entity); /* made if need be */
void tl_presence_destroy(tl_world *world, tl_presence *presence);
void tl_sensor_clear(tl_world *world, tl_sensor *sensor);

/* In the scratch arena, by sensor and then entity in order of creation. */
tl_sensor_pairs tl_contacts_in(tl_world *world, tl_sensor *sensor);
tl_sensor_pairs tl_presences_in(tl_world *world, tl_sensor *sensor);
tl_sensor_pairs tl_contacts_of(tl_world *world, tl_entities colliders);
tl_sensor_pairs tl_presences_of(tl_world *world, tl_entities entities);

/* filter.c. Blindness comes of keys that only `configure` changes, so such pairs get no contact. */
const char *tl_cause_name(tl_cause cause);
tl_cause tl_ignore_cause(const tl_world *world, const tl_sensor *sensor, const tl_entity *collider);
bool tl_sensor_is_active(const tl_world *world, const tl_sensor *sensor);
bool tl_collider_is_active(const tl_world *world, const tl_sensor *sensor,
                           const tl_entity *collider);
