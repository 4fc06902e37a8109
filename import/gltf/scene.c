/* A scene's nodes as entities. What an entity's transform cannot say goes into its shape. */
#include "base/limits.h"
#include "import/gltf/gltf.h"

enum { DEEPEST_NODE = 1000 }; /* skeletons go deeper than entities may */

typedef struct node {
    const tl_value *keys;
    struct node *parent;
    struct node *compound; /* the trigger that its own is a part of */
    struct node *first_part, *last_part, *next_part;
    tl_gltf_body body;
    tl_affine world;
    bool seen, is_joint, wanted;
} node;

/* An entity, and where a world will take it to be. */
typedef struct holder {
    tl_thing *thing;
    tl_stance world;
} holder;

typedef struct scene_reader {
    tl_gltf gltf;
    tl_job *job;
    node *nodes;
    tl_buffer *points;
} scene_reader;

tl_affine tl_gltf_transform(tl_job *job, const tl_value *keys)
{
    double m[16], t[] = {0, 0, 0}, r[] = {0, 0, 0, 1}, s[] = {1, 1, 1};
    if (tl_numbers_field(job, keys, "matrix", m, TL_COUNT(m)))
        return (tl_affine){{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}},
                           {m[12], m[13], m[14]}};
    tl_numbers_field(job, keys, "translation", t, TL_COUNT(t));
    tl_numbers_field(job, keys, "rotation", r, TL_COUNT(r));
    tl_numbers_field(job, keys, "scale", s, TL_COUNT(s));
    double length = sqrt(r[0] * r[0] + r[1] * r[1] + r[2] * r[2] + r[3] * r[3]);
    if (length < 1e-6)
        tl_job_refuse(job, tl_get(keys, "rotation"), "rotation must be a quaternion of length 1");
    tl_quat rot = {r[0] / length, r[1] / length, r[2] / length, r[3] / length};
    return tl_affine_of((tl_stance){{t[0], t[1], t[2]}, {s[0], s[1], s[2]}, rot});
}

static node *node_at(scene_reader *r, const tl_value *index)
{
    const tl_value *keys = tl_pick(r->job, r->gltf.document, "nodes", index);
    return &r->nodes[keys - tl_get(r->gltf.document, "nodes")->items];
}

static void link_nodes(scene_reader *r)
{
    tl_job *job = r->job;
    const tl_value *list = tl_list_field(job, r->gltf.document, "nodes");
    r->nodes = TL_JOB_NEW(job, node, list->size);
    for (uint32_t i = 0; i < list->size; i++) {
        r->nodes[i].keys = tl_expect_map(job, &list->items[i], "a node");
        EACH_ITEM (index, tl_list_field(job, &list->items[i], "children")) {
            node *child = node_at(r, index);
            if (child->parent)
                tl_job_refuse(job, index, "node %s already has a parent", tl_show(index).text);
            child->parent = &r->nodes[i];
        }
    }
    EACH_ITEM (skin, tl_list_field(job, r->gltf.document, "skins"))
        EACH_ITEM (index, tl_list_field(job, skin, "joints"))
            node_at(r, index)->is_joint = true;
}

/* Godot writes an area as a trigger with no shape, which may not list those of its children. */
static bool gathers_children(const node *n)
{
    return n && n->body.is_trigger && n->body.trigger.kind == TL_GLTF_NONE && !n->body.members;
}

static void claim_members(scene_reader *r, node *n)
{
    EACH_ITEM (index, n->body.members) {
        node *member = node_at(r, index), *above = member->parent;
        for (int steps = 0; above && above != n && steps < DEEPEST_NODE; steps++)
            above = above->parent;
        if (above != n)
            tl_job_refuse(r->job, index, "node %s is not below this compound trigger",
                          tl_show(index).text);
        member->compound = n->compound ? n->compound : n;
    }
}

static bool only_draws(const node *n)
{
    return n->is_joint || tl_field_of(n->keys, "mesh") || tl_field_of(n->keys, "camera") ||
           tl_get(tl_get(n->keys, "extensions"), "KHR_lights_punctual");
}

/* Finds where each node is, and which become entities. */
static void survey(scene_reader *r, node *n, const tl_affine *outer, int depth)
{
    tl_job *job = r->job;
    if (n->seen)
        tl_job_refuse(job, n->keys, "the scene has this node twice, or within itself");
    if (depth > DEEPEST_NODE)
        tl_job_refuse(job, n->keys, "nodes are nested deeper than the limit of %d", DEEPEST_NODE);
    n->seen = true;
    n->world = tl_affine_chain(outer, (tl_affine[]){tl_gltf_transform(job, n->keys)});
    const tl_affine *w = &n->world;
    if (!(tl_length(w->axes[0]) + tl_length(w->axes[1]) + tl_length(w->axes[2]) +
              tl_length(w->origin) <
          1e30))
        tl_job_refuse(job, n->keys, "this node is scaled or moved beyond all measure");

    n->body = tl_gltf_body_of(&r->gltf, n->keys, gathers_children(n->parent));
    if (!n->compound && n->body.trigger.kind != TL_GLTF_NONE && gathers_children(n->parent))
        n->compound = n->parent->compound ? n->parent->compound : n->parent;
    if (n->compound) {
        node *whole = n->compound;
        *(whole->last_part ? &whole->last_part->next_part : &whole->first_part) = n;
        whole->last_part = n;
    }
    if (n->body.members)
        claim_members(r, n);

    const tl_value *children = tl_list_field(job, n->keys, "children");
    const tl_value *extras = tl_field_of(n->keys, "extras");
    bool is_marker = children->size == 0 && !only_draws(n) && !n->compound;
    n->wanted = is_marker || (extras && extras->size > 0) || n->body.moves ||
                n->body.collider.kind != TL_GLTF_NONE || (n->body.is_trigger && !n->compound);
    EACH_ITEM (index, children) {
        node *child = node_at(r, index);
        survey(r, child, &n->world, depth + 1);
        n->wanted |= child->wanted;
    }
}

static double tidy_factor(double factor)
{
    char digits[32];
    (void)snprintf(digits, sizeof digits, "%.6g", factor);
    return tl_as_number((tl_value[]){tl_guess_type(tl_text(digits))}, factor);
}

static bool is_usable(tl_vec3 scale)
{
    return tl_min(tl_min(scale.x, scale.y), scale.z) >= 1e-3 &&
           tl_max(tl_max(scale.x, scale.y), scale.z) <= 1e3;
}

/* As much of the node's transform as an entity may have under that parent. Returns where it is. */
static tl_stance set_pose(tl_job *job, const node *n, tl_stance parent, tl_value *pose)
{
    tl_affine frame = tl_affine_of(parent), local = tl_affine_within(&frame, &n->world);
    tl_stance own;
    tl_affine_split(&local, &own);
    tl_vec3 inherited = parent.scale;
    if (!tl_scale_through(parent.scale, own.rot, &inherited))
        own = (tl_stance){own.pos, {1, 1, 1}, TL_QUAT_IDENTITY};
    own.pos = tl_tidy_point(own.pos);
    own.scale =
        (tl_vec3){tidy_factor(own.scale.x), tidy_factor(own.scale.y), tidy_factor(own.scale.z)};
    /* Farther from 1, rounding a shape's numbers would cost accuracy. */
    if (!is_usable(tl_webhook_range(inherited, own.scale)))
        own.scale = (tl_vec3){1, 1, 1};

    tl_put_vector(job, pose, "pos", own.pos);
    tl_put_rotation(job, pose, own.rot);
    if (own.scale.x != own.scale.y || own.scale.x != own.scale.z)
        tl_map_add(job->arena, pose, "scale", tl_vector(job->arena, own.scale));
    else if (own.scale.x != 1)
        tl_map_add(job->arena, pose, "scale", tl_float(own.scale.x));
    return (tl_stance){tl_affine_apply(&frame, own.pos), tl_webhook_range(inherited, own.scale),
                       tl_quat_mul(parent.rot, own.rot)};
}

/* Without the noise that rounding the entity's pose has left in it. */
static tl_affine seen_from(const holder *entity, const node *n)
{
    tl_affine frame = tl_affine_of(entity->world), within = tl_affine_within(&frame, &n->world);
    tl_affine same = tl_affine_of(TL_NO_STANCE);
    double drift = 0;
    for (int i = 0; i < 3; i++)
        drift = tl_max(drift, tl_length(tl_sub(within.axes[i], same.axes[i])));
    if (drift < 1e-5)
        memcpy(within.axes, same.axes, sizeof same.axes);
    return within;
}

/* The node's trigger with all of its parts, or its collider, by the role of `thing`. */
static tl_value gather_parts(scene_reader *r, const node *n, const holder *entity,
                             const tl_thing *thing)
{
    tl_gltf_parts parts = {&r->gltf, thing, entity->world.scale, r->points, tl_list()};
    bool solid = thing->role == TL_THING_SOLID;
    tl_gltf_add_shape(&parts, solid ? &n->body.collider : &n->body.trigger,
                      (tl_affine[]){seen_from(entity, n)});
    for (const node *part = solid ? NULL : n->first_part; part; part = part->next_part)
        tl_gltf_add_shape(&parts, &part->body.trigger, (tl_affine[]){seen_from(entity, part)});
    if (parts.list.size == 0)
        tl_skip(r->job, "triggers and colliders with no usable shape", thing->label, thing->number);
    return parts.list;
}

static void give_shape(tl_job *job, tl_thing *thing, tl_value parts)
{
    tl_value shape = tl_new_union(job, parts);
    if (parts.size > 0 && tl_shape_is_sound(job, thing, &shape))
        thing->shape = shape;
    else
        thing->role = TL_THING_PLAIN;
}

/* An entity has one shape, of only so many parts. What is left over goes to children. */
static void add_collider(scene_reader *r, const node *n, const holder *entity)
{
    tl_thing *owner = entity->thing, solid = *owner;
    solid.role = TL_THING_SOLID;
    tl_value parts = gather_parts(r, n, entity, &solid);
    for (uint32_t first = 0, extra = 0; first < parts.size; first += TL_MAX_PARTS) {
        tl_thing *thing = owner;
        if (owner->role != TL_THING_PLAIN) {
            const char *label = tl_job_format(r->job, "%s/solid%.0u", owner->label, extra++);
            thing = tl_thing_add(r->job, (tl_thing){.at = owner->at,
                                                    .label = label,
                                                    .number = owner->number,
                                                    .parent = owner});
        }
        thing->role = TL_THING_SOLID;
        uint32_t count = parts.size - first < TL_MAX_PARTS ? parts.size - first : TL_MAX_PARTS;
        give_shape(r->job, thing, (tl_value){TL_LIST, count, .items = parts.items + first});
    }
}

static void add_extras(tl_job *job, tl_value *properties, const tl_value *owner)
{
    const tl_value *extras = tl_field_of(owner, "extras");
    if (extras && extras->kind != TL_MAP)
        tl_add_property(job, properties, "extras", extras);
    for (uint32_t i = 0; extras && extras->kind == TL_MAP && i < extras->size; i++)
        tl_add_property(job, properties, extras->members[i].key.text, &extras->members[i].value);
}

static void add_entities(scene_reader *r, const node *n, const holder *parent)
{
    tl_job *job = r->job;
    const char *label = tl_text_field(job, n->keys, "name");
    holder entity = {0};
    if (n->wanted) {
        tl_thing *thing = entity.thing = tl_thing_add(job, (tl_thing){.at = *n->keys,
                                                                      .label = label,
                                                                      .number = n - r->nodes,
                                                                      .parent = parent->thing,
                                                                      .moves = n->body.moves});
        entity.world = set_pose(job, n, parent->world, &thing->pose);
        add_extras(job, &thing->properties, n->keys);
        if (n->body.is_trigger && !n->compound) {
            thing->role = TL_THING_TRIGGER;
            give_shape(job, thing, gather_parts(r, n, &entity, thing));
        }
        if (n->body.collider.kind != TL_GLTF_NONE)
            add_collider(r, n, &entity);
    } else if (!n->compound) {
        tl_skip(job, "nodes with no trigger, collider or extras", label, n - r->nodes);
    }
    EACH_ITEM (index, tl_list_field(job, n->keys, "children"))
        add_entities(r, node_at(r, index), &entity);
}

static void read_tree(scene_reader *r, node *root)
{
    tl_stance top = TL_NO_STANCE;
    if (r->job->def->units > 0)
        top.scale = tl_scale(top.scale, 1 / r->job->def->units);
    if (root->parent)
        tl_job_refuse(r->job, root->keys, "this node is at the top of the scene, yet has a parent");
    survey(r, root, (tl_affine[]){tl_affine_of(top)}, 0);
    add_entities(r, root, &(holder){.world = TL_NO_STANCE});
}

static void read_scene(scene_reader *r)
{
    tl_job *job = r->job;
    const tl_value *document = r->gltf.document, *scenes = tl_list_field(job, document, "scenes");
    if (scenes->size == 0) {
        for (uint32_t i = 0; i < tl_list_field(job, document, "nodes")->size; i++)
            if (!r->nodes[i].parent)
                read_tree(r, &r->nodes[i]);
        return;
    }
    const tl_value *chosen = tl_field_of(document, "scene");
    const tl_value *scene = chosen ? tl_pick(job, document, "scenes", chosen) : scenes->items;
    add_extras(job, &job->properties, scene);
    EACH_ITEM (index, tl_list_field(job, scene, "nodes"))
        read_tree(r, node_at(r, index));
    EACH_ITEM (other, scenes)
        if (other != scene)
            tl_skip(job, "scenes other than the file's default", tl_text_field(job, other, "name"),
                    other - scenes->items);
}

void tl_read_gltf(tl_job *job, const tl_value *document, const tl_value *glb_chunk)
{
    const tl_value *asset = tl_required_field(job, document, "asset");
    const char *version = tl_text_field(job, asset, "version");
    if (strncmp(version, "2.", 2) != 0)
        tl_job_refuse(job, asset, "this is glTF %s, must be 2.0", tl_quote(version).text);

    scene_reader r = {{job, document, glb_chunk, NULL}, job, .points = tl_job_buffer(job)};
    r.gltf.buffers = TL_JOB_NEW(job, tl_value, tl_list_field(job, document, "buffers")->size);
    link_nodes(&r);
    read_scene(&r);
    tl_name_things(job);

    bool has_physics = false;
    for (uint32_t i = 0; i < tl_list_field(job, document, "nodes")->size; i++) {
        const node *n = &r.nodes[i];
        has_physics |= n->body.is_trigger || n->body.collider.kind != TL_GLTF_NONE;
        if (!n->seen && tl_gltf_body_of(&r.gltf, n->keys, false).is_trigger)
            tl_skip(job, "triggers outside the scene", tl_text_field(job, n->keys, "name"), i);
    }
    if (!has_physics)
        tl_job_warn(job, NULL,
                    "the scene has no trigger or collider: was it exported with "
                    "OMI_physics_body or KHR_physics_rigid_bodies?");
}
