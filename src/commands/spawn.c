/* The `spawn` and `sweep` commands. `sweep` spawns, moves and despawns a "shot" in one tick. */
#include "commands/commands.h"
#include "definition/entity_desc.h"

static tl_status check_spawn_limits(tl_world *world, tl_blueprints blueprints,
                                    const tl_entity *parent, tl_error *err)
{
    if (world->entities.count + blueprints.count > world->limits.entities)
        return tl_fail(err, TL_ERR_LIMIT, "a room holds at most %u entities (--max-entities)",
                       world->limits.entities);
    uint32_t parent_depth = parent ? tl_depth_of(parent) + 1 : 0;
    TL_EACH (blueprint, blueprints) {
        if (tl_entity_named(world, blueprint->name))
            return tl_fail(err, TL_ERR_DUPLICATE_NAME, "the name %s is taken",
                           tl_quote(blueprint->name).text);
        uint32_t depth = parent_depth;
        for (const tl_blueprint *ancestor = blueprint; ancestor != blueprints.items;
             ancestor = &blueprints.items[ancestor->parent])
            depth++;
        if (depth > TL_MAX_HIERARCHY)
            return tl_fail(err, TL_ERR_LIMIT, "%s would have more than %d ancestors and carriers",
                           tl_quote(blueprint->name).text, TL_MAX_HIERARCHY);
    }
    return TL_OK;
}

static tl_entity_desc *make_descs(tl_world *world, tl_checker *checker, tl_blueprints blueprints,
                                  const tl_entity *parent)
{
    tl_entity_desc *descs = tl_arena_alloc(world->scratch, blueprints.count * sizeof *descs);
    uint32_t layers = world->components.layers.count;
    for (uint32_t i = 0; i < blueprints.count; i++) {
        const tl_blueprint *blueprint = &blueprints.items[i];
        tl_entity_desc_options options = {blueprint->name,
                                          i == 0 ? tl_inherited_from(parent, false)
                                                 : descs[blueprint->parent].inherited,
                                          blueprint->has_children, .spawned = i == 0};
        if (!tl_entity_desc_make(world, checker, &blueprint->keys, options, &descs[i])) {
            tl_roll_back_descs(world, descs, i, layers);
            return NULL;
        }
    }
    return descs;
}

tl_status tl_spawn_blueprints(tl_world *world, tl_blueprints blueprints, const tl_value *keys,
                              uint64_t sender, tl_entity **out, tl_error *err)
{
    tl_checker checker = tl_checker_for(world, NULL);
    tl_entity *parent;
    tl_status status = tl_find_parent(world, &blueprints.items[0].keys, &parent, err);
    if (status == TL_OK)
        status = check_spawn_limits(world, blueprints, parent, err);
    if (status == TL_OK)
        status = tl_check_names_in(world, blueprints.items[0].name, keys, err);
    if (status != TL_OK)
        return status;
    tl_entity_desc *descs = make_descs(world, &checker, blueprints, parent);
    if (!descs)
        return tl_fail(err, checker.status, "%s", checker.error.message);

    tl_entity **entities = tl_arena_alloc(world->scratch, blueprints.count * sizeof *entities);
    for (uint32_t i = 0; i < blueprints.count; i++) {
        tl_entity *entity = entities[i] = tl_entity_create(world, blueprints.items[i].name);
        tl_set_parent(world, entity, i == 0 ? parent : entities[blueprints.items[i].parent]);
        tl_entity_init(world, entity, &descs[i], descs[i].def.has_pos);
        tl_mark_moved(world, entity->slot);
        if (descs[i].def.transient)
            tl_set_transient_owner(world, entity, &sender);
    }
    *out = entities[0];
    return TL_OK;
}

static tl_status spawn(tl_world *world, const tl_resolved_command *resolved, const tl_value *keys,
                       tl_entity **out, tl_error *err)
{
    tl_checker checker = tl_checker_for(world, NULL);
    tl_blueprints blueprints;
    if (!tl_flatten_spawn(&checker, &world->prefabs, keys, &blueprints))
        return tl_fail(err, checker.status, "%s", checker.error.message);
    return tl_spawn_blueprints(world, blueprints, keys, resolved->reply.sender, out, err);
}

tl_status tl_do_spawn(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    tl_value keys = tl_resolve_keys(world, &resolved->command.keys, resolved->context);
    tl_entity *entity = NULL;
    tl_status status = spawn(world, resolved, &keys, &entity, err);
    if (!entity)
        return status;
    world->callbacks->entity_spawned(world, entity);
    tl_announce_appearance(world, TL_EVENT_SPAWNED, entity);
    return TL_OK;
}

static tl_status sweep_in_action(tl_world *world, const tl_resolved_command *resolved,
                                 tl_error *err)
{
    const tl_command *command = &resolved->command;
    const tl_reaction_context *context = resolved->context;
    tl_entity *actor = context->self;
    if (!command->has_from && (!actor->placed || actor->despawned))
        return TL_OK; /* it has nowhere to start */
    tl_rewind storage;
    double lag = context->event->seconds;
    tl_shot shot = {.actor = actor,
                    .rewind = tl_rewind_by(world, actor, lag * world->settings.tick_rate, &storage),
                    .audience = context->spec ? context->spec->base.audience : 0,
                    .layers = command->layers,
                    .pierces = command->pierce};
    shot.lag_seconds = shot.rewind ? lag : 0;
    shot.from = command->has_from ? command->from : tl_eye_of(world, actor, NULL, shot.rewind);
    shot.to = command->has_range ? tl_add(shot.from, tl_scale(context->event->dir, command->range))
                                 : command->to;
    tl_status status = spawn(world, resolved, &command->keys, &shot.entity, err);
    if (!shot.entity)
        return status;
    shot.entity->is_shot = true;
    tl_entity_release_name(world, shot.entity);
    if (command->on_hit)
        shot.on_hit = tl_reaction_spec_acquire(
            world, command->on_hit,
            context->spec ? tl_get(&context->spec->keys, "audience") : NULL);
    tl_fire(world, &shot);
    tl_spec_release(world, shot.on_hit);
    return TL_OK;
}

tl_status tl_do_sweep(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    if (tl_is_in_action(resolved->context))
        return sweep_in_action(world, resolved, err);
    if (resolved->command.has_range || resolved->command.on_hit)
        return tl_fail(err, TL_ERR_BAD_VALUE, "sweep.%s works only in one of an entity's `actions`",
                       resolved->command.has_range ? "range" : "on_hit");

    /* A reaction is too late for this tick's search for crossings, so fire in the next tick. */
    if (tl_is_too_late_for_search(world)) {
        tl_defer_to_next_tick(world, resolved);
        return TL_OK;
    }
    tl_entity *shot = NULL;
    tl_status status = spawn(world, resolved, &resolved->command.keys, &shot, err);
    if (!shot)
        return status;
    shot->is_shot = true;
    tl_move_entity(world, shot, (tl_move){.pos = &resolved->command.from});
    tl_move_entity(world, shot, (tl_move){.pos = &resolved->command.to});

    tl_resolved_command end = {
        .command.op = TL_OP_DESPAWN, .entity = shot, .reply = resolved->reply};
    resolved->reply.ref = NULL;
    return tl_do_despawn(world, &end, err);
}
