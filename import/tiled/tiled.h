/* Reads Tiled's maps, templates and tilesets. XML is first converted to the values of the JSON
 * form, so that one reader serves both. No shared state. */
#pragma once

#include "import/model/objects.h"

typedef struct tl_xml_element {
    const char *tag;
    tl_value attributes; /* a map of TL_PLAIN, which also has the element's location */
    tl_value content;    /* TL_PLAIN, kept only for a property; else null */
    struct tl_xml_element *parent, *first, *last, *next;
} tl_xml_element;

const tl_xml_element *tl_parse_xml(tl_import_ctx *ctx, const tl_import_file *file);

/* Parses a Tiled file, XML or JSON, into the values that the JSON form has. `text` is the decoded
 * file, which shows the form. expat gets the original bytes, and decodes them itself. */
tl_value tl_parse_tiled(tl_import_ctx *ctx, const tl_import_file *file, const tl_import_file *text);
void tl_read_tiled(tl_import_ctx *ctx, const tl_value *map);

/* The templates and tilesets that have been read. Start with only `ctx` set. */
typedef struct tl_tiled_cache {
    tl_import_ctx *ctx;
    tl_ordered_map files, tilesets;
} tl_tiled_cache;

/* A Tiled object: its JSON in the map (`placed`), and the JSON that it inherits from. */
typedef struct tl_tiled_object {
    const tl_value *placed;
    const tl_value *template, *tileset, *tile; /* each may be NULL */
    bool is_tile;
} tl_tiled_object;

tl_tiled_object tl_tiled_resolve(tl_tiled_cache *cache, const tl_value *map,
                                 const tl_value *object);

/* Returns the JSON that supplies `key`: `placed`, or the template if `placed` lacks the key. */
const tl_value *tl_tiled_source(const tl_tiled_object *object, const char *key);

typedef struct tl_pixels {
    double x, y;
} tl_pixels;

typedef struct tl_tiled_grid {
    tl_pixels tile;      /* the size of a tile on the screen */
    tl_pixels per_metre; /* pixels per metre, in object coordinates */
    bool isometric;
} tl_tiled_grid;

/* Sets the role, pose and shape. Returns false if the object was reported as skipped. */
bool tl_tiled_place(tl_import_ctx *ctx, const tl_tiled_grid *grid, tl_pixels layer_offset,
                    const tl_tiled_object *object, tl_import_object *imported);
