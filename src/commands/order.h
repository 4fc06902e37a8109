/* Commands on their way from a sender or a reaction to their effect. */
#pragma once

#include "definition/definition.h"
#include "level/level.h"

/* A command whose names have been looked up. */
typedef struct tl_order {
    tl_command command;
    tl_entity *entity; /* NULL is $world, for the ops that allow it */
    tl_entity *other;  /* its `target`, `to` or `object` */
    tl_reply reply;    /* a handler that answers takes the ref */
    const tl_cue *cue; /* NULL unless a reaction or a script gave it */
    tl_entity *player; /* the sender's own entity, if it has a player's rights */
    bool leaves;       /* a despawn for a disconnect, after which a player's state is kept */
} tl_order;

typedef struct tl_wait {
    tl_beat beat;
    tl_bookmark mark;
    tl_order *order; /* NULL for the `teleported` of this stop */
} tl_wait;

/* What waits: for its place in a path, for the end of the tick, or for the next. */
typedef struct tl_agenda {
    TL_ARRAY(tl_wait) waits;
    TL_ARRAY(tl_order *) closing, shots;
    TL_ARRAY(struct tl_recent) recent; /* the names of the last `moves` */
} tl_agenda;

/* names.c */
tl_status tl_unknown_entity(const char *name, tl_error *err);
tl_status tl_needs(const tl_entity *entity, tl_component component, tl_error *err);
tl_value tl_resolve_keys(tl_world *world, const tl_value *keys, const tl_cue *cue);
tl_status tl_check_names_in(tl_world *world, const char *name, const tl_value *keys, tl_error *err);
tl_status tl_find_parent(tl_world *world, const tl_value *keys, tl_entity **out, tl_error *err);

/* dispatch.c */
tl_status tl_submit(tl_world *world, const tl_value *value, const tl_sender *sender, tl_error *err);
tl_status tl_obey(tl_world *world, const tl_value *value, const tl_cue *cue, bool evaluate,
                  tl_error *err);
bool tl_op_needs_entity(tl_op op); /* so in a reaction it is aimed at the subject by default */
void tl_carry_out(tl_world *world, tl_order *order); /* one that has waited */

/* agenda.c. The first two take the order's ref, and return false if it is too late to wait. */
bool tl_wait_in_path(tl_world *world, tl_order *order);
bool tl_wait_if_moved(tl_world *world, tl_order *order);
void tl_wait_for_closing(tl_world *world, tl_order *order);
void tl_wait_for_next_tick(tl_world *world, tl_order *order);
void tl_time_waits(tl_world *world);
void tl_answer_closing(tl_world *world);
/* Before a tick's first command: fires the shots of the last. Until then they can be saved. */
void tl_begin_tick(tl_world *world);

typedef tl_status tl_handler(tl_world *world, tl_order *order, tl_error *err);

tl_handler tl_do_spawn, tl_do_sweep;                       /* spawn.c */
tl_handler tl_do_despawn, tl_do_switch;                    /* lifecycle.c */
tl_handler tl_do_configure;                                /* configure.c */
tl_handler tl_do_move, tl_do_attach, tl_do_detach;         /* movement.c */
tl_handler tl_do_moves;                                    /* moves.c */
tl_handler tl_do_set, tl_do_tag, tl_do_emit, tl_do_script; /* state.c */
tl_handler tl_do_interactor, tl_do_restart;                /* interaction.c */

/* `keys` are those that the blueprints were expanded from. It sends no event. */
tl_status tl_spawn_blueprints(tl_world *world, tl_blueprints parts, const tl_value *keys,
                              uint64_t sender, tl_entity **out, tl_error *err);
/* After a var is set: a player keeps it even if it equals the prefab's. */
void tl_note_own_var(tl_world *world, const tl_entity *entity, const char *name);
void tl_set_vars(tl_world *world, tl_entity *entity, const tl_value *vars); /* null unsets one */
void tl_switch(tl_world *world, tl_entity *entity, const tl_component *component, bool on);
tl_status tl_move_as_told(tl_world *world, const tl_order *order, tl_error *err);

tl_value tl_answer_query(tl_world *world, tl_entity *entity);                  /* query.c */
tl_value tl_answer_why(tl_world *world, tl_entity *entity, tl_entity *object); /* why.c */
tl_value tl_answer_survey(tl_world *world, const tl_command *command);         /* survey.c */
