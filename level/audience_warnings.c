/* Warns about an entity or a var that its audience shows to no player by mistake. */
#include "level/loader.h"

#include "base/each.h"

static bool has_team(const tl_blueprints *entities, uint32_t index)
{
    while (index != TL_NO_PARENT && !tl_get(&entities->items[index].keys, "team"))
        index = entities->items[index].parent;
    return index != TL_NO_PARENT;
}

static bool lists(const tl_value *list, const char *name)
{
    EACH_ITEM (item, list)
        if (tl_as_text(item) && strcmp(item->text, name) == 0)
            return true;
    return false;
}

static bool is_var_of_any(const tl_level_loader *loader, const tl_blueprints *entities,
                          const char *name)
{
    EACH_MEMBER (prefab, &loader->prefabs)
        if (tl_get(tl_get(&prefab->value, "vars"), name))
            return true;
    for (uint32_t i = 0; i < entities->count; i++)
        if (tl_get(tl_get(&entities->items[i].keys, "vars"), name))
            return true;
    return false;
}

void tl_warn_about_audiences(tl_level_loader *loader, const tl_value *world,
                             const tl_blueprints *entities, tl_reaction_effects effects)
{
    for (uint32_t i = 0; i < entities->count && !effects.may_reconfigure; i++) {
        const tl_value *audience = tl_get(&entities->items[i].keys, "audience");
        if (!entities->items[i].faulty && tl_container_size(audience) == 1 &&
            lists(audience, "team") && !has_team(entities, i))
            tl_checker_warn(loader->checker, audience, "no player sees %s until it has a `team`",
                            tl_quote(entities->items[i].name).text);
    }
    const tl_value *settings = tl_get(world, "settings");
    EACH_ITEM (name, tl_get(settings, "team_vars"))
        if (tl_as_text(name) && tl_get(tl_get(world, "vars"), name->text) &&
            !lists(tl_get(settings, "public_vars"), name->text) &&
            !is_var_of_any(loader, entities, name->text))
            tl_checker_warn(loader->checker, name,
                            "the room has no team, so no player gets its var %s; put that on an "
                            "entity with a `team`",
                            tl_quote(name->text).text);
}
