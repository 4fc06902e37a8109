/* The whole state of one room's simulation. This folder holds the data and the basic operations on
 * it; the folders above it hold the behaviour.
 *
 * A world belongs to one thread at a time. The only exception is tl_parallel_for, during which the
 * host's threads share it as that task describes. */
#pragma once

#include "base/limits.h"
#include "support/budget.h"
#include "world/audience.h"
#include "world/bans.h"
#include "world/change_log.h"
#include "world/event_buffer.h"
#include "world/idempotency.h"
#include "world/mover.h"
#include "world/path.h"
#include "world/players.h"
#include "world/pose_history.h"

/* Commands arrive between ticks. A tick applies its crossings, then runs timers, graphs etc. */
typedef enum tl_tick_phase { TL_PHASE_COMMANDS, TL_PHASE_CROSSINGS, TL_PHASE_END } tl_tick_phase;

/* How far input for the coming tick has got: none, a reload or restart, or commands. Linear moves
 * do not advance the stage; they set tl_tick_paths.any_linear_move. */
typedef enum tl_input_stage {
    TL_STAGE_NO_INPUT,
    TL_STAGE_STATE_EDITED,
    TL_STAGE_COMMANDS_BEGUN
} tl_input_stage;

/* The calls that go up to higher folders, filled in by api/world.c. Reactions run commands, and
 * commands and timers affect absent players. No move goes through this table. */
struct tl_resolved_command;
typedef struct tl_world_callbacks {
    tl_status (*execute)(tl_world *world, const tl_value *command,
                         const tl_reaction_context *context, bool evaluate, tl_error *err);
    tl_status (*forget)(tl_world *world, struct tl_resolved_command *resolved, tl_error *err);
    tl_status (*kick)(tl_world *world, struct tl_resolved_command *resolved, tl_error *err);
    const tl_kick *(*pending_kick_of)(const tl_world *world, const char *name);
    tl_timer (*bind_to_account)(tl_world *world, tl_timer timer);
    bool (*defer_if_absent)(tl_world *world, tl_timer timer);
    bool (*discard_absent_player)(tl_world *world, const char *name);
    void (*entity_copied)(tl_world *world, tl_entity *entity);
    void (*entity_spawned)(tl_world *world, tl_entity *entity);
    void (*player_leave)(tl_world *world, tl_player *player, tl_reason reason);
    void (*player_despawned)(tl_world *world, tl_player *player);
} tl_world_callbacks;

struct tl_world {
    tl_heap heap;
    tl_allocator heap_allocator; /* `heap`, for code that takes a tl_allocator */
    tl_arena *level_arena;       /* holds the settings, prefabs and graphs */
    tl_arena *scratch;           /* a stack: each user rewinds it when done */
    tl_atoms atoms;
    void (*log)(void *context, const char *line);
    void *log_context;
    const tl_world_callbacks *callbacks;
    bool host_checks_speed;
    bool avoids_caches; /* see tl_world_avoid_caches */

    tl_world_template *world_template; /* or NULL; retained, because the world points into it */
    tl_settings settings;
    tl_value prefabs;
    uint64_t fingerprint; /* a hash of the level, to match saved states */

    uint64_t tick;        /* the tick that is running or receiving commands */
    uint64_t seq, random; /* the last event's seq; the random generator's state */
    double unix_time;     /* in seconds, as the host last gave it; 0 if it never has */
    tl_tick_phase phase;
    tl_input_stage input_stage;
    tl_moment now;
    uint32_t instant; /* `now`, rounded as events report it */
    tl_vars vars;
    uint8_t *hidden[TL_HIDDEN_KINDS]; /* see tl_hidden_kind */

    tl_entity_store entities;
    tl_players players;
    tl_participants participants;
    tl_absences absences;
    tl_ban_list bans;
    tl_ban_list recent_kicks; /* these accounts may join afresh, but may not reconnect */
    tl_list_head spawn_points;
    tl_component_store components;
    tl_tick_paths paths;
    tl_movers movers;
    tl_pose_histories pose_histories;
    tl_space space;
    tl_rules_state rules;
    struct tl_deferred_commands *deferred;
    tl_idempotency_store idempotency;
    tl_costs costs;

    tl_event_buffer event_buffers[2], *events, *published; /* the host reads `published` */
    tl_change_log change_log;
    struct tl_interest *interest; /* NULL until the room has a viewer; never saved */

    tl_limits limits;
    tl_memory_budget budget; /* sits between the heap and the host's allocator */
};

/* Every public call that may allocate runs through this. If an allocation fails, control jumps back
 * here and the world has failed. The scratch arena is rewound on return. */
typedef tl_status tl_guarded_function(tl_world *world, void *job, tl_error *err);
tl_status tl_guarded_call(tl_world *world, tl_guarded_function *work, void *job, tl_error *err);

/* The entity may be shared with other worlds, and is then read-only; see sharing.h. */
static inline tl_entity *tl_entity_at(const tl_world *world, uint32_t slot)
{
    const tl_entity_store *store = &world->entities;
    if (slot < store->template_slots)
        return store->directory[slot / TL_PAGE_ENTITIES][slot % TL_PAGE_ENTITIES];
    slot -= store->template_slots;
    return &store->pages.items[slot / TL_PAGE_ENTITIES][slot % TL_PAGE_ENTITIES];
}

static inline bool tl_is_shared(const tl_world *world, uint32_t slot)
{
    const tl_entity_store *store = &world->entities;
    return slot < store->template_slots &&
           tl_entity_at(world, slot) ==
               &store->shared->pages.items[slot / TL_PAGE_ENTITIES][slot % TL_PAGE_ENTITIES];
}

TL_PREFETCHER tl_entity *tl_entity_prefetch(const tl_world *world, uint32_t slot, size_t bytes)
{
    tl_entity *entity = tl_entity_at(world, slot);
    for (size_t line = 0; line < bytes; line += TL_CACHE_LINE)
        __builtin_prefetch((char *)entity + line);
    __builtin_prefetch(&world->entities.motions.items[slot]);
    return entity;
}

/* The pointer is valid until the next entity is created. */
static inline tl_entity_motion *tl_motion_of(const tl_world *world, const tl_entity *entity)
{
    return &world->entities.motions.items[entity->slot];
}

/* Returns NULL if the entity has no `motion`. The pointer is valid until an entity's keys change.
 */
static inline tl_mover *tl_mover_of(const tl_world *world, const tl_entity *entity)
{
    uint32_t number = tl_extras_of(entity)->mover_number;
    return number ? &world->movers.list.items[number - 1] : NULL;
}

static inline void tl_mark_moved(tl_world *world, uint32_t slot)
{
    tl_entity_motion *motion = &world->entities.motions.items[slot];
    tl_slots *moved = &world->change_log.moved;
    if (world->change_log.is_on && motion->moved_tick != world->tick)
        moved->items[moved->count++] = slot;
    motion->moved_tick = world->tick;
}

static inline bool tl_is_moving_linearly(const tl_world *world, const tl_entity_motion *motion)
{
    return motion->moved_linearly && motion->moved_tick == world->tick;
}

static inline bool tl_is_from_world_file(const tl_world *world, const tl_entity *entity)
{
    return entity->serial <= world->entities.last_file_serial;
}

/* Whether the world file shows the entity to all, so that a client may draw it without being told.
 */
static inline bool tl_is_public_in_file(const tl_world *world, const tl_entity *entity)
{
    return tl_is_from_world_file(world, entity) &&
           world->entities.public_in_file[entity->serial - 1];
}

/* True while a tick runs and inside any reaction. A change made then is left to the next tick's
 * search for crossings. */
static inline bool tl_is_too_late_for_search(const tl_world *world)
{
    return world->rules.reaction_depth > 0 || world->phase != TL_PHASE_COMMANDS;
}

/* A moment on both clocks. */
typedef struct tl_time {
    uint64_t tick;
    double unix_time;
} tl_time;

static inline tl_time tl_time_now(const tl_world *world)
{
    return (tl_time){world->tick, world->unix_time};
}

/* Every real time and deadline goes through this, so that equal ones compare equal. */
static inline double tl_round_to_millisecond(double seconds)
{
    return round(seconds * 1000) / 1000;
}

static inline double tl_seconds_until_tick(const tl_world *world, uint64_t tick)
{
    return tick > world->tick ? (double)(tick - world->tick) / world->settings.tick_rate : 0;
}

/* Rounds up, with a tolerance: 0.1 s at 30 Hz is 3 ticks, although the product is just above 3. */
static inline uint64_t tl_seconds_to_ticks(const tl_world *world, double seconds)
{
    double ticks = seconds * world->settings.tick_rate;
    return (uint64_t)ceil(ticks - ticks * 1e-12);
}
