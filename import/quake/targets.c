/* Passes activations on, from each entity to those that its `target` names. */
#include "import/quake/reader.h"

#include <inttypes.h>

static bool is_class(const tl_quake_node *node, const char *classname)
{
    return strcmp(tl_quake_text(node->entity, "classname"), classname) == 0;
}

/* Returns whether the world can tell when the entity fires, which it cannot for a monster. */
static bool can_fire(const tl_quake_reader *self, const tl_quake_node *node)
{
    tl_quake_role role = node->does.role;
    return role == TL_QUAKE_RELAY ||
           (node->object && !tl_quake_is_mover(role) &&
            (role == TL_QUAKE_DOOR || role == TL_QUAKE_BUTTON || role == TL_QUAKE_TRIGGER ||
             role == TL_QUAKE_KEY || tl_is_interactable(self->ctx, &node->entity->keys)));
}

/* A command's `when` is checked after its delay, so the delay needs a controller of its own. */
static bool needs_targets_part(const tl_quake_reader *self, const tl_quake_node *node)
{
    if (!can_fire(self, node) || (node->does.role == TL_QUAKE_RELAY && node->does.count == 0))
        return false;
    return tl_quake_named_by(self, node, "killtarget") ||
           (node->does.delay > 0 && tl_quake_named_by(self, node, "target"));
}

static void find_receivers(tl_quake_reader *self, tl_quake_name *name)
{
    TL_EACH (member, name->members) {
        tl_quake_node *node = (*member)->first_leaf ? (*member)->first_leaf : *member;
        const tl_quake_behavior *does = &node->does;
        bool fires = tl_quake_output_of(self, node) || does->role == TL_QUAKE_RELAY;
        bool reacts = node->first_leaf || does->starts_disabled || does->obeys_use ||
                      (does->passes_on && fires);
        if (!reacts || node->last_caller == name)
            continue;
        node->last_caller = name;
        name->has_closing_door |= node->first_leaf && !does->toggles && does->wait >= 0;
        TL_APPEND_IN(self->ctx->arena, name->receivers) = node;
    }
}

/* A trigger that had a controller would not follow its target, and a door's is disabled with it. */
static void give_controller(tl_quake_reader *self, tl_quake_node *node)
{
    tl_quake_role role = node->does.role;
    if (node->controller)
        return;
    if (node->object && (role == TL_QUAKE_RELAY || role == TL_QUAKE_BUTTON)) {
        node->controller = node->object;
    } else if (node->object) {
        node->controller = tl_quake_add_part(self, node, "controller");
    } else {
        node->controller = tl_import_add_object(self->ctx, node->draft);
        tl_put_vector(self->ctx, &node->controller->pose, "pos", tl_quake_position(self, node));
    }
}

void tl_quake_add_controllers(tl_quake_reader *self)
{
    TL_EACH (node, self->nodes) {
        if (needs_targets_part(self, *node))
            (*node)->targets = tl_quake_add_part(self, *node, "targets");
        tl_quake_role role = (*node)->does.role;
        /* A backend can then fire it, even if it has no targetname. */
        if ((*node)->object &&
            (role == TL_QUAKE_RELAY || (role == TL_QUAKE_BUTTON && (*node)->does.shootable)))
            give_controller(self, *node);
    }
    TL_EACH (each, self->names.values) {
        tl_quake_name *name = *each;
        find_receivers(self, name);
        if (name->receivers.count == 1 && !name->receivers.items[0]->controller)
            name->receivers.items[0]->controller = name->controller;
        TL_EACH (receiver, name->receivers)
            give_controller(self, *receiver);
    }
    TL_EACH (node, self->nodes)
        if ((*node)->first_leaf == *node)
            give_controller(self, *node);
}

static void write_kills(tl_import_ctx *ctx, tl_import_object *killer, const tl_quake_name *victims,
                        double delay)
{
    tl_quake_command kill = {"despawn", .entity = victims->controller, .delay = delay};
    tl_quake_on_activate(ctx, killer, kill);
    TL_EACH (member, victims->members) {
        tl_import_add_work(ctx, &killer->at, 1);
        kill.entity = (*member)->object;
        if (kill.entity)
            tl_quake_on_activate(ctx, killer, kill);
        kill.entity = (*member)->shaft;
        if (kill.entity)
            tl_quake_on_activate(ctx, killer, kill);
    }
}

/* Each of its keys that is a targetname gives a delay. A repeated one ends in #1, #2 and so on. */
static void write_multi_manager(tl_quake_reader *self, const tl_quake_node *node)
{
    EACH_MEMBER (member, &node->entity->keys) {
        const char *key = member->key.text;
        const tl_quake_name *target = tl_ordered_map_get(
            &self->names, tl_arena_text(self->ctx->arena, key, strcspn(key, "#")));
        if (target)
            tl_quake_on_activate(
                self->ctx, node->controller,
                (tl_quake_command){"activate", .entity = target->controller,
                                   .delay = tl_quake_number(node->entity, key, 0)});
    }
}

static void write_targets(tl_quake_reader *self, const tl_quake_node *node,
                          tl_import_object *controller)
{
    const tl_quake_name *target = tl_quake_named_by(self, node, "target");
    const tl_quake_name *victims = tl_quake_named_by(self, node, "killtarget");
    double delay = node->does.delay;
    if (target)
        tl_quake_on_activate(
            self->ctx, controller,
            (tl_quake_command){"activate", .entity = target->controller, .delay = delay});
    if (victims)
        write_kills(self->ctx, controller, victims, delay);
}

static tl_quake_command switch_component(tl_import_ctx *ctx, const char *op,
                                         const tl_quake_node *node)
{
    const char *component = node->does.role == TL_QUAKE_BUTTON ? "interactable" : "trigger";
    return (tl_quake_command){op, .entity = node->object,
                              .fields = TL_MAP_OF(ctx->arena, {"component", tl_text(component)})};
}

/* An entity that fires once does so whether it is touched, pressed or activated. */
static void share_single_use(tl_import_ctx *ctx, const tl_quake_node *node)
{
    tl_quake_command count = tl_quake_count_use(ctx, node->controller);
    tl_quake_on_activate(ctx, node->controller, switch_component(ctx, "disable", node));
    if (node->does.role == TL_QUAKE_TRIGGER)
        tl_quake_react(ctx, node->object, "trigger", "on_enter", count);
    else
        tl_quake_react(ctx, node->object, "interactable", "on_interact", count);
}

static void write_controller(tl_quake_reader *self, const tl_quake_node *node)
{
    tl_import_ctx *ctx = self->ctx;
    tl_import_object *controller = node->controller;
    tl_quake_command fire = {"activate", .entity = tl_quake_output_of(self, node)};
    if (!tl_get(&controller->keys, "controller"))
        tl_map_add(ctx->arena, &controller->keys, "controller", tl_map());

    if (tl_quake_is_mover(node->does.role))
        return;
    if (node->does.role == TL_QUAKE_DOOR) {
        tl_quake_write_door(self, node);
    } else if (node->does.starts_disabled) {
        tl_quake_on_activate(ctx, controller, switch_component(ctx, "enable", node));
    } else if (is_class(node, "multi_manager")) {
        write_multi_manager(self, node);
    } else if (node->does.count == 0 && !node->targets) {
        write_targets(self, node, controller);
    } else if (fire.entity && node->does.count == 0) {
        tl_quake_on_activate(ctx, controller, fire);
    } else if (fire.entity) {
        fire.when = tl_arena_printf(ctx->arena, "self.vars.uses == %" PRId64, node->does.count);
        tl_quake_on_activate(ctx, controller, tl_quake_count_use(ctx, NULL));
        tl_quake_on_activate(ctx, controller, fire);
        if (node->does.role != TL_QUAKE_RELAY)
            share_single_use(ctx, node);
    }
}

/* Walls would stop a player who made the jump itself. */
static void write_teleporter(tl_quake_reader *self, const tl_quake_node *node,
                             const tl_quake_node *destination)
{
    tl_import_ctx *ctx = self->ctx;
    tl_vec3 pos;
    if (!tl_quake_find_clear_place(self, destination, &pos)) {
        tl_import_skip(ctx, "the jumps, which end in a wall, of", node->object->name, 0);
        return;
    }
    tl_value place = TL_MAP_OF(ctx->arena, {"pos", tl_vector(ctx->arena, tl_round_point(pos))},
                               {"yaw", tl_float(tl_quake_yaw(destination->entity))});
    tl_quake_react(ctx, node->object, "trigger", "on_enter",
                   (tl_quake_command){"teleport", .fields = place});
}

static void write_trigger(tl_quake_reader *self, const tl_quake_node *node)
{
    const tl_quake_name *target = tl_quake_named_by(self, node, "target");
    if (!target)
        return;
    if (node->does.teleports)
        write_teleporter(self, node, target->members.items[0]);
    /* The door must stay open for as long as someone stands in the trigger. */
    if (is_class(node, "trigger_multiple") && node->does.count == 0 && target->has_closing_door) {
        tl_quake_set_key(self->ctx, node->object, "trigger", "stay",
                         tl_float(tl_max(node->does.wait, TL_QUAKE_REPEAT_SECONDS)));
        tl_quake_react(self->ctx, node->object, "trigger", "on_stay",
                       (tl_quake_command){"activate", .entity = tl_quake_output_of(self, node)});
    }
}

static void write_object(tl_quake_reader *self, const tl_quake_node *node)
{
    tl_import_object *output = tl_quake_output_of(self, node);
    if (node->does.role == TL_QUAKE_BUTTON && output)
        tl_quake_react(self->ctx, node->object, "interactable", "on_interact",
                       (tl_quake_command){"activate", .entity = output});
    else if (node->does.role != TL_QUAKE_DOOR)
        node->object->target = output;
    if (node->does.role == TL_QUAKE_TRIGGER)
        write_trigger(self, node);
    node->object->properties =
        tl_map_without(self->ctx->arena, &node->object->properties, "target");
}

/* The targets of lights, paths and cameras are directions, and fire nothing. */
static bool only_aims(const tl_quake_node *node)
{
    const char *classname = tl_quake_text(node->entity, "classname");
    return tl_quake_is_mover(node->does.role) || node->does.role == TL_QUAKE_OTHER_MOVER ||
           tl_after_prefix(classname, "light") || tl_after_prefix(classname, "path_") ||
           tl_after_prefix(classname, "info_");
}

static void report_targets(tl_quake_reader *self, const tl_quake_node *node, const char *key)
{
    const tl_value *target = tl_get(&node->entity->keys, key);
    const tl_import_object *object = node->object ? node->object : node->controller;
    if (!target || !target->text[0] || only_aims(node))
        return;
    if (!can_fire(self, node))
        tl_import_skip(self->ctx, "the targets, which your backend must fire, of",
                       node->draft.label, node->draft.number);
    else if (!tl_quake_named_by(self, node, key))
        tl_import_warn(self->ctx, target, "%s %s of %s is skipped: no entity has that targetname",
                       key, tl_quote(target->text).text,
                       tl_quote(object ? object->name : node->draft.label).text);
}

void tl_quake_write_reactions(tl_quake_reader *self)
{
    TL_EACH (each, self->nodes) {
        const tl_quake_node *node = *each;
        report_targets(self, node, "target");
        report_targets(self, node, "killtarget");
        if (node->does.shootable && node->object)
            tl_import_skip(self->ctx, "shots, for which your backend must activate",
                           node->object->name, 0);
        if (node->object && can_fire(self, node))
            write_object(self, node);
        if (node->controller)
            write_controller(self, node);
        if (tl_quake_is_mover(node->does.role))
            tl_quake_write_mover(self, node);
        if (node->targets)
            write_targets(self, node, node->targets);
    }
    TL_EACH (each, self->names.values) {
        const tl_quake_name *name = *each;
        TL_EACH (receiver, name->receivers)
            if ((*receiver)->controller != name->controller)
                tl_quake_on_activate(
                    self->ctx, name->controller,
                    (tl_quake_command){"activate", .entity = (*receiver)->controller});
    }
}
