/* Chooses the entity name for an account, avoiding the names of present and absent entities. */
#include "absent/capture.h"

#include <stdio.h>

const char *tl_numbered_name(tl_arena *arena, const char *name, uint32_t number)
{
    char suffix[16];
    size_t added = (size_t)snprintf(suffix, sizeof suffix, "~%u", number), kept = strlen(name);
    while (kept + added > TL_MAX_NAME || !tl_utf8_valid(name, kept))
        kept--;
    return tl_arena_printf(arena, "%.*s%s", (int)kept, name, suffix);
}

static bool is_in_use(const tl_world *world, const char *name)
{
    return tl_peek_named(world, name) || tl_absent_named(&world->absences.entities, name);
}

/* A child that was despawned in play is not created again, so its name cannot clash. */
static bool has_clashing_child(tl_world *world, const char *name, const char *prefab,
                               const tl_absent_record *record)
{
    if (!tl_get(tl_get(&world->prefabs, prefab), "children"))
        return false;
    tl_definitions definitions = tl_prefab_definitions(world, prefab, name);
    tl_absent_entities entities = tl_absent_unpack(world, record);
    TL_EACH (definition, definitions.list)
        if (is_in_use(world, definition->name) && !tl_was_despawned(entities, definition->name))
            return true;
    return false;
}

typedef struct name_args {
    const char *account, *prefab;
    tl_arena *arena;
    const char *name;
} name_args;

static bool is_name_free(tl_world *world, const name_args *args, const tl_absent_record *record,
                         const char *name)
{
    const tl_absent_record *holder = tl_absent_named(&world->absences.players, name);
    return !is_in_use(world, name) && !tl_player_named(world, name) &&
           (!holder || holder == record) &&
           !has_clashing_child(world, name, args->prefab, world->settings.remember ? record : NULL);
}

static tl_status choose_name(tl_world *world, void *context, tl_error *err)
{
    (void)err;
    name_args *args = context;
    const tl_player *player = tl_player_with_account(world, args->account);
    const tl_absent_record *record = tl_absent_with_account(world, args->account);
    /* The account keeps its earlier name if it can, since `once_per_object` records names. */
    const char *name = player ? player->name : record ? record->name : args->account;
    for (uint32_t number = 1; !player && !is_name_free(world, args, record, name); number++)
        name = tl_numbered_name(world->scratch, args->account, number);
    args->name = tl_arena_strdup(args->arena, name);
    return TL_OK;
}

bool tl_world_knows_account(const tl_world *world, const char *account)
{
    return !world->heap.failed &&
           (tl_player_with_account(world, account) || tl_absent_with_account(world, account));
}

const char *tl_world_player_name(tl_world *world, const char *account, const char *prefab,
                                 tl_arena *arena)
{
    name_args args = {account, prefab, arena, account};
    tl_guarded_call(world, choose_name, &args, NULL);
    return args.name;
}
