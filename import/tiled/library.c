/* What an object takes from its template and its tile. Each file is read once, when it is needed.
 */
#include "import/tiled/tiled.h"

#include <inttypes.h>

#define GID_BITS 0x0fffffff /* the rest say how the tile is flipped */

/* An empty map, if it is missing and not `needed`. */
static const tl_value *load(tl_tiled_library *library, const tl_value *holder, const char *key,
                            bool needed)
{
    tl_job *job = library->job;
    const char *path = tl_job_path(job, holder, tl_text_field(job, holder, key));
    tl_job_spend(job, holder, strlen(path) / 32);
    tl_value *document = tl_register_find(&library->files, path);
    if (document)
        return document;

    document = TL_JOB_NEW(job, tl_value, 1);
    const tl_job_file *file = tl_job_follow(job, tl_get(holder, key), path, needed);
    *document = file ? tl_parse_tiled(job, (tl_job_file[]){tl_job_decode(job, file)}) : tl_map();
    tl_register_set(job, &library->files, path, document);
    return document;
}

/* Tiles are listed only if they have something to say, so their ids have gaps. */
static const tl_value *find_tile(tl_tiled_library *library, const tl_value *tileset, int64_t id)
{
    tl_job *job = library->job;
    const char *identity = tl_job_format(job, "%p", (const void *)tileset);
    tl_register *tiles = tl_register_find(&library->tilesets, identity);
    if (!tiles) {
        tiles = TL_JOB_NEW(job, tl_register, 1);
        tl_register_set(job, &library->tilesets, identity, tiles);
        const tl_value *listed = tl_get(tileset, "tiles");
        if (listed && listed->kind == TL_LIST)
            EACH_ITEM (tile, listed)
                tl_register_set(job, tiles,
                                tl_job_format(job, "%" PRId64, tl_whole_field(job, tile, "id", 0)),
                                (void *)tile);
    }
    return tl_register_find(tiles, tl_job_format(job, "%" PRId64, id));
}

static void resolve_tile(tl_tiled_library *library, const tl_value *tilesets, int64_t gid,
                         tl_tiled_object *object)
{
    tl_job *job = library->job;
    int64_t first = 0;
    tl_job_spend(job, object->own, tilesets->size / 32);
    EACH_ITEM (tileset, tilesets) {
        int64_t its_first = tl_whole_field(job, tileset, "firstgid", 1);
        if (its_first <= gid && its_first > first) {
            first = its_first;
            object->tileset = tileset;
        }
    }
    if (tl_field_of(object->tileset, "source"))
        object->tileset = load(library, object->tileset, "source", false);
    if (object->tileset)
        object->tile = find_tile(library, object->tileset, gid - first);
}

const tl_value *tl_tiled_source(const tl_tiled_object *object, const char *key)
{
    return tl_field_of(object->own, key) || !object->template ? object->own : object->template;
}

tl_tiled_object tl_tiled_resolve(tl_tiled_library *library, const tl_value *map,
                                 const tl_value *object)
{
    tl_job *job = library->job;
    tl_tiled_object resolved = {.own = tl_expect_map(job, object, "an object")};
    const tl_value *template_file = NULL;
    if (tl_field_of(object, "template")) {
        template_file = load(library, object, "template", true);
        resolved.template = tl_map_field(job, template_file, "object");
        if (!resolved.template)
            tl_job_refuse(job, object, "its template has no object");
    }

    /* A template counts its gid in a tileset of its own. */
    const tl_value *source = tl_tiled_source(&resolved, "gid");
    int64_t gid = tl_whole_field(job, source, "gid", 0) & GID_BITS;
    const tl_value *lone = tl_map_field(job, template_file, "tileset");
    tl_value tilesets = {TL_LIST, lone != NULL, .items = lone};
    resolved.is_tile = gid != 0;
    if (resolved.is_tile)
        resolve_tile(library, source == object ? tl_list_field(job, map, "tilesets") : &tilesets,
                     gid, &resolved);
    return resolved;
}
