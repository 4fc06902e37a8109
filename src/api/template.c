#include "api/template.h"

#include "world/sharing.h"
#include <stdatomic.h>

/* Each world indexes the entities that it builds for itself. */
static void remove_from_space(tl_world *source, tl_entity *entity)
{
    entity->live = false;
    tl_set_solid(source, entity, NULL);
    tl_space_update(source, entity, 0);
}

/* Does for the shared entities what a world's first tick would. They are all static, so the search
 * finds no crossing among them. */
static tl_status settle(tl_world *source, void *job, tl_error *err)
{
    (void)err;
    const tl_level *unshared = job;
    TL_EACH (blueprint, unshared->entities)
        remove_from_space(source, tl_entity_named(source, blueprint->name));
    tl_find_crossings(source);
    for (tl_volume_kind volume = 0; volume < TL_VOLUME_COUNT; volume++)
        tl_updated_grid(source, volume);
    tl_sharing_prepare(source);
    return TL_OK;
}

tl_status tl_world_template_create(const tl_world_template_def *def, tl_world_template **out,
                                   tl_error *err)
{
    tl_world_template_def given = def ? *def : (tl_world_template_def){0};
    tl_world_template *self = *out = tl_resize(&given.allocator, NULL, sizeof *self);
    if (!self)
        return tl_fail(err, TL_ERR_MEMORY, "memory ran out");
    *self = (tl_world_template){.references = 1, .allocator = given.allocator};
    tl_world_def source = {given.level, given.faults, given.allocator, .limits = given.limits};
    tl_status status = tl_world_create_source(&source, &self->unshared, &self->source, err);
    if (status == TL_OK)
        status = tl_guarded_call(self->source, settle, &self->unshared, err);
    if (status != TL_OK) {
        tl_world_template_destroy(self);
        *out = NULL;
    }
    return status;
}

tl_world_template *tl_world_template_retain(const tl_world_template *world_template)
{
    tl_world_template *self = (tl_world_template *)world_template;
    if (self)
        atomic_fetch_add(&self->references, 1);
    return self;
}

void tl_world_template_destroy(tl_world_template *self)
{
    if (!self || atomic_fetch_sub(&self->references, 1) > 1)
        return;
    tl_world_destroy(self->source);
    tl_allocator allocator = self->allocator;
    tl_resize(&allocator, self, 0);
}

tl_status tl_world_load_template(tl_world *world, const tl_world_template *from, tl_error *err)
{
    const tl_world *source = from->source;
    world->world_template = tl_world_template_retain(from);
    world->fingerprint = source->fingerprint;
    world->settings = source->settings;
    world->prefabs = source->prefabs;
    tl_sharing_begin(world, source);
    if (source->rules.script)
        tl_ensure_lua(world);
    if (source->pose_histories.has_actions)
        tl_pose_histories_expect_actions(world);
    return tl_world_load_unshared(world, &from->unshared, err);
}
