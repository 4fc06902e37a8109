/* What a server needs of a world beyond the public header, to tell each client its share. */
#pragma once

#include "schema/commands.h"
#include <tripline/state.h>

const tl_settings *tl_world_settings(const tl_world *world);
const tl_value *tl_world_prefab(const tl_world *world, const char *name); /* or NULL */
uint64_t tl_world_seq(const tl_world *world); /* of the newest event, the coming tick's included */
uint64_t tl_world_published_seq(const tl_world *world); /* the same without the coming tick's */

/* Whom an event concerns. Ids may be zero, or those of entities that have just gone. */
typedef struct tl_route {
    uint64_t sender;      /* of the command that a reply answers; 0 if a reaction caused it */
    tl_entity_id subject; /* the trigger, interactable, controller or entity that it is about */
    tl_entity_id owner;   /* the subject's object */
    tl_entity_id actor;   /* the object that crossed or pressed; without one, `owner` */
    tl_vec3 where;        /* the subject's position */
    tl_audience audience; /* the component's, else the room's; never TL_AUDIENCE_DEFAULT */
    bool placed;          /* false without a subject, or with one that is nowhere */
    bool uses_up;         /* an `interact` after which its target is used for everyone */
} tl_route;

const tl_route *tl_world_route(const tl_world *world, size_t index); /* as tl_world_event */

/* The room as it is now, after event tl_world_seq, as the `details` of a snapshot. Each fact is
 * first put to `filter` (NULL: all) as the event that would announce it, with its kind, `name`
 * and route filled in, so one rule serves events and snapshots. The result borrows from the arena,
 * and from the world until its next command or step. `used` includes what the object named `viewer`
 * (or NULL) has used for itself alone. */
typedef bool tl_snapshot_filter(void *context, const tl_event *event, const tl_route *route);
tl_value tl_world_snapshot(tl_world *world, tl_arena *arena, const char *viewer,
                           tl_snapshot_filter *filter, void *context);

/* False if this `viewer` is sure to add nothing to a snapshot. */
bool tl_world_may_have_used_by(const tl_world *world, const char *viewer);

/* The two halves of tl_world_submit, for a host that needs a command's fields in between. The check
 * changes nothing and sends no reply. `out` borrows from the value and the arena, and after a
 * failure only its `ref` is valid. */
tl_status tl_world_check_command(tl_world *world, const tl_value *value, const tl_sender *sender,
                                 tl_arena *arena, tl_command *out, tl_error *err);
void tl_world_submit_checked(tl_world *world, const tl_command *command, const tl_sender *sender);

/* Answers a sender with an `error`, in its place among the coming tick's replies. */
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
    uint64_t payer;
    uint64_t tick;   /* of the input; an earlier one for the cost of a delayed reaction */
    uint64_t work;   /* events, reactions, Lua and searching */
    uint64_t travel; /* the most of that which long moves took themselves, without reactions */
} tl_cost;

/* Says that the player of this entity has given such an input in the coming tick. What follows from
 * it in that tick is counted for `payer`, which is not 0. What is done to the entity is not. */
void tl_world_meter(tl_world *world, tl_entity_id entity, uint64_t payer, tl_input_kind input);

/* After each step. The list is borrowed until the next tl_world_meter or step. */
const tl_cost *tl_world_take_costs(tl_world *world, size_t *count);

uint64_t tl_world_work(const tl_world *world); /* so far, for measuring what is done at once */
uint32_t tl_world_entity_count(const tl_world *world);

/* True while a step would do nothing but count. tl_world_skip counts such steps at no cost. */
bool tl_world_is_idle(const tl_world *world);
void tl_world_skip(tl_world *world, uint64_t ticks);

/* Changes all limits but `memory_mib`, to ones that are settled. What is past one already stays. */
void tl_world_set_limits(tl_world *world, const tl_limits *limits);

/* Stops it using the CPU's vector instructions. That changes no event, which a test checks. */
void tl_world_use_portable_code(tl_world *world);

/* The entity name for an account: its own unless that is taken, or the one that it had before. */
const char *tl_world_player_name(tl_world *world, const char *account, const char *prefab,
                                 tl_arena *arena);

bool tl_world_knows_account(const tl_world *world, const char *account); /* present or absent */

/* Where the account would start. False if the room does not remember that. */
bool tl_world_remembered_pose(const tl_world *world, const char *account, tl_vec3 *pos,
                              double *yaw);

/* Spawns a player as the room remembers it. `fields` is a map of tl_join_keys. A sender has at most
 * one player. A refusal makes no event. */
tl_status tl_world_join(tl_world *world, const tl_value *fields, uint64_t sender, tl_error *err);

/* The sender's player leaves, and its transient entities are despawned, as `disconnected`. */
tl_status tl_world_disconnect(tl_world *world, uint64_t sender);

/* tl_world_restart for a world that has replayed a journal to other events than were announced, as
 * a build with a corrected simulation may. It is first made to agree, silently, with `events`: the
 * list of all that were announced since `checkpoint` was saved, as tl_event_to_value gives them.
 * `checkpoint` is a second world, freshly loaded from that save. No reload may lie in between. */
tl_status tl_world_restart_as_announced(tl_world *world, const tl_world *checkpoint,
                                        const tl_value *events, tl_error *err);

typedef struct tl_entity_location {
    const char *name;
    tl_entity_id object;
    bool placed; /* false: it is nowhere */
    tl_vec3 pos;
    double yaw;
    uint32_t epoch;
    uint64_t moved_tick; /* the last in which it moved, was carried or turned */
} tl_entity_location;

/* False if the entity has gone. */
bool tl_world_locate(const tl_world *world, tl_entity_id entity, tl_entity_location *out);

/* False for an entity that has gone. */
bool tl_world_lacks_tag(const tl_world *world, tl_entity_id entity, const char *tag);

/* Asks for the memory that a move of this entity will touch. It changes nothing. */
void tl_world_prefetch_move(const tl_world *world, tl_entity_id entity);

/* The least epoch that a player's move must carry. 0 if the entity has gone. */
uint32_t tl_world_epoch(const tl_world *world, tl_entity_id entity);

typedef struct tl_speed_limit {
    double max_speed;
    tl_vec3 from;  /* where the moves that it has been given end, as a `move` would say it */
    tl_vec3 scale; /* from such positions to metres */
} tl_speed_limit;

/* False if its next move cannot be too fast: it has no `max_speed`, is nowhere, or cannot move. */
bool tl_world_speed_limit(const tl_world *world, tl_entity_id entity, tl_speed_limit *out);

typedef void tl_entity_visitor(void *context, tl_entity_id entity);
void tl_world_each_inside(const tl_world *world, tl_entity_id trigger, tl_entity_visitor *visit,
                          void *context);
bool tl_world_is_inside(const tl_world *world, tl_entity_id trigger, tl_entity_id object);

/* The objects that moved, were carried or turned after `tick`. Costs a pass over the room. */
void tl_world_each_moved(const tl_world *world, uint64_t tick, tl_entity_visitor *visit,
                         void *context);
