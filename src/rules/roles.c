/* Resolves an entity's name, or a role such as $self or $object/hand, in a reaction's context. */
#include "rules/rules.h"

#include <stdio.h>

tl_entity *tl_entity_in_role(const char *name, const tl_reaction_context *context)
{
    size_t size = strcspn(name, "/");
    const struct {
        const char *name;
        tl_entity *entity;
    } roles[] = {{"$self", context->self},
                 {"$object", context->object},
                 {"$collider", context->collider},
                 {"$target", context->target}};
    for (size_t i = 0; i < TL_COUNT(roles); i++)
        if (strlen(roles[i].name) == size && memcmp(roles[i].name, name, size) == 0)
            return roles[i].entity;
    return NULL;
}

tl_entity *tl_resolve_entity(tl_world *world, const char *name, const tl_reaction_context *context)
{
    if (name[0] != '$')
        return tl_entity_named(world, name);
    size_t size = strcspn(name, "/");
    tl_entity *entity = context ? tl_entity_in_role(name, context) : NULL;
    if (!entity || entity->despawned)
        return NULL;
    if (name[size] == '\0')
        return entity;

    char full[2 * TL_MAX_NAME + 2];
    snprintf(full, sizeof full, "%s%s", entity->name, name + size);
    if (!entity->name_released)
        return tl_entity_named(world, full);
    /* Its children's names are already released, and other entities may have taken them. */
    tl_entities tree = tl_with_descendants(world, entity);
    TL_EACH (child, tree)
        if (strcmp((*child)->name, full) == 0)
            return *child;
    return NULL;
}
