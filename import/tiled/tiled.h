/* Tiled's maps, templates and tilesets. Their XML is first put into the form of their JSON. */
#pragma once

#include "import/things.h"

typedef struct tl_element {
    const char *tag;
    tl_value attributes; /* a map of TL_PLAIN, with the element's position */
    tl_value content;    /* TL_PLAIN, kept only for a property; else null */
    struct tl_element *parent, *first, *last, *next;
} tl_element;

const tl_element *tl_parse_xml(tl_job *job, const tl_job_file *text);

/* A decoded file of either form. */
tl_value tl_parse_tiled(tl_job *job, const tl_job_file *text);

/* The templates and tilesets that have been read. Start with only `job` set. */
typedef struct tl_tiled_library {
    tl_job *job;
    tl_register files, tilesets;
} tl_tiled_library;

/* An object, and what it takes from elsewhere. */
typedef struct tl_tiled_object {
    const tl_value *own;
    const tl_value *template, *tileset, *tile; /* each may be NULL */
    bool is_tile;
} tl_tiled_object;

tl_tiled_object tl_tiled_resolve(tl_tiled_library *library, const tl_value *map,
                                 const tl_value *object);

/* Whichever of the object and its template has the say on `key`. */
const tl_value *tl_tiled_source(const tl_tiled_object *object, const char *key);

typedef struct tl_pixels {
    double x, y;
} tl_pixels;

typedef struct tl_tiled_grid {
    tl_pixels tile;  /* its size on the screen */
    tl_pixels metre; /* in the coordinates of objects */
    bool isometric;
} tl_tiled_grid;

/* Sets the thing's role, pose and shape. False if it is skipped, which has then been reported. */
bool tl_tiled_place(tl_job *job, const tl_tiled_grid *grid, tl_pixels layer_offset,
                    const tl_tiled_object *object, tl_thing *thing);
