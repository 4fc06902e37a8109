/* The simulation: commands go in, and events come out. It uses no socket, file, thread or clock of
 * its own. A world belongs to one thread at a time, and different worlds share nothing that
 * changes. */
#ifndef TRIPLINE_TRIPLINE_H
#define TRIPLINE_TRIPLINE_H

#include <tripline/event.h>
#include <tripline/faults.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tl_world tl_world;

/* Zero is "no entity". An id that outlives its entity is refused, even once the slot is reused. */
typedef struct tl_entity_id {
    uint32_t slot, generation;
} tl_entity_id;

/* The host's thread pool. `run` must call job(data, lane) once for each lane from 0 to `lanes` - 1,
 * in parallel if it can, and return when all calls have returned. The events are the same with or
 * without it. */
typedef struct tl_workers {
    void (*run)(void *context, void (*job)(void *data, uint32_t lane), void *data, uint32_t lanes);
    void *context;
    uint32_t lanes;
} tl_workers;

/* A level that has been loaded once, so that worlds can be made from it quickly. They share its
 * static entities, and each copies only those that it changes. Any thread may use a template. */
typedef struct tl_world_template tl_world_template;

/* Every field may be left zero, and means what it does in a tl_world_def. */
typedef struct tl_world_template_def {
    const tl_value *level;
    tl_faults *faults;
    tl_allocator allocator;
    const tl_limits *limits;
    uint64_t reserved[4];
} tl_world_template_def;

TL_API tl_status tl_world_template_create(const tl_world_template_def *def, tl_world_template **out,
                                          tl_error *err);
/* Its worlds keep working. Its memory is freed when the last of them is destroyed. */
TL_API void tl_world_template_destroy(tl_world_template *world_template);

/* Every field may be left zero. */
typedef struct tl_world_def {
    const tl_value *level;  /* a world file, as read by <tripline/formats.h>; copied */
    tl_faults *faults;      /* gets all of the level's faults and warnings */
    tl_allocator allocator; /* also called from the workers' threads */
    tl_workers workers;
    void (*log)(void *context, const char *line); /* for components with `debug` */
    void *log_context;
    const tl_value *saved;   /* from tl_world_save, of a world with this level; not borrowed */
    const tl_limits *limits; /* copied */
    /* The world checks players' `max_speed` against its ticks. Set this if you check it yourself,
     * as the server does against real time. */
    bool host_checks_speed;
    const tl_world_template *world_template; /* if set, `level` and `faults` are not used */
    uint64_t reserved[4];
} tl_world_def;

/* Once any call has returned TL_ERR_MEMORY, the world has failed. It produces no more events and
 * can only be destroyed, so a half-applied command is never seen. */
TL_API tl_status tl_world_create(const tl_world_def *def, tl_world **out, tl_error *err);
TL_API void tl_world_destroy(tl_world *world);

/* The sender of a command. A zeroed sender, or a NULL pointer, is an anonymous backend. */
typedef struct tl_sender {
    uint64_t id;        /* routes its replies, and owns its transient entities */
    const char *player; /* if set, the sender is a player and controls only this entity */
    bool observer;      /* a player that may not move */
    uint64_t reserved[2];
} tl_sender;

/* Submits a command for the coming tick, such as {op: spawn, name: ann}. Nothing is borrowed. A
 * refused command changes nothing, and also gets an `error` among that tick's events. */
TL_API tl_status tl_world_submit(tl_world *world, const tl_value *command, const tl_sender *sender,
                                 tl_error *err);

TL_API tl_entity_id tl_world_find(const tl_world *world, const char *name);

/* Runs the `move` command without looking up a name or building a value. `yaw` may be NULL. A
 * refused move produces no event. */
TL_API tl_status tl_world_move(tl_world *world, tl_entity_id entity, tl_vec3 pos, const double *yaw,
                               tl_error *err);

/* Like tl_world_move, for a position that a player's client has sent. If the move is faster than
 * `max_speed` (TL_ERR_LIMIT), or a solid or the bounds block it (TL_ERR_BLOCKED), it crosses
 * nothing and a `teleported` event puts the player back. A command whose sender is a player is
 * judged in the same way. */
TL_API tl_status tl_world_move_player(tl_world *world, tl_entity_id player, tl_vec3 pos,
                                      const double *yaw, tl_error *err);

/* A player that is about to join or respawn. Every field may be left zero. */
typedef struct tl_start_def {
    const char *account;     /* the room may remember where this account left */
    const char *prefab;      /* gives the player's tags; default "player" */
    tl_entity_id entity;     /* gives its tags instead, if it exists already */
    const char *const *tags; /* further tags */
    size_t tag_count;
    const tl_vec3 *granted_pos;   /* where you say that it starts */
    const tl_vec3 *requested_pos; /* where its client asks to start */
    const double *requested_yaw;
    bool is_trusted; /* follow its requests even in a world with solids or spawn points */
    uint64_t reserved[4];
} tl_start_def;

typedef enum tl_start_source {
    TL_START_NOWHERE,
    TL_START_GRANTED,
    TL_START_REQUESTED,
    TL_START_REMEMBERED,
    TL_START_SPAWN_POINT
} tl_start_source;

typedef struct tl_start {
    tl_start_source source;
    tl_vec3 pos;
    double yaw;
    tl_entity_id spawn_point; /* if that is the source */
} tl_start;

/* Chooses the first of those sources that applies, and takes spawn points in turn. Spawn the player
 * there yourself. Fails with TL_ERR_FORBIDDEN if an untrusted player has nowhere to start. */
TL_API tl_status tl_world_choose_start(tl_world *world, const tl_start_def *def, tl_start *out,
                                       tl_error *err);

/* Positions in the game's own array, with x, y and z adjacent. Set `floats` or `doubles`. To turn
 * the entities too, also set `float_yaws` or `double_yaws`. */
typedef struct tl_moves {
    size_t count;
    const tl_entity_id *entities;
    const float *floats;
    const double *doubles;
    size_t stride; /* bytes from one position to the next; 0 if they are packed */
    const float *float_yaws;
    const double *double_yaws;
    size_t yaw_stride; /* likewise */
    uint64_t reserved[1];
} tl_moves;

/* Does the same as tl_world_move for each entity in turn, but faster, and on the workers' threads.
 * A refused move does not stop the others, and the first refusal is returned. */
TL_API tl_status tl_world_move_all(tl_world *world, const tl_moves *moves, tl_error *err);

/* Gives the real time, in seconds since 1970, for all that follows. Call it before each tick's
 * commands. It is rounded to a millisecond, and a time before the world's own changes nothing. In a
 * world that was never given one, `clock: real` counts ticks, and events have no `unix_time`. */
TL_API tl_status tl_world_set_unix_time(tl_world *world, double unix_time, tl_error *err);
TL_API double tl_world_unix_time(const tl_world *world); /* 0 until it is given */

TL_API tl_status tl_world_step(tl_world *world);

/* Returns the last tick's events and replies in order, and NULL after the last. They and their
 * contents are valid until the next tl_world_step, so you may submit commands while reading. */
TL_API const tl_event *tl_world_event(const tl_world *world, size_t index);

TL_API uint64_t tl_world_tick(const tl_world *world); /* ticks run so far */
TL_API double tl_world_tick_rate(const tl_world *world);

#ifdef __cplusplus
}
#endif

#endif
