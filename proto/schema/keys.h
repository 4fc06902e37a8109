/* The structs into which tl_read_struct reads a world file. Each field holds the world file key of
 * the same name, whose default and documentation are in the table_*.c files. Durations are in
 * seconds. A struct borrows from the checked value and the arena, and there is no shared state. */
#pragma once

#include "schema/schema.h"
#include <math.h>

typedef enum tl_up_axis { TL_UP_Y, TL_UP_Z } tl_up_axis;

/* A set of these bits, of which any may hold. It is 0 where an entity or component gives none. */
typedef uint32_t tl_audience;

enum {
    TL_AUDIENCE_ALL = 1 << 0,
    TL_AUDIENCE_NEAR = 1 << 1,
    TL_AUDIENCE_TEAM = 1 << 2,
    TL_AUDIENCE_INSIDE = 1 << 3,
    TL_AUDIENCE_ACTOR = 1 << 4,
    TL_AUDIENCE_BACKEND = 1 << 5
};

/* Under these audiences, a player sees what its object is inside or has in focus. */
enum { TL_AUDIENCES_BY_TOUCH = TL_AUDIENCE_NEAR | TL_AUDIENCE_INSIDE | TL_AUDIENCE_ACTOR };

#define TL_PLAYER_PREFAB "player"
#define TL_PLAYER_TAG "player" /* of a player in a world without that prefab */

/* An axis-aligned box. */
typedef struct tl_bounds {
    tl_vec3 min, max;
} tl_bounds;

typedef struct tl_settings {
    double tick_rate;
    tl_up_axis up;
    tl_audience audience;
    double near_radius;
    tl_texts public_vars, team_vars, actor_vars;
    double reconnect_grace, max_rewind;
    bool remember;
    bool has_bounds;
    tl_bounds bounds;
} tl_settings;

/* Holds `yaw` (degrees) or `rot`, but never both. `rot` is nonzero but may not be normalized. */
typedef struct tl_orientation {
    bool has_yaw, has_rot;
    double yaw;
    tl_quat rot;
} tl_orientation;

typedef enum tl_shape_kind {
    TL_SHAPE_NONE,
    TL_SHAPE_POINT,
    TL_SHAPE_SPHERE,
    TL_SHAPE_BOX,
    TL_SHAPE_CYLINDER,
    TL_SHAPE_CAPSULE,
    TL_SHAPE_PRISM,
    TL_SHAPE_HULL,
    TL_SHAPE_UNION
} tl_shape_kind;

typedef struct tl_shape_def {
    tl_shape_kind kind;
    double radius, height;
    tl_vec3 size, offset;
    tl_orientation orientation; /* rotates an area or a union's part about its offset */
    double exit_margin;         /* of an interactor's area */
    struct {
        const tl_vec3 *items; /* a prism's pairs are in x and y, whichever way is up */
        uint32_t count;
    } points;
    struct {
        const struct tl_shape_def *items;
        uint32_t count;
    } parts;
} tl_shape_def;

/* What a delay or a cooldown is measured in: the room's ticks, or its `unix_time`. */
typedef enum tl_clock { TL_CLOCK_GAME, TL_CLOCK_REAL, TL_CLOCK_COUNT } tl_clock;

/* One command of a reaction. */
typedef struct tl_action {
    tl_value command; /* without `when`, `delay`, `clock` and `timer`; may hold {lua: ...} */
    tl_texts when;
    double delay;
    tl_clock clock;
    const char *timer;
    const char *delay_lua, *timer_lua; /* the Lua source, if `delay` or `timer` is a {lua: ...} */
} tl_action;

typedef struct tl_reaction {
    const tl_action *items;
    uint32_t count;
} tl_reaction;

typedef enum tl_component {
    TL_TRIGGER,
    TL_INTERACTOR,
    TL_INTERACTABLE,
    TL_CONTROLLER,
    TL_COMPONENT_COUNT
} tl_component;

extern const char *const tl_component_names[]; /* by tl_component */

/* The keys that all components share. It is the first field of each component's struct. */
typedef struct tl_component_def {
    bool enabled, debug;
    tl_audience audience;
    tl_reaction on_enable;
} tl_component_def;

typedef struct tl_filter_def {
    tl_texts layers, tags;
    bool hits_triggers;
} tl_filter_def;

typedef struct tl_trigger_def {
    tl_component_def base;
    int32_t id;
    tl_shape_def area; /* TL_SHAPE_NONE: the entity's shape */
    const char *owner;
    tl_filter_def filter;
    bool ignore_static, recheck; /* `recheck` filters in every tick, not only on arrival */
    bool once, continuous, sight;
    tl_texts when;
    double stay; /* the interval of stay events; 0 is every tick, and below 0 is off */
    bool has_sweep_interval;
    double sweep_interval, exit_margin, dwell;
    const char *activates, *deactivates; /* names in the entity's `connectors` */
    tl_reaction on_collider_enter, on_collider_exit, on_collider_stay;
    tl_reaction on_enter, on_exit, on_stay, on_empty;
} tl_trigger_def;

typedef enum tl_comparison { TL_EQ, TL_NE, TL_GT, TL_LT, TL_GE, TL_LE } tl_comparison;

/* One item of an interactor's `reactions` or `focus_reactions`. It matches an interactable whose
 * index compares with `index` as `is` says, or every interactable if `index` is 0 or less. */
typedef struct tl_interactor_row {
    const char *description;
    tl_comparison is;
    int32_t index;
    tl_reaction on_interact, on_focus, on_unfocus; /* on_interact is the key `do` */
} tl_interactor_row;

typedef struct tl_interactor_rows {
    const tl_interactor_row *items;
    uint32_t count;
} tl_interactor_rows;

typedef enum tl_focus_preference { TL_PREFER_NEWEST, TL_PREFER_NEAREST } tl_focus_preference;

typedef struct tl_interactor_def {
    tl_component_def base;
    int32_t id;
    tl_shape_def area;
    tl_filter_def filter;
    bool single_focus, has_max_angle;
    double max_angle;
    tl_focus_preference prefer;
    tl_texts blocked_by;
    tl_interactor_rows reactions, focus_reactions;
} tl_interactor_def;

typedef struct tl_interactable_def {
    tl_component_def base;
    int32_t index, interactor_id;
    bool automatic, single_use, once_per_object, cooldown_per_object, destroy;
    double priority, cooldown, delay, hold;
    tl_clock clock;
    const char *prompt;
    tl_texts when, focus_when;
    tl_reaction on_interact, on_focus, on_unfocus;
} tl_interactable_def;

enum { TL_HANDLES_ACTIVATE = 1, TL_HANDLES_DEACTIVATE = 2 };

typedef struct tl_controller_def {
    tl_component_def base;
    const char *script;
    uint32_t handles; /* TL_HANDLES_*: the events on which `script` runs */
    tl_reaction on_activate, on_deactivate;
} tl_controller_def;

typedef struct tl_solid_def {
    tl_texts when;
    bool transparent;
} tl_solid_def;

/* The ball that solids stop. Whatever is not given is derived from the player's body. */
typedef struct tl_core_def {
    bool has_radius, has_offset;
    double radius;
    tl_vec3 offset;
} tl_core_def;

typedef enum tl_repeat { TL_REPEAT_ONCE, TL_REPEAT_LOOP, TL_REPEAT_BOUNCE } tl_repeat;

extern const char *const tl_repeat_names[]; /* by tl_repeat */

typedef struct tl_motion_def {
    struct {
        const tl_vec3 *items;
        uint32_t count;
    } path;
    struct {
        const double *items; /* none, one for all points, or one for each */
        uint32_t count;
    } wait;
    double speed, spin;
    tl_repeat repeat;
    bool face, has_scale_to;
    tl_vec3 scale_to;
    double scale_seconds;
    const tl_value *on_arrive; /* or NULL */
} tl_motion_def;

static inline double tl_wait_at(const tl_motion_def *def, uint32_t point)
{
    return def->wait.count ? def->wait.items[point % def->wait.count] : 0;
}

/* One of an entity's `actions`. A tl_action, in contrast, is one command of any reaction. */
typedef struct tl_player_action_def {
    double cooldown;
    tl_clock clock;
    tl_texts when;
    const tl_value *reaction; /* the key `do`, or NULL */
    tl_audience audience;
} tl_player_action_def;

#define TL_DEFAULT_MAX_SPEED 50.0

typedef struct tl_entity_def {
    const char *name, *prefab, *parent, *layer, *team;
    tl_audience audience;
    bool root; /* it counts as a separate object even below a parent; unrelated to graph roots */
    bool enabled, joinable, transient;
    bool has_static, is_static, has_pos;
    tl_vec3 pos;
    tl_orientation orientation;
    tl_vec3 scale;
    bool tilt, has_core;
    tl_core_def core;
    /* Each is NULL if absent, and may be a boolean. Otherwise `max_speed` is a number, `solid` is a
     * map to be read with tl_solid_keys, and `spawn_point` is a tag. */
    const tl_value *max_speed, *solid, *spawn_point;
    tl_texts tags;
    tl_shape_def shape;
    /* Each may be NULL. `connectors` gives names to the entities that the trigger activates. */
    const tl_value *vars, *connectors, *children;
    /* Each may be NULL. Read `motion` with tl_motion_keys, and an action with
     * tl_player_action_keys. */
    const tl_value *motion, *actions;
    /* Each is NULL if absent. Otherwise it is a map, to be read with tl_component_keys. */
    const tl_value *components[TL_COMPONENT_COUNT];
} tl_entity_def;

/* A gate is a latch in a graph: `when` triggers it, and it stays triggered until it is reset. */
typedef struct tl_gate_def {
    const char *name;
    tl_texts when, reset_when;
    bool auto_reset;
} tl_gate_def;

/* A graph's root is a reaction that runs while all the gates that it names are triggered. */
typedef struct tl_graph_root_def {
    const char *name;
    tl_texts gates;
    bool once;
    tl_reaction reaction; /* the key `do` */
} tl_graph_root_def;

typedef enum tl_graph_run { TL_RUN_TICK, TL_RUN_CALL } tl_graph_run;

typedef struct tl_graph_def {
    const char *name;
    const char *per;  /* a tag: each object that has it gets a separate copy of the gates */
    tl_graph_run run; /* evaluated in every tick, or only by the `evaluate` command */
    struct {
        const tl_gate_def *items;
        uint32_t count;
    } gates;
    struct {
        const tl_graph_root_def *items;
        uint32_t count;
    } roots;
} tl_graph_def;

extern const tl_record tl_settings_keys, tl_entity_keys, tl_solid_keys, tl_graph_keys;
extern const tl_record tl_motion_keys, tl_player_action_keys;
extern const tl_record *const tl_component_keys[TL_COMPONENT_COUNT];

/* Returns whether a key such as `solid` is given and is not false. `value` may be NULL. */
static inline bool tl_is_set(const tl_value *value)
{
    return value && (value->kind != TL_BOOL || value->boolean);
}

/* Returns the metres a second that a `max_speed` allows, which may be infinity. */
static inline double tl_max_speed_in(const tl_value *max_speed)
{
    return !max_speed ? TL_DEFAULT_MAX_SPEED : tl_as_number(max_speed, INFINITY);
}

/* Returns whether the key is `shape`, `offset` or a dimension such as `radius`. */
bool tl_is_shape_key(const char *key);
