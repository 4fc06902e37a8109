/* glTF 2.0, with the physics of OMI_physics_body or KHR_physics_rigid_bodies. */
#pragma once

#include "import/gltf/affine.h"
#include "import/things.h"

typedef struct tl_gltf {
    tl_job *job;
    const tl_value *document;
    const tl_value *glb_chunk; /* TL_BYTES, or NULL */
    tl_value *buffers;         /* TL_BYTES for each that has been read */
} tl_gltf;

bool tl_is_glb(const tl_job_file *file);
void tl_read_glb(tl_job *job, const tl_job_file *file);

/* The bytes of the buffer view with this index. */
tl_value tl_gltf_view(tl_gltf *gltf, const tl_value *index);

/* Appends tl_vec3: a mesh's vertices or, with `triangles`, three for each of its triangles. */
void tl_gltf_mesh(tl_gltf *gltf, const tl_value *index, const tl_affine *frame, bool triangles,
                  tl_buffer *points);

tl_affine tl_gltf_transform(tl_job *job, const tl_value *node);

typedef enum tl_gltf_kind {
    TL_GLTF_NONE,
    TL_GLTF_BOX,
    TL_GLTF_SPHERE,
    TL_GLTF_CAPSULE,
    TL_GLTF_CYLINDER,
    TL_GLTF_PLANE,
    TL_GLTF_HULL,
    TL_GLTF_SURFACE,
    TL_GLTF_UNKNOWN
} tl_gltf_kind;

/* A shape, in whichever extension and revision it was given. */
typedef struct tl_gltf_shape {
    tl_gltf_kind kind;
    const tl_value *at, *owner; /* its keys, and those of the node that has it */
    tl_vec3 size;
    double top, bottom;          /* radii */
    double height;               /* from the middle of one end to that of the other */
    const tl_value *mesh, *node; /* indices; a hull or a surface has one */
} tl_gltf_shape;

typedef struct tl_gltf_body {
    tl_gltf_shape trigger, collider;
    bool is_trigger, moves;
    const tl_value *members; /* of a compound trigger, if it lists them */
} tl_gltf_body;

/* `in_trigger` if the node's parent is a trigger with no shape of its own. */
tl_gltf_body tl_gltf_body_of(tl_gltf *gltf, const tl_value *node, bool in_trigger);

/* Where the parts of one entity's shape are gathered. */
typedef struct tl_gltf_parts {
    tl_gltf *gltf;
    const tl_thing *thing;
    tl_vec3 scale; /* the entity's, with its ancestors' */
    tl_buffer *points;
    tl_value list;
} tl_gltf_parts;

/* `frame` is relative to the entity. */
void tl_gltf_add_shape(tl_gltf_parts *parts, const tl_gltf_shape *shape, const tl_affine *frame);

void tl_put_rotation(tl_job *job, tl_value *keys, tl_quat rot); /* unless it turns nothing */
