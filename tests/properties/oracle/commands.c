/* Applies commands and reactions to the model. The generator puts every command that rearranges
 * entities before the first move of its tick, and the model relies on that. */
#include "oracle/model.h"

#include "level/level.h"

static const moment START = {0, 0};

static tl_value keys_of(model *m, const tl_value *command)
{
    tl_value keys = tl_map();
    for (const tl_member *k = command->members; k < command->members + command->size; k++)
        if (!same(k->key.text, "op") && !same(k->key.text, "entity") &&
            !same(k->key.text, "from") && !same(k->key.text, "to"))
            tl_map_add(m->arena, &keys, k->key.text, k->value);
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
        pose.rot = tl_quat_from_turn(&(tl_turn){.has_rot = true, .rot = given}, m->up);
    }
    return pose;
}

static model_entity *create(model *m, const tl_value *keys)
{
    model_entity *t = model_entity_named(m, tl_as_text(tl_get(keys, "name")));
    if (t->exists || !tl_get(keys, "shape"))
        discard_case();
    model_set_keys(m, t, keys);
    t->exists = t->contacts_reset = true;
    t->enabled = t->def.enabled;
    t->serial = ++m->serial;
    t->carrier = NULL;
    t->placed = m->from_file || t->def.has_pos;
    t->local = pose_from_command(m, keys, (tl_pose){.rot = TL_QUAT_IDENTITY});
    for (tl_component c = 0; c < TL_COMPONENT_COUNT; c++)
        t->on[c] = t->def.components[c];
    return t;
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
    EACH_MODEL_ENTITY(t, m)
    t->contacts_reset |= is_under(t, top);
}

/* Changes an entity's parent or carrier, and keeps its pose in the world. */
static void rebase(model_entity *t, model_entity *parent, model_entity *carrier, moment at)
{
    const model_entity *top = t, *base = carrier ? carrier : parent, *other_top = base;
    while (base_of(top))
        top = base_of(top);
    while (other_top && base_of(other_top))
        other_top = base_of(other_top);
    if (!top->placed || (other_top && !other_top->placed))
        discard_case();

    t->local = pose_at(t, at);
    t->placed = true;
    t->parent = parent;
    t->carrier = carrier;
    if (!base)
        return;
    tl_pose frame = pose_at(base, at);
    tl_quat back = tl_quat_inverse(frame.rot);
    tl_vec3 pos = tl_rotate(back, tl_sub(t->local.pos, frame.pos)), scale = scale_of(base);
    t->local = (tl_pose){{pos.x / scale.x, pos.y / scale.y, pos.z / scale.z},
                         tl_quat_mul(back, t->local.rot)};
}

static bool is_moving(const model_entity *t)
{
    return t && (t->waypoint_count > 0 || t->unchecked_from <= 1 || is_moving(base_of(t)));
}

static void despawn(model *m, const model_entity *top)
{
    EACH_MODEL_ENTITY(t, m)
    {
        if (!t->exists || !is_under(t->carrier, top) || is_under(t, top))
            continue;
        if (is_moving(t) || is_moving(t->parent))
            discard_case();
        rebase(t, t->parent, NULL, START);
    }
    mark_contacts_reset(m, top);
    EACH_MODEL_ENTITY(t, m)
    t->exists &= !is_under(t, top);
    EACH_MODEL_ENTITY(t, m)
    if (!t->exists)
        t->parent = t->carrier = NULL;
}

static void move(model *m, model_entity *t, const tl_value *command)
{
    if (!t->exists || t->carrier || t->despawns)
        return;
    tl_pose pose = pose_from_command(
        m, command, t->waypoint_count ? t->waypoints[t->waypoint_count - 1].pose : t->local);
    const model_entity *top = t;
    while (base_of(top))
        top = base_of(top);
    if (!top->placed) {
        t->local = pose;
        t->placed |= tl_get(command, "pos") != NULL;
    } else if (t->waypoint_count == MAX_WAYPOINTS) {
        discard_case();
    } else {
        t->waypoints[t->waypoint_count++] = (waypoint){pose, is_op(command, "teleport")};
    }
}

static void move_to(model *m, model_entity *t, tl_value pos, const tl_value *yaw)
{
    tl_value command = tl_map();
    tl_map_add(m->arena, &command, "pos", pos);
    if (yaw)
        tl_map_add(m->arena, &command, "yaw", *yaw);
    move(m, t, &command);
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
static void remove_or_disable(model *m, model_entity *t, bool despawns)
{
    if (t->despawns || t->disables)
        discard_case();
    model_entity *mover = t;
    while (mover && mover->waypoint_count == 0)
        mover = (model_entity *)base_of(mover);
    bool unclear = false;
    EACH_MODEL_ENTITY(part, m)
    unclear |= !mover && part->waypoint_count > 0 && is_under(part, t);
    if (mover || unclear) {
        t->waits_for = mover;
        t->waits_at = mover ? mover->waypoint_count : 0;
        t->unchecked_from = unclear ? 0 : t->unchecked_from;
        t->ends = 1;
        t->despawns = despawns;
        t->disables = !despawns;
    } else if (despawns) {
        despawn(m, t);
    } else {
        t->enabled = false;
        mark_contacts_reset(m, t);
    }
}

static void switch_components(model_entity *t, const char *only, bool on)
{
    for (tl_component c = 0; c < TL_COMPONENT_COUNT; c++)
        if (t->def.components[c] && (!only || same(only, tl_component_names[c])))
            t->on[c] = on;
    t->enabled |= on && !only;
    t->contacts_reset |= !on;
}

static void configure(model *m, model_entity *t, const tl_value *command)
{
    tl_value patch = keys_of(m, command);
    const tl_value *parent = tl_get(&patch, "parent");
    if (parent && !t->carrier)
        rebase(t, model_entity_named(m, tl_as_text(parent)), NULL, START);
    tl_checker checker = {.arena = m->arena};
    tl_value checked;
    tl_check(&checker, &tl_entity_keys, TL_CHECK_PATCH, &patch, &checked);
    tl_value keys = tl_merge_keys(m->arena, &t->keys, &checked);
    tl_entity_def before = t->def;
    model_set_keys(m, t, &keys);
    if (!t->parent && !t->def.has_static && (parent || before.has_static))
        discard_case();
    for (tl_component c = 0; c < TL_COMPONENT_COUNT; c++)
        t->on[c] = t->def.components[c] && (t->on[c] || !before.components[c]);
    t->local = pose_from_command(m, &patch, t->local);
    t->placed |= tl_get(&patch, "pos") != NULL;
    if (!tl_get(&patch, "shape") && !tl_get(&patch, "scale") && !tl_get(&patch, "pos"))
        mark_contacts_reset(m, t);
    reshape_all(m);
}

void model_apply_command(model *m, const tl_value *command)
{
    model_entity *t = model_entity_named(m, tl_as_text(tl_get(command, "entity")));
    const char *component = tl_as_text(tl_get(command, "component"));
    if (is_op(command, "move") || is_op(command, "teleport")) {
        move(m, t, command);
    } else if (is_op(command, "moves")) {
        move_many(m, command);
    } else if (is_op(command, "spawn") || is_op(command, "sweep")) {
        tl_value keys = keys_of(m, command);
        t = create(m, &keys);
        reshape_all(m);
    } else if (is_op(command, "despawn") || (is_op(command, "disable") && !component)) {
        remove_or_disable(m, t, is_op(command, "despawn"));
    } else if (is_op(command, "enable") || is_op(command, "disable")) {
        switch_components(t, component, is_op(command, "enable"));
    } else if (is_op(command, "configure")) {
        configure(m, t, command);
    } else if (is_op(command, "attach") || t->carrier) {
        rebase(t, t->parent, model_entity_named(m, tl_as_text(tl_get(command, "to"))), START);
        t->local = pose_from_command(m, command, t->local);
    }
    if (is_op(command, "sweep")) {
        move_to(m, t, *tl_get(command, "from"), NULL);
        move_to(m, t, *tl_get(command, "to"), NULL);
        remove_or_disable(m, t, true);
    }
}

void model_begin_tick(model *m)
{
    EACH_MODEL_ENTITY(t, m)
    if (t->waits_for)
        t->ends = time_of_waypoint(t->waits_for, t->waits_at);
}

/* Applies a trigger's `on_enter`. Whether the `enter` itself was right is checked in
 * crossings.c. */
void model_react(model *m, const tl_event *event)
{
    if (event->kind != TL_EVENT_ENTER)
        return;
    tl_reaction reaction = model_entity_named(m, event->trigger)->trigger.on_enter;
    for (const tl_action *a = reaction.items; a && a < reaction.items + reaction.count; a++) {
        bool own = same(tl_as_text(tl_get(&a->command, "entity")), "$self");
        model_entity *t = model_entity_named(m, own ? event->trigger : event->object);
        if (!is_op(&a->command, "teleport")) {
            t->ends = tl_min(t->ends, event->at);
            *(is_op(&a->command, "despawn") ? &t->despawns : &t->disables) = true;
        } else if (!t->carrier && !is_static(t)) {
            if (!tl_get(&a->command, "pos") || !tl_get(&a->command, "yaw"))
                discard_case();
            t->unchecked_from = tl_min(t->unchecked_from, event->at);
            t->teleport_pose = pose_from_command(m, &a->command, t->local);
            t->teleported_by_reaction = true;
        }
    }
}

void model_end_tick(model *m)
{
    EACH_MODEL_ENTITY(t, m)
    if (t->despawns)
        despawn(m, t);
    EACH_MODEL_ENTITY(t, m)
    {
        if (t->waypoint_count > 0)
            t->local = t->waypoints[t->waypoint_count - 1].pose;
        if (t->teleported_by_reaction)
            t->local = t->teleport_pose;
        t->enabled &= !t->disables;
        t->waypoint_count = 0;
        t->ends = t->unchecked_from = 2;
        t->waits_for = NULL;
        t->despawns = t->disables = t->contacts_reset = t->teleported_by_reaction = false;
    }
    m->tick++;
}
