/* Taking the players that are connected to their prefab's new version. */
#include "reload/reload.h"

void tl_players_keep_definitions(tl_world *world, const tl_revision *revision)
{
    if (!revision->upended && tl_value_equal(&world->prefabs, &revision->level.prefabs))
        return;
    TL_EACH_LINKED (tl_player, player, world->players.in_order, in_order) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        tl_definitions definitions = tl_player_definitions(world, player);
        tl_value value = tl_definitions_to_value(world->scratch, &definitions);
        tl_heap_store_packed(&world->heap, &player->definitions, &value);
        tl_arena_rewind(world->scratch, mark);
    }
}

typedef struct update {
    tl_world *world;
    tl_player *player;
    tl_entity *top;
    tl_definitions old, new;
    tl_parts spare;
} update;

/* NULL if the player has lost that child. */
static tl_entity *part_named(const update *job, const char *name)
{
    tl_entity *entity = tl_entity_named(job->world, name), *above = entity;
    while (above && above != job->top)
        above = tl_parent_of(above);
    return above ? entity : NULL;
}

/* A reaction to what the update does may despawn the player. */
static bool goes_on(const update *job)
{
    return tl_player_of(job->top);
}

static void store_spare(const update *job)
{
    tl_player *player = job->player;
    if (!player->spare && job->spare.count > 0)
        player->spare = tl_absent_create(job->world, player->name, player->account);
    if (player->spare)
        tl_parts_store(job->world, player->spare, job->spare);
}

static void take_out_child(update *job, const tl_definition *old)
{
    tl_world *world = job->world;
    tl_entity *child = part_named(job, old->name);
    if (child)
        tl_begin_leaving(world, child, TL_REASON_DESPAWNED);
    if (!goes_on(job))
        return;
    if (child && !child->despawning)
        tl_capture(world, child, &job->old, NULL, &job->spare);
    else if (!tl_lists_part(job->spare, old->name))
        tl_capture_despawned(world, old->name, &job->spare);
    store_spare(job);
    if (child)
        tl_despawn(world, child, TL_REASON_DESPAWNED);
}

static void change_part(const update *job, const tl_definition *old, const tl_definition *new)
{
    tl_world *world = job->world;
    tl_entity *entity = part_named(job, new->name);
    if (!entity || tl_value_equal(&old->keys, &new->keys))
        return;
    tl_value overrides = tl_overrides_of(world, entity, &old->keys);
    tl_restored done =
        tl_refit(world, entity, tl_parent_of(entity), &new->keys, &overrides, TL_PLAY_WINS);
    tl_set_vars(world, entity, &done.vars);
    if (done.change.patch.size > 0) {
        tl_emit_appearance(world, TL_EVENT_CONFIGURED, entity);
        tl_entity_change_finish(&done.change);
    }
}

static void add_children(update *job)
{
    tl_world *world = job->world;
    tl_restored_list made = {0};
    tl_value none = tl_map();
    TL_EACH (new, job->new.list) {
        tl_entity *parent = new->parent ? part_named(job, new->parent) : NULL;
        tl_restored child;
        if (parent && !tl_definition_named(&job->old, new->name) &&
            !tl_lists_as_despawned(job->spare, new->name) && !tl_entity_named(world, new->name) &&
            tl_restore_as_new(world, new->name, parent, &new->keys, &none, &child))
            tl_announce_restored(world, &child, NULL);
    }
    if (job->player->spare)
        tl_restore_parts(world, job->top, &job->new, job->player->spare, &made);
    TL_EACH (child, made)
        tl_announce_restored(world, child, NULL);
    tl_run_deferred(world, tl_take_deferred(world, &job->player->spare));
}

/* A tag that its prefab now has is no longer its token's alone. */
static void settle_token_tags(tl_world *world, tl_player *player, const tl_value *keys)
{
    for (uint32_t i = 0; i < keys->size; i++) {
        const char *tag = tl_after_prefix(keys->members[i].key.text, TL_TAG_PREFIX);
        if (tag)
            tl_atom_set_remove(&world->atoms, &player->token_tags, tag);
    }
}

static void update_player(tl_world *world, tl_player *player)
{
    update job = {world,
                  player,
                  player->entity,
                  tl_player_definitions(world, player),
                  tl_prefab_definitions(world, player->prefab, player->name),
                  tl_parts_of(world, player->spare)};
    /* A file without its prefab may well be the wrong one, and leaves the player as it is. */
    bool had_prefab = job.old.list.count > 0 && tl_get(&job.old.list.items[0].keys, "prefab");
    if (job.new.list.count == 0 || (had_prefab && !tl_get(&world->prefabs, player->prefab)))
        return;
    tl_heap_store_packed(&world->heap, &player->definitions, &(tl_value){0});
    if (!player->entity)
        return;

    TL_EACH (old, job.old.list) {
        const tl_definition *new = tl_definition_named(&job.new, old->name);
        if (!goes_on(&job))
            return;
        if (new)
            change_part(&job, old, new);
        else
            take_out_child(&job, old);
    }
    if (goes_on(&job)) {
        settle_token_tags(world, player, &job.new.list.items[0].keys);
        add_children(&job);
    }
}

void tl_players_take_prefabs(tl_world *world)
{
    TL_EACH_LINKED (tl_player, player, world->players.in_order, in_order) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        if (player->definitions)
            update_player(world, player);
        tl_arena_rewind(world->scratch, mark);
    }
}
