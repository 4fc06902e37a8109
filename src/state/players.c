/* Saves and loads the connected players, and the records of absent players and entities. */
#include "absent/capture.h"
#include "state/state.h"

typedef struct record_row {
    const char *name, *account, *prefab;
    tl_value entities;
    tl_pose pose;
    bool nowhere, has_core;
    tl_vec3 core_offset;
} record_row;

#define COLUMN(name, cell, field) TL_COLUMN(name, cell, record_row, field)
/* The names are on disk: "parts" is the absent entity and its descendants. */
static const tl_column record_columns[] = {{COLUMN("name", NAME, name), .required = true},
                                           {COLUMN("account", NAME, account)},
                                           {COLUMN("prefab", NAME, prefab)},
                                           {COLUMN("pos", VECTOR, pose.pos)},
                                           {COLUMN("rot", ROTATION, pose.rot)},
                                           {COLUMN("nowhere", FLAG, nowhere)},
                                           {COLUMN("has_core", FLAG, has_core)},
                                           {COLUMN("core_offset", VECTOR, core_offset)},
                                           {COLUMN("parts", LIST, entities), .required = true},
                                           {0}};
#undef COLUMN

static tl_value unpacked(tl_arena *arena, const uint8_t *packed)
{
    return packed ? tl_value_unpack(arena, packed) : tl_null();
}

static void save_list(tl_state_codec *codec, const tl_absent_list *list, tl_value *section)
{
    TL_EACH_LINKED (tl_absent_record, record, list->in_order, in_order) {
        record_row row = {record->name,     record->account,
                          record->prefab,   unpacked(codec->arena, record->entities),
                          record->pose,     record->account && !record->placed,
                          record->has_core, record->core_offset};
        tl_section_add_row(codec, section, record_columns, &row);
    }
}

void tl_save_absent(tl_state_codec *codec, tl_value *section)
{
    save_list(codec, &codec->world->absences.players, section);
    save_list(codec, &codec->world->absences.entities, section);
}

bool tl_check_identity(tl_state_codec *codec, uint64_t identity, bool must_be_unique)
{
    tl_world *world = codec->world;
    return (identity <= world->absences.last_identity &&
            !(must_be_unique && tl_identity_is_known(world, identity))) ||
           tl_codec_fail(codec, "`identity` is given twice, or is still to come");
}

bool tl_check_hidden_state(tl_state_codec *codec, const tl_value *overrides, const tl_value *gates)
{
    if (!tl_overrides_are_valid(codec->world, overrides))
        return tl_codec_fail(codec, "its overrides are not pairs of usable values");
    return tl_check_gate_rows(codec, gates);
}

static bool load_absent_entities(tl_state_codec *codec, tl_absent_record *record,
                                 const tl_value *rows)
{
    tl_world *world = codec->world;
    tl_absent_entities entities = {0};
    EACH_ITEM (row, rows) {
        tl_absent_entity *saved = &TL_APPEND_IN(world->scratch, entities);
        if (!tl_absent_entity_read(codec, row, saved) ||
            !tl_check_identity(codec, saved->identity, true) ||
            !tl_check_hidden_state(codec, &saved->overrides, &saved->gates) ||
            !tl_check_name_list(codec, "used_by", &saved->used_by))
            return false;
        if (saved->name[0] == '$' || saved->despawned != !saved->identity)
            return tl_codec_fail(codec, "an absent entity lacks a name or an identity");
        tl_identity_set(world, saved->identity, NULL, record);
    }
    tl_absent_pack(world, record, entities);
    return true;
}

bool tl_load_absent(tl_state_codec *codec, const tl_value *map)
{
    tl_world *world = codec->world;
    record_row row = {0};
    if (!tl_row_read(codec, record_columns, map, &row))
        return false;
    const tl_absences *all = &world->absences;
    if (tl_absent_named(row.account ? &all->players : &all->entities, row.name) ||
        (row.account && tl_absent_with_account(world, row.account)))
        return tl_codec_fail(codec, "%s is given twice", tl_quote(row.name).text);
    if (row.entities.size == 0 || row.name[0] == '$' || !row.account != !row.prefab ||
        !row.account != !tl_get(map, "rot"))
        return tl_codec_fail(codec, "it is neither a player nor an entity");

    tl_absent_record *record = tl_absent_create(world, row.name, row.account);
    record->prefab = row.prefab ? tl_atom_acquire(&world->atoms, row.prefab) : NULL;
    record->pose = row.pose;
    record->placed = row.account && !row.nowhere;
    record->has_core = row.has_core;
    record->core_offset = row.core_offset;
    tl_absent_add(world, record);
    return load_absent_entities(codec, record, &row.entities);
}

typedef struct player_row {
    const char *name, *account, *prefab;
    uint64_t sender;
    tl_entity *entity;
    bool was_remembered, forgotten;
    tl_value token_tags, own_vars, definitions, unused_children;
} player_row;

#define COLUMN(name, cell, field) TL_COLUMN(name, cell, player_row, field)
/* The names are on disk: "spare" is the saved children that the player's prefab lacks. */
static const tl_column player_columns[] = {{COLUMN("name", NAME, name), .required = true},
                                           {COLUMN("account", NAME, account)},
                                           {COLUMN("prefab", NAME, prefab), .required = true},
                                           {COLUMN("sender", BITS, sender)},
                                           {COLUMN("entity", ENTITY, entity)},
                                           {COLUMN("was_remembered", FLAG, was_remembered)},
                                           {COLUMN("forgotten", FLAG, forgotten)},
                                           {COLUMN("own_vars", LIST, own_vars)},
                                           {COLUMN("token_tags", LIST, token_tags)},
                                           {COLUMN("definitions", LIST, definitions)},
                                           {COLUMN("spare", LIST, unused_children)},
                                           {0}};

void tl_save_players(tl_state_codec *codec, tl_value *section)
{
    tl_arena *arena = codec->arena;
    TL_EACH_LINKED (tl_player, player, codec->world->players.in_order, in_order) {
        player_row row = {player->name,      player->account,
                          player->prefab,    player->sender,
                          player->entity,    player->was_remembered,
                          player->forgotten, .definitions = unpacked(arena, player->definitions)};
        if (player->token_tags.count > 0)
            row.token_tags = tl_atom_set_to_value(arena, &player->token_tags);
        if (player->own_vars.count > 0)
            row.own_vars = tl_atom_set_to_value(arena, &player->own_vars);
        if (player->unused_children)
            row.unused_children = unpacked(arena, player->unused_children->entities);
        tl_section_add_row(codec, section, player_columns, &row);
    }
}

bool tl_load_player(tl_state_codec *codec, const tl_value *map)
{
    tl_world *world = codec->world;
    player_row row = {0};
    if (!tl_row_read(codec, player_columns, map, &row) ||
        !tl_check_name_list(codec, "token_tags", &row.token_tags) ||
        !tl_check_name_list(codec, "own_vars", &row.own_vars) ||
        !tl_check_definitions(codec, &row.definitions))
        return false;
    const tl_absent_record *same_name = tl_absent_named(&world->absences.players, row.name);
    const tl_absent_record *record =
        row.account ? tl_absent_with_account(world, row.account) : NULL;
    if (tl_player_named(world, row.name) || tl_player_with_sender(world, row.sender) ||
        (row.account && tl_player_with_account(world, row.account)) ||
        (same_name && same_name != record) || (record && row.entity && !row.forgotten))
        return tl_codec_fail(codec, "player %s is given twice", tl_quote(row.name).text);
    if (row.entity && (row.entity->despawned || strcmp(row.entity->name, row.name) != 0))
        return tl_codec_fail(codec, "player %s has another's entity", tl_quote(row.name).text);

    tl_player *player = tl_player_create(world, row.name, row.account, row.prefab, row.sender);
    player->was_remembered = row.was_remembered;
    player->forgotten = row.forgotten;
    tl_player_set_entity(world, player, row.entity);
    tl_heap_store_packed(&world->heap, &player->definitions, &row.definitions);
    tl_atom_set_add_all(&world->atoms, &player->token_tags, &row.token_tags);
    tl_atom_set_add_all(&world->atoms, &player->own_vars, &row.own_vars);
    if (row.unused_children.size == 0)
        return true;
    player->unused_children = tl_absent_create(world, row.name, row.account);
    return load_absent_entities(codec, player->unused_children, &row.unused_children);
}

static const tl_column participant_columns[] = {
    {TL_COLUMN("name", NAME, tl_participant, name), .required = true},
    {TL_COLUMN("team", NAME, tl_participant, team)},
    {TL_COLUMN("sender", BITS, tl_participant, sender)},
    {0}};

void tl_save_participants(tl_state_codec *codec, tl_value *section)
{
    TL_EACH_LINKED (tl_participant, participant, codec->world->participants.in_order, in_order)
        tl_section_add_row(codec, section, participant_columns, participant);
}

bool tl_load_participant(tl_state_codec *codec, const tl_value *map)
{
    tl_world *world = codec->world;
    tl_participant row = {0};
    if (!tl_row_read(codec, participant_columns, map, &row))
        return false;
    if (tl_participant_named(world, row.name))
        return tl_codec_fail(codec, "%s is given twice", tl_quote(row.name).text);
    tl_participant_set_team(world, tl_participant_create(world, row.name, row.sender), row.team);
    return true;
}
