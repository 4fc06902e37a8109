/* The state that the steps of a .map's import share. Lengths are in metres. No shared state. */
#pragma once

#include "import/quake/map.h"

/* How often a trigger keeps a door open for someone who stays in it. */
#define TL_QUAKE_REPEAT_SECONDS 1.0
/* How far above a mover's floor a player is carried. A `pos` in mid-body is still within it. */
#define TL_QUAKE_DECK_METRES 1.0

typedef enum tl_quake_role {
    TL_QUAKE_OTHER,
    TL_QUAKE_WORLD, /* each brush is a solid of its own */
    TL_QUAKE_WALL,
    TL_QUAKE_TRAIN,
    TL_QUAKE_PLATFORM,
    TL_QUAKE_ROTATOR,
    TL_QUAKE_OTHER_MOVER, /* moves in a way that is not imported */
    TL_QUAKE_DOOR,        /* any solid that comes and goes, including a breakable wall */
    TL_QUAKE_BUTTON,
    TL_QUAKE_TRIGGER,
    TL_QUAKE_RELAY, /* fires its targets when it is activated, and never on touch */
    TL_QUAKE_SPAWN_POINT,
    TL_QUAKE_KEY
} tl_quake_role;

static inline bool tl_quake_is_mover(tl_quake_role role)
{
    return role == TL_QUAKE_TRAIN || role == TL_QUAKE_PLATFORM || role == TL_QUAKE_ROTATOR;
}

typedef enum tl_quake_axis { TL_QUAKE_ABOUT_Z, TL_QUAKE_ABOUT_X, TL_QUAKE_ABOUT_Y } tl_quake_axis;

/* What an entity does, with the differences between the games resolved. */
typedef struct tl_quake_behavior {
    tl_quake_role role;
    double delay;    /* seconds before its targets fire */
    double wait;     /* seconds before it closes or can fire again; negative for never */
    int64_t count;   /* if above 0, only the activation with this number fires its targets */
    const char *key; /* the tag that it gives, or that opens it */
    bool passes_on;  /* it fires its targets when it is activated */
    bool shootable, starts_disabled, toggles, teleports;
    bool opens_on_approach, opens_on_press, links_by_touch;

    /* These are for movers. */
    double speed; /* map units a second, or degrees anticlockwise about `axis` */
    tl_quake_axis axis;
    bool obeys_use;  /* an activation has an effect on it */
    bool awaits_use; /* it does not move until then */
    bool uses_pivot; /* its position is that of its origin brush */
    bool is_passable, senses_only_lowered;
} tl_quake_behavior;

/* One entity of the map, with the objects that it has become. Any of them may be NULL. */
typedef struct tl_quake_node {
    const tl_quake_entity *entity;
    tl_quake_behavior does;
    tl_import_object draft; /* has its label, number and location */
    tl_bounds bounds;       /* of its brushes */
    bool has_pivot;
    tl_vec3 pivot;
    tl_value deck; /* the shape in which a mover carries players, or null */

    tl_import_object *object;     /* has its shape and its keys */
    tl_import_object *controller; /* activating this has the entity's effect */
    tl_import_object *targets;    /* a controller that fires targets with a delay, or kills them */
    tl_import_object *approach;   /* a door's trigger */
    tl_import_object *shaft;      /* a platform's trigger */

    /* Linked doors are the leaves of one door. The first holds the controller and the trigger. */
    struct tl_quake_node *first_leaf, *next_leaf;
    const struct tl_quake_name *last_caller; /* the last targetname that has listed it */
} tl_quake_node;

typedef TL_ARRAY(tl_quake_node *) tl_quake_nodes;

/* The entities that share a targetname. */
typedef struct tl_quake_name {
    tl_import_object *controller;
    tl_quake_nodes members;
    tl_quake_nodes receivers; /* those on which an activation has an effect; one for each door */
    bool has_closing_door;
} tl_quake_name;

typedef struct tl_quake_hull {
    const tl_brush *brush;
    tl_brush_contents contents;
    tl_points corners;
    tl_bounds bounds;
} tl_quake_hull;

typedef TL_ARRAY(tl_quake_hull) tl_quake_hulls;

typedef struct tl_quake_reader {
    tl_import_ctx *ctx;
    tl_quake_game game;
    double metres_per_unit;
    tl_quake_nodes nodes;
    tl_quake_hulls walls;        /* the brushes of the solids that never open */
    tl_ordered_map names;        /* of tl_quake_name, by targetname */
    tl_ordered_map class_counts; /* int64_t counters, by classname */
    bool has_movers;
} tl_quake_reader;

/* classes.c */
tl_quake_behavior tl_quake_behavior_of(tl_import_ctx *ctx, const tl_quake_entity *entity,
                                       tl_quake_game game);

/* nodes.c */
/* Entities are numbered within their class, so that adding a light renames no trigger. */
int64_t tl_quake_next_number(tl_quake_reader *self, const char *classname);
/* Returns the node's pivot, or the middle of its brushes, or else its origin. */
tl_vec3 tl_quake_position(tl_quake_reader *self, const tl_quake_node *node);
/* Adds an object at the node's position, which is named like `func_door#1/part`. */
tl_import_object *tl_quake_add_part(tl_quake_reader *self, const tl_quake_node *node,
                                    const char *part);
/* Adds the entity's keys as properties, except TrenchBroom's, `origin` and the one in `label`. */
void tl_quake_add_properties(tl_import_ctx *ctx, tl_value *properties,
                             const tl_quake_entity *entity, const char *label);
/* Returns the entities that a key such as `target` names, or NULL. */
tl_quake_name *tl_quake_named_by(const tl_quake_reader *self, const tl_quake_node *node,
                                 const char *key);

/* shapes.c: each of the first four sets the node's bounds. */
void tl_quake_add_world_brushes(tl_quake_reader *self, tl_quake_node *node);
void tl_quake_add_solid(tl_quake_reader *self, tl_quake_node *node);
void tl_quake_add_volume(tl_quake_reader *self, tl_quake_node *node);
void tl_quake_measure(tl_quake_reader *self, tl_quake_node *node);
bool tl_quake_bounds_touch(tl_bounds a, tl_bounds b);
tl_value tl_quake_box(tl_import_ctx *ctx, tl_vec3 size);
/* Finds where the built-in player can stand at a point entity. Needs all walls to be added. */
bool tl_quake_find_clear_place(tl_quake_reader *self, const tl_quake_node *node, tl_vec3 *pos);

/* reactions.c. A command's `entity` is left out if it is NULL. */
typedef struct tl_quake_command {
    const char *op;
    const tl_import_object *entity;
    tl_value fields; /* a map of further fields, or null */
    const char *when, *timer;
    double delay;
} tl_quake_command;

/* Sets a key of one of the object's components, and adds the component if it is missing. */
void tl_quake_set_key(tl_import_ctx *ctx, tl_import_object *object, const char *component,
                      const char *key, tl_value value);
/* Appends to a reaction, which is a key of a component. */
void tl_quake_react(tl_import_ctx *ctx, tl_import_object *object, const char *component,
                    const char *reaction, tl_quake_command command);
void tl_quake_on_activate(tl_import_ctx *ctx, tl_import_object *controller,
                          tl_quake_command command);
tl_quake_command tl_quake_set_var(tl_import_ctx *ctx, const tl_import_object *entity,
                                  const char *var, tl_value value, const char *when);
/* Returns the object's name as a string in Lua. */
const char *tl_quake_lua_name(tl_import_ctx *ctx, const tl_import_object *object);
/* A controller counts its activations in its var `uses`. */
tl_quake_command tl_quake_count_use(tl_import_ctx *ctx, const tl_import_object *controller);
/* Returns the controller to activate when the node fires, or NULL. */
tl_import_object *tl_quake_output_of(const tl_quake_reader *self, const tl_quake_node *node);

/* movers.c, platforms.c and trains.c */
void tl_quake_add_mover(tl_quake_reader *self, tl_quake_node *mover);
void tl_quake_lower_platform(tl_quake_reader *self, tl_quake_node *platform);
void tl_quake_move_start(tl_import_ctx *ctx, const tl_quake_node *mover, tl_vec3 pos);
void tl_quake_write_mover(tl_quake_reader *self, const tl_quake_node *mover);
void tl_quake_write_platform(tl_quake_reader *self, const tl_quake_node *platform);
void tl_quake_write_train(tl_quake_reader *self, const tl_quake_node *train);
/* Makes every trigger ignore movers. This is the last step. */
void tl_quake_make_triggers_ignore_movers(tl_quake_reader *self);
tl_quake_command tl_quake_set_motion(tl_import_ctx *ctx, const tl_quake_node *mover, tl_value keys,
                                     const char *when);
/* Returns a condition that is false once the mover has been despawned, and otherwise is `when`,
 * which may be NULL. Timers and controllers outlast the mover whose state they read. */
const char *tl_quake_if_present(tl_import_ctx *ctx, const tl_quake_node *mover, const char *when);
/* Makes each activation switch a key of the motion between two values, which are Lua. */
void tl_quake_write_toggle(tl_import_ctx *ctx, const tl_quake_node *mover, const char *key,
                           const char *if_toggled, const char *otherwise, const char *when);

/* doors.c and targets.c. The steps that write reactions need the objects to have their names. */
void tl_quake_link_doors(tl_quake_reader *self);
void tl_quake_write_door(tl_quake_reader *self, const tl_quake_node *door);
void tl_quake_add_controllers(tl_quake_reader *self);
void tl_quake_write_reactions(tl_quake_reader *self);
