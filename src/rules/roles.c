/* x */
#include "rules/rules.h"

#include <stdio.h>

tl_entity *tl_role_in(const char *name, const tl_cue *cue)
{
    size_t size = strcspn(name, "/");
    const struct {
        const char *name;
        tl_entity *entity;
    } roles[] = {{"$self", cue->self},
                 {"$object", cue->object},
                 {"$collider", cue->collider},
                 {"$target", cue->target}};
    for (size_t i = 0; i < TL_COUNT(roles); i++)
        if (strlen(roles[i].name) == size && memcmp(roles[i].name, name, size) == 0)
            return roles[i].entity;
    return NULL;
}

tl_entity *tl_resolve(tl_world *world, const char *name, const tl_cue *cue)
{
    if (name[0] != '$')
        return tl_entity_named(world, name);
    size_t size = strcspn(name, "/");
    tl_entity *entity = cue ? tl_role_in(name, cue) : NULL;
    if (!entity || entity->gone)
        return NULL;
    if (name[size] == '\0')
        return entity;

    char full[2 * TL_MAX_NAME + 2];
    snprintf(full, sizeof full, "%s%s", entity->name, name + size);
    if (!entity->unnamed)
        return tl_entity_named(world, full);
    /* Its names are free already, and may have been taken. */
    tl_entities tree = tl_with_descendants(world, entity);
    TL_EACH (child, tree)
        if (strcmp((*child)->name, full) == 0)
            return *child;
    return NULL;
}
