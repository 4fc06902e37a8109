#include "oracle/model.h"

#include <stdio.h>

void model_open(model *m, const tl_value *world)
{
    *m = (model){tl_arena_create(NULL), .tick = 1};
    m->tick_rate = tl_as_number(tl_get(tl_get(world, "settings"), "tick_rate"), 30);
    m->up = same(tl_as_text(tl_get(tl_get(world, "settings"), "up")), "z") ? TL_UP_Z : TL_UP_Y;
}

void model_close(model *m)
{
    EACH_MODEL_ENTITY (entity, m) {
        tl_shape_destroy(&entity->shape, NULL);
        tl_shape_destroy(&entity->area, NULL);
        tl_shape_destroy(&entity->interactor_area, NULL);
    }
    tl_arena_destroy(m->arena);
}

model_entity *model_entity_named(model *m, const char *name)
{
    if (!name)
        return NULL;
    EACH_MODEL_ENTITY (entity, m)
        if (same(entity->name, name))
            return entity;
    if (m->count == MAX_MODEL_ENTITIES)
        discard_case();
    model_entity *entity = &m->entities[m->count++];
    *entity = (model_entity){.ends = 2, .unchecked_from = 2, .ride_ends = 2, .motion_ends = 2};
    snprintf(entity->name, sizeof entity->name, "%s", name);
    return entity;
}

void model_set_keys(model *m, model_entity *entity, const tl_value *keys)
{
    tl_checker checker = {.arena = m->arena};
    if (!tl_check(&checker, &tl_entity_keys, TL_CHECK_WHOLE, keys, &entity->keys))
        fail_case("the keys of %s are faulty: %s", entity->name, checker.error.message);
    tl_read_struct(&tl_entity_keys, &entity->keys, &entity->def, m->arena);
    void *defs[] = {&entity->trigger, &entity->interactor, &entity->interactable};
    const tl_value none = tl_map();
    for (tl_component c = TL_TRIGGER; c <= TL_INTERACTABLE; c++)
        tl_read_struct(tl_component_keys[c],
                       entity->def.components[c] ? entity->def.components[c] : &none, defs[c],
                       m->arena);
    entity->parent = model_entity_named(m, entity->def.parent);
    entity->scale = entity->def.scale;
}

static void reshape(const model *m, const model_entity *entity, const tl_shape_def *def,
                    tl_shape *shape)
{
    tl_shape_destroy(shape, NULL);
    if (def->kind && tl_shape_create(def, scale_of(entity), m->up, NULL, shape, NULL) != TL_OK)
        fail_case("%s has a shape that cannot be made", entity->name);
}

void reshape_all(model *m)
{
    EACH_MODEL_ENTITY (entity, m) {
        if (!entity->exists)
            continue;
        reshape(m, entity, &entity->def.shape, &entity->shape);
        reshape(m, entity, &entity->trigger.area, &entity->area);
        reshape(m, entity, &entity->interactor.area, &entity->interactor_area);
    }
}

const model_entity *base_of(const model_entity *entity)
{
    return entity->carrier ? entity->carrier : entity->parent;
}

const model_entity *object_of(const model_entity *entity)
{
    return entity->parent && !entity->def.root ? object_of(entity->parent) : entity;
}

bool is_under(const model_entity *entity, const model_entity *top)
{
    return entity && (entity == top || is_under(entity->parent, top));
}

bool is_static(const model_entity *entity)
{
    if (entity->def.motion)
        return false;
    return entity->def.has_static || !entity->parent ? entity->def.is_static
                                                     : is_static(entity->parent);
}

tl_vec3 scale_of(const model_entity *entity)
{
    tl_vec3 scale = {1, 1, 1};
    if (entity->parent &&
        !tl_scale_in_rotated_frame(scale_of(entity->parent), entity->local.rot, &scale))
        discard_case();
    return tl_mul_components(scale, entity->scale);
}

bool is_placed(const model_entity *entity)
{
    return base_of(entity) ? is_placed(base_of(entity)) : entity->placed;
}

bool is_enabled(const model_entity *entity)
{
    return !entity || (entity->exists && entity->enabled && is_enabled(entity->parent));
}

double entity_end(const model_entity *entity)
{
    return entity ? tl_min(entity->ends, entity_end(entity->parent)) : 2;
}

double entity_unchecked_from(const model_entity *entity)
{
    return entity ? tl_min(entity->unchecked_from, tl_min(entity_unchecked_from(entity->parent),
                                                          entity_unchecked_from(entity->carrier)))
                  : 2;
}

const char *layer_of(const model_entity *entity)
{
    return !entity ? "default" : entity->def.layer ? entity->def.layer : layer_of(entity->parent);
}

double despawn_time(const model_entity *entity)
{
    return entity ? tl_min(entity->despawns ? entity->ends : 2, despawn_time(entity->parent)) : 2;
}
