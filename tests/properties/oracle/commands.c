/* Applies commands to the model. The generator puts every command that rearranges
 * entities before the first move of its tick, and the model relies on that. */
#include "oracle/model.h"

#include "level/level.h"

static const moment START = {0, 0};

static tl_value keys_of(model *m, const tl_value *command)
{
    tl_value keys = tl_map();
    for (const tl_member *member = command->members; member < command->members + command->size;
         member++)
        if (!same(member->key.text, "op") && !same(member->key.text, "entity") &&
            !same(member->key.text, "from") && !same(member->key.text, "to"))
            tl_map_add(m->arena, &keys, member->key.text, member->value);
    return keys;
}

tl_pose pose_from_command(const model *m, const tl_value *command, tl_pose pose)
{
    const tl_value *yaw = tl_get(command, "yaw"), *rot = tl_get(command, "rot");
    if (tl_get(command, "pos"))
        pose.pos = vector_of(tl_get(command, "pos"));
    if (yaw)
        pose.rot = tl_quat_from_yaw(tl_as_number(yaw, 0), m->up);
    if (rot)
        pose.rot = tl_quat_from_orientation(&(tl_orientation){.has_rot = true, .rot = quat_of(rot)},
                                            m->up);
    return pose;
}

static void put_on_first_point(model_entity *entity)
{
    const tl_value *path = tl_get(entity->def.motion, "path");
    if (!path)
        return;
    entity->local.pos = vector_of(path->items);
    entity->placed = true;
}

static model_entity *create(model *m, const tl_value *keys)
{
    model_entity *entity = model_entity_named(m, tl_as_text(tl_get(keys, "name")));
    if (entity->exists || !tl_get(keys, "shape"))
        discard_case();
    model_set_keys(m, entity, keys);
    entity->exists = entity->contacts_reset = true;
    entity->enabled = entity->def.enabled;
    entity->serial = ++m->serial;
    entity->carrier = NULL;
    entity->placed = m->from_file || entity->def.has_pos;
    entity->local = pose_from_command(m, keys, (tl_pose){.rot = TL_QUAT_IDENTITY});
    for (tl_component c = 0; c < TL_COMPONENT_COUNT; c++)
        entity->on[c] = entity->def.components[c];
    if (!entity->def.has_pos)
        put_on_first_point(entity);
    entity->motion = (model_motion){0};
    configure_motion(m, entity, entity->def.motion);
    return entity;
}

void model_load(model *m, const tl_value *world)
{
    model_open(m, world);
    m->from_file = true;
    EACH_ITEM (keys, tl_get(world, "entities"))
        if (!create(m, keys)->def.has_static && !tl_get(keys, "parent"))
            discard_case();
    m->from_file = false;
    reshape_all(m);
}

static void mark_contacts_reset(model *m, const model_entity *top)
{
    EACH_MODEL_ENTITY (entity, m)
        entity->contacts_reset |= is_under(entity, top);
}

/* Changes an entity's parent or carrier, and keeps its pose in the world. */
static void reparent(model_entity *entity, model_entity *parent, model_entity *carrier, moment at)
{
    const model_entity *top = entity, *base = carrier ? carrier : parent, *other_top = base;
    while (base_of(top))
        top = base_of(top);
    while (other_top && base_of(other_top))
        other_top = base_of(other_top);
    if (!top->placed || (other_top && !other_top->placed))
        discard_case();

    entity->local = pose_in_frame_of(base, pose_at(entity, at), at);
    entity->placed = true;
    entity->parent = parent;
    entity->carrier = carrier;
    entity->motion.path.has_departed = false;
}

void model_despawn(model *m, const model_entity *top)
{
    EACH_MODEL_ENTITY (entity, m) {
        if (!entity->exists || !is_under(entity->carrier, top) || is_under(entity, top))
            continue;
        if (is_moving(entity) || is_moving(entity->parent))
            discard_case();
        reparent(entity, entity->parent, NULL, START);
    }
    mark_contacts_reset(m, top);
    EACH_MODEL_ENTITY (entity, m)
        entity->exists &= !is_under(entity, top);
    EACH_MODEL_ENTITY (entity, m)
        if (!entity->exists)
            entity->parent = entity->carrier = NULL;
}

/* The teleport comes after the ride so far, whose share of the tick the manual does not give. */
static void detach_for_teleport(model_entity *rider)
{
    if (is_moving(rider) || is_moving(rider->parent))
        rider->unchecked_from = 0;
    reparent(rider, rider->parent, NULL, TICK_END);
    rider->waypoint_count = 0;
}

static void move(model *m, model_entity *entity, const tl_value *command)
{
    if (!entity->exists || entity->despawns)
        return;
    bool teleports = is_op(command, "teleport");
    if (entity->carrier && teleports)
        detach_for_teleport(entity);
    while (entity->carrier && entity->mode == TL_RIDE_DRIVE)
        entity = entity->carrier;
    tl_pose before = local_pose_at(entity, TICK_END), pose = pose_from_command(m, command, before);
    if (entity->carrier && entity->mode == TL_RIDE_SEAT) {
        if (!tl_get(command, "yaw") && !tl_get(command, "rot"))
            return;
        pose.pos = before.pos;
    }
    if (!is_placed(entity)) {
        if (entity->def.motion)
            discard_case();
        entity->local = pose;
        entity->placed |= tl_get(command, "pos") != NULL;
    } else if (entity->waypoint_count == MAX_WAYPOINTS) {
        discard_case();
    } else {
        entity->waypoints[entity->waypoint_count++] = (waypoint){pose, teleports};
    }
}

static void move_to(model *m, model_entity *entity, tl_value pos, const tl_value *yaw)
{
    tl_value command = tl_map();
    tl_map_add(m->arena, &command, "pos", pos);
    if (yaw)
        tl_map_add(m->arena, &command, "yaw", *yaw);
    move(m, entity, &command);
}

static void move_many(model *m, const tl_value *command)
{
    const tl_value *names = tl_get(command, "entities"), *yaws = tl_get(command, "yaw");
    for (uint32_t i = 0; i < names->size; i++)
        move_to(m, model_entity_named(m, names->items[i].text),
                (tl_value){TL_LIST, 3, .items = tl_get(command, "pos")->items + 3 * i},
                yaws ? &yaws->items[i] : NULL);
}

/* An entity that has moved in this tick, or whose child has, is removed only at the end of that
 * path. */
static void remove_or_disable(model *m, model_entity *entity, bool despawns)
{
    if (entity->despawns || entity->disables)
        discard_case();
    model_entity *mover = entity;
    while (mover && mover->waypoint_count == 0)
        mover = (model_entity *)base_of(mover);
    bool child_moves = false;
    EACH_MODEL_ENTITY (part, m)
        child_moves |= !mover && part->waypoint_count > 0 && is_under(part, entity);
    if (mover || child_moves) {
        entity->waits_for = mover;
        entity->waits_at = mover ? mover->waypoint_count : 0;
        entity->unchecked_from = child_moves ? 0 : entity->unchecked_from;
        entity->ends = 1;
        entity->despawns = despawns;
        entity->disables = !despawns;
    } else if (despawns) {
        model_despawn(m, entity);
    } else {
        entity->enabled = false;
        mark_contacts_reset(m, entity);
    }
}

static void switch_components(model_entity *entity, const char *only, bool on)
{
    for (tl_component c = 0; c < TL_COMPONENT_COUNT; c++)
        if (entity->def.components[c] && (!only || same(only, tl_component_names[c])))
            entity->on[c] = on;
    entity->enabled |= on && !only;
    entity->contacts_reset |= !on;
}

static void configure(model *m, model_entity *entity, const tl_value *command)
{
    tl_value patch = keys_of(m, command);
    const tl_value *parent = tl_get(&patch, "parent");
    if (parent && !entity->carrier)
        reparent(entity, model_entity_named(m, tl_as_text(parent)), NULL, START);
    tl_checker checker = {.arena = m->arena};
    tl_value checked;
    tl_check(&checker, &tl_entity_keys, TL_CHECK_PATCH, &patch, &checked);
    tl_value keys = tl_merge_keys(m->arena, &entity->keys, &checked);
    tl_entity_def before = entity->def;
    tl_vec3 scale = entity->scale;
    model_set_keys(m, entity, &keys);
    entity->scale = tl_get(&patch, "scale") ? entity->scale : scale;
    if (!entity->parent && !entity->def.has_static && (parent || before.has_static))
        discard_case();
    for (tl_component c = 0; c < TL_COMPONENT_COUNT; c++)
        entity->on[c] = entity->def.components[c] && (entity->on[c] || !before.components[c]);
    entity->local = pose_from_command(m, &patch, entity->local);
    entity->placed |= tl_get(&patch, "pos") != NULL;
    EACH_MEMBER (key, &patch)
        entity->motion.path.has_departed &=
            !tl_is_one_of(key->key.text, "pos", "yaw", "rot") && !same(key->key.text, "scale");
    if (!base_of(entity) && !entity->placed)
        put_on_first_point(entity);
    configure_motion(m, entity, tl_get(&patch, "motion"));
    if (!tl_get(&patch, "shape") && !tl_get(&patch, "scale") && !tl_get(&patch, "pos"))
        mark_contacts_reset(m, entity);
    reshape_all(m);
}

tl_ride_mode ride_mode_of(const tl_value *map)
{
    const char *mode = tl_get_text(map, "mode");
    return same(mode, "walk") ? TL_RIDE_WALK : same(mode, "drive") ? TL_RIDE_DRIVE : TL_RIDE_SEAT;
}

void model_apply_command(model *m, const tl_value *command)
{
    model_entity *entity = model_entity_named(m, tl_as_text(tl_get(command, "entity")));
    const char *component = tl_as_text(tl_get(command, "component"));
    if (is_op(command, "move") || is_op(command, "teleport")) {
        move(m, entity, command);
    } else if (is_op(command, "moves")) {
        move_many(m, command);
    } else if (is_op(command, "spawn") || is_op(command, "sweep")) {
        tl_value keys = keys_of(m, command);
        entity = create(m, &keys);
        reshape_all(m);
    } else if (is_op(command, "despawn") || (is_op(command, "disable") && !component)) {
        remove_or_disable(m, entity, is_op(command, "despawn"));
    } else if (is_op(command, "enable") || is_op(command, "disable")) {
        switch_components(entity, component, is_op(command, "enable"));
    } else if (is_op(command, "configure")) {
        configure(m, entity, command);
    } else if (is_op(command, "attach")) {
        reparent(entity, entity->parent, model_entity_named(m, tl_as_text(tl_get(command, "to"))),
                 START);
        entity->local = pose_from_command(m, command, entity->local);
        entity->mode = ride_mode_of(command);
    } else if (is_op(command, "detach") && entity->carrier) {
        const char *from = tl_get_text(command, "from");
        if (!from || same(from, entity->carrier->name))
            reparent(entity, entity->parent, NULL, START);
    }
    if (is_op(command, "sweep")) {
        move_to(m, entity, *tl_get(command, "from"), NULL);
        move_to(m, entity, *tl_get(command, "to"), NULL);
        remove_or_disable(m, entity, true);
    }
}
