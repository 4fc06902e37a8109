/* Contacts and presences. A contact records that one collider overlaps a sensor (a trigger or an
 * interactor's area). A presence records that a whole object or interactable is in the sensor,
 * through one or more contacts. These functions only keep the records, and emit no events. Search
 * threads may read the records; only the world's thread changes them. */
#pragma once

#include "world/world.h"

/* Why a collider or a target does or does not count, as the `why` command reports it. */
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
    X(TL_CAUSE_UNSEEN, "unseen")                                                                   \
    X(TL_CAUSE_DROPPED, "dropped")                                                                 \
    X(TL_CAUSE_ANGLE, "angle")                                                                     \
    X(TL_CAUSE_BLOCKED, "blocked")                                                                 \
    X(TL_CAUSE_OTHER_FOCUS, "other_focus")                                                         \
    X(TL_CAUSE_UNFOCUSED, "unfocused")                                                             \
    X(TL_CAUSE_FOCUSED, "focused")                                                                 \
    X(TL_CAUSE_CLEAR, "clear")

#define TL_CAUSE_ENUMERATOR(id, name) id,
typedef enum tl_cause { TL_CAUSES(TL_CAUSE_ENUMERATOR) TL_CAUSE_COUNT } tl_cause;
#undef TL_CAUSE_ENUMERATOR
extern const char *const tl_cause_names[TL_CAUSE_COUNT];

typedef struct tl_filter_result {
    tl_cause cause;
    const char *detail; /* the failed condition, or the name of the blocker */
} tl_filter_result;

typedef enum tl_contact_state {
    TL_CONTACT_REFUSED, /* by a filter, or cleared by `reset` */
    TL_CONTACT_DWELLING,
    TL_CONTACT_INSIDE,
    TL_CONTACT_LINGERING /* disabled or despawned; its exit waits for `sweep_interval` */
} tl_contact_state;

typedef struct tl_presence {
    tl_sensor *sensor;
    tl_entity *entity;
    tl_list_link in_sensor, in_entity;
    uint64_t since;       /* trigger: entry tick; area: focus_counter on becoming a candidate */
    uint64_t focus_order; /* when it took the focus, by focus_counter */
    uint32_t collider_count;
    tl_reason exit_reason;   /* why its last collider left */
    bool announced;          /* its `enter` event has been sent; see occupants.h */
    bool swapping_colliders; /* another of its colliders enters in this round */
    /* In an area only. A candidate is eligible for focus, and is new until the next choice. */
    bool candidate, new_candidate, focused;
    bool pinned;          /* focused by a command, which overrules `prefer: nearest` */
    bool dropped, forced; /* excluded by `drop` or `restart`; focused with `force` */
    uint8_t cause;        /* the tl_cause of its last verdict */
    double expires_at;    /* that verdict holds until tl_focus_cache.travelled passes this */
} tl_presence;

typedef struct tl_contact {
    tl_sensor *sensor;
    tl_entity *collider;
    tl_list_link in_sensor, in_collider;
    uint32_t sensor_slot, collider_slot; /* so both entities can be prefetched */
    tl_presence *presence;               /* set while inside or lingering */
    uint64_t since;                      /* when it began to dwell, entered or was refused */
    uint64_t payer;                      /* while dwelling: who pays for the entry, or 0 */
    double refused_at; /* the tick of its last refusal, plus the fraction of that tick */
    tl_contact_state state;
    tl_reason exit_reason;    /* set while lingering */
    tl_filter_result refusal; /* set while refused; its detail is an atom */
} tl_contact;

/* A reaction may destroy any contact, so a loop that emits events lists these pairs and looks each
 * one up again. tl_contact and tl_presence both begin with such a pair, their hash key. */
typedef struct tl_sensor_pair {
    tl_sensor *sensor;
    tl_entity *entity;
} tl_sensor_pair;

typedef TL_ARRAY(tl_sensor_pair) tl_sensor_pairs;

/* contact.c. Admitting a contact also creates the presence of `entity`, if needed. */
tl_contact *tl_contact_find(const tl_world *world, const tl_sensor *sensor,
                            const tl_entity *collider);
/* Prefetches the memory that creating or destroying this contact will touch. */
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
tl_presence *tl_ensure_presence(tl_world *world, tl_sensor *sensor, tl_entity *entity);
void tl_presence_destroy(tl_world *world, tl_presence *presence);
void tl_sensor_clear(tl_world *world, tl_sensor *sensor);

/* These lists are in the scratch arena, sorted by the age of the sensor and then of the entity. */
tl_sensor_pairs tl_contacts_in(tl_world *world, tl_sensor *sensor);
tl_sensor_pairs tl_presences_in(tl_world *world, tl_sensor *sensor);
tl_sensor_pairs tl_contacts_of(tl_world *world, tl_entities colliders);
tl_sensor_pairs tl_presences_of(tl_world *world, tl_entities entities);

/* Removes pairs from the front of the list until one still has a contact. NULL ends the list. */
tl_contact *tl_next_contact(const tl_world *world, tl_sensor_pairs *pairs);

/* visibility.c. A sensor ignores a collider because of settings that only `configure` changes, such
 * as layers. Such a pair gets no contact at all. */
tl_cause tl_ignore_cause(const tl_world *world, const tl_sensor *sensor, const tl_entity *collider);
bool tl_sensor_is_active(const tl_world *world, const tl_sensor *sensor);
bool tl_collider_is_active(const tl_world *world, const tl_sensor *sensor,
                           const tl_entity *collider);
