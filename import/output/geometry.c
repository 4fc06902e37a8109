/* Gives a world file's entity the pose and the shape that it has in the source map. */
#include "import/output/merge.h"
#include "schema/check.h"

static const char *const pose_keys[] = {"parent", "pos", "yaw", "rot", "scale"};
static const char *const shape_keys[] = {"shape", "offset", "radius", "height",
                                         "size",  "points", "parts"};

/* Returns the value that the imported entity implies by omitting the key, or null if none. */
static tl_value default_of(const tl_merge *merge, const tl_import_object *object, const char *key)
{
    if (strcmp(key, "pos") == 0 || strcmp(key, "offset") == 0)
        return tl_vector(merge->ctx->arena, (tl_vec3){0});
    if (strcmp(key, "yaw") == 0 && !tl_merge_inherited(merge, &object->entity, "rot"))
        return tl_int(0);
    return strcmp(key, "scale") == 0 ? tl_int(1) : tl_null();
}

/* Adds `key` to the patch if it differs from the imported value. Removing a key would expose a
 * value inherited from a prefab or alias, so in that case the default is written out instead. */
static void add_difference(const tl_merge *merge, const tl_import_object *object,
                           const tl_value *entity, bool inherits, const char *key, tl_value *patch)
{
    const tl_value *wanted = tl_merge_inherited(merge, &object->entity, key);
    const tl_value *current = tl_merge_inherited(merge, entity, key);
    tl_value default_value = default_of(merge, object, key);
    bool hides_rot =
        strcmp(key, "yaw") == 0 && inherits && tl_merge_inherited(merge, entity, "rot");
    if (!wanted && default_value.kind != TL_NULL &&
        (hides_rot || (current && (inherits || tl_merge_matches(current, &default_value)))))
        wanted = &default_value;
    if (wanted ? !tl_merge_matches(current, wanted) : current && current == tl_get(entity, key))
        tl_map_add(merge->ctx->arena, patch, key, wanted ? *wanted : tl_null());
}

bool tl_merge_has_foreign_parent(const tl_merge *merge, const tl_value *entity)
{
    const char *parent = tl_as_text(tl_merge_inherited(merge, entity, "parent"));
    return parent && !tl_ordered_map_get(&merge->objects, parent) &&
           !tl_ordered_map_get(&merge->erased, parent);
}

/* An export records its geometry, so whatever the user has written instead can stay. Another source
 * map leaves only a parent that it does not know, and a shape where it has none. */
static bool is_the_users(const tl_merge *merge, const tl_import_object *object,
                         const tl_value *entity, tl_geometry_part part)
{
    if (!merge->ctx->is_export)
        return part == TL_POSE_KEYS ? tl_merge_has_foreign_parent(merge, entity)
                                    : !tl_get(&object->entity, "shape");
    tl_value keys = tl_geometry_of(merge->ctx, entity, part);
    if (keys.size == 0)
        return part == TL_SHAPE_KEYS && !tl_get(&object->entity, "shape");
    const char *recorded = tl_ordered_map_get(&merge->recorded, object->name);
    return !recorded || !strstr(recorded, tl_geometry_checksum_of(&keys).text);
}

static void add_shape_differences(const tl_merge *merge, const tl_import_object *object,
                                  const tl_value *entity, bool inherits, tl_value *patch)
{
    if (is_the_users(merge, object, entity, TL_SHAPE_KEYS))
        return;
    for (size_t i = 0; i < TL_COUNT(shape_keys); i++)
        add_difference(merge, object, entity, inherits, shape_keys[i], patch);
}

void tl_merge_shape(const tl_merge *merge, const tl_import_object *object, tl_value *prefab)
{
    tl_value patch = tl_map();
    add_shape_differences(merge, object, prefab, tl_get(prefab, "prefab"), &patch);
    EACH_MEMBER (member, &patch)
        tl_merge_set(merge, prefab, member->key.text, member->value);
}

bool tl_merge_geometry(const tl_merge *merge, const tl_import_object *object, bool inherits,
                       tl_value *entity)
{
    tl_value patch = tl_map();
    bool follows = !is_the_users(merge, object, entity, TL_POSE_KEYS);
    for (size_t i = 0; follows && i < TL_COUNT(pose_keys); i++)
        add_difference(merge, object, entity, inherits, pose_keys[i], &patch);
    add_shape_differences(merge, object, entity, inherits, &patch);

    const tl_value *trigger = tl_get(entity, "trigger");
    const tl_value *area = tl_get(tl_get(&object->entity, "trigger"), "area");
    if (area && !merge->ctx->is_export && tl_get(trigger, "area") &&
        !tl_merge_matches(tl_get(trigger, "area"), area))
        tl_map_add(merge->ctx->arena, &patch, "trigger",
                   tl_map_with(merge->ctx->arena, trigger, "area", *area));
    EACH_MEMBER (member, &patch)
        tl_merge_set(merge, entity, member->key.text, member->value);
    return patch.size > 0;
}
