/* The `despawn`, `enable` and `disable` commands. */
#include "commands/commands.h"

tl_status tl_do_despawn(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    (void)err;
    if (resolved->entity->leaving)
        return TL_OK;
    if (tl_player_of(resolved->entity) && !resolved->keeps_player_state)
        world->callbacks->player_despawned(world, tl_player_of(resolved->entity));
    if (!tl_defer_if_moved(world, resolved)) {
        tl_despawn(world, resolved->entity,
                   resolved->command.disconnected ? TL_REASON_DISCONNECTED : TL_REASON_DESPAWNED);
        return TL_OK;
    }
    if (tl_player_of(resolved->entity))
        return TL_OK; /* a player keeps its name, so later changes are remembered */
    tl_entities tree = tl_with_descendants(world, resolved->entity);
    TL_EACH (entity, tree)
        tl_entity_release_name(world, *entity);
    return TL_OK;
}

/* A mask has a bit for each component, and this bit for the entity itself. set_enabled_flags
 * returns the mask of the flags that it changed. */
enum { WHOLE_ENTITY = 1 << TL_COMPONENT_COUNT };

static unsigned set_enabled_flags(tl_entity *entity, unsigned wanted, bool on)
{
    unsigned changed = wanted & WHOLE_ENTITY && entity->enabled != on ? WHOLE_ENTITY : 0;
    entity->enabled ^= changed != 0;
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++) {
        tl_component_state *state = tl_component_of(entity, component);
        if (state && wanted >> component & 1 && state->enabled != on) {
            state->enabled = on;
            changed |= 1U << component;
        }
    }
    return changed;
}

typedef TL_ARRAY(tl_component_state *) components;

static components inactive_components(tl_world *world, tl_entities tree)
{
    components inactive = {0};
    TL_EACH (entity, tree)
        for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
            if (tl_component_of(*entity, component) && !tl_is_on((*entity)->components[component]))
                TL_APPEND_IN(world->scratch, inactive) = (*entity)->components[component];
    return inactive;
}

/* `enable` switches on an entity's components too, but the key `enabled` does not. */
static const tl_value *list_still_disabled(tl_world *world, const tl_entity *entity)
{
    tl_value rows = tl_list();
    tl_add_disabled_rows(world->scratch, entity, &rows);
    return rows.size > 0 ? tl_event_detail(world, "disabled", rows) : NULL;
}

static void set_enabled_by_mask(tl_world *world, tl_entity *entity, unsigned wanted, bool on)
{
    tl_entities tree = tl_with_descendants(world, entity);
    components inactive = on ? inactive_components(world, tree) : (components){0};
    unsigned changed = entity->despawning ? 0 : set_enabled_flags(entity, wanted, on);
    if (!changed)
        return;
    entity->state_changed = true;
    tl_refresh_entities(world, tree, 0);

    tl_event event = {.kind = on ? TL_EVENT_ENABLED : TL_EVENT_DISABLED};
    if (changed < WHOLE_ENTITY && (changed & (changed - 1)) == 0)
        event.component = tl_component_names[__builtin_ctz(changed)];
    if (on && !event.component)
        event.details = list_still_disabled(world, entity);
    tl_emit_entity_event(world, entity, &event);
    event.details = NULL; /* a delayed reaction would outlive them */
    if (!on)
        tl_end_inactive_contacts(world, tree, TL_REASON_DISABLED);

    TL_EACH (component, inactive) {
        const tl_component_state *state = *component;
        if (tl_is_on(state))
            tl_run_reaction(world, state->spec->base.on_enable,
                            &(tl_reaction_context){state->entity, .subject = state->entity,
                                                   .spec = state->spec, .event = &event});
    }
}

void tl_set_enabled(tl_world *world, tl_entity *entity, const tl_component *component, bool on)
{
    set_enabled_by_mask(world, entity, component ? 1U << *component : WHOLE_ENTITY, on);
}

tl_status tl_do_enable_or_disable(tl_world *world, tl_resolved_command *resolved, tl_error *err)
{
    const tl_command *command = &resolved->command;
    tl_entity *entity = resolved->entity;
    bool on = command->op == TL_OP_ENABLE;
    tl_status status =
        command->has_component ? tl_require_component(entity, command->component, err) : TL_OK;
    entity->disable_pending &= !tl_is_too_late_for_search(world);
    if (status != TL_OK)
        return status;

    /* An `enable` must not overtake a deferred `disable`. */
    entity->disable_pending =
        (!on || entity->disable_pending) && tl_defer_if_moved(world, resolved);
    if (entity->disable_pending)
        return TL_OK;
    if (on && !command->has_component)
        set_enabled_by_mask(world, entity, ~0U, true);
    else
        tl_set_enabled(world, entity, command->has_component ? &command->component : NULL, on);
    return TL_OK;
}
