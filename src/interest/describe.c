/* Describes entities and relations, for snapshots and for the events that introduce them. */
#include "interest/interest.h"

tl_relation_rows tl_relation_rows_begin(void)
{
    return (tl_relation_rows){tl_list(), tl_list(), tl_list(), false};
}

void tl_relation_rows_add(tl_arena *arena, tl_relation_rows *rows, const tl_event *begin)
{
    if (begin->kind == TL_EVENT_ENTER) {
        tl_list_add(arena, &rows->inside,
                    TL_MAP_OF(arena, {"trigger", tl_text(begin->trigger)},
                              {"object", tl_text(begin->object)}));
        tl_list_add(arena, &rows->inside_ids, tl_int(begin->id));
        rows->has_ids |= begin->id != -1;
        return;
    }
    tl_value focus = TL_MAP_OF(arena, {"interactor", tl_text(begin->interactor)},
                               {"object", tl_text(begin->object)},
                               {"interactor_id", tl_int(begin->interactor_id)},
                               {"target", tl_text(begin->target)}, {"index", tl_int(begin->index)});
    tl_map_add_text(arena, &focus, "prompt", begin->prompt);
    if (begin->seconds > 0)
        tl_map_add(arena, &focus, "hold", tl_float(begin->seconds));
    tl_list_add(arena, &rows->focused, focus);
}

void tl_relation_rows_finish(tl_arena *arena, const tl_relation_rows *rows, tl_value *map)
{
    tl_map_add(arena, map, "inside", rows->inside);
    if (rows->has_ids)
        tl_map_add(arena, map, "inside_ids", rows->inside_ids);
    tl_map_add(arena, map, "focused", rows->focused);
}

bool tl_sees_var(const tl_world *world, const tl_viewer *viewer, const tl_entity *entity,
                 const char *name)
{
    const tl_settings *settings = &world->settings;
    if (!viewer || tl_texts_have(settings->public_vars, name))
        return true;
    if (tl_is_owner(viewer, entity) && tl_texts_have(settings->actor_vars, name))
        return true;
    return (tl_is_owner(viewer, entity) ||
            tl_are_teammates(viewer, tl_item_of(tl_tracked(world, entity)))) &&
           tl_texts_have(settings->team_vars, name);
}

tl_value tl_visible_vars(const tl_world *world, tl_arena *arena, const tl_viewer *viewer,
                         const tl_entity *entity)
{
    tl_value visible = tl_map();
    TL_EACH (var, *(entity ? &tl_extras_of(entity)->vars : &world->vars))
        if (tl_sees_var(world, viewer, entity, var->key.text))
            tl_map_add(arena, &visible, var->key.text, var->value);
    return visible;
}

bool tl_is_described(const tl_world *world, const tl_tracked_entity *tracked)
{
    const tl_view_item *item = tl_item_of(tracked);
    if (tracked->entity->appearance_announced || !tl_is_public_in_file(world, tracked->entity))
        return true;
    if (!item)
        return false;
    const tl_entity *top = item->tracked->entity;
    bool is_as_in_file =
        top->is_static && tl_is_from_world_file(world, top) && !tl_moved_tick_of(world, top);
    return !is_as_in_file || !tl_should_be_public(world, item);
}

static void add_if_any(tl_arena *arena, tl_value *map, const char *key, tl_value value)
{
    if (value.size > 0)
        tl_map_add(arena, map, key, value);
}

/* With the entity's world pose, these would give away that of its parent or carrier. */
static tl_value without_local_poses(tl_arena *arena, const tl_viewer *viewer,
                                    const tl_entity *entity, tl_value details)
{
    static const char *const keys[] = {"local_pos",   "local_yaw",   "local_rot",
                                       "carrier_pos", "carrier_yaw", "motion"};
    for (size_t i = 0; i < TL_COUNT(keys) && !tl_is_owner(viewer, entity); i++)
        details = tl_map_without(arena, &details, keys[i]);
    return details;
}

tl_value tl_without_carrier(tl_arena *arena, const tl_viewer *viewer, const tl_entity *rider,
                            const tl_value *details)
{
    return without_local_poses(arena, viewer, rider, tl_map_without(arena, details, "carrier"));
}

static tl_value ride_for_player(const tl_world *world, tl_arena *arena, const tl_viewer *viewer,
                                const tl_entity *entity, tl_value details)
{
    const char *name = tl_get_text(&details, "carrier");
    const tl_entity *carrier = tl_peek_named(world, name);
    return !name || (carrier && tl_may_name(world, viewer, carrier, 0))
               ? details
               : tl_without_carrier(arena, viewer, entity, &details);
}

tl_value tl_world_ride_of(const tl_world *world, tl_arena *arena, const tl_viewer *viewer,
                          tl_entity_id rider)
{
    const tl_entity *entity = tl_existing_entity_by_id(world, rider);
    tl_value ride = tl_map();
    if (entity)
        tl_add_ride(world, entity, arena, &ride);
    return viewer ? ride_for_player(world, arena, viewer, entity, ride) : ride;
}

bool tl_viewer_sees(const tl_world *world, const tl_viewer *viewer, tl_entity_id entity)
{
    const tl_entity *found = tl_existing_entity_by_id(world, entity);
    return found && tl_may_name(world, viewer, found, 0);
}

/* An object under a parent is seen by itself, so it names only a parent that the viewer knows. */
static tl_value appearance_for_player(const tl_world *world, tl_arena *arena,
                                      const tl_viewer *viewer, const tl_entity *entity,
                                      const tl_value *appearance)
{
    const tl_entity *parent = tl_peek_named(world, tl_get_text(appearance, "parent"));
    bool hides_parent = entity->object == entity && tl_get(appearance, "parent") &&
                        !(parent && tl_may_name(world, viewer, parent, 0));
    tl_value shown =
        hides_parent ? tl_map_without(arena, appearance, "parent") : tl_map_copy(arena, appearance);
    if (hides_parent && !tl_get(appearance, "mode"))
        shown = without_local_poses(arena, viewer, entity, shown);
    return ride_for_player(world, arena, viewer, entity, shown);
}

tl_value tl_appearance_row(tl_world *world, tl_arena *arena, const tl_viewer *viewer,
                           const tl_entity *entity)
{
    tl_value row = TL_MAP_OF(arena, {"entity", tl_text(entity->name)});
    tl_add_appearance(world, entity, arena, &row);
    return viewer ? appearance_for_player(world, arena, viewer, entity, &row) : row;
}

/* The members that the clients have heard of and have not yet seen despawned, oldest first. */
static tl_tracked_entities current_members(tl_world *world, tl_tracked_entity *top)
{
    tl_tracked_entities members = {0};
    TL_EACH_MEMBER (member, top)
        if (member == top || !member->despawned_seq || member->despawned_seq > world->interest->now)
            TL_APPEND_IN(world->scratch, members) = member;
    TL_SORT(world->scratch, members, tl_tracked_is_older);
    return members;
}

static void add_state_of_tree(tl_world *world, const tl_viewer *viewer, tl_tracked_entity *top,
                              tl_value *map)
{
    tl_arena *arena = world->scratch;
    tl_value disabled = tl_list(), used = tl_list(), children = tl_list(), child_vars = tl_map();
    tl_tracked_entities members = current_members(world, top);
    TL_EACH (member, members) {
        const tl_entity *entity = (*member)->entity;
        /* A child that is spawned later in this tick has an event of its own. */
        if (*member != top && (*member)->created_seq > world->interest->now)
            continue;
        tl_add_disabled_rows(arena, entity, &disabled);
        if (tl_interactable_of(entity) && tl_is_used(tl_interactable_of(entity), viewer->name))
            tl_list_add(arena, &used, tl_text(entity->name));
        if (*member == top)
            continue;
        add_if_any(arena, &child_vars, entity->name, tl_visible_vars(world, arena, viewer, entity));
        tl_list_add(arena, &children, tl_appearance_row(world, arena, viewer, entity));
    }
    add_if_any(arena, map, "disabled", disabled);
    add_if_any(arena, map, "used", used);
    add_if_any(arena, map, "children", children);
    add_if_any(arena, map, "child_vars", child_vars);
}

tl_value tl_describe_entity(tl_world *world, const tl_viewer *viewer, tl_tracked_entity *tracked,
                            const tl_event *event)
{
    tl_arena *arena = world->scratch;
    const tl_entity *entity = tracked->entity;
    tl_value appearance = event->details ? *event->details : tl_map();
    if (!event->details)
        tl_add_appearance(world, entity, arena, &appearance);
    tl_value map = appearance_for_player(world, arena, viewer, entity, &appearance);
    add_if_any(arena, &map, "vars", tl_visible_vars(world, arena, viewer, entity));
    if (event->kind != TL_EVENT_CONFIGURED) {
        add_state_of_tree(world, viewer, tracked, &map);
        return map;
    }
    tl_value disabled = tl_list();
    tl_add_disabled_rows(arena, entity, &disabled);
    add_if_any(arena, &map, "disabled", disabled);
    return map;
}

tl_value tl_describe_removal(tl_world *world, tl_tracked_entity *tracked)
{
    tl_value map = tl_map(), names = tl_list();
    tl_tracked_entities members = current_members(world, tracked);
    /* The `spawned` of a child can be what makes a newly hidden entity disappear. */
    uint64_t now = world->interest->now;
    uint64_t last_heard = tracked->despawned_seq == now + 1 ? now : now - 1;
    TL_EACH (member, members)
        if (*member != tracked && (*member)->created_seq <= last_heard)
            tl_list_add(world->scratch, &names, tl_text((*member)->entity->name));
    add_if_any(world->scratch, &map, "children", names);
    return map;
}
