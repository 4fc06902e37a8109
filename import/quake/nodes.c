/* Gives the objects of a map's entity their names, positions and properties. */
#include "import/quake/reader.h"

#include <inttypes.h>

int64_t tl_quake_next_number(tl_quake_reader *self, const char *classname)
{
    int64_t *count =
        tl_ordered_map_get_or_add(self->ctx, &self->class_counts, classname, sizeof *count);
    return ++*count;
}

tl_vec3 tl_quake_position(tl_quake_reader *self, const tl_quake_node *node)
{
    if (node->has_pivot)
        return node->pivot;
    if (node->bounds.min.x <= node->bounds.max.x)
        return tl_round_point(tl_lerp(node->bounds.min, node->bounds.max, 0.5));
    return tl_scale(tl_quake_origin(self->ctx, node->entity), self->metres_per_unit);
}

tl_import_object *tl_quake_add_part(tl_quake_reader *self, const tl_quake_node *node,
                                    const char *part)
{
    tl_import_ctx *ctx = self->ctx;
    const tl_import_object *whole = &node->draft;
    const char *number =
        whole->numbered ? tl_arena_printf(ctx->arena, "#%" PRId64, whole->number) : "";
    const char *label = tl_arena_printf(ctx->arena, "%s%s/%s", whole->label, number, part);
    tl_import_object *object = tl_import_add_object(
        ctx, (tl_import_object){.at = whole->at, .label = label, .number = whole->number});
    tl_put_vector(ctx, &object->pose, "pos", tl_quake_position(self, node));
    return object;
}

void tl_quake_add_properties(tl_import_ctx *ctx, tl_value *properties,
                             const tl_quake_entity *entity, const char *label)
{
    EACH_MEMBER (member, &entity->keys) {
        const char *key = member->key.text;
        tl_value value = member->value;
        bool is_name = strcmp(key, "name") == 0 || strcmp(key, "targetname") == 0;
        if (tl_after_prefix(key, "_tb_") || strcmp(key, "origin") == 0 ||
            (is_name && strcmp(value.text, label) == 0))
            continue;
        if (!is_name && strcmp(key, "prompt") != 0)
            value = tl_guess_type(value);
        tl_add_property(ctx, properties, key, &value);
    }
}

tl_quake_name *tl_quake_named_by(const tl_quake_reader *self, const tl_quake_node *node,
                                 const char *key)
{
    return tl_ordered_map_get(&self->names, tl_quake_text(node->entity, key));
}
