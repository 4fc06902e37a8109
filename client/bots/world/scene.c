#include "bots/world/scene.h"

#include "bots/util/alloc.h"

static tl_vec3 start_of(const tl_entity_def *def)
{
    const tl_value *path = def->has_pos ? NULL : tl_get(def->motion, "path");
    return path && path->size > 0 ? vec_from_value(&path->items[0], def->pos) : def->pos;
}

static const bot_node *resolve_node(tl_arena *arena, bot_node *nodes, const tl_blueprints *entities,
                                    uint32_t index, const bot_node *scene)
{
    if (index == TL_NO_PARENT)
        return scene;
    bot_node *self = &nodes[index];
    if (self->blueprint)
        return self;

    self->blueprint = &entities->items[index];
    const bot_node *parent = resolve_node(arena, nodes, entities, self->blueprint->parent, scene);
    tl_read_struct(&tl_entity_keys, &self->blueprint->keys, &self->def, arena);
    self->parent = parent == scene ? NULL : parent;
    self->transform = bot_transform_child(&parent->transform, start_of(&self->def),
                                          self->def.orientation, self->def.scale);
    self->layer = self->def.layer ? self->def.layer : parent->layer;
    self->enabled = self->def.enabled && parent->enabled;
    self->is_static =
        parent->is_static && !self->def.motion && (!self->def.has_static || self->def.is_static);
    return self;
}

bot_node *bot_scene_create(tl_arena *arena, const tl_blueprints *entities, tl_up_axis up)
{
    const bot_node scene = {.transform = bot_transform_identity(up),
                            .layer = "default",
                            .enabled = true,
                            .is_static = true};
    bot_node *nodes = BOT_NEW(arena, bot_node, entities->count);
    for (uint32_t i = 0; i < entities->count; i++)
        resolve_node(arena, nodes, entities, i, &scene);
    return nodes;
}

bool bot_node_read_trigger(tl_arena *arena, const bot_node *entity, tl_trigger_def *out)
{
    const tl_value *keys = entity->def.components[TL_TRIGGER];
    if (keys)
        tl_read_struct(tl_component_keys[TL_TRIGGER], keys, out, arena);
    return keys != NULL;
}
