/* Makes doors work. A leaf does not move: its solid is disabled from the moment that it would start
 * to open until it would be shut again, so that it never stops a player whom the game lets pass. */
#include "import/quake/reader.h"

#include <stdlib.h>

/* At 8 m/s, this is half a second: a round trip of 300 ms, and a few late or lost packets. */
#define APPROACH_METRES 4.0
#define APPROACH_METRES_UP 1.0
#define FIRST_USE "self.vars.uses == 1"

static tl_quake_node *root_of(tl_quake_node *leaf)
{
    while (leaf->first_leaf != leaf)
        leaf = leaf->first_leaf = leaf->first_leaf->first_leaf;
    return leaf;
}

/* The root is always the leaf that comes first in the file. */
static void link_leaves(tl_quake_node *a, tl_quake_node *b)
{
    a = root_of(a);
    b = root_of(b);
    a->first_leaf = b->first_leaf = a->entity < b->entity ? a : b;
}

static int compare_west_sides(const void *left, const void *right)
{
    double a = (*(tl_quake_node *const *)left)->bounds.min.x;
    double b = (*(tl_quake_node *const *)right)->bounds.min.x;
    return (a > b) - (a < b);
}

static void link_touching(tl_quake_reader *self, tl_quake_nodes leaves)
{
    enum { PAIRS_PER_WORK = 64 };
    const tl_vec3 slack = {1e-4, 1e-4, 1e-4};
    if (leaves.count > 0)
        qsort(leaves.items, leaves.count, sizeof *leaves.items, compare_west_sides);
    for (uint32_t i = 0; i < leaves.count; i++) {
        tl_quake_node *leaf = leaves.items[i];
        tl_bounds reach = {tl_sub(leaf->bounds.min, slack), tl_add(leaf->bounds.max, slack)};
        uint32_t j = i + 1;
        for (; j < leaves.count && leaves.items[j]->bounds.min.x <= reach.max.x; j++)
            if (tl_quake_bounds_touch(reach, leaves.items[j]->bounds))
                link_leaves(leaf, leaves.items[j]);
        tl_import_add_work(self->ctx, &leaf->draft.at, (j - i) / PAIRS_PER_WORK);
    }
}

/* The first leaf speaks for the door. It opens on approach only if every leaf would. */
static void join_door(tl_quake_node *leaf)
{
    tl_quake_node *door = leaf->first_leaf = root_of(leaf);
    if (door == leaf)
        return;
    leaf->next_leaf = door->next_leaf;
    door->next_leaf = leaf;
    door->does.opens_on_approach &= leaf->does.opens_on_approach;
    door->does.key = door->does.key ? door->does.key : leaf->does.key;
}

static void add_approach(tl_quake_reader *self, tl_quake_node *door)
{
    const tl_vec3 reach = {APPROACH_METRES, APPROACH_METRES, APPROACH_METRES_UP};
    tl_quake_node whole = *door;
    for (tl_quake_node *leaf = door; leaf; leaf = leaf->next_leaf)
        tl_bounds_add_points(
            &whole.bounds,
            (tl_points){.items = (tl_vec3[]){leaf->bounds.min, leaf->bounds.max}, .count = 2});
    door->approach = tl_quake_add_part(self, &whole, "approach");
    door->approach->shape = tl_quake_box(
        self->ctx, tl_add(tl_sub(whole.bounds.max, whole.bounds.min), tl_scale(reach, 2)));
    /* Otherwise the door would shut in the face of a second player. */
    door->does.toggles = false;
}

/* Quake links the doors that touch, and its successors those with the same `team`. */
void tl_quake_link_doors(tl_quake_reader *self)
{
    tl_quake_nodes leaves = {0}, may_touch = {0};
    tl_ordered_map teams = {0};
    TL_EACH (each, self->nodes) {
        tl_quake_node *leaf = *each;
        if (leaf->does.role != TL_QUAKE_DOOR)
            continue;
        TL_APPEND_IN(self->ctx->arena, leaves) = leaf->first_leaf = leaf;
        if (leaf->does.links_by_touch)
            TL_APPEND_IN(self->ctx->arena, may_touch) = leaf;
        const char *team = tl_quake_text(leaf->entity, "team");
        if (self->game == TL_QUAKE || !team[0])
            continue;
        if (tl_ordered_map_get(&teams, team))
            link_leaves(leaf, tl_ordered_map_get(&teams, team));
        tl_ordered_map_set(self->ctx, &teams, team, leaf);
    }
    link_touching(self, may_touch);
    TL_EACH (leaf, leaves)
        join_door(*leaf);
    TL_EACH (leaf, leaves)
        if ((*leaf)->first_leaf == *leaf && ((*leaf)->does.opens_on_approach || (*leaf)->does.key))
            add_approach(self, *leaf);
}

/* Returns the seconds that the leaf takes to open, or to close, in its game. */
static double travel_seconds(const tl_quake_reader *self, const tl_quake_node *leaf)
{
    const tl_quake_entity *entity = leaf->entity;
    const char *kind = tl_after_prefix(tl_quake_text(entity, "classname"), "func_door");
    if (!kind)
        return 0;
    tl_vec3 size = tl_scale(tl_sub(leaf->bounds.max, leaf->bounds.min), 1 / self->metres_per_unit);
    double yaw = tl_quake_yaw(entity), sine, cosine;
    tl_sincos_degrees(yaw, &sine, &cosine);
    bool is_vertical = yaw == -1 || yaw == -2 || fabs(tl_quake_number(entity, "angles", 0)) == 90;
    double length = is_vertical ? size.z : fabs(cosine) * size.x + fabs(sine) * size.y;
    double distance = strcmp(kind, "_rotating") == 0 ? tl_quake_number(entity, "distance", 90)
                      : strcmp(kind, "_secret") == 0 ? size.x + size.y
                                                     : length - tl_quake_number(entity, "lip", 8);
    return tl_min(fabs(distance / tl_quake_number(entity, "speed", 100)), 1e6);
}

/* Returns the seconds from an activation until every leaf is back, or INFINITY. */
static double seconds_until_shut(const tl_quake_reader *self, const tl_quake_node *door)
{
    double longest = 0;
    for (const tl_quake_node *leaf = door; leaf; leaf = leaf->next_leaf) {
        double travel = travel_seconds(self, leaf);
        if (door->does.toggles)
            longest = tl_max(longest, leaf->does.starts_disabled ? 0 : travel);
        else if (door->does.key || leaf->does.wait < 0)
            return INFINITY;
        else
            longest =
                tl_max(longest, leaf->does.wait + travel * (leaf->does.starts_disabled ? 1 : 2));
    }
    return door->approach ? tl_max(longest, 2 * TL_QUAKE_REPEAT_SECONDS) : longest;
}

static tl_value has_key(tl_import_ctx *ctx, const tl_quake_node *door)
{
    return tl_text(tl_arena_printf(ctx->arena, "object.tags.%s", door->does.key));
}

static void write_leaf(tl_quake_reader *self, const tl_quake_node *door, const tl_quake_node *leaf)
{
    tl_import_ctx *ctx = self->ctx;
    tl_quake_command open = {"disable", .entity = leaf->object, .when = FIRST_USE};
    tl_quake_command shut = {"enable", .entity = leaf->object};
    if (leaf->does.starts_disabled) {
        tl_map_add(ctx->arena, &leaf->object->keys, "enabled", tl_bool(false));
        /* It works in reverse, so an approach would shut it on the player. */
        if (door->approach)
            return;
        open = (tl_quake_command){"enable", .entity = leaf->object, .when = "self.vars.uses > 0",
                                  .delay = travel_seconds(self, leaf)};
        shut.op = "disable";
    }
    tl_quake_on_activate(ctx, door->controller, open);
    tl_quake_react(ctx, door->controller, "controller", "on_deactivate", shut);

    tl_quake_command activate = {"activate", .entity = door->controller};
    if (leaf->does.shootable)
        tl_quake_on_activate(ctx, leaf->object, activate);
    if (!leaf->does.opens_on_press)
        return;
    tl_quake_react(ctx, leaf->object, "interactable", "on_interact", activate);
    if (door->does.key)
        tl_quake_set_key(ctx, leaf->object, "interactable", "when", has_key(ctx, door));
}

static void write_approach(tl_import_ctx *ctx, const tl_quake_node *door, tl_quake_command shut)
{
    tl_import_object *approach = door->approach;
    if (door->does.key) {
        tl_quake_set_key(ctx, approach, "trigger", "when", has_key(ctx, door));
        tl_quake_set_key(ctx, approach, "trigger", "recheck", tl_bool(true));
    }
    tl_quake_react(ctx, approach, "trigger", "on_enter",
                   (tl_quake_command){"activate", .entity = door->controller});
    if (isinf(shut.delay))
        return;
    shut.entity = door->controller;
    tl_quake_set_key(ctx, approach, "trigger", "stay", tl_float(TL_QUAKE_REPEAT_SECONDS));
    tl_quake_react(ctx, approach, "trigger", "on_stay", shut);
}

static tl_quake_command set_uses(tl_import_ctx *ctx, tl_value value)
{
    return tl_quake_set_var(ctx, NULL, "uses", value, NULL);
}

/* `uses` counts the activations since the door was shut. Only the first one fires the targets, so
 * two doors may target each other. */
void tl_quake_write_door(tl_quake_reader *self, const tl_quake_node *door)
{
    tl_import_ctx *ctx = self->ctx;
    tl_import_object *controller = door->controller;
    tl_quake_command count = tl_quake_count_use(ctx, NULL);
    tl_quake_command shut = {"deactivate", .timer = "shut",
                             .delay = ceil(seconds_until_shut(self, door) * 100) / 100};
    if (door->does.toggles) {
        count = set_uses(ctx, TL_MAP_OF(ctx->arena, {"lua", tl_text(FIRST_USE " and 0 or 1")}));
        shut.when = "self.vars.uses == 0";
    }
    tl_quake_on_activate(ctx, controller, count);
    tl_quake_react(ctx, controller, "controller", "on_deactivate", set_uses(ctx, tl_int(0)));
    for (const tl_quake_node *leaf = door; leaf; leaf = leaf->next_leaf)
        write_leaf(self, door, leaf);
    if (!isinf(shut.delay))
        tl_quake_on_activate(ctx, controller, shut);
    for (const tl_quake_node *leaf = door; leaf; leaf = leaf->next_leaf)
        if (tl_quake_output_of(self, leaf))
            tl_quake_on_activate(ctx, controller,
                                 (tl_quake_command){"activate",
                                                    .entity = tl_quake_output_of(self, leaf),
                                                    .when = FIRST_USE});
    if (door->approach)
        write_approach(ctx, door, shut);
}
