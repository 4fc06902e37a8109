/* The commands, which are the same on the wire, in scripts and in reactions. table_commands.c
 * declares their fields. There is no shared state, and a tl_command borrows from its input and from
 * the checker's arena. */
#pragma once

#include "schema/keys.h"

typedef enum tl_op {
    TL_OP_SPAWN,
    TL_OP_DESPAWN,
    TL_OP_MOVE,
    TL_OP_MOVES,
    TL_OP_TELEPORT,
    TL_OP_SWEEP,
    TL_OP_ATTACH,
    TL_OP_DETACH,
    TL_OP_ENABLE,
    TL_OP_DISABLE,
    TL_OP_CONFIGURE,
    TL_OP_RESET,
    TL_OP_REFRESH,
    TL_OP_STAY,
    TL_OP_ACTIVATE,
    TL_OP_DEACTIVATE,
    TL_OP_INTERACT,
    TL_OP_RELEASE,
    TL_OP_FOCUS,
    TL_OP_UNFOCUS,
    TL_OP_FOCUS_NEXT,
    TL_OP_DROP,
    TL_OP_RESTART,
    TL_OP_ACT,
    TL_OP_SET,
    TL_OP_ADD,
    TL_OP_TAG,
    TL_OP_UNTAG,
    TL_OP_SCRIPT,
    TL_OP_EMIT,
    TL_OP_EVALUATE,
    TL_OP_RESET_GATE,
    TL_OP_FORGET,
    TL_OP_KICK,
    TL_OP_UNBAN,
    TL_OP_QUERY,
    TL_OP_WHY,
    TL_OP_SURVEY, /* too expensive for a reaction */
    TL_OP_BANS,
    /* The server or `tripline run` handles the remaining ops, which never reach a world. */
    TL_OP_STEP,
    TL_OP_HELLO,
    TL_OP_SUBSCRIBE,
    TL_OP_PING,
    TL_OP_HISTORY,
    TL_OP_COUNT
} tl_op;

/* Reactions may run the ops below TL_ACTION_OP_COUNT, and worlds those below TL_WORLD_OP_COUNT. */
enum { TL_ACTION_OP_COUNT = TL_OP_SURVEY, TL_WORLD_OP_COUNT = TL_OP_STEP };

/* What a rider's own moves do: only turn it, move it in the carrier's frame, or move the carrier.
 */
typedef enum tl_ride_mode { TL_RIDE_SEAT, TL_RIDE_WALK, TL_RIDE_DRIVE } tl_ride_mode;

extern const char *const tl_ride_mode_names[]; /* by tl_ride_mode */

typedef enum tl_why_topic {
    TL_ABOUT_ANY,
    TL_ABOUT_TRIGGER,
    TL_ABOUT_FOCUS,
    TL_ABOUT_SOLID
} tl_why_topic;

/* These ops may carry a move, which is made just before them. */
static inline bool tl_is_press(tl_op op)
{
    return op == TL_OP_INTERACT || op == TL_OP_ACT;
}

/* Fields that an op does not have are zero. `entity` is never required here, because players and
 * reactions may omit it, and the code that runs the command supplies the default. */
typedef struct tl_command {
    tl_op op;
    const tl_value *ref, *key; /* `ref` is echoed in the reply; `key` is an idempotency key */
    const char *entity, *target, *object, *carrier; /* `carrier`: attach's `to`, detach's `from` */
    bool force;
    bool disconnected; /* despawn */
    bool as_player;    /* move */

    bool has_pos, has_epoch;
    tl_vec3 pos;
    tl_orientation orientation;
    uint32_t epoch; /* of the last `teleported` that the sender saw */
    enum { TL_TELEPORT_ORDINARY, TL_TELEPORT_TOO_FAST } teleport_reason;
    tl_ride_mode mode;

    bool has_seen_tick, has_dir;
    double seen_tick;
    tl_vec3 dir;

    /* For sweep. A move may have `from` too. */
    bool has_from, has_to, has_range, pierce;
    tl_vec3 from, to;
    double range;
    tl_texts layers;
    const tl_value *on_hit;

    /* For spawn, configure and sweep: the fields that are entity keys, checked as a patch. */
    tl_value keys;

    /* For moves: the list of names, and their positions and optional yaws as lists or bytes. */
    const tl_value *names, *positions, *yaws;

    bool has_component;
    tl_component component;
    const char *name; /* the `name` of emit or act; `var`, `tag`, `gate` or `account` */
    const char *graph, *lua;
    const tl_value *value; /* `value`, emit's `data`, or the `cursor` of bans */
    tl_audience audience;  /* emit */
    tl_why_topic about;    /* why */
    uint32_t ticks;        /* step */
    double offline;        /* step */
    uint32_t cursor;       /* survey's page; a survey may also have `names` */
    const char *reason;    /* kick */
    double ban;            /* kick: seconds */
} tl_command;

/* Checks a command and reads it into `out`. A valid `ref` is set even on failure. With `player`, a
 * command or field that is only for backends is TL_ERR_FORBIDDEN, whatever else is wrong. */
bool tl_command_read(tl_checker *checker, const tl_value *value, bool player, tl_command *out);

const char *tl_op_name(tl_op op);
tl_op tl_op_of(const tl_value *command); /* TL_OP_COUNT if it has no known `op` */

/* Reads `count` numbers, starting at `first`, from a checked `positions` or `yaws` that holds
 * `total` numbers. The checker has already refused any that is not finite or is out of range. */
void tl_numbers_read(const tl_value *numbers, size_t total, size_t first, size_t count,
                     double *out);
