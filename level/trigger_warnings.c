/* Warnings of triggers whose connectors or reactions can never fire. */
#include "level/loader.h"

#include <string.h>

static bool is_on(const tl_value *value)
{
    return value && (value->kind != TL_BOOL || value->boolean);
}

/* For each entity: does it, or one of its immediate children, have a controller? */
static const bool *find_controlled(tl_arena *arena, const tl_blueprints *entities)
{
    bool *controlled = tl_arena_alloc(arena, entities->count);
    if (!controlled)
        return NULL;
    memset(controlled, 0, entities->count);
    for (uint32_t i = 0; i < entities->count; i++) {
        const tl_blueprint *entity = &entities->items[i];
        if (!entity->faulty && !tl_get(&entity->keys, "controller"))
            continue;
        controlled[i] = true;
        if (entity->parent != TL_NO_PARENT)
            controlled[entity->parent] = true;
    }
    return controlled;
}

static void check_connector(tl_level_loader *loading, const bool *controlled,
                            const tl_value *entity, const char *key)
{
    const tl_value *connector = tl_get(tl_get(entity, "trigger"), key);
    const tl_value *target = tl_get(tl_get(entity, "connectors"), tl_as_text(connector));
    uint32_t index = tl_find_name(&loading->entity_index, target);
    if (connector && tl_get(entity, "controller"))
        tl_checker_warn(
            loading->checker, connector,
            "trigger.%s is never followed, because the entity's own controller comes first", key);
    else if (index != TL_NAME_NOT_FOUND && !controlled[index])
        tl_checker_warn(
            loading->checker, target,
            "this connector reaches no controller: neither %s nor its immediate children have one",
            tl_quote(target->text).text);
}

static void warn_if_given(tl_checker *checker, const tl_value *trigger, const char *key,
                          const char *because)
{
    const tl_value *reaction = tl_get(trigger, key);
    if (tl_container_size(reaction) > 0)
        tl_checker_warn(checker, reaction, "trigger.%s never runs, because %s", key, because);
}

static void check_reactions(tl_checker *checker, const tl_value *trigger,
                            tl_reaction_effects outlook)
{
    static const char *const leaving[] = {"on_collider_exit", "on_exit", "on_empty"};
    static const char *const staying[] = {"on_collider_stay", "on_stay"};
    for (size_t i = 0; is_on(tl_get(trigger, "once")) && i < TL_COUNT(leaving); i++)
        warn_if_given(checker, trigger, leaving[i], "`once` ends the trigger without exits");
    for (size_t i = 0; !is_on(tl_get(trigger, "stay")) && !outlook.stays && i < TL_COUNT(staying);
         i++)
        warn_if_given(checker, trigger, staying[i], "`stay` is off, unless a backend asks for it");
}

void tl_warn_about_triggers(tl_level_loader *loading, const tl_blueprints *entities,
                            tl_reaction_effects outlook)
{
    const bool *controlled =
        outlook.rewired ? NULL : find_controlled(loading->checker->arena, entities);
    for (uint32_t i = 0; controlled && i < entities->count; i++) {
        const tl_value *keys = &entities->items[i].keys, *trigger = tl_get(keys, "trigger");
        if (entities->items[i].faulty || !trigger)
            continue;
        check_connector(loading, controlled, keys, "activates");
        check_connector(loading, controlled, keys, "deactivates");
        check_reactions(loading->checker, trigger, outlook);
    }
}
