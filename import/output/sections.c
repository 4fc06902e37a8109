/* Merges what an export has besides entities: its prefabs, and the world's own keys. Each follows
 * the same rules as an entity's logic. */
#include "import/output/merge.h"

static tl_value merge_section(const tl_merge *merge, const char *name, const tl_value *before)
{
    tl_value keys = tl_merge_remove_stale_logic(merge, name, before);
    const tl_import_object *section = tl_ordered_map_get(&merge->objects, name);
    if (section) {
        tl_merge_shape(merge, section, &keys);
        tl_merge_add_logic(merge, section, &keys);
        tl_merge_warn_of_properties(merge, section, &keys);
    }
    return keys;
}

/* Returns whether the export has lost the prefab, and the user has no stake in it. */
static bool is_erased(const tl_merge *merge, const char *name, const tl_value *keys)
{
    const char *section = tl_section_name(merge->ctx, name);
    EACH_MEMBER (member, keys)
        if (!tl_is_geometry_key(member->key.text))
            return false;
    return tl_ordered_map_get(&merge->recorded, section) &&
           !tl_ordered_map_get(&merge->objects, section) && !tl_ordered_map_get(&merge->used, name);
}

static tl_value merge_prefabs(const tl_merge *merge)
{
    tl_import_ctx *ctx = merge->ctx;
    tl_value prefabs = tl_map();
    tl_ordered_map present = {0};
    EACH_MEMBER (prefab, merge->prefabs) {
        const char *name = tl_section_name(ctx, prefab->key.text);
        tl_value keys = prefab->value.kind == TL_MAP ? merge_section(merge, name, &prefab->value)
                                                     : prefab->value;
        if (!is_erased(merge, prefab->key.text, &keys))
            tl_map_add(ctx->arena, &prefabs, prefab->key.text, keys);
        tl_ordered_map_set(ctx, &present, name, &present);
    }
    TL_EACH (each, ctx->sections.values) {
        const tl_import_object *section = *each;
        if (section->name[1] && !tl_ordered_map_get(&present, section->name))
            tl_map_add(ctx->arena, &prefabs, section->name + 1, section->entity);
    }
    return prefabs;
}

void tl_merge_sections(const tl_merge *merge, tl_value *world)
{
    if (!merge->ctx->is_export)
        return;
    *world = merge_section(merge, tl_section_name(merge->ctx, ""), world);
    tl_value prefabs = merge_prefabs(merge);
    if (prefabs.size != tl_container_size(merge->prefabs) || prefabs.size > 0)
        tl_merge_set(merge, world, "prefabs", prefabs.size > 0 ? prefabs : tl_null());
}
