/* Finds an object's template, tileset and tile. Each file is read once, on first use. */
#include "import/tiled/tiled.h"

#include <inttypes.h>

#define GID_BITS 0x0fffffff /* the rest say how the tile is flipped */

/* Loads the file that referrer[key] names. An optional file that is missing gives an empty map. */
static const tl_value *load_referenced_file(tl_tiled_cache *cache, const tl_value *referrer,
                                            const char *key, bool required)
{
    tl_import_ctx *ctx = cache->ctx;
    const char *path = tl_import_resolve_path(ctx, referrer, tl_text_field(ctx, referrer, key));
    tl_import_add_work(ctx, referrer, strlen(path) / 32);
    tl_value *document = tl_ordered_map_get(&cache->files, path);
    if (document)
        return document;

    document = TL_IMPORT_NEW(ctx, tl_value, 1);
    const tl_import_file *file =
        tl_import_open_reference(ctx, tl_get(referrer, key), path, required);
    *document = file ? tl_parse_tiled(ctx, file, tl_import_decode_text(ctx, file)) : tl_map();
    tl_ordered_map_set(ctx, &cache->files, path, document);
    return document;
}

/* A tileset lists only the tiles that have properties, so they are indexed by id on first use. */
static const tl_value *find_tile(tl_tiled_cache *cache, const tl_value *tileset, int64_t id)
{
    tl_import_ctx *ctx = cache->ctx;
    const char *address = tl_arena_printf(ctx->arena, "%p", (const void *)tileset);
    tl_ordered_map *tiles = tl_ordered_map_get(&cache->tilesets, address);
    if (!tiles) {
        tiles = TL_IMPORT_NEW(ctx, tl_ordered_map, 1);
        tl_ordered_map_set(ctx, &cache->tilesets, address, tiles);
        EACH_ITEM (tile, tl_get(tileset, "tiles")) {
            int64_t tile_id = tl_uint_field(ctx, tile, "id", 0);
            tl_ordered_map_set(ctx, tiles, tl_arena_printf(ctx->arena, "%" PRId64, tile_id),
                               (void *)tile);
        }
    }
    return tl_ordered_map_get(tiles, tl_arena_printf(ctx->arena, "%" PRId64, id));
}

static void resolve_tile(tl_tiled_cache *cache, const tl_value *tilesets, int64_t gid,
                         tl_tiled_object *object)
{
    tl_import_ctx *ctx = cache->ctx;
    int64_t first = 0;
    tl_import_add_work(ctx, object->placed, tilesets->size / 32);
    EACH_ITEM (tileset, tilesets) {
        int64_t first_gid = tl_uint_field(ctx, tileset, "firstgid", 1);
        if (first_gid <= gid && first_gid > first) {
            first = first_gid;
            object->tileset = tileset;
        }
    }
    if (tl_optional_field(object->tileset, "source"))
        object->tileset = load_referenced_file(cache, object->tileset, "source", false);
    if (object->tileset)
        object->tile = find_tile(cache, object->tileset, gid - first);
}

const tl_value *tl_tiled_source(const tl_tiled_object *object, const char *key)
{
    return tl_optional_field(object->placed, key) || !object->template ? object->placed
                                                                       : object->template;
}

tl_tiled_object tl_tiled_resolve(tl_tiled_cache *cache, const tl_value *map, const tl_value *object)
{
    tl_import_ctx *ctx = cache->ctx;
    tl_tiled_object resolved = {.placed = tl_expect_map(ctx, object, "an object")};
    const tl_value *template_file = NULL;
    if (tl_optional_field(object, "template")) {
        template_file = load_referenced_file(cache, object, "template", true);
        resolved.template = tl_map_field(ctx, template_file, "object");
        if (!resolved.template)
            tl_import_fail(ctx, object, "its template has no object");
    }

    /* A template's gid refers to the template's own tileset. */
    const tl_value *source = tl_tiled_source(&resolved, "gid");
    int64_t gid = tl_uint_field(ctx, source, "gid", 0) & GID_BITS;
    const tl_value *template_tileset = tl_map_field(ctx, template_file, "tileset");
    tl_value tilesets = {TL_LIST, template_tileset != NULL, .items = template_tileset};
    resolved.is_tile = gid != 0;
    if (resolved.is_tile)
        resolve_tile(cache, source == object ? tl_list_field(ctx, map, "tilesets") : &tilesets, gid,
                     &resolved);
    return resolved;
}
