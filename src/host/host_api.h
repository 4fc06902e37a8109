/* The calls that a server needs beyond the public <tripline/tripline.h>. Only the thread that owns
 * the world may make them. This header only declares them, so any folder may include it. */
#pragma once

#include "host/speed_limiter.h"
#include "schema/commands.h"
#include "schema/events.h"
#include <tripline/state.h>

const tl_settings *tl_world_settings(const tl_world *world);
const tl_value *tl_world_prefab(const tl_world *world, const char *name); /* or NULL */
uint64_t tl_world_seq(const tl_world *world); /* the newest event's, even if unpublished */
uint64_t tl_world_published_seq(const tl_world *world); /* the newest published event's */

/* The entities that an event concerns, from which its recipients are chosen. An id may be zero, or
 * belong to an entity that has been despawned. */
typedef struct tl_route {
    uint64_t sender;      /* the sender that a reply is for; 0 if a reaction caused it */
    tl_entity_id subject; /* the trigger, interactable, controller or entity that it is about */
    tl_entity_id actor;   /* the object, collider or interactor that crossed or pressed */
    tl_entity_id
        source;    /* the trigger behind a controller's event, or the solid behind a put-back */
    tl_vec3 where; /* where the actor's object was, or else the subject's; only with viewers */
    tl_audience audience; /* the component's or the command's own, or 0 */
    bool placed;          /* `where` is a position */
    bool uses_up;         /* an `interact` after which its target is used for everyone */
    bool clears;          /* an `empty` or `disabled` that stands in for the trigger's exits */
} tl_route;

const tl_route *tl_world_route(const tl_world *world, size_t index); /* by event index */

/* The two halves of tl_world_submit, for a host that needs a command's fields in between. The check
 * changes nothing and sends no reply. `out` borrows from the value and the arena, and after a
 * failure only its `ref` is valid. */
tl_status tl_world_check_command(tl_world *world, const tl_value *value, const tl_sender *sender,
                                 tl_arena *arena, tl_command *out, tl_error *err);
void tl_world_submit_checked(tl_world *world, const tl_command *command, const tl_sender *sender);

/* Sends a sender an `error` reply, in order among the coming tick's replies. */
void tl_world_refuse(tl_world *world, uint64_t sender, const tl_value *ref, tl_status status,
                     const char *message);

/* Metering, for a host that limits what a player may cause. It changes no event. */
enum { TL_WORK_PER_EVENT = 64 };

typedef enum tl_input_kind {
    TL_INPUT_COMMAND = 1,
    TL_INPUT_MOVE = 2,
    TL_INPUT_JOIN = 4
} tl_input_kind;

typedef struct tl_cost {
    uint64_t payer;  /* as given to tl_world_meter */
    uint64_t tick;   /* the tick of the input, which is earlier for a delayed reaction */
    uint64_t work;   /* the work of events, reactions, Lua and searching */
    uint64_t travel; /* an upper bound on how much of `work` long moves alone caused */
} tl_cost;

/* Records that the entity's player gave this kind of input for the coming tick. The work that the
 * input causes in that tick is charged to `payer` (never 0). Work that others cause is not. */
void tl_world_meter(tl_world *world, tl_entity_id entity, uint64_t payer, tl_input_kind input);

/* Call this after each tick. The list is valid until the next tl_world_meter or tick. */
const tl_cost *tl_world_take_costs(tl_world *world, size_t *count);

uint64_t tl_world_work(const tl_world *world); /* the running total, for measuring a single call */

/* An idle world's ticks change only the tick number. tl_world_skip advances that at no cost. It
 * stays idle until it gets input, or the `unix_time` of its next real timer, which may be infinite.
 */
bool tl_world_is_idle(const tl_world *world);
double tl_world_next_real_timer(const tl_world *world);
void tl_world_skip(tl_world *world, uint64_t ticks);

/* Changes every limit except `memory_mib`. The new limits must have their defaults filled in.
 * Whatever already exceeds one is kept. */
void tl_world_set_limits(tl_world *world, const tl_limits *limits);

/* Stops the world from using AVX instructions. A test checks that this changes no event. */
void tl_world_use_portable_code(tl_world *world);

/* Stops a new world from using rigid groups, safe distances, neighbour lists and focus caches. A
 * test checks that this changes no event. */
void tl_world_avoid_caches(tl_world *world);

/* Returns an account's entity name: its previous one, or else the account's, numbered if taken. */
const char *tl_world_player_name(tl_world *world, const char *account, const char *prefab,
                                 tl_arena *arena);

bool tl_world_knows_account(const tl_world *world, const char *account); /* present or absent */

/* Gives the pose at which the account would rejoin, or returns false if none is remembered. */
bool tl_world_remembered_pose(const tl_world *world, const char *account, tl_vec3 *pos,
                              double *yaw);

/* Whether the account was riding when it left the room. `account` may be NULL. */
bool tl_world_left_riding(tl_world *world, const char *account);

/* The team with which the account would join as this prefab, if its token had none; or NULL. */
const char *tl_world_starting_team(tl_world *world, const char *account, const char *prefab,
                                   tl_arena *arena);

/* The team that a connected client has from its token, unless a command has replaced it; or NULL.
 */
const char *tl_world_granted_team(const tl_world *world, const char *name);

/* Spawns a player as the room remembers it, or notes an observer. `fields` is a map of
 * tl_join_keys. A sender has at most one player. A refusal makes no event. */
tl_status tl_world_join(tl_world *world, const tl_value *fields, uint64_t sender, tl_error *err);

/* Removes the sender's player and its transient entities, with the reason `disconnected`. */
tl_status tl_world_disconnect(tl_world *world, uint64_t sender);

/* Like tl_world_restart, for when replaying a journal gave different events than clients were sent,
 * as it may in a newer build. The world is first changed silently to agree with `events`: all those
 * sent since `checkpoint` was saved, in the form of tl_event_to_value. `checkpoint` is a second
 * world, freshly loaded from that save. There must have been no reload since the save. */
tl_status tl_world_restart_as_announced(tl_world *world, const tl_world *checkpoint,
                                        const tl_value *events, tl_error *err);

typedef struct tl_entity_location {
    const char *name;
    tl_entity_id object;
    bool placed; /* false if it has no position */
    tl_vec3 pos;
    double yaw;
    tl_entity_id base; /* its carrier or else its parent; or zero */
    uint32_t epoch;
    uint64_t moved_tick; /* the last tick in which it moved, was carried or turned */
} tl_entity_location;

/* Returns false if the entity has been despawned. */
bool tl_world_locate(const tl_world *world, tl_entity_id entity, tl_entity_location *out);

/* The details of a `moved`, usually none: `rot` if the entity is tilted, and with `with_local` its
 * pose relative to any carrier or parent. */
tl_value tl_world_move_details(const tl_world *world, tl_entity_id entity, bool with_local,
                               tl_arena *arena);

/* Returns true only if the entity exists and does not have the tag. */
bool tl_world_lacks_tag(const tl_world *world, tl_entity_id entity, const char *tag);

/* Each stage from 0 reads what the one before has fetched. Returns whether another follows. */
bool tl_world_prefetch_move(const tl_world *world, tl_entity_id entity, unsigned stage);

/* Returns the least epoch that a player's move must carry, or 0 for a despawned entity. It counts
 * the teleports and rides after which earlier positions no longer apply. */
uint32_t tl_world_epoch(const tl_world *world, tl_entity_id entity);

/* Returns false if the entity has `max_speed: false`, has no position or cannot move. */
bool tl_world_speed_limit(const tl_world *world, tl_entity_id entity, tl_speed_limit *out);

/* For a replay: repeats the only change that tl_world_choose_start makes. */
void tl_world_use_spawn_point(tl_world *world, const char *name);

bool tl_world_has_solids(const tl_world *world);

/* Gives the end of the entity's moves so far, as the `pos` of a move would give it. Returns false
 * if the entity has been despawned or has no position. */
bool tl_world_last_move(const tl_world *world, tl_entity_id entity, tl_vec3 *out);

/* Returns true if no solid could stop the player between two of its positions, whatever its
 * conditions. Its work is metered as a move's. It changes nothing, so a replay need not repeat it.
 */
bool tl_world_way_is_clear(tl_world *world, tl_entity_id player, tl_vec3 from, tl_vec3 to);

typedef void tl_entity_visitor(void *context, tl_entity_id entity);
