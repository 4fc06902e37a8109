/* The guard against running out of memory, and the public calls that only read a world. */
#include "world/world.h"

tl_status tl_guarded_call(tl_world *world, tl_guarded_function *work, void *job, tl_error *err)
{
    jmp_buf on_failure, *outer = world->heap.on_failure;
    if (!world->heap.failed) {
        if (setjmp(on_failure) == 0) {
            world->heap.on_failure = &on_failure;
            bool had_scratch = world->scratch; /* false while the world is being created */
            tl_arena_mark mark = had_scratch ? tl_arena_save(world->scratch) : (tl_arena_mark){0};
            tl_status status = work(world, job, err);
            if (had_scratch)
                tl_arena_rewind(world->scratch, mark);
            world->heap.on_failure = outer;
            return status;
        }
    }
    world->heap.on_failure = outer;
    return tl_fail(err, TL_ERR_MEMORY, "memory ran out%s, and this world can only be destroyed",
                   world->budget.limit ? " (--max-room-mib)" : "");
}

tl_entity_id tl_world_find(const tl_world *world, const char *name)
{
    return tl_id_of(world, world->heap.failed ? NULL : tl_peek_named(world, name));
}

const tl_event *tl_world_event(const tl_world *world, size_t index)
{
    bool exists = !world->heap.failed && index < world->published->entries.count;
    return exists ? &world->published->entries.items[index].event : NULL;
}

uint64_t tl_world_tick(const tl_world *world)
{
    return world->tick - 1;
}

double tl_world_tick_rate(const tl_world *world)
{
    return world->settings.tick_rate;
}

const tl_settings *tl_world_settings(const tl_world *world)
{
    return &world->settings;
}

const tl_value *tl_world_prefab(const tl_world *world, const char *name)
{
    return tl_get(&world->prefabs, name);
}

uint64_t tl_world_seq(const tl_world *world)
{
    return world->seq;
}

uint64_t tl_world_published_seq(const tl_world *world)
{
    TL_EACH (entry, world->events->entries)
        if (entry->event.seq)
            return entry->event.seq - 1;
    return world->seq;
}

const tl_route *tl_world_route(const tl_world *world, size_t index)
{
    return tl_world_event(world, index) ? &world->published->entries.items[index].route : NULL;
}
