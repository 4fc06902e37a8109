/* What the reader of any format makes of a level: things, each of which becomes an entity. */
#pragma once

#include "geometry/geometry.h"
#include "import/fields.h"

#define TL_SOLID_LAYER "solid"

typedef enum tl_thing_role {
    TL_THING_PLAIN,
    TL_THING_TILE, /* plain, unless its properties have a use for its shape */
    TL_THING_TRIGGER,
    TL_THING_SOLID,
    TL_THING_CONTROLLER
} tl_thing_role;

typedef struct tl_thing {
    tl_thing_role role;
    tl_value at;       /* its place in the level */
    const char *label; /* what the editor calls it; may be empty */
    int64_t number;    /* tells it from others with that label */
    bool numbered;     /* its name has the number */
    bool number_lasts; /* the editor never gives that number to another */

    struct tl_thing *parent, *target;
    bool moves;
    tl_value pose, shape; /* maps of entity keys */
    tl_value properties;  /* a map in which a key may repeat, and then the last counts */

    const char *name;
    const char *layer; /* its own or its parent's; NULL for the default */
    tl_value entity;
    struct tl_thing *next;
} tl_thing;

#define EACH_THING(thing, job) for (tl_thing *thing = (job)->first; thing; thing = thing->next)

/* The readers. Each adds things, a parent before its children, and then names them. */
void tl_read_tiled(tl_job *job, const tl_value *map);
void tl_read_gltf(tl_job *job, const tl_value *document, const tl_value *glb_chunk);
void tl_read_quake(tl_job *job, const tl_job_file *text);

tl_thing *tl_thing_add(tl_job *job, tl_thing thing);
void tl_name_things(tl_job *job);

/* For the summary. A label that is empty shows as #number. */
void tl_skip(tl_job *job, const char *reason, const char *label, int64_t number);
void tl_print_summary(tl_job *job);

/* Whether a world would take this shape. If not, the thing is reported as skipped. */
bool tl_shape_is_sound(tl_job *job, const tl_thing *thing, const tl_value *shape);

/* Lengths are rounded to the micrometre, which hides the noise of an editor's arithmetic. */
double tl_tidy(double length);
tl_vec3 tl_tidy_point(tl_vec3 point);

/* For building a pose or a shape. A vector that is zero is left out. */
tl_value tl_new_shape(tl_job *job, const char *kind);
void tl_put_length(tl_job *job, tl_value *keys, const char *key, double length);
void tl_put_vector(tl_job *job, tl_value *keys, const char *key, tl_vec3 vector);
tl_value tl_new_union(tl_job *job, tl_value parts); /* a lone part that is not turned is itself */

typedef struct tl_points {
    tl_vec3 *items;
    uint32_t count;
} tl_points;

/* Grows the bounds to hold the points. They start as TL_EMPTY_BOUNDS. */
#define TL_EMPTY_BOUNDS                                                                            \
    ((tl_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})
void tl_widen(tl_bounds *bounds, tl_points points);

/* Tidies and sorts them in place, and drops the repeats. */
tl_points tl_distinct_points(tl_points points);

tl_value tl_new_hull(tl_job *job, tl_points points);

/* Adds a property. A map or a list is added item by item, as `name.key` or `name.1`. */
void tl_add_property(tl_job *job, tl_value *properties, const char *name, const tl_value *value);

bool tl_is_interactable(tl_job *job, const tl_value *properties);

/* Fills in each thing's `entity`, and returns the world. */
tl_value tl_make_world(tl_job *job);
