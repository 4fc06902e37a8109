/* What the physics extensions say of a node. Both are drafts, and exporters write several of their
 * revisions. */
#include "import/gltf/gltf.h"

static const tl_value *extension(tl_job *job, const tl_value *owner, const char *name)
{
    return tl_map_field(job, tl_map_field(job, owner, "extensions"), name);
}

/* OMI writes -1 for none. */
static const tl_value *index_field(const tl_value *map, const char *key)
{
    const tl_value *index = tl_field_of(map, key);
    return tl_as_number(index, 0) == -1 ? NULL : index;
}

static tl_gltf_kind kind_named(const char *type)
{
    static const struct {
        const char *type;
        tl_gltf_kind kind;
    } kinds[] = {
        {"box", TL_GLTF_BOX},           {"sphere", TL_GLTF_SPHERE},   {"capsule", TL_GLTF_CAPSULE},
        {"cylinder", TL_GLTF_CYLINDER}, {"plane", TL_GLTF_PLANE},     {"convex", TL_GLTF_HULL},
        {"hull", TL_GLTF_HULL},         {"trimesh", TL_GLTF_SURFACE}, {"mesh", TL_GLTF_SURFACE}};
    for (size_t i = 0; i < TL_COUNT(kinds); i++)
        if (strcmp(type, kinds[i].type) == 0)
            return kinds[i].kind;
    return TL_GLTF_UNKNOWN;
}

static void read_round(tl_job *job, const tl_value *keys, bool omi, tl_gltf_shape *shape)
{
    bool capsule = shape->kind == TL_GLTF_CAPSULE;
    double usual = omi || shape->kind == TL_GLTF_SPHERE ? 0.5 : 0.25;
    double radius = tl_number_field(job, keys, "radius", usual);
    shape->top = tl_number_field(job, keys, "radiusTop", radius);
    shape->bottom = tl_number_field(job, keys, "radiusBottom", radius);
    /* With one `radius`, as Godot writes it, a capsule's height is from tip to tip. */
    if (omi && capsule && tl_field_of(keys, "radius"))
        shape->height = tl_max(tl_number_field(job, keys, "height", 2) - 2 * radius, 0);
    else if (shape->kind != TL_GLTF_SPHERE)
        shape->height = tl_number_field(job, keys, "height", !omi ? 0.5 : capsule ? 1 : 2);
    if (shape->top < 0 || shape->bottom < 0 || shape->height < 0)
        tl_job_refuse(job, shape->at, "a radius or a height cannot be below 0");
}

static tl_gltf_shape read_shape(tl_job *job, const tl_value *entry, bool omi)
{
    const char *type = tl_text_field(job, entry, "type");
    const tl_value *nested = tl_field_of(entry, type);
    const tl_value *keys = nested && nested->kind == TL_MAP ? nested : entry;
    tl_gltf_shape shape = {.kind = kind_named(type), .at = entry};
    double size[] = {1, 1, 1};
    switch (shape.kind) {
    case TL_GLTF_BOX:
        tl_numbers_field(job, keys, "size", size, 3);
        shape.size = tl_abs((tl_vec3){size[0], size[1], size[2]});
        break;
    case TL_GLTF_PLANE:
        shape.size.x = tl_number_field(job, keys, "sizeX", 0);
        shape.size.z = tl_number_field(job, keys, "sizeZ", 0);
        if (shape.size.x <= 0 || shape.size.z <= 0) /* it is endless */
            shape.kind = TL_GLTF_UNKNOWN;
        break;
    case TL_GLTF_HULL:
    case TL_GLTF_SURFACE:
        shape.mesh = index_field(keys, "mesh");
        if (tl_is_set(keys, "convexHull") ||
            tl_is_set(extension(job, entry, "KHR_physics_rigid_bodies"), "convexHull"))
            shape.kind = TL_GLTF_HULL;
        break;
    case TL_GLTF_UNKNOWN:
        break;
    default:
        read_round(job, keys, omi, &shape);
    }
    return shape;
}

static tl_gltf_shape omi_shape(tl_gltf *gltf, const tl_value *holder)
{
    const tl_value *index = index_field(holder, "shape");
    const tl_value *shapes = extension(gltf->job, gltf->document, "OMI_physics_shape");
    return index ? read_shape(gltf->job, tl_pick(gltf->job, shapes, "shapes", index), true)
                 : (tl_gltf_shape){0};
}

static tl_gltf_shape khr_shape(tl_gltf *gltf, const tl_value *holder)
{
    tl_job *job = gltf->job;
    const tl_value *geometry = tl_map_field(job, holder, "geometry");
    if (!geometry)
        geometry = holder;
    if (tl_field_of(geometry, "shape")) {
        const tl_value *shapes = extension(job, gltf->document, "KHR_implicit_shapes");
        if (!shapes)
            shapes = extension(job, gltf->document, "KHR_collision_shapes");
        return read_shape(job, tl_pick(job, shapes, "shapes", tl_get(geometry, "shape")), false);
    }
    tl_gltf_shape shape = {.at = geometry,
                           .mesh = tl_field_of(geometry, "mesh"),
                           .node = tl_field_of(geometry, "node")};
    if (shape.mesh || shape.node)
        shape.kind = tl_is_set(geometry, "convexHull") ? TL_GLTF_HULL : TL_GLTF_SURFACE;
    return shape;
}

/* Godot 4.1 and 4.2 put a shape on its node with an extension of its own. */
static void add_early_shape(tl_gltf *gltf, const tl_value *node, bool in_trigger,
                            tl_gltf_body *body)
{
    tl_job *job = gltf->job;
    tl_gltf_shape shape = omi_shape(gltf, extension(job, node, "OMI_physics_shape"));
    const tl_value *collider = extension(job, node, "OMI_collider");
    if (tl_field_of(collider, "collider"))
        collider = tl_pick(job, extension(job, gltf->document, "OMI_collider"), "colliders",
                           tl_get(collider, "collider"));
    if (collider)
        shape = read_shape(job, collider, true);
    if (shape.kind == TL_GLTF_NONE)
        return;
    body->is_trigger |= in_trigger || tl_is_set(shape.at, "isTrigger");
    *(body->is_trigger ? &body->trigger : &body->collider) = shape;
}

tl_gltf_body tl_gltf_body_of(tl_gltf *gltf, const tl_value *node, bool in_trigger)
{
    tl_job *job = gltf->job;
    const tl_value *omi = extension(job, node, "OMI_physics_body");
    const tl_value *keys = omi ? omi : extension(job, node, "KHR_physics_rigid_bodies");
    const tl_value *trigger = tl_map_field(job, keys, "trigger");
    const tl_value *motion = tl_map_field(job, keys, "motion");
    const char *type = tl_text_field(job, motion ? motion : omi, "type");
    tl_gltf_shape (*shape_of)(tl_gltf *, const tl_value *) = omi ? omi_shape : khr_shape;

    tl_gltf_body body = {.trigger = shape_of(gltf, trigger),
                         .collider = shape_of(gltf, tl_map_field(job, keys, "collider")),
                         .is_trigger = trigger || strcmp(type, "trigger") == 0};
    body.moves = (motion || type[0]) && strcmp(type, "static") != 0 && strcmp(type, "trigger") != 0;
    if (tl_list_field(job, trigger, "nodes")->size > 0)
        body.members = tl_get(trigger, "nodes");
    add_early_shape(gltf, node, in_trigger, &body);
    body.trigger.owner = body.collider.owner = node;
    return body;
}
