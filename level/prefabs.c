/* Prefabs: applying those that build on others, and finding cycles among them. */
#include "level/loader.h"

/* A resolved prefab's height counts itself and the longest line of prefabs that it builds on. */
enum { UNSEEN = 0, OPEN = UINT8_MAX, ENDLESS = UINT8_MAX };

typedef struct resolver {
    tl_level_loader *loading;
    const tl_value *written;
    tl_member *resolved;
    uint8_t *heights;
} resolver;

const tl_value *tl_find_prefab(const tl_level_loader *loading, const tl_value *keys)
{
    const tl_value *name = tl_get(keys, "prefab");
    if (loading->prefab_index.entries.count == 0)
        return tl_get(&loading->prefabs, tl_as_text(name));
    uint32_t index = tl_find_name(&loading->prefab_index, name);
    return index == TL_NAME_NOT_FOUND ? NULL : &loading->prefabs.members[index].value;
}

void tl_report_unknown_prefab(tl_level_loader *loading, const tl_key_path *site,
                              const tl_value *name)
{
    tl_suggestion speller = {.word = name->text};
    if (loading->prefab_index.entries.count > 0) {
        speller.best = tl_suggest_name(loading, &loading->prefab_index, name->text);
    } else {
        for (uint32_t i = 0; tl_checker_wants_messages(loading->checker) &&
                             i < tl_container_size(&loading->prefabs);
             i++)
            tl_suggestion_consider(&speller, loading->prefabs.members[i].key.text);
    }
    tl_report_fault(site, name, TL_ERR_BAD_VALUE, "is %s, but no prefab has that name%s",
                    tl_quote(name->text).text, tl_did_you_mean(speller.best).text);
}

static void resolve(resolver *r, uint32_t index, unsigned depth);

static unsigned height_of(resolver *r, const tl_value *name, unsigned depth)
{
    tl_checker *checker = r->loading->checker;
    uint32_t index = tl_find_name(&r->loading->prefab_index, name);
    if (index == TL_NAME_NOT_FOUND)
        return 0;
    if (r->heights[index] == OPEN) {
        tl_checker_fault(checker, name, TL_ERR_BAD_VALUE,
                         "prefab %s is built from itself: this closes a cycle",
                         tl_quote(name->text).text);
        return ENDLESS;
    }
    if (r->heights[index] == UNSEEN && depth <= TL_MAX_HIERARCHY)
        resolve(r, index, depth);
    if (r->heights[index] != UNSEEN && r->heights[index] <= TL_MAX_HIERARCHY)
        return r->heights[index];
    tl_checker_fault(checker, name, TL_ERR_LIMIT,
                     "prefabs build on one another past the limit of %d levels", TL_MAX_HIERARCHY);
    return ENDLESS;
}

/* Resolves the prefabs that these keys and their children use, and returns the greatest height. */
static unsigned resolve_uses(resolver *r, const tl_value *keys, unsigned depth)
{
    const tl_value *children = tl_get(keys, "children");
    unsigned max = height_of(r, tl_get(keys, "prefab"), depth);
    for (uint32_t i = 0; i < tl_container_size(children); i++) {
        unsigned height = resolve_uses(r, &children->items[i], depth);
        max = height > max ? height : max;
    }
    return max;
}

/* A player may ask for a prefab only if that very prefab says so. */
static tl_value inherit(tl_arena *arena, const tl_value *base, const tl_value *own)
{
    tl_member removals[] = {{tl_text("prefab"), tl_null()}, {tl_text("joinable"), tl_null()}};
    tl_value removal = {.kind = TL_MAP,
                        .size = tl_get(own, "joinable") ? 1 : 2,
                        .members = removals,
                        .line = own->line,
                        .column = own->column};
    tl_value merged = tl_merge_keys(arena, base, own);
    return base ? tl_merge_keys(arena, &merged, &removal) : merged;
}

static void resolve(resolver *r, uint32_t index, unsigned depth)
{
    tl_level_loader *loading = r->loading;
    const tl_value *own = &r->written->members[index].value;
    r->heights[index] = OPEN;
    unsigned below = resolve_uses(r, own, depth + 1);
    bool sound = own->kind == TL_MAP && below != ENDLESS;
    const tl_value *base = tl_find_prefab(loading, own), *name = tl_get(own, "prefab");
    if (name && name->kind != TL_NULL)
        sound =
            sound && base && base->kind == TL_MAP && tl_count_expanded_values(loading, base, name);
    if (sound)
        r->resolved[index].value = inherit(loading->checker->arena, base, own);
    r->heights[index] = sound ? (uint8_t)(below + 1) : 1;
}

void tl_prefabs_resolve(tl_level_loader *loading, const tl_value *written)
{
    tl_arena *arena = loading->checker->arena;
    uint32_t count = tl_container_size(written);
    resolver r = {loading, written, tl_arena_alloc(arena, count * sizeof *r.resolved),
                  tl_arena_alloc(arena, count)};
    if (!r.resolved || !r.heights)
        return;
    for (uint32_t i = 0; i < count; i++) {
        const tl_value *name = &written->members[i].key;
        r.resolved[i] = (tl_member){*name, tl_invalid_marker(name)};
        r.heights[i] = UNSEEN;
        tl_name_table_add(&loading->prefab_index, name->text, name->size, i);
    }
    loading->prefabs = (tl_value){.kind = TL_MAP, .size = count, .members = r.resolved};
    for (uint32_t i = 0; i < count; i++)
        if (r.heights[i] == UNSEEN)
            resolve(&r, i, 0);
}
