/* Saves and loads a whole world, section by section. Never rename a column: it is on disk. */
#include "state/state.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct saved_state {
    uint64_t version, fingerprint, tick, seq, random, focus_counter, last_identity;
    tl_value vars, layers, components, despawned, entities, presences, contacts, holds, timers,
        sweeps, gates, idempotency_keys, absent, bans, recent_kicks, players, participants, motions,
        pose_histories, denials, hidden[TL_HIDDEN_KINDS];
    double unix_time;
    bool has_actions;
} saved_state;

static const tl_column columns[] = {
    {TL_COLUMN("tripline_state", COUNTER, saved_state, version), .required = true},
    {TL_COLUMN("level", BITS, saved_state, fingerprint), .required = true},
    {TL_COLUMN("tick", COUNTER, saved_state, tick), .required = true},
    {TL_COLUMN("seq", COUNTER, saved_state, seq), .required = true},
    {TL_COLUMN("unix_time", NUMBER, saved_state, unix_time)},
    {TL_COLUMN("random", BITS, saved_state, random)},
    {TL_COLUMN("focus_clock", COUNTER, saved_state, focus_counter)},
    {TL_COLUMN("vars", MAP, saved_state, vars), .required = true},
    {TL_COLUMN("layers", LIST, saved_state, layers)},
    {TL_COLUMN("components", LIST, saved_state, components)},
    {TL_COLUMN("despawned", LIST, saved_state, despawned)},
    {TL_COLUMN("entities", LIST, saved_state, entities)},
    {TL_COLUMN("motions", LIST, saved_state, motions)},
    {TL_COLUMN("actions", FLAG, saved_state, has_actions)},
    {TL_COLUMN("recent_poses", LIST, saved_state, pose_histories)},
    {TL_COLUMN("presences", LIST, saved_state, presences)},
    {TL_COLUMN("contacts", LIST, saved_state, contacts)},
    {TL_COLUMN("holds", LIST, saved_state, holds)},
    {TL_COLUMN("denials", LIST, saved_state, denials)},
    {TL_COLUMN("timers", LIST, saved_state, timers)},
    {TL_COLUMN("shots", LIST, saved_state, sweeps)},
    {TL_COLUMN("gates", LIST, saved_state, gates)},
    {TL_COLUMN("receipts", LIST, saved_state, idempotency_keys)},
    {TL_COLUMN("identities", COUNTER, saved_state, last_identity)},
    {TL_COLUMN("absent", LIST, saved_state, absent)},
    {TL_COLUMN("players", LIST, saved_state, players)},
    {TL_COLUMN("participants", LIST, saved_state, participants)},
    {TL_COLUMN("bans", LIST, saved_state, bans)},
    {TL_COLUMN("recent_kicks", LIST, saved_state, recent_kicks)},
    {TL_COLUMN("hidden_overrides", MAP, saved_state, hidden[TL_HIDDEN_OVERRIDES])},
    {TL_COLUMN("hidden_gates", LIST, saved_state, hidden[TL_HIDDEN_GATES])},
    {0}};

/* FNV-1a. The level's fingerprint is on disk, so it cannot use tl_hash, which may change. */
static uint64_t fnv_mix(uint64_t hash, uint64_t word)
{
    return (hash ^ word) * 0x100000001b3U;
}

static uint64_t fnv_mix_value(uint64_t hash, const tl_value *value)
{
    uint64_t bits;
    switch (value->kind) {
    case TL_NULL:
    case TL_BOOL:
        return fnv_mix(hash, value->kind == TL_NULL ? 'n' : value->boolean ? 't' : 'f');
    case TL_INT:
    case TL_FLOAT:
        memcpy(&bits, &(double){tl_as_number(value, 0) + 0.0}, sizeof bits);
        return fnv_mix(fnv_mix(hash, bits >> 32), bits & UINT32_MAX);
    case TL_LIST:
        for (uint32_t i = 0; i < value->size; i++)
            hash = fnv_mix_value(hash, &value->items[i]);
        break;
    case TL_MAP:
        for (uint32_t i = 0; i < value->size; i++)
            hash = fnv_mix_value(fnv_mix_value(hash, &value->members[i].key),
                                 &value->members[i].value);
        break;
    default:
        for (uint32_t i = 0; i < value->size; i++)
            hash = fnv_mix(hash, value->bytes[i]);
    }
    return fnv_mix(hash, value->size + UINT64_C(256));
}

uint64_t tl_level_fingerprint(const tl_value *level)
{
    return level && level->size > 0 ? fnv_mix_value(0xcbf29ce484222325U, level) : 0;
}

tl_status tl_check_between_ticks(const tl_world *world, tl_input_stage latest, tl_error *err)
{
    bool moved = world->paths.any_linear_move ||
                 (world->input_stage == TL_STAGE_NO_INPUT && world->paths.list.count);
    if (world->input_stage <= latest && !moved)
        return TL_OK;
    return tl_fail(err, TL_ERR_BAD_VALUE, "the coming tick has begun: step the world first");
}

/* Layers are saved because they count towards a limit. Their order has no meaning. */
static void save_layers(tl_state_codec *codec, tl_value *section)
{
    tl_world *world = codec->world;
    tl_atom_set names = {0};
    TL_EACH (name, world->components.layers)
        TL_APPEND_IN(world->scratch, names) = *name;
    if (names.count > 1)
        qsort(names.items, names.count, sizeof *names.items, tl_compare_texts);
    TL_EACH (name, names)
        tl_section_add(codec, section, tl_text(*name));
}

typedef struct save_args {
    tl_arena *arena;
    tl_value *out;
} save_args;

static tl_status save(tl_world *world, void *context, tl_error *err)
{
    const save_args *args = context;
    tl_status status = tl_check_between_ticks(world, TL_STAGE_NO_INPUT, err);
    if (status != TL_OK)
        return status;
    tl_state_codec codec = {world, args->arena, .all_entities = tl_all_entities(world)};
    saved_state all = {TL_STATE_VERSION,
                       world->fingerprint,
                       tl_world_tick(world),
                       world->seq,
                       world->random,
                       world->rules.focus_counter,
                       world->absences.last_identity,
                       .vars = tl_vars_value(&world->vars),
                       .unix_time = world->unix_time,
                       .has_actions = world->pose_histories.has_actions};
    save_layers(&codec, &all.layers);
    TL_EACH (despawned, world->entities.despawned_file_entities)
        tl_section_add(&codec, &all.despawned, tl_text(despawned->name));
    tl_save_entities(&codec, &all.entities);
    tl_save_motions(&codec, &all.motions);
    tl_save_pose_histories(&codec, &all.pose_histories);
    tl_save_specs(&codec, &all.components);
    tl_save_absent(&codec, &all.absent);
    tl_save_players(&codec, &all.players);
    tl_save_participants(&codec, &all.participants);
    tl_save_ban_list(&codec, &world->bans, &all.bans);
    tl_save_ban_list(&codec, &world->recent_kicks, &all.recent_kicks);
    for (tl_hidden_kind kind = 0; kind < TL_HIDDEN_KINDS; kind++)
        all.hidden[kind] = tl_hidden_get(world, NULL, kind, args->arena);
    tl_save_presences(&codec, &all.presences);
    tl_save_contacts(&codec, &all.contacts);
    tl_save_holds(&codec, &all.holds);
    tl_save_denial_windows(&codec, &all.denials);
    tl_save_timers(&codec, &all.timers);
    tl_save_sweeps(&codec, &all.sweeps);
    tl_save_gates(&codec, &all.gates);
    tl_value idempotency_keys = tl_idempotency_save(world, args->arena);
    EACH_ITEM (row, &idempotency_keys)
        tl_section_add(&codec, &all.idempotency_keys, *row);
    tl_value whole = tl_row_write(&codec, columns, &all);
    if (tl_arena_failed(args->arena))
        return tl_fail(err, TL_ERR_MEMORY, "the arena ran out of memory; the world is unharmed");
    *args->out = whole;
    return TL_OK;
}

tl_status tl_world_save(tl_world *world, tl_arena *arena, tl_value *out, tl_error *err)
{
    *out = tl_null();
    tl_status status = tl_guarded_call(world, save, &(save_args){arena, out}, err);
    tl_arena_trim(world->scratch); /* saving needs far more than a tick does */
    return status;
}

static bool load_vars(tl_state_codec *codec, const tl_value *vars)
{
    tl_value keys = TL_MAP_OF(codec->world->scratch, {"vars", *vars}), checked;
    if (!tl_codec_check_keys(codec, &tl_entity_keys, &keys, &checked))
        return false;
    tl_vars_assign(codec->world, &codec->world->vars, tl_get(&checked, "vars"));
    return true;
}

static bool load_layer(tl_state_codec *codec, const tl_value *row)
{
    const char *name;
    return (tl_cell_read(codec, TL_CELL_NAME, row, &name) &&
            tl_ensure_layer(codec->world, name) >= 0) ||
           tl_codec_fail(codec, "it is no name, or one layer too many");
}

static bool load_idempotency_key(tl_state_codec *codec, const tl_value *row)
{
    return tl_idempotency_load_row(codec->world, row) ||
           tl_codec_fail(codec, "it is not a new key and a reply");
}

static bool load(tl_state_codec *codec, const saved_state *all)
{
    tl_world *world = codec->world;
    if (all->tick > TL_MAX_TICK)
        return tl_codec_fail(codec, "`tick` must be at most %" PRIu64, TL_MAX_TICK);
    if (all->unix_time < 0 || all->unix_time > TL_MAX_UNIX_TIME)
        return tl_codec_fail(codec, "`unix_time` must be from 0 to %.0f", TL_MAX_UNIX_TIME);
    world->tick = all->tick + 1;
    world->unix_time = tl_round_to_millisecond(all->unix_time);
    world->seq = all->seq;
    world->random = all->random;
    world->rules.focus_counter = all->focus_counter;
    world->absences.last_identity = all->last_identity;
    for (tl_hidden_kind kind = 0; kind < TL_HIDDEN_KINDS; kind++)
        tl_hidden_set(world, NULL, kind, &all->hidden[kind]);
    if (all->has_actions)
        tl_pose_histories_expect_actions(world);
    return load_vars(codec, &all->vars) &&
           tl_check_hidden_state(codec, &all->hidden[TL_HIDDEN_OVERRIDES],
                                 &all->hidden[TL_HIDDEN_GATES]) &&
           tl_section_load(codec, "layers", &all->layers, load_layer) &&
           tl_section_load(codec, "components", &all->components, tl_load_spec) &&
           tl_load_entities(codec, &all->entities, &all->despawned) &&
           tl_load_motions(codec, &all->motions) &&
           tl_section_load(codec, "recent_poses", &all->pose_histories, tl_load_pose_history) &&
           tl_section_load(codec, "absent", &all->absent, tl_load_absent) &&
           tl_section_load(codec, "players", &all->players, tl_load_player) &&
           tl_section_load(codec, "participants", &all->participants, tl_load_participant) &&
           tl_section_load(codec, "bans", &all->bans, tl_load_ban) &&
           tl_section_load(codec, "recent_kicks", &all->recent_kicks, tl_load_recent_kick) &&
           tl_section_load(codec, "presences", &all->presences, tl_load_presence) &&
           tl_section_load(codec, "contacts", &all->contacts, tl_load_contact) &&
           tl_check_presences(codec) &&
           tl_section_load(codec, "holds", &all->holds, tl_load_hold) &&
           tl_section_load(codec, "denials", &all->denials, tl_load_denial_window) &&
           tl_section_load(codec, "timers", &all->timers, tl_load_timer) &&
           tl_section_load(codec, "shots", &all->sweeps, tl_load_sweep) &&
           tl_section_load(codec, "gates", &all->gates, tl_load_gates) &&
           tl_section_load(codec, "receipts", &all->idempotency_keys, load_idempotency_key);
}

tl_status tl_state_load(tl_world *world, const tl_value *state, tl_error *err)
{
    const tl_value *version = tl_get(state, "tripline_state");
    if (!version || version->kind != TL_INT || version->integer < 1)
        return tl_fail(err, TL_ERR_MALFORMED, "this is not a saved state");
    if (version->integer > TL_STATE_VERSION)
        return tl_fail(err, TL_ERR_VERSION,
                       "the state was saved in format %lld, and this build knows only up to %d",
                       (long long)version->integer, TL_STATE_VERSION);
    tl_state_codec codec = {world, world->scratch, .err = err};
    saved_state all = {0};
    if (!tl_row_read(&codec, columns, state, &all))
        return TL_ERR_MALFORMED;
    if (all.fingerprint != world->fingerprint)
        return tl_fail(err, TL_ERR_BAD_VALUE,
                       "the state was saved with another world file: load it with that one, and "
                       "then reload");
    bool valid = load(&codec, &all);
    TL_EACH (spec, codec.specs)
        tl_spec_release(world, *spec);
    tl_heap_free(&world->heap, codec.specs.items);
    tl_heap_free(&world->heap, codec.row_entities.items);
    return valid ? TL_OK : TL_ERR_MALFORMED;
}
