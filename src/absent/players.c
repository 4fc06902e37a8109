/* Tracks the connected players, and links each to its entity. */
#include "absent/absent.h"

static bool has_name(const void *player, const void *name)
{
    return strcmp(((const tl_player *)player)->name, name) == 0;
}

static bool has_account(const void *player, const void *account)
{
    return strcmp(((const tl_player *)player)->account, account) == 0;
}

static bool has_sender(const void *player, const void *sender)
{
    return ((const tl_player *)player)->sender == *(const uint64_t *)sender;
}

tl_player *tl_player_named(const tl_world *world, const char *name)
{
    return tl_table_find(&world->players.by_name, tl_hash_text(name), has_name, name);
}

tl_player *tl_player_with_account(const tl_world *world, const char *account)
{
    return tl_table_find(&world->players.by_account, tl_hash_text(account), has_account, account);
}

tl_player *tl_player_with_sender(const tl_world *world, uint64_t sender)
{
    return tl_table_find(&world->players.by_sender, tl_hash_pair(sender, 0), has_sender, &sender);
}

tl_player *tl_player_create(tl_world *world, const char *name, const char *account,
                            const char *prefab, uint64_t sender)
{
    tl_players *all = &world->players;
    tl_player *player = tl_heap_alloc(&world->heap, sizeof *player);
    player->name = tl_heap_copy_text(&world->heap, name);
    player->account = tl_heap_copy_text(&world->heap, account);
    player->prefab = tl_atom_acquire(&world->atoms, prefab);
    player->sender = sender;
    tl_table_add(world->heap_allocator, &all->by_name, tl_hash_text(name), player);
    tl_table_add(world->heap_allocator, &all->by_sender, tl_hash_pair(sender, 0), player);
    if (account)
        tl_table_add(world->heap_allocator, &all->by_account, tl_hash_text(account), player);
    tl_list_append(&all->in_order, &player->in_order);
    return player;
}

void tl_player_set_entity(tl_world *world, tl_player *player, tl_entity *entity)
{
    if (player->entity)
        player->entity->extras->player = NULL;
    player->entity = entity;
    if (entity) {
        tl_ensure_extras(world, entity)->player = player;
        return;
    }
    player->has_last_pose = false;
    tl_atom_set_clear(&world->atoms, &player->token_tags);
    tl_atom_set_clear(&world->atoms, &player->own_vars);
    tl_absent_destroy(world, player->unused_children);
    player->unused_children = NULL;
}

void tl_player_destroy(tl_world *world, tl_player *player)
{
    tl_players *all = &world->players;
    /* Not sooner, because its last move and the reactions to its exits depend on its team. */
    tl_participant *participant = tl_participant_with_sender(world, player->sender);
    if (participant)
        tl_participant_destroy(world, participant);
    tl_player_set_entity(world, player, NULL);
    tl_table_remove(&all->by_name, tl_hash_text(player->name), player);
    tl_table_remove(&all->by_sender, tl_hash_pair(player->sender, 0), player);
    if (player->account)
        tl_table_remove(&all->by_account, tl_hash_text(player->account), player);
    tl_list_remove(&all->in_order, &player->in_order);
    tl_atom_release(&world->atoms, player->prefab);
    tl_heap_free(&world->heap, player->definitions);
    tl_heap_free(&world->heap, player->account);
    tl_heap_free(&world->heap, player->name);
    tl_heap_free(&world->heap, player);
}

void tl_player_respawned(tl_world *world, tl_entity *entity)
{
    tl_player *player = tl_player_named(world, entity->name);
    if (!player || player->entity || player->kick_number)
        return;
    /* The player has a record if its last entity was despawned along with a parent. */
    if (player->account && !player->forgotten)
        tl_absent_discard(world, tl_absent_with_account(world, player->account));
    tl_player_set_entity(world, player, entity);
}
