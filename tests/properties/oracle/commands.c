/* Applies commands and reactions to the model. The generator puts every command that rearranges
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

static tl_pose pose_from_command(const model *m, const tl_value *command, tl_pose pose)
{
    const tl_value *yaw = tl_get(command, "yaw"), *rot = tl_get(command, "rot");
    if (tl_get(command, "pos"))
        pose.pos = vector_of(tl_get(command, "pos"));
    if (yaw)
        pose.rot = tl_quat_from_yaw(tl_as_number(yaw, 0), m->up);
    if (rot) {
        tl_vec3 axis = vector_of(rot);
        tl_quat given = {axis.x, axis.y, axis.z, tl_as_number(&rot->items[3], 0)};
        pose.rot =
            tl_quat_from_orientation(&(tl_orientation){.has_rot = true, .rot = given}, m->up);
    }
    return pose;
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

    entity->local = pose_at(entity, at);
    entity->placed = true;
    entity->parent = parent;
    entity->carrier = carrier;
    if (!base)
        return;
    tl_pose frame = pose_at(base, at);
    tl_quat back = tl_quat_inverse(frame.rot);
    tl_vec3 pos = tl_rotate(back, tl_sub(entity->local.pos, frame.pos)), scale = scale_of(base);
    entity->local = (tl_pose){{pos.x / scale.x, pos.y / scale.y, pos.z / scale.z},
                              tl_quat_mul(back, entity->local.rot)};
}

static bool is_moving(const model_entity *entity)
{
    return entity && (entity->waypoint_count > 0 || entity->unchecked_from <= 1 ||
                      is_moving(base_of(entity)));
}

static void despawn(model *m, const model_entity *top)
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

static void move(model *m, model_entity *entity, const tl_value *command)
{
    if (!entity->exists || entity->carrier || entity->despawns)
        return;
    tl_pose pose = pose_from_command(m, command,
                                     entity->waypoint_count
                                         ? entity->waypoints[entity->waypoint_count - 1].pose
                                         : entity->local);
    const model_entity *top = entity;
    while (base_of(top))
        top = base_of(top);
    if (!top->placed) {
        entity->local = pose;
        entity->placed |= tl_get(command, "pos") != NULL;
    } else if (entity->waypoint_count == MAX_WAYPOINTS) {
        discard_case();
    } else {
        entity->waypoints[entity->waypoint_count++] = (waypoint){pose, is_op(command, "teleport")};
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
        despawn(m, entity);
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
    model_set_keys(m, entity, &keys);
    if (!entity->parent && !entity->def.has_static && (parent || before.has_static))
        discard_case();
    for (tl_component c = 0; c < TL_COMPONENT_COUNT; c++)
        entity->on[c] = entity->def.components[c] && (entity->on[c] || !before.components[c]);
    entity->local = pose_from_command(m, &patch, entity->local);
    entity->placed |= tl_get(&patch, "pos") != NULL;
    if (!tl_get(&patch, "shape") && !tl_get(&patch, "scale") && !tl_get(&patch, "pos"))
        mark_contacts_reset(m, entity);
    reshape_all(m);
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
    } else if (is_op(command, "attach") || entity->carrier) {
        reparent(entity, entity->parent, model_entity_named(m, tl_as_text(tl_get(command, "to"))),
                 START);
        entity->local = pose_from_command(m, command, entity->local);
    }
    if (is_op(command, "sweep")) {
        move_to(m, entity, *tl_get(command, "from"), NULL);
        move_to(m, entity, *tl_get(command, "to"), NULL);
        remove_or_disable(m, entity, true);
    }
}

/* A turn of 180 degrees has no shorter arc, so the library may go either way. */
static double time_of_first_half_turn(const model_entity *entity)
{
    for (uint32_t i = 0; i < entity->waypoint_count; i++) {
        tl_quat before = i ? entity->waypoints[i - 1].pose.rot : entity->local.rot;
        if (!entity->waypoints[i].teleport &&
            radians_between(before, entity->waypoints[i].pose.rot) > M_PI - 1e-9)
            return time_of_waypoint(entity, i);
    }
    return 2;
}

void model_begin_tick(model *m)
{
    EACH_MODEL_ENTITY (entity, m) {
        if (entity->waits_for)
            entity->ends = time_of_waypoint(entity->waits_for, entity->waits_at);
        entity->unchecked_from = tl_min(entity->unchecked_from, time_of_first_half_turn(entity));
    }
}

/* Applies a trigger's `on_enter`. Whether the `enter` itself was right is checked in
 * crossings.c. */
void model_react(model *m, const tl_event *event)
{
    if (event->kind != TL_EVENT_ENTER)
        return;
    tl_reaction reaction = model_entity_named(m, event->trigger)->trigger.on_enter;
    for (const tl_action *action = reaction.items;
         action && action < reaction.items + reaction.count; action++) {
        bool own = same(tl_as_text(tl_get(&action->command, "entity")), "$self");
        model_entity *entity = model_entity_named(m, own ? event->trigger : event->object);
        if (!is_op(&action->command, "teleport")) {
            entity->ends = tl_min(entity->ends, event->at);
            *(is_op(&action->command, "despawn") ? &entity->despawns : &entity->disables) = true;
        } else if (!entity->carrier && !is_static(entity)) {
            if (!tl_get(&action->command, "pos") || !tl_get(&action->command, "yaw"))
                discard_case();
            entity->unchecked_from = tl_min(entity->unchecked_from, event->at);
            entity->teleport_pose = pose_from_command(m, &action->command, entity->local);
            entity->teleported_by_reaction = true;
        }
    }
}

void model_end_tick(model *m)
{
    EACH_MODEL_ENTITY (entity, m)
        if (entity->despawns)
            despawn(m, entity);
    EACH_MODEL_ENTITY (entity, m) {
        if (entity->waypoint_count > 0)
            entity->local = entity->waypoints[entity->waypoint_count - 1].pose;
        if (entity->teleported_by_reaction)
            entity->local = entity->teleport_pose;
        entity->enabled &= !entity->disables;
        entity->waypoint_count = 0;
        entity->ends = entity->unchecked_from = 2;
        entity->waits_for = NULL;
        entity->despawns = entity->disables = entity->contacts_reset =
            entity->teleported_by_reaction = false;
    }
    m->tick++;
}
