/* `spawn`, and the short-lived spawn that is a `sweep`. */
#include "commands/commands.h"
#include "definition/entity_desc.h"

static tl_status check_room_for(tl_world *world, tl_blueprints parts, const tl_entity *parent,
                                tl_error *err)
{
    if (world->entities.count + parts.count > world->limits.entities)
        return tl_fail(err, TL_ERR_LIMIT, "a room holds at most %u entities (--max-entities)",
                       world->limits.entities);
    uint32_t above = parent ? tl_depth_of(parent) + 1 : 0;
    TL_EACH (part, parts) {
        if (tl_entity_named(world, part->name))
            return tl_fail(err, TL_ERR_DUPLICATE_NAME, "the name %s is taken",
                           tl_quote(part->name).text);
        uint32_t depth = above;
        for (const tl_blueprint *up = part; up != parts.items; up = &parts.items[up->parent])
            depth++;
        if (depth > TL_MAX_HIERARCHY)
            return tl_fail(err, TL_ERR_LIMIT, "%s would have more than %d ancestors and carriers",
                           tl_quote(part->name).text, TL_MAX_HIERARCHY);
    }
    return TL_OK;
}

static tl_entity_desc *make_outfits(tl_world *world, tl_checker *checker, tl_blueprints parts,
                                    const tl_entity *parent)
{
    tl_entity_desc *outfits = tl_arena_alloc(world->scratch, parts.count * sizeof *outfits);
    uint32_t layers = world->components.layers.count;
    for (uint32_t i = 0; i < parts.count; i++) {
        const tl_blueprint *part = &parts.items[i];
        tl_entity_desc_options fitting = {
            part->name, i == 0 ? tl_inherited_from(parent, false) : outfits[part->parent].inherited,
            part->has_children, .spawned = i == 0};
        if (!tl_entity_desc_make(world, checker, &part->keys, fitting, &outfits[i])) {
            tl_entity_descs_roll_back(world, outfits, i, layers);
            return NULL;
        }
    }
    return outfits;
}

tl_status tl_spawn_blueprints(tl_world *world, tl_blueprints parts, const tl_value *keys,
                              uint64_t sender, tl_entity **out, tl_error *err)
{
    tl_checker checker = tl_checker_for(world, NULL);
    tl_entity *parent;
    tl_status status = tl_find_parent(world, &parts.items[0].keys, &parent, err);
    if (status == TL_OK)
        status = check_room_for(world, parts, parent, err);
    if (status == TL_OK)
        status = tl_check_names_in(world, parts.items[0].name, keys, err);
    if (status != TL_OK)
        return status;
    tl_entity_desc *outfits = make_outfits(world, &checker, parts, parent);
    if (!outfits)
        return tl_fail(err, checker.status, "%s", checker.error.message);

    tl_entity **entities = tl_arena_alloc(world->scratch, parts.count * sizeof *entities);
    for (uint32_t i = 0; i < parts.count; i++) {
        tl_entity *entity = entities[i] = tl_entity_create(world, parts.items[i].name);
        tl_set_parent(world, entity, i == 0 ? parent : entities[parts.items[i].parent]);
        tl_entity_init(world, entity, &outfits[i], outfits[i].def.has_pos);
        tl_motion_of(world, entity)->moved_tick = world->tick;
        if (outfits[i].def.transient)
            tl_set_transient_owner(world, entity, &sender);
    }
    *out = entities[0];
    return TL_OK;
}

static tl_status spawn(tl_world *world, const tl_resolved_command *order, const tl_value *keys,
                       tl_entity **out, tl_error *err)
{
    tl_checker checker = tl_checker_for(world, NULL);
    tl_blueprints parts;
    if (!tl_expand(&checker, &world->prefabs, keys, &parts))
        return tl_fail(err, checker.status, "%s", checker.error.message);
    return tl_spawn_blueprints(world, parts, keys, order->reply.sender, out, err);
}

tl_status tl_do_spawn(tl_world *world, tl_resolved_command *order, tl_error *err)
{
    tl_value keys = tl_resolve_keys(world, &order->command.keys, order->context);
    tl_entity *entity = NULL;
    tl_status status = spawn(world, order, &keys, &entity, err);
    if (!entity)
        return status;
    world->callbacks->entity_spawned(world, entity);
    tl_emit_appearance(world, TL_EVENT_SPAWNED, entity);
    return TL_OK;
}

tl_status tl_do_sweep(tl_world *world, tl_resolved_command *order, tl_error *err)
{
    /* A reaction comes too late for this tick's search, and the shot must not be lost. */
    if (tl_is_too_late_for_search(world)) {
        tl_defer_to_next_tick(world, order);
        return TL_OK;
    }
    tl_entity *shot = NULL;
    tl_status status = spawn(world, order, &order->command.keys, &shot, err);
    if (!shot)
        return status;
    shot->is_shot = true;
    tl_move_entity(world, shot, (tl_move){.pos = &order->command.from});
    tl_move_entity(world, shot, (tl_move){.pos = &order->command.to});

    tl_resolved_command end = {.command.op = TL_OP_DESPAWN, .entity = shot, .reply = order->reply};
    order->reply.ref = NULL;
    return tl_do_despawn(world, &end, err);
}
