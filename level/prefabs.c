/* Resolves prefabs that build on other prefabs, and finds cycles among them. */
#include "level/loader.h"

/* A resolved prefab's height is 1 plus the greatest height among the prefabs that it uses. */
enum { UNVISITED = 0, IN_PROGRESS = UINT8_MAX, INVALID_HEIGHT = UINT8_MAX };

typedef struct resolver {
    tl_level_loader *loader;
    const tl_value *unresolved;
    tl_member *resolved;
    uint8_t *heights;
} resolver;

const tl_value *tl_find_prefab(const tl_level_loader *loader, const tl_value *keys)
{
    const tl_value *name = tl_get(keys, "prefab");
    if (loader->prefab_index.entries.count == 0)
        return tl_get(&loader->prefabs, tl_as_text(name));
    uint32_t index = tl_find_name(&loader->prefab_index, name);
    return index == TL_NAME_NOT_FOUND ? NULL : &loader->prefabs.members[index].value;
}

void tl_report_unknown_prefab(tl_level_loader *loader, const tl_key_path *path,
                              const tl_value *name)
{
    tl_suggestion suggestion = {.word = name->text};
    if (loader->prefab_index.entries.count > 0) {
        suggestion.best = tl_suggest_name(loader, &loader->prefab_index, name->text);
    } else if (tl_checker_wants_messages(loader->checker)) {
        EACH_MEMBER (prefab, &loader->prefabs)
            tl_suggestion_consider(&suggestion, prefab->key.text);
    }
    tl_report_fault(path, name, TL_ERR_BAD_VALUE, "is %s, but no prefab has that name%s",
                    tl_quote(name->text).text, tl_did_you_mean(suggestion.best).text);
}

static void resolve(resolver *self, uint32_t index, unsigned depth);

static unsigned resolve_by_name(resolver *self, const tl_value *name, unsigned depth)
{
    tl_checker *checker = self->loader->checker;
    uint32_t index = tl_find_name(&self->loader->prefab_index, name);
    if (index == TL_NAME_NOT_FOUND)
        return 0;
    if (self->heights[index] == IN_PROGRESS) {
        tl_checker_fault(checker, name, TL_ERR_BAD_VALUE,
                         "prefab %s is built from itself: this closes a cycle",
                         tl_quote(name->text).text);
        return INVALID_HEIGHT;
    }
    if (self->heights[index] == UNVISITED && depth <= TL_MAX_HIERARCHY)
        resolve(self, index, depth);
    if (self->heights[index] != UNVISITED && self->heights[index] <= TL_MAX_HIERARCHY)
        return self->heights[index];
    tl_checker_fault(checker, name, TL_ERR_LIMIT,
                     "prefabs build on one another past the limit of %d levels", TL_MAX_HIERARCHY);
    return INVALID_HEIGHT;
}

/* Resolves the prefabs that these keys and their children use, and returns the greatest height. */
static unsigned resolve_dependencies(resolver *self, const tl_value *keys, unsigned depth)
{
    unsigned max = resolve_by_name(self, tl_get(keys, "prefab"), depth);
    EACH_ITEM (child, tl_get(keys, "children")) {
        unsigned height = resolve_dependencies(self, child, depth);
        max = height > max ? height : max;
    }
    return max;
}

/* Merges a prefab into its base. `joinable` is not inherited, because a player may ask for a prefab
 * only if that prefab itself allows it. */
static tl_value inherit(tl_arena *arena, const tl_value *base, const tl_value *derived)
{
    tl_member removals[] = {{tl_text("prefab"), tl_null()}, {tl_text("joinable"), tl_null()}};
    tl_value removal = tl_located_at(
        (tl_value){TL_MAP, tl_get(derived, "joinable") ? 1 : 2, .members = removals}, derived);
    tl_value merged = tl_merge_keys(arena, base, derived);
    return base ? tl_merge_keys(arena, &merged, &removal) : merged;
}

static void resolve(resolver *self, uint32_t index, unsigned depth)
{
    tl_level_loader *loader = self->loader;
    const tl_value *derived = &self->unresolved->members[index].value;
    self->heights[index] = IN_PROGRESS;
    unsigned below = resolve_dependencies(self, derived, depth + 1);
    bool valid = derived->kind == TL_MAP && below != INVALID_HEIGHT;
    const tl_value *base = tl_find_prefab(loader, derived), *name = tl_get(derived, "prefab");
    if (name && name->kind != TL_NULL)
        valid = valid && base && base->kind == TL_MAP && tl_charge_expansion(loader, base, name);
    if (valid)
        self->resolved[index].value = inherit(loader->checker->arena, base, derived);
    self->heights[index] = valid ? (uint8_t)(below + 1) : 1;
}

void tl_prefabs_resolve(tl_level_loader *loader, const tl_value *unresolved)
{
    tl_arena *arena = loader->checker->arena;
    uint32_t count = tl_container_size(unresolved);
    resolver self = {loader, unresolved, tl_arena_alloc(arena, count * sizeof *self.resolved),
                     tl_arena_alloc(arena, count)};
    if (!self.resolved || !self.heights)
        return;
    for (uint32_t i = 0; i < count; i++) {
        const tl_value *name = &unresolved->members[i].key;
        self.resolved[i] = (tl_member){*name, tl_invalid_marker(name)};
        self.heights[i] = UNVISITED;
        tl_name_table_add(&loader->prefab_index, name->text, name->size, i);
    }
    loader->prefabs = (tl_value){.kind = TL_MAP, .size = count, .members = self.resolved};
    for (uint32_t i = 0; i < count; i++)
        if (self.heights[i] == UNVISITED)
            resolve(&self, i, 0);
}
