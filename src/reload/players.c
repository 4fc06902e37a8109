/* Updates the connected players and their children to the new version of their prefab. */
#include "reload/reload.h"

void tl_players_save_definitions(tl_world *world, const tl_revision *revision)
{
    if (!revision->up_changed && tl_value_equal(&world->prefabs, &revision->level.prefabs))
        return;
    TL_EACH_LINKED (tl_player, player, world->players.in_order, in_order) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        tl_player_store_definitions(world, player);
        tl_arena_rewind(world->scratch, mark);
    }
}

typedef struct player_update {
    tl_world *world;
    tl_player *player;
    tl_entity *top; /* the player's entity */
    tl_definitions old, new;
    tl_absent_entities unused_children; /* saved children that the prefab does not define */
} player_update;

/* Returns NULL if the entity is no longer the player or one of its descendants. */
static tl_entity *find_in_player(const player_update *self, const char *name)
{
    tl_entity *entity = tl_entity_named(self->world, name), *above = entity;
    while (above && above != self->top)
        above = tl_parent_of(above);
    return above ? entity : NULL;
}

/* A reaction to the update may despawn the player. */
static bool player_exists(const player_update *self)
{
    return tl_player_of(self->top);
}

static void store_unused_children(const player_update *self)
{
    tl_player *player = self->player;
    if (!player->unused_children && self->unused_children.count > 0)
        player->unused_children = tl_absent_create(self->world, player->name, player->account);
    if (player->unused_children)
        tl_absent_pack(self->world, player->unused_children, self->unused_children);
}

static void remove_child(player_update *self, const tl_definition *old)
{
    tl_world *world = self->world;
    tl_entity *child = find_in_player(self, old->name);
    if (child)
        tl_begin_leaving(world, child, TL_REASON_DESPAWNED);
    if (!player_exists(self))
        return;
    if (child && !child->despawning)
        tl_capture(world, child, &self->old, NULL, &self->unused_children);
    else if (!tl_find_captured(self->unused_children, old->name))
        TL_APPEND_IN(world->scratch, self->unused_children) =
            (tl_absent_entity){old->name, .despawned = true};
    store_unused_children(self);
    if (child)
        tl_despawn(world, child, TL_REASON_DESPAWNED);
}

static void update_entity(const player_update *self, const tl_definition *old,
                          const tl_definition *new)
{
    tl_world *world = self->world;
    tl_entity *entity = find_in_player(self, new->name);
    if (!entity || tl_value_equal(&old->keys, &new->keys))
        return;
    tl_value overrides = tl_overrides_of(world, entity, &old->keys);
    tl_restored_entity done = tl_apply_definition(world, entity, tl_parent_of(entity), &new->keys,
                                                  &overrides, TL_PLAY_WINS);
    tl_set_vars(world, entity, &done.vars);
    if (done.change.patch.size > 0) {
        tl_announce_appearance(world, TL_EVENT_CONFIGURED, entity);
        tl_entity_change_finish(&done.change);
    }
}

static void add_children(player_update *self)
{
    tl_world *world = self->world;
    tl_restored_list made = {0};
    tl_value none = tl_map();
    TL_EACH (new, self->new.list) {
        tl_entity *parent = new->parent ? find_in_player(self, new->parent) : NULL;
        tl_restored_entity child;
        if (parent && !tl_definition_named(&self->old, new->name) &&
            !tl_was_despawned(self->unused_children, new->name) &&
            !tl_entity_named(world, new->name) &&
            tl_restore_as_new(world, new->name, parent, &new->keys, &none, &child))
            tl_emit_restored(world, &child, NULL);
    }
    if (self->player->unused_children)
        tl_restore_record(world, self->top, &self->new, self->player->unused_children, &made);
    TL_EACH (child, made)
        tl_emit_restored(world, child, NULL);
    tl_run_deferred(world, tl_take_deferred(world, &self->player->unused_children));
}

/* A tag that the new prefab defines stops being a token tag, so a new token cannot revoke it. */
static void update_token_tags(tl_world *world, tl_player *player, const tl_value *keys)
{
    EACH_MEMBER (member, keys) {
        const char *tag = tl_after_prefix(member->key.text, TL_TAG_PREFIX);
        if (tag)
            tl_atom_set_remove(&world->atoms, &player->token_tags, tag);
    }
}

static void update_player(tl_world *world, tl_player *player)
{
    player_update self = {world,
                          player,
                          player->entity,
                          tl_player_definitions(world, player),
                          tl_prefab_definitions(world, player->prefab, player->name),
                          tl_absent_unpack(world, player->unused_children)};
    /* A file that lacks the player's prefab may be a mistake, so the player is left unchanged. */
    bool had_prefab = self.old.list.count > 0 && tl_get(&self.old.list.items[0].keys, "prefab");
    if (self.new.list.count == 0 || (had_prefab && !tl_get(&world->prefabs, player->prefab)))
        return;
    tl_heap_store_packed(&world->heap, &player->definitions, &(tl_value){0});
    if (!player->entity)
        return;

    TL_EACH (old, self.old.list) {
        const tl_definition *new = tl_definition_named(&self.new, old->name);
        if (!player_exists(&self))
            return;
        if (new)
            update_entity(&self, old, new);
        else
            remove_child(&self, old);
    }
    if (player_exists(&self)) {
        update_token_tags(world, player, &self.new.list.items[0].keys);
        add_children(&self);
    }
}

void tl_players_update_prefabs(tl_world *world)
{
    TL_EACH_LINKED (tl_player, player, world->players.in_order, in_order) {
        tl_arena_mark mark = tl_arena_save(world->scratch);
        if (player->definitions)
            update_player(world, player);
        tl_arena_rewind(world->scratch, mark);
    }
}
