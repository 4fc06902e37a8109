/* Creates, changes and removes movers. */
#include "world/world.h"

static void clear_def(tl_world *world, tl_mover *mover)
{
    tl_heap_free(&world->heap, (void *)mover->def.path.items);
    tl_spec_release(world, mover->on_arrive);
}

static void remove_mover(tl_world *world, tl_entity *entity)
{
    tl_mover *mover = tl_mover_of(world, entity);
    clear_def(world, mover);
    *mover = world->movers.list.items[--world->movers.list.count];
    world->movers.legs.items[entity->extras->mover_number - 1] =
        world->movers.legs.items[--world->movers.legs.count];
    tl_entity_at(world, mover->slot)->extras->mover_number = entity->extras->mover_number;
    entity->extras->mover_number = 0;
}

/* The copy has a `wait` for each point. */
static tl_motion_def copy_def(tl_world *world, tl_motion_def def)
{
    uint32_t count = def.path.count;
    tl_vec3 *points =
        count ? tl_heap_alloc(&world->heap, count * (sizeof(tl_vec3) + sizeof(double))) : NULL;
    double *waits = count ? (double *)(points + count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        points[i] = def.path.items[i];
        waits[i] = tl_wait_at(&def, i);
    }
    def.path.items = points;
    def.wait.items = waits;
    def.wait.count = count;
    def.on_arrive = NULL;
    return def;
}

void tl_set_motion(tl_world *world, tl_entity *entity, const tl_value *motion, tl_vec3 scale)
{
    if (!motion || entity->despawned) {
        if (tl_mover_of(world, entity))
            remove_mover(world, entity);
        return;
    }
    if (!tl_extras_of(entity)->mover_number) {
        TL_APPEND(&world->heap, world->movers.list) =
            (tl_mover){.slot = entity->slot, .is_new = true};
        TL_APPEND(&world->heap, world->movers.legs) = (tl_steady_leg){0};
        tl_ensure_extras(world, entity)->mover_number = world->movers.list.count;
    }
    tl_motion_def def;
    tl_read_struct(&tl_motion_keys, motion, &def, world->scratch);
    tl_mover *mover = tl_mover_of(world, entity);
    clear_def(world, mover);
    mover->def = copy_def(world, def);
    mover->on_arrive = def.on_arrive ? tl_reaction_spec_acquire(world, def.on_arrive, NULL) : NULL;
    mover->scale = scale;
    entity->appearance_announced = true; /* a client cannot know its pose from the world file */
}

void tl_mover_interrupt(tl_world *world, const tl_entity *entity)
{
    tl_mover *mover = tl_mover_of(world, entity);
    if (!mover || mover->is_interrupted)
        return;
    mover->is_interrupted = true;
    TL_APPEND(&world->heap, world->movers.to_plan) = tl_entity_at(world, entity->slot);
}
