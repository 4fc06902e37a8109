/* The objects that every format's reader produces, each of which becomes one entity. A reader adds
 * parents before their children, and then calls tl_import_assign_names. No shared state. */
#pragma once

#include "geometry/geometry.h"
#include "import/model/fields.h"

#define TL_SOLID_LAYER "solid"
/* Marks the solids and spawn points that the source map decides on, so --merge may remove them. */
#define TL_IMPORTED_TAG "imported"

typedef enum tl_import_role {
    TL_IMPORT_PLAIN,
    TL_IMPORT_TILE, /* has a shape only if it is a trigger, an interactable or a solid */
    TL_IMPORT_AREA, /* a trigger, unless it is a solid and no property asks for a trigger */
    TL_IMPORT_TRIGGER,
    TL_IMPORT_SOLID,
    TL_IMPORT_CONTROLLER
} tl_import_role;

typedef struct tl_import_object {
    tl_import_role role;
    tl_value at;           /* its location in the source map */
    const char *label;     /* its name in the editor; may be empty */
    int64_t number;        /* distinguishes objects with the same label */
    bool numbered;         /* its entity name ends in #number */
    bool number_is_stable; /* the editor never reuses the number */

    struct tl_import_object *parent, *target; /* `target` is the controller that it activates */
    bool moves;                               /* its entity gets `static: false` */
    bool ignores_touch;                       /* --merge removes a `trigger` that it has */
    tl_value pose, shape;                     /* maps of entity keys */
    tl_value properties;                      /* a map; if a key repeats, the last value wins */
    /* A list of the properties that the reader has acted on, such as `collides`. They are vars too,
     * since logic may read them. --merge brings in their effect, so it does not compare them. */
    tl_value consumed;
    /* Further entity keys, such as `solid`, `spawn_point`, `root` or a component. A property
     * overrides the key that it stands for, but adds to `tags`, which is a list. */
    tl_value keys;

    /* These are filled in after the reader has added the object. */
    const char *name;
    const char *layer;   /* set by a property or inherited; NULL for the default layer */
    bool holds_imported; /* a descendant has TL_IMPORTED_TAG */
    tl_value entity;
    struct tl_import_object *next;
} tl_import_object;

#define EACH_OBJECT(object, ctx)                                                                   \
    for (tl_import_object *object = (ctx)->first; object; object = object->next)

tl_import_object *tl_import_add_object(tl_import_ctx *ctx, tl_import_object object);
void tl_import_assign_names(tl_import_ctx *ctx);

/* Records a skipped object for the summary. An empty label is shown as #number. */
void tl_import_skip(tl_import_ctx *ctx, const char *reason, const char *label, int64_t number);
void tl_import_print_summary(tl_import_ctx *ctx);

/* Builds the shape with Y up. If this returns true, the caller must call tl_shape_destroy. */
bool tl_import_create_shape(tl_import_ctx *ctx, const tl_value *shape, tl_vec3 scale, tl_shape *out,
                            tl_error *err);
/* Returns whether a world would accept this shape. If not, reports the object as skipped. */
bool tl_import_check_or_skip_shape(tl_import_ctx *ctx, const tl_import_object *object,
                                   const tl_value *shape);

/* Returns whether the world loads. If not, `at` and `err` receive its first error. Its warnings
 * are added to `warnings`, which may be NULL. */
bool tl_import_check_world(tl_import_ctx *ctx, const tl_value *world, tl_faults *warnings,
                           tl_value *at, tl_error *err);

/* These round to the micrometre, which hides the noise in an editor's arithmetic. */
double tl_round_length(double length);
tl_vec3 tl_round_point(tl_vec3 point);

/* These build the entity keys of a pose or shape. A zero vector is left out, except `size`. */
tl_value tl_new_shape(tl_import_ctx *ctx, const char *kind);
void tl_put_length(tl_import_ctx *ctx, tl_value *keys, const char *key, double length);
void tl_put_vector(tl_import_ctx *ctx, tl_value *keys, const char *key, tl_vec3 vector);
/* Returns a union of the shapes, or the only shape itself if that has no rotation. */
tl_value tl_new_union(tl_import_ctx *ctx, tl_value parts);

typedef TL_ARRAY(tl_vec3) tl_points;

/* Bounds start as TL_EMPTY_BOUNDS, and grow to contain the points. */
#define TL_EMPTY_BOUNDS                                                                            \
    ((tl_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})
void tl_bounds_add_points(tl_bounds *bounds, tl_points points);

/* Rounds and sorts the points in place, and removes duplicates. */
tl_points tl_distinct_points(tl_points points);

tl_value tl_new_hull(tl_import_ctx *ctx, tl_points points);

/* Adds a property. A map or list is flattened into properties such as `name.key` and `name.1`. */
void tl_add_property(tl_import_ctx *ctx, tl_value *properties, const char *name,
                     const tl_value *value);

/* Returns the value of a boolean property, or `fallback` if it is absent or no boolean. */
bool tl_flag_property(tl_import_ctx *ctx, const tl_value *properties, const char *name,
                      bool fallback);
bool tl_is_interactable(tl_import_ctx *ctx, const tl_value *properties);

/* A property such as `once: false`, or another game's `stay: never`, does not ask for one. */
bool tl_asks_for_trigger(tl_import_ctx *ctx, const tl_value *properties);

/* Returns whether the entity gets a trigger. The object must have all its properties. */
bool tl_import_is_trigger(tl_import_ctx *ctx, const tl_import_object *object);

/* Fills in each object's `entity`, and returns the world document. */
tl_value tl_import_build_world(tl_import_ctx *ctx);
