#include "bots/nav/room_solids.h"

#include "base/each.h"
#include "bots/util/alloc.h"

#include <stdlib.h>

/* How an entity of the world file differs from the file in this room. */
typedef struct entity_override {
    const bot_entity *entity;
    bool enabled, despawned, reshaped;
} entity_override;

/* The entities that one event describes, the topmost first. */
typedef struct bot_spawned_solids {
    tl_arena *arena;
    bot_entity *entities;
    uint32_t count;
    bot_solids pieces;
    uint64_t stamp; /* of that description */
} bot_spawned_solids;

static bool overrides_entity(const void *override, const void *entity)
{
    return ((const entity_override *) override)->entity == entity;
}

static uint64_t hash_of(const bot_entity *entity)
{
    return tl_hash_pair((uintptr_t)entity, 0);
}

static entity_override *find_override(const bot_room_solids *self, const bot_entity *entity)
{
    return tl_table_find(&self->overrides, hash_of(entity), overrides_entity, entity);
}

/* Returns NULL unless the world file has this entity, and a solid in or below it. */
static entity_override *edit_override(bot_room_solids *self, const char *name)
{
    const bot_entity *entity = bot_world_find(self->world, name);
    if (!entity || !entity->contains_solid)
        return NULL;
    entity_override *found = find_override(self, entity);
    if (!found) {
        found = tl_resize(&bot_allocator, NULL, sizeof *found);
        *found = (entity_override){.entity = entity, .enabled = entity->enabled};
        tl_table_add(bot_allocator, &self->overrides, hash_of(entity), found);
    }
    self->version++;
    return found;
}

static bool is_present(const bot_room_solids *self, const bot_entity *solid)
{
    if (!solid->is_solid)
        return false;
    for (const bot_entity *entity = solid; entity; entity = entity->parent) {
        const entity_override *changed = find_override(self, entity);
        if (changed ? !changed->enabled || changed->despawned : !entity->enabled)
            return false;
        if (changed && changed->reshaped && entity == solid)
            return false;
    }
    return true;
}

typedef struct presence_filter {
    const bot_room_solids *room;
    bot_bvh_visitor *visit;
    void *context;
} presence_filter;

static void visit_if_present(void *context, void *piece)
{
    const presence_filter *filter = context;
    if (is_present(filter->room, ((const bot_piece *)piece)->entity))
        filter->visit(filter->context, piece);
}

static void index_spawned(bot_room_solids *self)
{
    self->spawned_index.count = 0;
    TL_EACH (group, self->spawned) {
        TL_EACH (piece, group->pieces)
            TL_APPEND_WITH(bot_allocator, self->spawned_index) = *piece;
    }
    bot_bvh_build(self->spawned_index.items, self->spawned_index.count);
    self->indexed_version = self->version;
}

void bot_room_solids_query(bot_room_solids *self, bot_aabb area, bot_bvh_visitor *visit,
                           void *context)
{
    if (self->indexed_version != self->version)
        index_spawned(self);
    presence_filter filter = {self, visit, context};
    const bot_solids *fixed = &self->world->solids, *spawned = &self->spawned_index;
    bot_bvh_query(fixed->items, fixed->count, area, visit_if_present, &filter);
    bot_bvh_query(spawned->items, spawned->count, area, visit_if_present, &filter);
}

typedef enum entity_change { ENABLE, DISABLE, RESHAPE, DESPAWN } entity_change;

/* Returns whether the group still has a solid. */
static bool change_group(bot_room_solids *self, bot_spawned_solids *group, const char *name,
                         entity_change change)
{
    bool has_solid = false;
    for (bot_entity *entity = group->entities; entity < group->entities + group->count; entity++) {
        const char *rest = tl_after_prefix(entity->name, name);
        if (rest && (*rest == '\0' || (*rest == '/' && change == DESPAWN))) {
            if (change == ENABLE || change == DISABLE)
                entity->enabled = change == ENABLE;
            else
                entity->is_solid = false;
            self->version++;
        }
        has_solid |= entity->is_solid;
    }
    return has_solid;
}

static void change_entity(bot_room_solids *self, const char *name, entity_change change)
{
    entity_override *changed = edit_override(self, name);
    if (changed) {
        changed->enabled = change == ENABLE || (changed->enabled && change != DISABLE);
        changed->reshaped |= change == RESHAPE;
        changed->despawned |= change == DESPAWN;
    }
    uint32_t kept = 0;
    TL_EACH (group, self->spawned) {
        if (!name || change_group(self, group, name, change))
            self->spawned.items[kept++] = *group;
        else
            tl_arena_destroy(group->arena);
    }
    self->spawned.count = kept;
}

static bool expand_appearance(const bot_world *world, tl_arena *arena, const char *name,
                              const tl_value *appearance, bool with_prefab, tl_blueprints *out)
{
    tl_value keys = TL_MAP_OF(arena, {"name", tl_text("solid")}), checked_keys;
    EACH_MEMBER (member, appearance) {
        const char *key = member->key.text;
        if (tl_is_shape_key(key) || tl_is_one_of(key, "pos", "rot", "scale") ||
            strcmp(key, "solid") == 0 || (with_prefab && strcmp(key, "prefab") == 0))
            tl_map_add(arena, &keys, key, member->value);
    }
    /* The event leaves out a solid's conditions, which its prefab may have. */
    const char *prefab = tl_get_text(&keys, "prefab");
    const tl_value *solid = prefab ? tl_get(tl_get(&world->prefabs, prefab), "solid") : NULL;
    if (solid && solid->kind == TL_MAP)
        keys = tl_map_with(arena, &keys, "solid", *solid);
    keys = tl_value_copy(arena, &keys);
    tl_checker checker = {.arena = arena, .limits = &tl_highest_limits};
    if (!tl_check(&checker, &tl_entity_keys, TL_CHECK_PATCH, &keys, &checked_keys) ||
        !tl_flatten_spawn(&checker, &world->prefabs, &checked_keys, out))
        return false;
    /* A descendant's full name is not valid as a key, so it replaces the stand-in only here. */
    for (uint32_t i = 0; i < out->count; i++)
        out->items[i].name =
            tl_arena_printf(arena, "%s%s", name, out->items[i].name + strlen("solid"));
    return true;
}

static void build_group(bot_spawned_solids *group, const tl_blueprints *blueprints, tl_up_axis up)
{
    const bot_node *nodes = bot_scene_create(group->arena, blueprints, up);
    group->count = blueprints->count;
    group->entities = BOT_NEW(group->arena, bot_entity, group->count);
    for (uint32_t i = 0; i < group->count; i++) {
        bot_entity *entity = &group->entities[i];
        entity->name = blueprints->items[i].name;
        entity->parent = nodes[i].parent ? &group->entities[blueprints->items[i].parent] : NULL;
        bot_solids_add(group->arena, &group->pieces, entity, &nodes[i]);
    }
}

/* A spawn's solid children come from its prefab, which also has their conditions. */
static bool may_have_children(const bot_world *world, const tl_value *appearance, bool is_spawn)
{
    const char *prefab = is_spawn ? tl_get_text(appearance, "prefab") : NULL;
    return prefab && strcmp(prefab, world->prefab) != 0;
}

static bool may_have_solids(const bot_world *world, const tl_value *appearance, bool is_spawn)
{
    return (may_have_children(world, appearance, is_spawn) || tl_get_flag(appearance, "solid")) &&
           tl_get(appearance, "pos");
}

/* Covers what is likely to have changed while no bot saw the entity. */
static uint64_t stamp_of(const tl_value *appearance)
{
    const tl_value *disabled = tl_get(appearance, "disabled");
    double parts[5] = {tl_as_number(tl_get(appearance, "yaw"), 0), disabled ? disabled->size : 0};
    size_t count = 2;
    EACH_ITEM (coordinate, tl_get(appearance, "pos")) {
        if (count < TL_COUNT(parts))
            parts[count++] = tl_as_number(coordinate, 0);
    }
    return tl_hash(parts, sizeof parts);
}

static void add_solids(bot_room_solids *self, const char *name, const tl_value *appearance,
                       bool is_spawn)
{
    bot_world *world = self->world;
    if (!name || !may_have_solids(world, appearance, is_spawn))
        return;
    bot_spawned_solids group = {.arena = tl_arena_create(&bot_allocator),
                                .stamp = stamp_of(appearance)};
    tl_blueprints blueprints;
    if (expand_appearance(world, group.arena, name, appearance,
                          may_have_children(world, appearance, is_spawn), &blueprints))
        build_group(&group, &blueprints, world->up);
    if (group.pieces.count == 0) {
        tl_arena_destroy(group.arena);
        return;
    }
    bot_entity *owner = bot_world_find(world, is_spawn ? tl_get_text(appearance, "parent") : name);
    group.entities[0].parent = owner && owner->contains_solid ? owner : NULL;
    group.entities[0].is_door |= !is_spawn && owner && owner->is_door;
    for (uint32_t i = 0; i < group.count; i++) {
        group.entities[i].is_door |= group.entities[i].is_solid && tl_get(appearance, "motion");
        world->has_doors |= group.entities[i].is_door;
    }
    TL_APPEND_WITH(bot_allocator, self->spawned) = group;
    world->solids_may_move = true;
    self->version++;
}

static bool is_described_as(const bot_room_solids *self, const char *name, uint64_t stamp)
{
    TL_EACH (group, self->spawned) {
        if (group->stamp == stamp && strcmp(group->entities[0].name, name) == 0)
            return true;
    }
    return false;
}

/* Each bot is told of an object for itself, so most descriptions are no news. `disabled` is the
 * list of the event that has the description. */
static void introduce(bot_room_solids *self, const char *name, const tl_value *appearance,
                      const tl_value *disabled)
{
    const bot_entity *known = bot_world_find(self->world, name);
    const entity_override *changed = known ? find_override(self, known) : NULL;
    bool is_spawn = !known || !known->is_in_file || (changed && changed->despawned);
    if (!name || !may_have_solids(self->world, appearance, is_spawn) ||
        is_described_as(self, name, stamp_of(appearance)))
        return;
    change_entity(self, name, is_spawn ? DESPAWN : RESHAPE);
    add_solids(self, name, appearance, is_spawn);
    if (!is_spawn)
        change_entity(self, name, ENABLE);
    EACH_ITEM (item, disabled) {
        const char *entity = tl_get_text(item, "entity");
        if (entity && !tl_get(item, "component") && tl_after_prefix(entity, name))
            change_entity(self, entity, DISABLE);
    }
}

static void add_snapshot_entity(bot_room_solids *self, const tl_value *appearance)
{
    const char *name = tl_get_text(appearance, "entity");
    entity_override *changed = edit_override(self, name);
    if (changed)
        changed->reshaped = true;
    add_solids(self, name, appearance, !changed || changed->despawned);
}

static void apply_snapshot(bot_room_solids *self, const tl_value *snapshot)
{
    bot_room_solids_clear(self);
    for (uint32_t i = 0; i < self->world->entity_count; i++) {
        const bot_entity *entity = &self->world->entities[i];
        if (entity->contains_solid && !entity->enabled)
            change_entity(self, entity->name, ENABLE);
    }
    EACH_ITEM (name, tl_get(snapshot, "despawned"))
        change_entity(self, tl_as_text(name), DESPAWN);
    EACH_ITEM (appearance, tl_get(snapshot, "entities"))
        add_snapshot_entity(self, appearance);
    EACH_ITEM (item, tl_get(snapshot, "disabled")) {
        if (!tl_get(item, "component"))
            change_entity(self, tl_get_text(item, "entity"), DISABLE);
    }
}

static void apply_event(bot_room_solids *self, const tl_event *event)
{
    switch (event->kind) {
    case TL_EVENT_ENABLED:
    case TL_EVENT_DISABLED:
        if (!event->component)
            change_entity(self, event->entity, event->kind == TL_EVENT_ENABLED ? ENABLE : DISABLE);
        break;
    case TL_EVENT_DESPAWNED:
        change_entity(self, event->entity, DESPAWN);
        break;
    case TL_EVENT_CONFIGURED:
        change_entity(self, event->entity, RESHAPE);
        add_solids(self, event->entity, event->details, false);
        break;
    case TL_EVENT_SPAWNED:
        introduce(self, event->entity, event->details, tl_get(event->details, "disabled"));
        break;
    default:
        break;
    }
}

static bool may_change_solids(tl_event_kind kind)
{
    return kind == TL_EVENT_ENABLED || kind == TL_EVENT_DISABLED || kind == TL_EVENT_DESPAWNED ||
           kind == TL_EVENT_CONFIGURED || kind == TL_EVENT_SPAWNED;
}

/* Bots hear different events of one tick, so only the ticks give an order. Events that change
 * nothing leave `tick` alone, because a bot that has just joined may be ahead of the bots that have
 * yet to receive an earlier change. */
static void apply_once(bot_room_solids *self, const tl_event *event)
{
    uint32_t version = self->version;
    uint64_t *seen = &self->seen[event->seq % TL_COUNT(self->seen)];
    if (event->seq <= self->seq || event->seq <= *seen)
        return;
    *seen = event->seq;
    apply_event(self, event);
    if (self->version != version)
        self->tick = event->tick;
}

void bot_room_solids_on_event(bot_room_solids *self, const tl_event *event)
{
    const tl_value *details = event->details;
    if (event->kind == TL_EVENT_SNAPSHOT && !self->is_current) {
        apply_snapshot(self, details);
        self->is_current = true;
        self->seq = event->seq;
    } else if (!self->is_current || event->tick < self->tick) {
        return;
    } else if (event->kind == TL_EVENT_SNAPSHOT) {
        EACH_ITEM (appearance, tl_get(details, "entities"))
            introduce(self, tl_get_text(appearance, "entity"), appearance,
                      tl_get(details, "disabled"));
    } else if (event->kind == TL_EVENT_APPEARED) {
        introduce(self, event->entity, details, tl_get(details, "disabled"));
    } else if (may_change_solids(event->kind)) {
        apply_once(self, event);
    }
}

void bot_room_solids_add_listeners(bot_room_solids *self, int change)
{
    self->listeners += change;
    self->is_current &= self->listeners > 0;
}

void bot_room_solids_clear(bot_room_solids *self)
{
    TL_EACH (group, self->spawned)
        tl_arena_destroy(group->arena);
    free(self->spawned.items);
    free(self->spawned_index.items);
    tl_table_free_all(&self->overrides);
    *self = (bot_room_solids){
        .world = self->world, .version = self->version + 1, .listeners = self->listeners};
}
