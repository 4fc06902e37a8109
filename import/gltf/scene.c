/* Turns a scene's nodes into objects. The part of a node's transform that an entity cannot have,
 * such as shear, is baked into its shape. */
#include "base/limits.h"
#include "import/gltf/gltf.h"

enum { MAX_NODE_DEPTH = 1000 }; /* skeletons nest deeper than entities may */

typedef struct node {
    const tl_value *keys;
    struct node *parent;
    struct node *compound; /* the compound trigger that this node's shape is part of */
    struct node *first_part, *last_part, *next_part;
    tl_gltf_body body;
    tl_affine world;
    bool seen, is_joint, is_entity;
} node;

/* An object, with the world transform that the simulation will compute for its entity. */
typedef struct placed_object {
    tl_import_object *object;
    tl_trs world;
} placed_object;

typedef struct scene_reader {
    tl_gltf gltf;
    tl_import_ctx *ctx;
    node *nodes;
    tl_points points; /* reused for every shape */
} scene_reader;

tl_affine tl_gltf_transform(tl_import_ctx *ctx, const tl_value *keys)
{
    double m[16], t[] = {0, 0, 0}, r[] = {0, 0, 0, 1}, s[] = {1, 1, 1};
    if (tl_numbers_field(ctx, keys, "matrix", m, TL_COUNT(m)))
        return (tl_affine){{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}},
                           {m[12], m[13], m[14]}};
    tl_numbers_field(ctx, keys, "translation", t, TL_COUNT(t));
    tl_numbers_field(ctx, keys, "rotation", r, TL_COUNT(r));
    tl_numbers_field(ctx, keys, "scale", s, TL_COUNT(s));
    double length = sqrt(r[0] * r[0] + r[1] * r[1] + r[2] * r[2] + r[3] * r[3]);
    if (length < 1e-6)
        tl_import_fail(ctx, tl_get(keys, "rotation"), "rotation must be a quaternion of length 1");
    tl_quat rot = {r[0] / length, r[1] / length, r[2] / length, r[3] / length};
    return tl_affine_from_trs((tl_trs){{t[0], t[1], t[2]}, {s[0], s[1], s[2]}, rot});
}

static node *node_at(scene_reader *r, const tl_value *index)
{
    const tl_value *keys = tl_indexed_item(r->ctx, r->gltf.document, "nodes", index);
    return &r->nodes[keys - tl_get(r->gltf.document, "nodes")->items];
}

static void link_nodes(scene_reader *r)
{
    tl_import_ctx *ctx = r->ctx;
    const tl_value *list = tl_list_field(ctx, r->gltf.document, "nodes");
    r->nodes = TL_IMPORT_NEW(ctx, node, list->size);
    for (uint32_t i = 0; i < list->size; i++) {
        r->nodes[i].keys = tl_expect_map(ctx, &list->items[i], "a node");
        EACH_ITEM (index, tl_list_field(ctx, &list->items[i], "children")) {
            node *child = node_at(r, index);
            if (child->parent)
                tl_import_fail(ctx, index, "node %s already has a parent",
                               tl_format_value(index).text);
            child->parent = &r->nodes[i];
        }
    }
    EACH_ITEM (skin, tl_list_field(ctx, r->gltf.document, "skins"))
        EACH_ITEM (index, tl_list_field(ctx, skin, "joints"))
            node_at(r, index)->is_joint = true;
}

/* Godot writes an area as a trigger with no shape, and may not list the children that form it. */
static bool is_implicit_compound(const node *n)
{
    return n && n->body.is_trigger && n->body.trigger.kind == TL_GLTF_NONE && !n->body.members;
}

static void link_compound_members(scene_reader *r, node *n)
{
    EACH_ITEM (index, n->body.members) {
        node *member = node_at(r, index), *above = member->parent;
        for (int steps = 0; above && above != n && steps < MAX_NODE_DEPTH; steps++)
            above = above->parent;
        if (above != n)
            tl_import_fail(r->ctx, index, "node %s is not below this compound trigger",
                           tl_format_value(index).text);
        member->compound = n->compound ? n->compound : n;
    }
}

static bool is_visual(const node *n)
{
    return n->is_joint || tl_optional_field(n->keys, "mesh") ||
           tl_optional_field(n->keys, "camera") ||
           tl_get(tl_get(n->keys, "extensions"), "KHR_lights_punctual");
}

/* Computes each node's world transform, and decides which nodes become entities. */
static void analyze_tree(scene_reader *r, node *n, const tl_affine *outer, int depth)
{
    tl_import_ctx *ctx = r->ctx;
    if (n->seen)
        tl_import_fail(ctx, n->keys, "the scene has this node twice, or within itself");
    if (depth > MAX_NODE_DEPTH)
        tl_import_fail(ctx, n->keys, "nodes are nested deeper than the limit of %d",
                       MAX_NODE_DEPTH);
    n->seen = true;
    n->world = tl_affine_multiply(outer, (tl_affine[]){tl_gltf_transform(ctx, n->keys)});
    const tl_affine *w = &n->world;
    if (!(tl_length(w->axes[0]) + tl_length(w->axes[1]) + tl_length(w->axes[2]) +
              tl_length(w->origin) <
          1e30))
        tl_import_fail(ctx, n->keys, "this node is scaled or moved beyond all measure");

    n->body = tl_gltf_body_of(&r->gltf, n->keys, is_implicit_compound(n->parent));
    if (!n->compound && n->body.trigger.kind != TL_GLTF_NONE && is_implicit_compound(n->parent))
        n->compound = n->parent->compound ? n->parent->compound : n->parent;
    if (n->compound) {
        node *compound = n->compound;
        *(compound->last_part ? &compound->last_part->next_part : &compound->first_part) = n;
        compound->last_part = n;
    }
    if (n->body.members)
        link_compound_members(r, n);

    const tl_value *children = tl_list_field(ctx, n->keys, "children");
    const tl_value *extras = tl_optional_field(n->keys, "extras");
    bool is_marker = children->size == 0 && !is_visual(n) && !n->compound;
    n->is_entity = is_marker || (extras && extras->size > 0) || n->body.moves ||
                   n->body.collider.kind != TL_GLTF_NONE || (n->body.is_trigger && !n->compound);
    EACH_ITEM (index, children) {
        node *child = node_at(r, index);
        analyze_tree(r, child, &n->world, depth + 1);
        n->is_entity |= child->is_entity;
    }
}

static double round_scale(double factor)
{
    char digits[32];
    (void)snprintf(digits, sizeof digits, "%.6g", factor);
    return tl_as_number((tl_value[]){tl_guess_type(tl_text(digits))}, factor);
}

static bool is_moderate_scale(tl_vec3 scale)
{
    return tl_min(tl_min(scale.x, scale.y), scale.z) >= 1e-3 &&
           tl_max(tl_max(scale.x, scale.y), scale.z) <= 1e3;
}

/* Puts as much of the node's transform into `pose` as an entity can have under this parent. Returns
 * the entity's world transform. */
static tl_trs set_pose(tl_import_ctx *ctx, const node *n, tl_trs parent, tl_value *pose)
{
    tl_affine frame = tl_affine_from_trs(parent), local = tl_affine_relative_to(&frame, &n->world);
    tl_trs own;
    tl_affine_decompose(&local, &own);
    tl_vec3 inherited = parent.scale;
    if (!tl_scale_in_rotated_frame(parent.scale, own.rot, &inherited))
        own = (tl_trs){own.pos, {1, 1, 1}, TL_QUAT_IDENTITY};
    own.pos = tl_round_point(own.pos);
    own.scale =
        (tl_vec3){round_scale(own.scale.x), round_scale(own.scale.y), round_scale(own.scale.z)};
    /* With an extreme scale, rounding the shape's numbers would lose accuracy. */
    if (!is_moderate_scale(tl_mul_components(inherited, own.scale)))
        own.scale = (tl_vec3){1, 1, 1};

    tl_put_vector(ctx, pose, "pos", own.pos);
    tl_put_rotation(ctx, pose, own.rot);
    if (own.scale.x != own.scale.y || own.scale.x != own.scale.z)
        tl_map_add(ctx->arena, pose, "scale", tl_vector(ctx->arena, own.scale));
    else if (own.scale.x != 1)
        tl_map_add(ctx->arena, pose, "scale", tl_float(own.scale.x));
    return (tl_trs){tl_affine_apply(&frame, own.pos), tl_mul_components(inherited, own.scale),
                    tl_quat_mul(parent.rot, own.rot)};
}

/* Returns the node's transform relative to the entity, without noise from rounding the pose. */
static tl_affine transform_relative_to(const placed_object *entity, const node *n)
{
    tl_affine frame = tl_affine_from_trs(entity->world),
              within = tl_affine_relative_to(&frame, &n->world);
    tl_affine same = tl_affine_from_trs(TL_TRS_IDENTITY);
    double drift = 0;
    for (int i = 0; i < 3; i++)
        drift = tl_max(drift, tl_length(tl_sub(within.axes[i], same.axes[i])));
    if (drift < 1e-5)
        memcpy(within.axes, same.axes, sizeof same.axes);
    return within;
}

/* Lists the parts of the node's collider if `object` is a solid, or else of its trigger. */
static tl_value gather_parts(scene_reader *r, const node *n, const placed_object *entity,
                             const tl_import_object *object)
{
    tl_gltf_parts parts = {&r->gltf, object, entity->world.scale, &r->points, tl_list()};
    bool solid = object->role == TL_ROLE_SOLID;
    tl_gltf_add_shape(&parts, solid ? &n->body.collider : &n->body.trigger,
                      (tl_affine[]){transform_relative_to(entity, n)});
    for (const node *part = solid ? NULL : n->first_part; part; part = part->next_part)
        tl_gltf_add_shape(&parts, &part->body.trigger,
                          (tl_affine[]){transform_relative_to(entity, part)});
    if (parts.list.size == 0)
        tl_import_skip(r->ctx, "triggers and colliders with no usable shape", object->label,
                       object->number);
    return parts.list;
}

static void set_shape(tl_import_ctx *ctx, tl_import_object *object, tl_value parts)
{
    tl_value shape = tl_new_union(ctx, parts);
    if (parts.size > 0 && tl_import_check_shape(ctx, object, &shape))
        object->shape = shape;
    else
        object->role = TL_ROLE_PLAIN;
}

/* An entity has one shape of at most TL_MAX_PARTS parts, so further parts go to child entities. */
static void add_collider(scene_reader *r, const node *n, const placed_object *entity)
{
    tl_import_object *owner = entity->object, solid = *owner;
    solid.role = TL_ROLE_SOLID;
    tl_value parts = gather_parts(r, n, entity, &solid);
    for (uint32_t first = 0, extra = 0; first < parts.size; first += TL_MAX_PARTS) {
        tl_import_object *object = owner;
        if (owner->role != TL_ROLE_PLAIN) {
            const char *label = tl_import_sprintf(r->ctx, "%s/solid%.0u", owner->label, extra++);
            object = tl_import_add_object(r->ctx, (tl_import_object){.at = owner->at,
                                                                     .label = label,
                                                                     .number = owner->number,
                                                                     .parent = owner});
        }
        object->role = TL_ROLE_SOLID;
        uint32_t count = parts.size - first < TL_MAX_PARTS ? parts.size - first : TL_MAX_PARTS;
        set_shape(r->ctx, object, (tl_value){TL_LIST, count, .items = parts.items + first});
    }
}

static void add_extras(tl_import_ctx *ctx, tl_value *properties, const tl_value *owner)
{
    const tl_value *extras = tl_optional_field(owner, "extras");
    if (extras && extras->kind != TL_MAP)
        tl_add_property(ctx, properties, "extras", extras);
    else if (extras)
        EACH_MEMBER (member, extras)
            tl_add_property(ctx, properties, member->key.text, &member->value);
}

static void add_entities(scene_reader *r, const node *n, const placed_object *parent)
{
    tl_import_ctx *ctx = r->ctx;
    const char *label = tl_text_field(ctx, n->keys, "name");
    placed_object entity = {0};
    if (n->is_entity) {
        tl_import_object *object = entity.object =
            tl_import_add_object(ctx, (tl_import_object){.at = *n->keys,
                                                         .label = label,
                                                         .number = n - r->nodes,
                                                         .parent = parent->object,
                                                         .moves = n->body.moves});
        entity.world = set_pose(ctx, n, parent->world, &object->pose);
        add_extras(ctx, &object->properties, n->keys);
        if (n->body.is_trigger && !n->compound) {
            object->role = TL_ROLE_TRIGGER;
            set_shape(ctx, object, gather_parts(r, n, &entity, object));
        }
        if (n->body.collider.kind != TL_GLTF_NONE)
            add_collider(r, n, &entity);
    } else if (!n->compound) {
        tl_import_skip(ctx, "nodes with no trigger, collider or extras", label, n - r->nodes);
    }
    EACH_ITEM (index, tl_list_field(ctx, n->keys, "children"))
        add_entities(r, node_at(r, index), &entity);
}

static void read_tree(scene_reader *r, node *root)
{
    tl_trs top = TL_TRS_IDENTITY;
    if (r->ctx->def->units > 0)
        top.scale = tl_scale(top.scale, 1 / r->ctx->def->units);
    if (root->parent)
        tl_import_fail(r->ctx, root->keys,
                       "this node is at the top of the scene, yet has a parent");
    analyze_tree(r, root, (tl_affine[]){tl_affine_from_trs(top)}, 0);
    add_entities(r, root, &(placed_object){.world = TL_TRS_IDENTITY});
}

static void read_scene(scene_reader *r)
{
    tl_import_ctx *ctx = r->ctx;
    const tl_value *document = r->gltf.document, *scenes = tl_list_field(ctx, document, "scenes");
    if (scenes->size == 0) {
        for (uint32_t i = 0; i < tl_list_field(ctx, document, "nodes")->size; i++)
            if (!r->nodes[i].parent)
                read_tree(r, &r->nodes[i]);
        return;
    }
    const tl_value *chosen = tl_optional_field(document, "scene");
    const tl_value *scene =
        chosen ? tl_indexed_item(ctx, document, "scenes", chosen) : scenes->items;
    add_extras(ctx, &ctx->properties, scene);
    EACH_ITEM (index, tl_list_field(ctx, scene, "nodes"))
        read_tree(r, node_at(r, index));
    EACH_ITEM (other, scenes)
        if (other != scene)
            tl_import_skip(ctx, "scenes other than the file's default",
                           tl_text_field(ctx, other, "name"), other - scenes->items);
}

void tl_read_gltf(tl_import_ctx *ctx, const tl_value *document, const tl_value *glb_chunk)
{
    const tl_value *asset = tl_required_field(ctx, document, "asset");
    const char *version = tl_text_field(ctx, asset, "version");
    if (strncmp(version, "2.", 2) != 0)
        tl_import_fail(ctx, asset, "this is glTF %s, must be 2.0", tl_quote(version).text);

    scene_reader r = {{ctx, document, glb_chunk, NULL}, .ctx = ctx};
    r.gltf.buffers = TL_IMPORT_NEW(ctx, tl_value, tl_list_field(ctx, document, "buffers")->size);
    link_nodes(&r);
    read_scene(&r);
    tl_import_assign_names(ctx);

    bool has_physics = false;
    for (uint32_t i = 0; i < tl_list_field(ctx, document, "nodes")->size; i++) {
        const node *n = &r.nodes[i];
        has_physics |= n->body.is_trigger || n->body.collider.kind != TL_GLTF_NONE;
        if (!n->seen && tl_gltf_body_of(&r.gltf, n->keys, false).is_trigger)
            tl_import_skip(ctx, "triggers outside the scene", tl_text_field(ctx, n->keys, "name"),
                           i);
    }
    if (!has_physics)
        tl_import_warn(ctx, NULL,
                       "the scene has no trigger or collider: was it exported with "
                       "OMI_physics_body or KHR_physics_rigid_bodies?");
}
