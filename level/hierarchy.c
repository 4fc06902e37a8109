/* Indexes flattened entities by name and links each to its parent. It reports duplicate names,
 * cycles, and hierarchies that are too deep. */
#include "level/loader.h"

static uint32_t index_of_name(const tl_level_loader *loader, const char *name)
{
    return tl_name_table_find(&loader->entity_index, name, strlen(name));
}

static void report_duplicate(tl_level_loader *loader, const tl_blueprints *entities, uint32_t index,
                             uint32_t first)
{
    const tl_blueprint *entity = &entities->items[index];
    /* A child is reported by its short name, so that a duplicate in a prefab is listed once. */
    const char *short_name = entity->name;
    if (entity->parent != TL_NO_PARENT) {
        const char *parent_name = entities->items[entity->parent].name;
        if (index_of_name(loader, parent_name) != entity->parent)
            return; /* The parent is a duplicate too, and has been reported. */
        short_name += strlen(parent_name) + 1;
    }
    const tl_value *at = tl_get(&entity->keys, "name");
    const tl_value *other = tl_get(&entities->items[first].keys, "name");
    if (other && other->line > 0)
        tl_checker_fault(loader->checker, at, TL_ERR_DUPLICATE_NAME,
                         "the name %s is a duplicate of the one at line %u",
                         tl_quote(short_name).text, other->line);
    else
        tl_checker_fault(loader->checker, at, TL_ERR_DUPLICATE_NAME, "the name %s is a duplicate",
                         tl_quote(entity->name).text);
}

void tl_index_entities(tl_level_loader *loader, tl_blueprints *entities)
{
    for (uint32_t i = 0; i < entities->count; i++) {
        tl_blueprint *entity = &entities->items[i];
        size_t size = strlen(entity->name);
        uint32_t first = size ? tl_name_table_add(&loader->entity_index, entity->name, size, i)
                              : TL_NAME_NOT_FOUND;
        if (first != TL_NAME_NOT_FOUND) {
            report_duplicate(loader, entities, i, first);
            entity->faulty = true;
        }
    }
}

/* An entity's depth in the hierarchy counts from 1 at the top. */
enum { UNKNOWN_DEPTH = 0, IN_PROGRESS = UINT8_MAX, TOO_DEEP = TL_MAX_HIERARCHY + 2 };

typedef struct depth_walk {
    tl_checker *checker;
    tl_blueprint *entities;
    uint8_t *depths;
    uint32_t *stack;
} depth_walk;

static void break_cycle(const depth_walk *walk, tl_blueprint *entity)
{
    const tl_value *parent = tl_get(&entity->keys, "parent");
    tl_checker_fault(walk->checker, parent ? parent : &entity->keys, TL_ERR_BAD_VALUE,
                     "parent %s closes a cycle: %s would be its own ancestor",
                     tl_quote(walk->entities[entity->parent].name).text,
                     tl_quote(entity->name).text);
    entity->parent = TL_NO_PARENT;
    entity->faulty = true;
}

static void resolve_depth(const depth_walk *walk, uint32_t index)
{
    tl_blueprint *entity = &walk->entities[index];
    if (entity->parent != TL_NO_PARENT && walk->depths[entity->parent] == IN_PROGRESS)
        break_cycle(walk, entity);
    if (entity->parent == TL_NO_PARENT) {
        walk->depths[index] = 1;
        return;
    }
    uint8_t parent_depth = walk->depths[entity->parent];
    if (parent_depth == TOO_DEEP - 1)
        tl_checker_fault(walk->checker, &entity->keys, TL_ERR_LIMIT,
                         "%s passes the limit of %d ancestors", tl_quote(entity->name).text,
                         TL_MAX_HIERARCHY);
    walk->depths[index] = parent_depth < TOO_DEEP ? parent_depth + 1 : TOO_DEEP;
    entity->faulty |= walk->entities[entity->parent].faulty || walk->depths[index] == TOO_DEEP;
    walk->entities[entity->parent].has_children = true;
}

/* Walks up to the first ancestor with a known depth, and sets the depths on the way back down. */
static void resolve_ancestors(const depth_walk *walk, uint32_t index)
{
    uint32_t length = 0;
    for (; index != TL_NO_PARENT && walk->depths[index] == UNKNOWN_DEPTH;
         index = walk->entities[index].parent) {
        walk->depths[index] = IN_PROGRESS;
        walk->stack[length++] = index;
    }
    while (length > 0)
        resolve_depth(walk, walk->stack[--length]);
}

void tl_link_parents(tl_level_loader *loader, tl_blueprints *entities)
{
    for (uint32_t i = 0; i < entities->count; i++) {
        tl_blueprint *entity = &entities->items[i];
        const tl_value *parent = tl_get(&entity->keys, "parent");
        uint32_t found = tl_find_name(&loader->entity_index, parent);
        if (found != TL_NAME_NOT_FOUND)
            entity->parent = found;
        else if (parent)
            entity->faulty = true; /* references.c reports the unknown name. */
    }
    tl_arena *arena = loader->checker->arena;
    depth_walk walk = {loader->checker, entities->items, tl_arena_zeroed(arena, entities->count),
                       tl_arena_alloc(arena, entities->count * sizeof *walk.stack)};
    for (uint32_t i = 0; walk.depths && walk.stack && i < entities->count; i++)
        resolve_ancestors(&walk, i);
}
