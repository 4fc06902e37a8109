/* Commands on their way from a sender or a reaction to their effect. */
#pragma once

#include "definition/definition.h"
#include "level/level.h"

/* A command whose names have been looked up. */
typedef struct tl_resolved_command {
    tl_command command;
    tl_entity *entity;                  /* NULL is $world, for the ops that allow it */
    tl_entity *other;                   /* its `target`, `to` or `object` */
    tl_reply_target reply;              /* a handler that answers takes the ref */
    const tl_reaction_context *context; /* NULL unless a reaction or a script gave it */
    tl_entity *player;                  /* the sender's own entity, if it has a player's rights */
    bool keeps_player_state; /* a despawn for a disconnect, after which a player's state is kept */
} tl_resolved_command;

typedef struct tl_path_command {
    tl_time_key time_key;
    tl_path_position position;
    tl_resolved_command *resolved; /* NULL for the `teleported` of this stop */
} tl_path_command;

/* What waits: for its place in a path, for the end of the tick, or for the next. */
typedef struct tl_deferred_commands {
    TL_ARRAY(tl_path_command) in_paths;
    TL_ARRAY(tl_resolved_command *) at_tick_end, shots;
    TL_ARRAY(struct tl_cached_name) name_cache; /* the names of the last `moves` */
} tl_deferred_commands;

/* names.c */
tl_status tl_unknown_entity(const char *name, tl_error *err);
tl_status tl_require_component(const tl_entity *entity, tl_component component, tl_error *err);
tl_value tl_resolve_keys(tl_world *world, const tl_value *keys, const tl_reaction_context *context);
tl_status tl_check_names_in(tl_world *world, const char *name, const tl_value *keys, tl_error *err);
tl_status tl_find_parent(tl_world *world, const tl_value *keys, tl_entity **out, tl_error *err);

/* dispatch.c */
tl_status tl_execute_submitted(tl_world *world, const tl_value *value, const tl_sender *sender,
                               tl_error *err);

/* The same for a command that has passed tl_command_read. */
tl_status tl_execute_checked(tl_world *world, const tl_command *command, const tl_sender *sender,
                             tl_error *err);

tl_status tl_execute_from_reaction(tl_world *world, const tl_value *value,
                                   const tl_reaction_context *context, bool evaluate,
                                   tl_error *err);
bool tl_op_needs_entity(tl_op op); /* so in a reaction it is aimed at the subject by default */
void tl_execute_deferred(tl_world *world, tl_resolved_command *resolved); /* one that has waited */

/* agenda.c. The first two take the order's ref, and return false if it is too late to wait. */
bool tl_defer_in_path(tl_world *world, tl_resolved_command *resolved);
bool tl_defer_if_moved(tl_world *world, tl_resolved_command *resolved);
void tl_defer_to_tick_end(tl_world *world, tl_resolved_command *resolved);
void tl_defer_to_next_tick(tl_world *world, tl_resolved_command *resolved);
void tl_schedule_path_commands(tl_world *world);
void tl_send_tick_end_replies(tl_world *world);
/* Before a tick's first command: fires the shots of the last. Until then they can be saved. */
void tl_begin_tick(tl_world *world);

typedef tl_status tl_command_handler(tl_world *world, tl_resolved_command *resolved, tl_error *err);

tl_command_handler tl_do_spawn, tl_do_sweep;                       /* spawn.c */
tl_command_handler tl_do_despawn, tl_do_enable_or_disable;         /* lifecycle.c */
tl_command_handler tl_do_configure;                                /* configure.c */
tl_command_handler tl_do_move, tl_do_attach, tl_do_detach;         /* movement.c */
tl_command_handler tl_do_moves;                                    /* moves.c */
tl_command_handler tl_do_set, tl_do_tag, tl_do_emit, tl_do_script; /* state.c */
tl_command_handler tl_do_interactor, tl_do_restart;                /* interaction.c */

/* `keys` are those that the blueprints were expanded from. It sends no event. */
tl_status tl_spawn_blueprints(tl_world *world, tl_blueprints parts, const tl_value *keys,
                              uint64_t sender, tl_entity **out, tl_error *err);
/* After a var is set: a player keeps it even if it equals the prefab's. */
void tl_mark_player_var(tl_world *world, const tl_entity *entity, const char *name);
void tl_set_vars(tl_world *world, tl_entity *entity, const tl_value *vars); /* null unsets one */
void tl_set_enabled(tl_world *world, tl_entity *entity, const tl_component *component, bool on);
tl_status tl_move_by_command(tl_world *world, const tl_resolved_command *resolved, tl_error *err);

tl_value tl_answer_query(tl_world *world, tl_entity *entity);                  /* query.c */
tl_value tl_answer_why(tl_world *world, tl_entity *entity, tl_entity *object); /* why.c */
tl_value tl_answer_survey(tl_world *world, const tl_command *command);         /* survey.c */
