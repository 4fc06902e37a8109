#include "import/tiled/reader.h"

#include <inttypes.h>

tl_import_object *tl_tiled_add_object(tl_import_ctx *ctx, const tl_tiled_layer *layer,
                                      tl_import_object object)
{
    tl_import_object *added = tl_import_add_object(ctx, object);
    if (layer->tags.size > 0)
        tl_map_add(ctx->arena, &added->keys, "tags", layer->tags);
    return added;
}

void tl_tiled_set_flag(tl_import_ctx *ctx, tl_import_object *object, const char *key)
{
    tl_map_add(ctx->arena, &object->keys, key, tl_bool(true));
}

void tl_tiled_skip_drawn_walls(tl_import_ctx *ctx, const tl_tiled_layer *layer)
{
    tl_import_skip(ctx, "walls that are only drawn, since the map has collision data (see --solid)",
                   layer->name, layer->id);
}

const char *tl_tiled_label_of(tl_import_ctx *ctx, const tl_tiled_entity *entity)
{
    return entity->draft.label[0] ? entity->draft.label
                                  : tl_arena_printf(ctx->arena, "#%" PRId64, entity->draft.number);
}
