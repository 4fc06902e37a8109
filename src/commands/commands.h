/* Executes commands from senders, reactions and scripts, on the world's thread. Each is validated,
 * its names are resolved, and its handler runs. A handler that fails must change nothing. */
#pragma once

#include "commands/name_cache.h"
#include "definition/definition.h"

/* A command whose entity names have been resolved to entities. */
typedef struct tl_resolved_command {
    tl_command command;
    tl_entity *entity;                  /* NULL is $world, for the ops that allow that */
    tl_entity *other;                   /* its `target`, `to` or `object` */
    tl_reply_target reply;              /* a handler that replies itself clears the ref */
    const tl_reaction_context *context; /* NULL unless a reaction or a script gave it */
    tl_entity *player;                  /* the sender's entity, if the sender is a player */
    bool any_interactor;                /* the player has not said which of its own to use */
    bool keeps_player_state;            /* set for the despawn that follows a disconnect */
} tl_resolved_command;

/* A command that runs when its entity reaches a position in this tick's path. */
typedef struct tl_path_command {
    tl_time_key time_key;
    tl_path_position position;
    tl_resolved_command *resolved; /* NULL to send this stop's `teleported` event */
} tl_path_command;

/* Commands that wait for a point in an entity's path, for the end of the tick, or for the next
 * tick. The last are `shots`: `sweep` commands that reactions gave. */
typedef struct tl_deferred_commands {
    TL_ARRAY(tl_path_command) in_paths;
    TL_ARRAY(tl_resolved_command *) at_tick_end, shots;
    tl_name_cache name_cache;
} tl_deferred_commands;

/* names.c */
tl_status tl_require_component(const tl_entity *entity, tl_component component, tl_error *err);
tl_value tl_resolve_keys(tl_world *world, const tl_value *keys, const tl_reaction_context *context);
tl_status tl_check_names_in(tl_world *world, const char *name, const tl_value *keys, tl_error *err);
/* The object behind a role such as $object, even if it is despawned. NULL for any other name. */
const tl_entity *tl_object_in_role(const char *name, const tl_reaction_context *context);
tl_status tl_find_parent(tl_world *world, const tl_value *keys, tl_entity **out, tl_error *err);

/* dispatch.c. A sender's command must have passed tl_command_read. A refusal is sent as a reply. */
tl_status tl_execute_checked(tl_world *world, const tl_command *command, const tl_sender *sender,
                             tl_error *err);
tl_status tl_execute_from_reaction(tl_world *world, const tl_value *value,
                                   const tl_reaction_context *context, bool evaluate,
                                   tl_error *err);
/* Whether an op needs an `entity`. In a reaction, that defaults to the context's subject. */
bool tl_op_needs_entity(tl_op op);
void tl_execute_deferred(tl_world *world, tl_resolved_command *resolved);

/* deferred.c. The deferred copy takes over the command's ref, and so its reply. The first three
 * return false, and do nothing, if the command should run at once. */
bool tl_defer_in_path(tl_world *world, tl_resolved_command *resolved);
bool tl_defer_if_moved(tl_world *world, tl_resolved_command *resolved);
/* The moves so far began at the old pose, and must be swept first. Later moves then wait too. */
bool tl_defer_pose_change(tl_world *world, tl_resolved_command *resolved);
void tl_defer_to_tick_end(tl_world *world, tl_resolved_command *resolved);
void tl_defer_to_next_tick(tl_world *world, tl_resolved_command *resolved);
void tl_schedule_path_commands(tl_world *world);
void tl_send_tick_end_replies(tl_world *world);
/* Call this before a tick's first command. It runs the shots that the previous tick deferred, which
 * until then are part of the saved state. */
void tl_begin_tick(tl_world *world);

typedef tl_status tl_command_handler(tl_world *world, tl_resolved_command *resolved, tl_error *err);

tl_command_handler tl_do_spawn, tl_do_sweep;                                    /* spawn.c */
tl_command_handler tl_do_despawn, tl_do_enable_or_disable;                      /* lifecycle.c */
tl_command_handler tl_do_configure;                                             /* configure.c */
tl_command_handler tl_do_move, tl_do_attach, tl_do_detach;                      /* movement.c */
tl_command_handler tl_do_moves;                                                 /* moves.c */
tl_command_handler tl_do_set, tl_do_tag, tl_do_emit, tl_do_script, tl_do_graph; /* game_logic.c */
tl_command_handler tl_do_interactor, tl_do_restart;                             /* interaction.c */
tl_command_handler tl_do_unban, tl_do_bans;                                     /* bans.c */
tl_command_handler tl_do_act;                                                   /* act.c */

/* Emits no event. Each blueprint is one entity of the spawn's `keys`, with prefabs expanded. */
tl_status tl_spawn_blueprints(tl_world *world, tl_blueprints blueprints, const tl_value *keys,
                              uint64_t sender, tl_entity **out, tl_error *err);
/* Call this after setting a var, so that a player's var is saved even if it equals the prefab's. */
void tl_mark_player_var(tl_world *world, const tl_entity *entity, const char *name);
void tl_set_vars(tl_world *world, tl_entity *entity, const tl_value *vars); /* null unsets one */
void tl_set_enabled(tl_world *world, tl_entity *entity, const tl_component *component, bool on);

/* Makes a move that has passed tl_move_check, without testing speed, solids or bounds. A teleport
 * ends a ride. */
void tl_move_as_backend(tl_world *world, tl_entity *entity, tl_move move);

/* Makes the move that a press or an `act` may carry, and takes it out of the command. A stale move,
 * or one for which its player is put back, does not fail. */
tl_status tl_move_before_press(tl_world *world, tl_resolved_command *resolved, tl_error *err);

/* Lists the interactors of the player's own object, its own first, in the scratch arena. */
tl_entities tl_interactors_of_player(tl_world *world, tl_entity *player);
/* Chooses the one that a press goes through. There must be at least one; `target` may be NULL. */
tl_interactor *tl_fittest_interactor(tl_world *world, tl_entities interactors, tl_entity *target,
                                     double lag);

/* why.c. Fails if there is nothing to say about the two entities. */
tl_status tl_check_why(tl_world *world, const tl_resolved_command *question, tl_error *err);

tl_value tl_answer_query(tl_world *world, tl_entity *entity);                 /* query.c */
tl_value tl_answer_why(tl_world *world, const tl_resolved_command *question); /* why.c */
tl_value tl_answer_survey(tl_world *world, const tl_command *command);        /* survey.c */
