/* Players and absent entities in a saved state. */
#include "absent/parts.h"
#include "state/state.h"

typedef struct record_row {
    const char *name, *account, *prefab;
    tl_value parts;
    tl_pose pose;
    bool nowhere;
} record_row;

#define COLUMN(name, cell, member) TL_COLUMN(name, cell, record_row, member)
static const tl_column record_columns[] = {{COLUMN("name", NAME, name), .required = true},
                                           {COLUMN("account", NAME, account)},
                                           {COLUMN("prefab", NAME, prefab)},
                                           {COLUMN("pos", VECTOR, pose.pos)},
                                           {COLUMN("rot", ROTATION, pose.rot)},
                                           {COLUMN("nowhere", FLAG, nowhere)},
                                           {COLUMN("parts", LIST, parts), .required = true},
                                           {0}};
#undef COLUMN

static tl_value unpacked(tl_arena *arena, const uint8_t *packed)
{
    return packed ? tl_value_unpack(arena, packed) : tl_null();
}

static void save_list(tl_archive *archive, const tl_absent_list *list, tl_value *section)
{
    TL_EACH_LINKED (tl_absent, record, list->in_order, in_order) {
        record_row row = {record->name,   record->account,
                          record->prefab, unpacked(archive->arena, record->parts),
                          record->pose,   record->account && !record->placed};
        tl_section_add_row(archive, section, record_columns, &row);
    }
}

void tl_save_absent(tl_archive *archive, tl_value *section)
{
    save_list(archive, &archive->world->absences.players, section);
    save_list(archive, &archive->world->absences.entities, section);
}

bool tl_check_identity(tl_archive *archive, uint64_t identity, bool is_held)
{
    tl_world *world = archive->world;
    return (identity <= world->absences.last_identity &&
            !(is_held && tl_identity_is_known(world, identity))) ||
           tl_damaged(archive, "`identity` is given twice, or is still to come");
}

bool tl_check_hidden(tl_archive *archive, const tl_value *overrides, const tl_value *gates)
{
    if (!tl_overrides_are_valid(archive->world, overrides))
        return tl_damaged(archive, "its overrides are not pairs of usable values");
    return tl_check_gate_rows(archive, gates);
}

static bool load_parts(tl_archive *archive, tl_absent *record, const tl_value *rows)
{
    tl_world *world = archive->world;
    tl_parts parts = {0};
    for (uint32_t i = 0; i < rows->size; i++) {
        tl_part *part = &TL_APPEND_IN(world->scratch, parts);
        if (!tl_part_read(archive, &rows->items[i], part) ||
            !tl_check_identity(archive, part->identity, true) ||
            !tl_check_hidden(archive, &part->overrides, &part->gates) ||
            !tl_check_name_list(archive, &part->used_by))
            return false;
        if (part->name[0] == '$' || part->despawned != !part->identity)
            return tl_damaged(archive, "a part lacks a name or an identity");
        tl_identity_set(world, part->identity, NULL, record);
    }
    tl_parts_store(world, record, parts);
    return true;
}

bool tl_load_absent(tl_archive *archive, const tl_value *map)
{
    tl_world *world = archive->world;
    record_row row = {0};
    if (!tl_columns_read(archive, record_columns, map, &row))
        return false;
    const tl_absences *all = &world->absences;
    if (tl_absent_named(row.account ? &all->players : &all->entities, row.name) ||
        (row.account && tl_absent_account(world, row.account)))
        return tl_damaged(archive, "%s is given twice", tl_quote(row.name).text);
    if (row.parts.size == 0 || row.name[0] == '$' || !row.account != !row.prefab ||
        !row.account != !tl_get(map, "rot"))
        return tl_damaged(archive, "it is neither a player nor an entity");

    tl_absent *record = tl_absent_create(world, row.name, row.account);
    record->prefab = row.prefab ? tl_atom_acquire(&world->atoms, row.prefab) : NULL;
    record->pose = row.pose;
    record->placed = row.account && !row.nowhere;
    tl_absent_add(world, record);
    return load_parts(archive, record, &row.parts);
}

typedef struct player_row {
    const char *name, *account, *prefab;
    uint64_t sender;
    tl_entity *entity;
    bool was_remembered, forgotten;
    tl_value token_tags, own_vars, definitions, spare;
} player_row;

#define COLUMN(name, cell, member) TL_COLUMN(name, cell, player_row, member)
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
                                           {COLUMN("spare", LIST, spare)},
                                           {0}};

void tl_save_players(tl_archive *archive, tl_value *section)
{
    tl_arena *arena = archive->arena;
    TL_EACH_LINKED (tl_player, player, archive->world->players.in_order, in_order) {
        player_row row = {player->name,      player->account,
                          player->prefab,    player->sender,
                          player->entity,    player->was_remembered,
                          player->forgotten, .definitions = unpacked(arena, player->definitions)};
        if (player->token_tags.count > 0)
            row.token_tags = tl_atom_set_to_value(arena, &player->token_tags);
        if (player->own_vars.count > 0)
            row.own_vars = tl_atom_set_to_value(arena, &player->own_vars);
        if (player->spare)
            row.spare = unpacked(arena, player->spare->parts);
        tl_section_add_row(archive, section, player_columns, &row);
    }
}

static bool check_definitions(tl_archive *archive, const tl_value *rows)
{
    static const tl_column columns[] = {
        {TL_COLUMN("name", NAME, tl_definition, name), .required = true},
        {TL_COLUMN("parent", NAME, tl_definition, parent)},
        {TL_COLUMN("keys", MAP, tl_definition, keys), .required = true},
        {0}};
    for (uint32_t i = 0; i < rows->size; i++) {
        tl_definition definition;
        if (!tl_columns_read(archive, columns, &rows->items[i], &definition))
            return false;
        tl_value keys = tl_unflatten_keys(archive->world->scratch, &definition.keys), checked;
        if (!tl_keys_read(archive, &tl_entity_keys, &keys, &checked))
            return false;
    }
    return true;
}

bool tl_load_player(tl_archive *archive, const tl_value *map)
{
    tl_world *world = archive->world;
    player_row row = {0};
    if (!tl_columns_read(archive, player_columns, map, &row) ||
        !tl_check_name_list(archive, &row.token_tags) ||
        !tl_check_name_list(archive, &row.own_vars) ||
        !check_definitions(archive, &row.definitions))
        return false;
    const tl_absent *namesake = tl_absent_named(&world->absences.players, row.name);
    const tl_absent *record = row.account ? tl_absent_account(world, row.account) : NULL;
    if (tl_player_named(world, row.name) || tl_player_with_sender(world, row.sender) ||
        (row.account && tl_player_with_account(world, row.account)) ||
        (namesake && namesake != record) || (record && row.entity && !row.forgotten))
        return tl_damaged(archive, "player %s is given twice", tl_quote(row.name).text);
    if (row.entity && (row.entity->despawned || strcmp(row.entity->name, row.name) != 0))
        return tl_damaged(archive, "player %s has another's entity", tl_quote(row.name).text);

    tl_player *player = tl_player_create(world, row.name, row.account, row.prefab, row.sender);
    player->was_remembered = row.was_remembered;
    player->forgotten = row.forgotten;
    tl_player_set_entity(world, player, row.entity);
    tl_heap_store_packed(&world->heap, &player->definitions, &row.definitions);
    tl_atom_set_add_all(&world->atoms, &player->token_tags, &row.token_tags);
    tl_atom_set_add_all(&world->atoms, &player->own_vars, &row.own_vars);
    if (row.spare.size == 0)
        return true;
    player->spare = tl_absent_create(world, row.name, row.account);
    return load_parts(archive, player->spare, &row.spare);
}
