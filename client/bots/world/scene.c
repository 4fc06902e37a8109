#include "bots/world/scene.h"

#include "bots/memory.h"

static const node *place(tl_arena *arena, node *nodes, const tl_blueprints *entities,
                         uint32_t index, const node *world)
{
    if (index == TL_NO_PARENT)
        return world;
    node *self = &nodes[index];
    if (self->blueprint)
        return self;

    self->blueprint = &entities->items[index];
    const node *parent = place(arena, nodes, entities, self->blueprint->parent, world);
    tl_read(&tl_entity_keys, &self->blueprint->keys, &self->def, arena);
    self->parent = parent == world ? NULL : parent;
    self->where = frame_within(&parent->where, self->def.pos, self->def.turn, self->def.scale);
    self->layer = self->def.layer ? self->def.layer : parent->layer;
    self->enabled = self->def.enabled && parent->enabled;
    self->is_static = parent->is_static && (!self->def.has_static || self->def.is_static);
    return self;
}

node *scene_create(tl_arena *arena, const tl_blueprints *entities, tl_up up)
{
    const node world = {
        .where = world_frame(up), .layer = "default", .enabled = true, .is_static = true};
    node *nodes = zeroed(arena, entities->count, sizeof *nodes);
    for (uint32_t i = 0; i < entities->count; i++)
        place(arena, nodes, entities, i, &world);
    return nodes;
}

bool node_trigger(tl_arena *arena, const node *entity, tl_trigger_def *out)
{
    const tl_value *keys = entity->def.components[TL_TRIGGER];
    if (keys)
        tl_read(tl_component_keys[TL_TRIGGER], keys, out, arena);
    return keys != NULL;
}
