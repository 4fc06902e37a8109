/* Tells when something that a computation has read may have changed, so that a gate's Lua need not
 * run again until then. Only the world's thread uses it, and nothing of it is saved.
 *
 * Whatever reads the room for Lua notes a topic, and whatever writes notifies that topic. A topic
 * is a hash of names. Two that collide only cause a needless run. Moves notify nothing: a watch
 * keeps the poses that were read, and they are compared. */
#pragma once

#include "world/entity.h"

enum { TL_MAX_READS = 64 }; /* topics, and poses; a computation that reads more is not watched */

/* A topic is an aspect of an entity, or of the room if the entity is NULL. With a `key`, it is
 * only that part of the aspect. */
typedef enum tl_aspect {
    TL_ASPECT_VARS,
    TL_ASPECT_TAGS,
    TL_ASPECT_OCCUPANTS,     /* of a trigger; the key is an object's name */
    TL_ASPECT_OCCUPANT_TAGS, /* likewise; the key is a tag */
    /* Of the room. The key is a name, and the topic is which entity has it, and that entity's
     * `enabled`, components, parent, carrier, driver and own team. */
    TL_ASPECT_ENTITIES
} tl_aspect;

typedef struct tl_noted_pose {
    tl_entity_id entity;
    bool placed;
    tl_pose pose;
} tl_noted_pose;

/* What one computation has read. */
typedef struct tl_reads {
    bool is_untracked; /* it read the time, or too much */
    uint32_t topic_count, pose_count;
    uint64_t topics[TL_MAX_READS];
    tl_noted_pose poses[TL_MAX_READS];
} tl_reads;

typedef enum tl_watch_state { TL_WATCH_OFF, TL_WATCH_ON, TL_WATCH_FIRED } tl_watch_state;

/* A zeroed watch is off. It must be off again before it is freed. */
typedef struct tl_watch {
    void *owner;
    tl_watch_state state;
    struct tl_watched_topic *subscriptions;
    struct tl_watched_pose *poses;
    tl_list_link in_fired;
} tl_watch;

typedef struct tl_watches {
    tl_reads *reads; /* where reads are being noted, or NULL */
    tl_table topics; /* only those that are watched */
    tl_list_head fired;
    tl_pool topic_pool, subscription_pool, pose_pool;
} tl_watches;

/* Between these two, the tl_note functions fill `reads`. At other times they do nothing. */
void tl_reads_begin(tl_world *world, tl_reads *reads);
void tl_reads_end(tl_world *world);
void tl_note_read(const tl_world *world, const tl_entity *entity, tl_aspect aspect,
                  const char *key);
void tl_note_entity_read(const tl_world *world, const char *name);
void tl_note_pose_read(const tl_world *world, const tl_entity *entity, tl_pose pose);
void tl_note_untracked_read(const tl_world *world);

/* These fire the watches of the key and of the whole aspect. */
void tl_notify(tl_world *world, const tl_entity *entity, tl_aspect aspect, const char *key);
void tl_notify_entity(tl_world *world, const char *name);

/* The watch must be off. It stays off if the reads are untracked. */
void tl_watch_start(tl_world *world, tl_watch *watch, const tl_reads *reads);
void tl_watch_stop(tl_world *world, tl_watch *watch);
bool tl_watch_is_unchanged(const tl_world *world,
                           const tl_watch *watch); /* false unless it is on */
tl_watch *tl_take_fired_watch(tl_world *world);    /* turns it off; NULL if there is none */

/* Whether every change fires the watch. If not, poll it with tl_watch_is_unchanged. */
static inline bool tl_watch_will_fire(const tl_watch *watch)
{
    return watch->state == TL_WATCH_ON && !watch->poses;
}
