/* Saved state: how a world differs from what its world file creates. Saving and loading run between
 * ticks, on the world's thread.
 *
 * A state is a map of sections, most of them lists of rows. It refers to entities by name, and
 * omits what can be recomputed, such as spatial indexes. Stored states outlive builds, so a column
 * may be added, but none may change its name or its meaning. */
#pragma once

#include "absent/absent.h"
#include "state/codec/codec.h"

/* Each saver appends to its section. Entities must be saved before the sections that refer to them,
 * and component specs after the entities. Each loader reads one row. */
typedef void tl_section_saver(tl_state_codec *codec, tl_value *section);
tl_section_saver tl_save_entities, tl_save_specs, tl_save_absent, tl_save_players,
    tl_save_participants, tl_save_presences, tl_save_contacts, tl_save_holds, tl_save_timers,
    tl_save_sweeps, tl_save_motions, tl_save_pose_histories, tl_save_denial_windows;
tl_row_loader tl_load_spec, tl_load_presence, tl_load_contact, tl_load_hold, tl_load_sweep,
    tl_load_absent, tl_load_player, tl_load_participant, tl_load_pose_history,
    tl_load_denial_window;
bool tl_load_entities(tl_state_codec *codec, const tl_value *rows, const tl_value *despawned);
bool tl_load_motions(tl_state_codec *codec, const tl_value *rows);
bool tl_check_presences(tl_state_codec *codec);

/* components.c. A pristine component has no state that needs saving. */
bool tl_component_is_pristine(const tl_component_state *state);
tl_value tl_save_component_state(tl_state_codec *codec, const tl_component_state *state);
bool tl_add_component_keys(tl_state_codec *codec, tl_component component, const tl_value *row,
                           tl_value *keys);
bool tl_load_component_state(tl_state_codec *codec, tl_entity *entity, tl_component component,
                             const tl_value *row);

/* players.c. An identity must be unique unless it belongs to a despawned entity. */
bool tl_check_identity(tl_state_codec *codec, uint64_t identity, bool must_be_unique);
bool tl_check_hidden_state(tl_state_codec *codec, const tl_value *overrides, const tl_value *gates);

/* bans.c */
void tl_save_ban_list(tl_state_codec *codec, const tl_ban_list *list, tl_value *section);
tl_row_loader tl_load_ban, tl_load_recent_kick;

/* state.c. tl_check_between_ticks fails after any move, or any input stage later than `latest`. */
uint64_t tl_level_fingerprint(const tl_value *level);
tl_status tl_check_between_ticks(const tl_world *world, tl_input_stage latest, tl_error *err);
tl_status tl_state_load(tl_world *world, const tl_value *saved, tl_error *err);
