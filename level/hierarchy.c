/* The names of a flat list of entities, and the parents that they give by name. */
#include "level/loader.h"

#include <string.h>

static uint32_t holder_of(const tl_level_loader *loading, const char *name)
{
    return tl_name_table_find(&loading->entity_index, name, strlen(name));
}

static void refuse_duplicate(tl_level_loader *loading, const tl_blueprints *entities,
                             uint32_t index, uint32_t first)
{
    const tl_blueprint *entity = &entities->items[index];
    const char *written = entity->name; /* which is the same for all who share a prefab */
    if (entity->parent != TL_NO_PARENT) {
        const char *above = entities->items[entity->parent].name;
        if (holder_of(loading, above) != entity->parent)
            return; /* the parent is the duplicate */
        written += strlen(above) + 1;
    }
    const tl_value *at = tl_get(&entity->keys, "name");
    const tl_value *other = tl_get(&entities->items[first].keys, "name");
    if (other && other->line > 0)
        tl_checker_fault(loading->checker, at, TL_ERR_DUPLICATE_NAME,
                         "the name %s is a duplicate of the one at line %u", tl_quote(written).text,
                         other->line);
    else
        tl_checker_fault(loading->checker, at, TL_ERR_DUPLICATE_NAME, "the name %s is a duplicate",
                         tl_quote(entity->name).text);
}

void tl_index_entities(tl_level_loader *loading, tl_blueprints *entities)
{
    for (uint32_t i = 0; i < entities->count; i++) {
        tl_blueprint *entity = &entities->items[i];
        size_t size = strlen(entity->name);
        uint32_t first = size ? tl_name_table_add(&loading->entity_index, entity->name, size, i)
                              : TL_NAME_NOT_FOUND;
        if (first != TL_NAME_NOT_FOUND) {
            refuse_duplicate(loading, entities, i, first);
            entity->faulty = true;
        }
    }
}

/* Levels count from 1 at the top. */
enum { UNKNOWN_LEVEL = 0, CLIMBING = UINT8_MAX, TOO_DEEP = TL_MAX_HIERARCHY + 2 };

typedef struct climb {
    tl_checker *checker;
    tl_blueprint *entities;
    uint8_t *levels;
    uint32_t *trail;
} climb;

static void break_cycle(const climb *c, tl_blueprint *entity)
{
    const tl_value *parent = tl_get(&entity->keys, "parent");
    tl_checker_fault(c->checker, parent ? parent : &entity->keys, TL_ERR_BAD_VALUE,
                     "parent %s closes a cycle: %s would be its own ancestor",
                     tl_quote(c->entities[entity->parent].name).text, tl_quote(entity->name).text);
    entity->parent = TL_NO_PARENT;
    entity->faulty = true;
}

static void settle(const climb *c, uint32_t index)
{
    tl_blueprint *entity = &c->entities[index];
    if (entity->parent != TL_NO_PARENT && c->levels[entity->parent] == CLIMBING)
        break_cycle(c, entity);
    if (entity->parent == TL_NO_PARENT) {
        c->levels[index] = 1;
        return;
    }
    uint8_t above = c->levels[entity->parent];
    if (above == TOO_DEEP - 1)
        tl_checker_fault(c->checker, &entity->keys, TL_ERR_LIMIT,
                         "%s passes the limit of %d ancestors", tl_quote(entity->name).text,
                         TL_MAX_HIERARCHY);
    c->levels[index] = above < TOO_DEEP ? above + 1 : TOO_DEEP;
    entity->faulty |= c->entities[entity->parent].faulty || c->levels[index] == TOO_DEEP;
    c->entities[entity->parent].has_children = true;
}

/* Climbs to an ancestor that is settled, then settles all on the way back down. */
static void settle_line(const climb *c, uint32_t index)
{
    uint32_t length = 0;
    for (; index != TL_NO_PARENT && c->levels[index] == UNKNOWN_LEVEL;
         index = c->entities[index].parent) {
        c->levels[index] = CLIMBING;
        c->trail[length++] = index;
    }
    while (length > 0)
        settle(c, c->trail[--length]);
}

void tl_link_parents(tl_level_loader *loading, tl_blueprints *entities)
{
    for (uint32_t i = 0; i < entities->count; i++) {
        tl_blueprint *entity = &entities->items[i];
        const tl_value *parent = tl_get(&entity->keys, "parent");
        uint32_t found = tl_find_name(&loading->entity_index, parent);
        if (found != TL_NAME_NOT_FOUND)
            entity->parent = found;
        else if (parent)
            entity->faulty = true; /* reported with the other references */
    }
    tl_arena *arena = loading->checker->arena;
    climb c = {loading->checker, entities->items, tl_arena_alloc(arena, entities->count),
               tl_arena_alloc(arena, entities->count * sizeof *c.trail)};
    if (!c.levels || !c.trail)
        return;
    memset(c.levels, UNKNOWN_LEVEL, entities->count);
    for (uint32_t i = 0; i < entities->count; i++)
        settle_line(&c, i);
}
