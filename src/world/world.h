/* A room's whole state. */
#pragma once

#include "base/limits.h"
#include "support/budget.h"
#include "world/ledger.h"
#include "world/path.h"
#include "world/players.h"
#include "world/receipts.h"

typedef enum tl_phase { TL_PHASE_COMMANDS, TL_PHASE_CONTACTS, TL_PHASE_LATE } tl_phase;

/* What the coming tick has been given so far. Plain moves show only in tl_paths. */
typedef enum tl_stage { TL_STAGE_BARE, TL_STAGE_AMENDED, TL_STAGE_COMMANDED } tl_stage;

/* x */
struct tl_order;
typedef struct tl_world_callbacks {
    tl_status (*execute)(tl_world *world, const tl_value *command, const tl_cue *cue, bool evaluate,
                         tl_error *err);
    tl_status (*forget)(tl_world *world, struct tl_order *order, tl_error *err);
    bool (*defer_if_absent)(tl_world *world, tl_timer timer);
    bool (*discard_absent_player)(tl_world *world, const char *name);
    void (*entity_spawned)(tl_world *world, tl_entity *entity);
    void (*player_leave)(tl_world *world, tl_player *player, tl_reason reason);
    void (*player_despawned)(tl_world *world, tl_player *player);
} tl_world_callbacks;

struct tl_world {
    tl_heap heap;
    tl_allocator tracked; /* the heap, for those that take an allocator */
    tl_arena *level;      /* settings, prefabs and graphs */
    tl_arena *scratch;    /* used as a stack: whoever takes from it rewinds it */
    tl_atoms atoms;
    void (*log)(void *context, const char *line);
    void *log_context;
    const tl_world_callbacks *callbacks;

    tl_settings settings;
    tl_value prefabs;
    uint64_t fingerprint; /* of the level */

    uint64_t tick; /* the one that is running, or that commands are being given to */
    uint64_t seq, random;
    tl_phase phase;
    tl_stage stage;
    tl_moment now;
    uint32_t instant; /* `now`, as events give it */
    tl_vars vars;
    uint8_t *hidden[TL_HIDDEN_KINDS]; /* see hidden.c */

    tl_population population;
    tl_players players;
    tl_absences absences;
    tl_specs specs;
    tl_paths paths;
    tl_space space;
    tl_rules rules;
    struct tl_agenda *agenda;
    tl_receipts receipts;
    tl_costs costs;

    tl_ledger ledgers[2], *ledger, *published;

    tl_limits limits;
    tl_budget budget; /* between the heap and the host's allocator */
};

/* Every public call that may allocate runs through this, which is where a refusal jumps to. */
typedef tl_status tl_work(tl_world *world, void *job, tl_error *err);
tl_status tl_guard(tl_world *world, tl_work *work, void *job, tl_error *err);

static inline tl_entity *tl_entity_at(const tl_world *world, uint32_t slot)
{
    return &world->population.pages.items[slot / TL_PAGE_ENTITIES][slot % TL_PAGE_ENTITIES];
}

/* Asks for the entity's motion and its first bytes, for use a little later. */
TL_PREFETCHER tl_entity *tl_entity_fetch(const tl_world *world, uint32_t slot, size_t bytes)
{
    tl_entity *entity = tl_entity_at(world, slot);
    for (size_t line = 0; line < bytes; line += TL_CACHE_LINE)
        __builtin_prefetch((char *)entity + line);
    __builtin_prefetch(&world->population.motions.items[slot]);
    return entity;
}

/* Valid until the next entity is created. */
static inline tl_motion *tl_motion_of(const tl_world *world, const tl_entity *entity)
{
    return &world->population.motions.items[entity->slot];
}

static inline bool tl_is_gliding(const tl_world *world, const tl_motion *motion)
{
    return motion->glided && motion->moved_tick == world->tick;
}

static inline bool tl_is_of_file(const tl_world *world, const tl_entity *entity)
{
    return entity->serial <= world->population.last_of_file;
}

/* Whether a change is made too late for this tick's search for crossings to take it in. */
static inline bool tl_is_reacting(const tl_world *world)
{
    return world->rules.depth > 0 || world->phase != TL_PHASE_COMMANDS;
}

/* 0.1 s at 30 Hz is 3 ticks, though the product is a little above 3. */
static inline uint64_t tl_ticks(const tl_world *world, double seconds)
{
    double ticks = seconds * world->settings.tick_rate;
    return (uint64_t)ceil(ticks - ticks * 1e-12);
}
