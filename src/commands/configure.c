/* `configure`: an entity's keys as they are, with a patch over them, worn anew. */
#include "commands/order.h"
#include "level/level.h"
#include "world/outfit.h"

#include <string.h>

/* What a patch touches decides how much has to be looked at again. */
typedef struct reach {
    bool pose, descendants, shapes, collider_filters, sensor_filters[2];
} reach;

static bool has_any(const tl_value *map, const char *const *keys)
{
    while (*keys && !tl_get(map, *keys))
        keys++;
    return *keys;
}

#define HAS_ANY(map, ...) has_any(map, (const char *const[]){__VA_ARGS__, NULL})

static reach reach_of(const tl_value *patch)
{
    reach r = {.pose = HAS_ANY(patch, "pos", "yaw", "rot", "parent"),
               .descendants = HAS_ANY(patch, "parent", "root", "static", "layer", "scale", "yaw",
                                      "rot", "tags", "interactable"),
               .shapes = tl_get(patch, "scale"),
               .collider_filters = HAS_ANY(patch, "tags", "parent", "root")};
    for (uint32_t i = 0; i < patch->size; i++)
        r.shapes |= tl_is_shape_key(patch->members[i].key.text);
    for (tl_component sensor = TL_TRIGGER; sensor <= TL_INTERACTOR; sensor++)
        r.sensor_filters[sensor] =
            HAS_ANY(tl_get(patch, tl_component_names[sensor]), "tags", "when", "recheck");
    return r;
}

static unsigned reshaped_volumes(const tl_value *patch, reach r)
{
    if (r.shapes)
        return TL_ALL_VOLUMES;
    return (HAS_ANY(tl_get(patch, "trigger"), "area", "exit_margin") ? TL_TRIGGER_BIT : 0) |
           (HAS_ANY(tl_get(patch, "interactor"), "area") ? TL_AREA_BIT : 0);
}

typedef struct change {
    tl_world *world;
    tl_entity *entity, *parent;
    tl_value patch;
    reach reach;
    tl_entities tree;
    tl_outfit *outfits;
} change;

/* Under a new parent it stays where it is in the world, unless the patch says otherwise. */
static void keep_world_pose(change *c)
{
    tl_world *world = c->world;
    tl_pose pose = tl_pose_now(world, c->entity);
    if (c->parent)
        pose = tl_pose_relative_to(tl_pose_now(world, c->parent), tl_scale_of(c->parent), pose);
    tl_value patch = tl_map();
    for (uint32_t i = 0; i < c->patch.size; i++)
        tl_map_add(world->scratch, &patch, c->patch.members[i].key.text, c->patch.members[i].value);
    if (!tl_get(&patch, "pos") && c->entity->placed && (!c->parent || c->parent->placed))
        tl_map_add(world->scratch, &patch, "pos", tl_vector(world->scratch, pose.pos));
    if (!HAS_ANY(&patch, "yaw", "rot"))
        tl_map_add(world->scratch, &patch, "rot", tl_quaternion(world->scratch, pose.rot));
    c->patch = patch;
}

static tl_status choose_parent(change *c, tl_error *err)
{
    c->parent = tl_parent_of(c->entity);
    if (!tl_get(&c->patch, "parent"))
        return TL_OK;
    tl_status status = tl_find_parent(c->world, &c->patch, &c->parent, err);
    if (status != TL_OK || c->parent == tl_parent_of(c->entity))
        return status;
    if (c->parent && tl_depends_on(c->world, c->parent, c->entity))
        return tl_fail(err, TL_ERR_BAD_VALUE, "%s cannot be the parent of %s, which it is under",
                       tl_quote(c->parent->name).text, tl_quote(c->entity->name).text);
    if (!tl_carrier_of(c->entity))
        keep_world_pose(c);
    return c->parent ? tl_check_depth(c->world, c->entity, c->parent, err) : TL_OK;
}

static bool make_outfit(const change *c, tl_checker *checker, uint32_t index, tl_heritage heritage)
{
    const tl_entity *entity = c->tree.items[index];
    tl_value keys = tl_keys_now(c->world, entity, c->world->scratch);
    if (index == 0) {
        tl_value merged = tl_merge_keys(c->world->scratch, &keys, &c->patch);
        if (!tl_check(checker, &tl_entity_keys, TL_CHECK_WHOLE, &merged, &keys))
            return false;
    }
    tl_fitting fitting = {entity->name, heritage,
                          .has_children = entity->family && entity->family->children.first};
    return tl_outfit_make(c->world, checker, &keys, fitting, &c->outfits[index]);
}

static tl_status make_outfits(change *c, tl_error *err)
{
    tl_world *world = c->world;
    tl_checker checker = tl_checker_for(world, NULL);
    uint32_t layers = world->specs.layers.count;
    c->tree = c->reach.descendants ? tl_with_descendants(world, c->entity)
                                   : (tl_entities){&c->entity, 1, 1};
    c->outfits = tl_arena_alloc(world->scratch, c->tree.count * sizeof *c->outfits);

    /* The tree is listed level by level, so the parent's place in it only moves forward. */
    bool from_file = tl_is_of_file(world, c->entity);
    for (uint32_t i = 0, up = 0; i < c->tree.count; i++) {
        while (i > 0 && c->tree.items[up] != tl_parent_of(c->tree.items[i]))
            up++;
        if (!make_outfit(c, &checker, i,
                         i > 0 ? c->outfits[up].heritage : tl_heritage_of(c->parent, from_file))) {
            tl_outfits_abandon(world, c->outfits, i, layers);
            return tl_fail(err, checker.status, "%s", checker.error.message);
        }
    }
    return TL_OK;
}

/* They do not follow their parent's pose, but its scale does move what is on them. */
static tl_entities rescaled_riders(const change *c)
{
    tl_entities riders = {0};
    for (uint32_t i = 1; i < c->tree.count; i++) {
        tl_entity *part = c->tree.items[i];
        if (tl_carrier_of(part) && !tl_vec3_equal(tl_scale_of(part), c->outfits[i].heritage.scale))
            TL_APPEND_IN(c->world->scratch, riders) = part;
    }
    return riders;
}

static void wear_outfits(const change *c, uint64_t sender)
{
    tl_world *world = c->world;
    const tl_outfit *own = &c->outfits[0];
    tl_pose was = tl_local_pose(world, c->entity);
    bool adopted = c->parent != tl_parent_of(c->entity);
    if (adopted && !tl_base_of(c->entity))
        tl_family_of(world, c->entity)->local = (tl_pose){.rot = was.rot};
    tl_set_parent(world, c->entity, c->parent);
    tl_entities riders = rescaled_riders(c);
    for (uint32_t i = 0; i < c->tree.count; i++)
        tl_outfit_wear(world, c->tree.items[i], &c->outfits[i]);
    if (tl_get(&c->patch, "transient"))
        tl_set_patron(world, c->entity, own->def.transient ? &sender : NULL);

    tl_move move = {.pos = tl_get(&c->patch, "pos") ? &own->def.pos : NULL,
                    .rot = HAS_ANY(&c->patch, "yaw", "rot") ? &own->rot : NULL};
    if (move.pos || move.rot || adopted || tl_get(&c->patch, "scale"))
        tl_place(world, c->entity, move);
    TL_EACH (rider, riders)
        tl_place(world, *rider, (tl_move){0});
    tl_refresh(world, c->tree, reshaped_volumes(&c->patch, c->reach));
    TL_EACH (entity, c->tree)
        tl_space_retest(world, *entity);
}

static void refocus(tl_world *world, tl_interactor *interactor, bool was_single)
{
    bool single = interactor->sensor.base.spec->interactor.single_focus;
    tl_unsettle(world, interactor);
    if (was_single && !single)
        TL_EACH_LINKED (tl_presence, presence, interactor->sensor.presences, in_sensor)
            presence->newcomer = presence->candidate;
    tl_entities focused = tl_focused_by(world, interactor);
    for (uint32_t i = 1; single && i < focused.count; i++)
        tl_unfocus(world, interactor, focused.items[i], TL_REASON_REPLACED);
}

static void take_consequences(const change *c, bool was_single)
{
    tl_world *world = c->world;
    tl_withdraw(world, c->tree, TL_REASON_DISABLED);
    tl_withdraw_if_nowhere(world, c->entity);
    tl_judge_again(world, tl_contacts_of(world, c->tree), c->reach.collider_filters);
    for (uint32_t i = 0; i < c->tree.count; i++) {
        for (tl_component sensor = TL_TRIGGER; sensor <= TL_INTERACTOR; sensor++) {
            tl_sensor *state = (tl_sensor *)tl_component_of(c->tree.items[i], sensor);
            if (state)
                tl_judge_again(world, tl_contacts_in(world, state),
                               i == 0 && c->reach.sensor_filters[sensor]);
        }
    }
    if (tl_trigger_of(c->entity))
        tl_trigger_attend(world, tl_trigger_of(c->entity));
    if (tl_interactor_of(c->entity))
        refocus(world, tl_interactor_of(c->entity), was_single);

    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        if (tl_get(tl_get(&c->patch, tl_component_names[component]), "enabled"))
            tl_switch(world, c->entity, &component, c->outfits[0].enabled[component]);
    if (tl_get(&c->patch, "enabled"))
        tl_switch(world, c->entity, NULL, c->outfits[0].def.enabled);
}

tl_status tl_do_configure(tl_world *world, tl_order *order, tl_error *err)
{
    tl_entity *entity = order->entity;
    if (entity->going)
        return tl_unknown_entity(entity->name, err);
    order->command.keys = tl_resolve_keys(world, &order->command.keys, order->cue);
    change c = {world, entity, .patch = order->command.keys,
                .reach = reach_of(&order->command.keys)};
    /* The moves so far were made from the old pose, and must still count. */
    if (c.reach.pose && tl_has_moved(world, entity) && tl_wait_in_path(world, order))
        return TL_OK;

    tl_status status = tl_check_names_in(world, entity->name, &c.patch, err);
    if (status == TL_OK)
        status = choose_parent(&c, err);
    if (status == TL_OK)
        status = make_outfits(&c, err);
    if (status != TL_OK)
        return status;

    const tl_component_state *interactor = tl_component_of(entity, TL_INTERACTOR);
    bool was_single = interactor && interactor->spec->interactor.single_focus;
    wear_outfits(&c, order->reply.sender);
    tl_announce_appearance(world, TL_EVENT_CONFIGURED, entity);
    take_consequences(&c, was_single);
    return TL_OK;
}
