/* Saved state: what has become of a world since its level made it.
 *
 * It is a map of sections, most of them lists of rows, and a row is a map whose zeros are left out.
 * It names what it refers to, and holds nothing that can be worked out again, such as indexes.
 * Stored states outlive builds: a new column may be added, but none may change its meaning. */
#pragma once

#include "absent/absent.h"
#include "state/codec/codec.h"

/* The sections, in the order in which they are loaded. */
void tl_save_specs(tl_state_codec *codec, tl_value *section); /* after all that refers to them */
void tl_save_entities(tl_state_codec *codec,
                      tl_value *section); /* before all that refers to them */
void tl_save_absent(tl_state_codec *codec, tl_value *section);
void tl_save_players(tl_state_codec *codec, tl_value *section);
void tl_save_presences(tl_state_codec *codec, tl_value *section);
void tl_save_contacts(tl_state_codec *codec, tl_value *section);
void tl_save_holds(tl_state_codec *codec, tl_value *section);
void tl_save_timers(tl_state_codec *codec, tl_value *section);
void tl_save_shots(tl_state_codec *codec, tl_value *section);

tl_row_loader tl_load_spec, tl_load_presence, tl_load_contact, tl_load_hold, tl_load_shot,
    tl_load_absent, tl_load_player;
bool tl_load_entities(tl_state_codec *codec, const tl_value *rows, const tl_value *despawned);
bool tl_check_presences(tl_state_codec *codec);

/* parts.c: the state of an entity's components. */
bool tl_component_is_pristine(const tl_component_state *state);
tl_value tl_save_component_state(tl_state_codec *codec, const tl_component_state *state);
bool tl_add_component_keys(tl_state_codec *codec, tl_component component, const tl_value *row,
                           tl_value *keys);
bool tl_load_component_state(tl_state_codec *codec, tl_entity *entity, tl_component component,
                             const tl_value *row);

/* absent.c. An identity `must_be_unique` by an entity that has not gone, or by a record. */
bool tl_check_identity(tl_state_codec *codec, uint64_t identity, bool must_be_unique);
bool tl_check_hidden_state(tl_state_codec *codec, const tl_value *overrides, const tl_value *gates);

/* saved.c */
uint64_t tl_level_fingerprint(const tl_value *level);
tl_status tl_check_between_ticks(const tl_world *world, tl_input_stage latest, tl_error *err);
tl_status tl_state_load(tl_world *world, const tl_value *saved, tl_error *err);
