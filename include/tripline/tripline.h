/* The simulation: commands go in, events come out. It knows no socket, file, thread or clock.
 * A world belongs to one thread at a time; different worlds share nothing. */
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

/* Threads that the host lends. `run` calls job(data, lane) once for each lane below `lanes`, side
 * by side if it can, and returns when all have. The events do not depend on it. */
typedef struct tl_workers {
    void (*run)(void *context, void (*job)(void *data, uint32_t lane), void *data, uint32_t lanes);
    void *context;
    uint32_t lanes;
} tl_workers;

/* Every field may be left zero. */
typedef struct tl_world_def {
    const tl_value *level;  /* a world file, as read by <tripline/formats.h>; copied */
    tl_faults *faults;      /* gets all of the level's faults and warnings */
    tl_allocator allocator; /* called from the lent threads too */
    tl_workers workers;
    void (*log)(void *context, const char *line); /* for components with `debug` */
    void *log_context;
    const tl_value *saved;   /* from tl_world_save, of a world with this level; not borrowed */
    const tl_limits *limits; /* copied */
    uint64_t reserved[6];
} tl_world_def;

/* Once any call has returned TL_ERR_MEMORY the world is spent: it announces nothing more, and can
 * only be destroyed. So no half-applied command is ever seen. */
TL_API tl_status tl_world_create(const tl_world_def *def, tl_world **out, tl_error *err);
TL_API void tl_world_destroy(tl_world *world);

/* Who sent a command. Zero, or a NULL pointer to one, is a nameless backend. */
typedef struct tl_sender {
    uint64_t id; /* comes back in the route of its replies, and owns its transient entities */
    const char *player; /* the only entity that it may act for, with a player's rights */
    bool observer;      /* a player that may not move */
    uint64_t reserved[2];
} tl_sender;

/* Gives the coming tick a command, such as {op: spawn, name: ann}. Nothing is borrowed. A refused
 * command changes nothing, and is also answered by an `error` among that tick's events. */
TL_API tl_status tl_world_submit(tl_world *world, const tl_value *command, const tl_sender *sender,
                                 tl_error *err);

TL_API tl_entity_id tl_world_find(const tl_world *world, const char *name);

/* The `move` command without names or values. `yaw` may be NULL. A refusal makes no event. */
TL_API tl_status tl_world_move(tl_world *world, tl_entity_id entity, tl_vec3 pos, const double *yaw,
                               tl_error *err);

/* Positions as the game already keeps them: x, y and z side by side, as floats or as doubles. */
typedef struct tl_moves {
    size_t count;
    const tl_entity_id *entities;
    const float *floats;
    const double *doubles;
    size_t stride; /* bytes from one position to the next; 0 if they are packed */
    uint64_t reserved[4];
} tl_moves;

/* tl_world_move for each in turn, but quicker, and shared among the lent threads. A move that is
 * refused does not stop the others; the first refusal is returned. */
TL_API tl_status tl_world_move_all(tl_world *world, const tl_moves *moves, tl_error *err);

TL_API tl_status tl_world_step(tl_world *world);

/* The events and replies of the last step, in order; NULL past the end. They and all that they
 * point to stay valid until the next step, so commands may be submitted while reading them. */
TL_API const tl_event *tl_world_event(const tl_world *world, size_t index);

TL_API uint64_t tl_world_tick(const tl_world *world); /* steps so far */
TL_API double tl_world_tick_rate(const tl_world *world);

#ifdef __cplusplus
}
#endif

#endif
