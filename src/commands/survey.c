/* Builds the reply to `survey`: the room as a map would show it, one page at a time. */
#include "commands/commands.h"

/* A page ends once it reaches either limit, so that a big room does not stall its tick. */
enum { PAGE_ENTITIES = 500, PAGE_CORNERS = 5000 };
enum { MAX_PATH_POINTS = 256 };

typedef struct survey_page {
    tl_world *world;
    tl_arena *arena;
    size_t corners; /* of all footprints (outlines seen from above) and paths so far */
} survey_page;

/* Rounds to a tenth of a millimetre, which keeps the reply short. Adding 0 turns -0 into 0. */
static tl_value metres(double length)
{
    return tl_float(round(length * 1e4) / 1e4 + 0);
}

static tl_value list_of_two(tl_arena *arena, tl_value first, tl_value second)
{
    tl_value list = tl_list();
    tl_list_add(arena, &list, first);
    tl_list_add(arena, &list, second);
    return list;
}

static tl_value point_in_metres(tl_arena *arena, tl_vec3 at)
{
    tl_value point = list_of_two(arena, metres(at.x), metres(at.y));
    tl_list_add(arena, &point, metres(at.z));
    return point;
}

static void add_if_any(tl_arena *arena, tl_value *map, const char *key, tl_value list)
{
    if (list.size > 0)
        tl_map_add(arena, map, key, list);
}

static tl_value describe_footprint(survey_page *page, const tl_footprint *footprint)
{
    bool y_up = page->world->settings.up == TL_UP_Y;
    tl_value corners = tl_list();
    for (uint32_t i = 0; i < footprint->count; i++) {
        tl_vec3 at = footprint->corners[i];
        tl_list_add(page->arena, &corners,
                    list_of_two(page->arena, metres(at.x), metres(y_up ? at.z : at.y)));
    }
    page->corners += footprint->count;
    return TL_MAP_OF(page->arena, {"corners", corners}, {"radius", metres(footprint->radius)});
}

/* Adds what a map needs to cut the piece at any height. */
static void add_volume(survey_page *page, tl_value *piece, const tl_footprint *footprint)
{
    tl_value points = tl_list();
    for (uint32_t i = 0; i < footprint->vertex_count; i++)
        tl_list_add(page->arena, &points, point_in_metres(page->arena, footprint->vertices[i]));
    page->corners += footprint->vertex_count;
    tl_map_add(page->arena, piece, "heights",
               list_of_two(page->arena, metres(footprint->low), metres(footprint->high)));
    add_if_any(page->arena, piece, "points", points);
}

static void add_footprint(survey_page *page, tl_value *map, const tl_shape *shape, tl_quat rot,
                          bool is_solid)
{
    if (!shape || shape->kind == TL_SHAPE_NONE)
        return;
    tl_value footprints = tl_list();
    for (uint32_t i = 0; i < tl_footprint_count(shape); i++) {
        tl_footprint footprint;
        tl_footprint_of(shape, rot, i, &footprint);
        tl_value piece = describe_footprint(page, &footprint);
        if (is_solid)
            add_volume(page, &piece, &footprint);
        tl_list_add(page->arena, &footprints, piece);
    }
    bool y_up = page->world->settings.up == TL_UP_Y;
    tl_bounds bounds = tl_shape_bounds(shape, rot);
    tl_map_add(page->arena, map, "footprint", footprints);
    tl_map_add(page->arena, map, "heights",
               list_of_two(page->arena, metres(y_up ? bounds.min.y : bounds.min.z),
                           metres(y_up ? bounds.max.y : bounds.max.z)));
}

static void add_sensor(survey_page *page, tl_value *map, const tl_sensor *sensor, tl_quat rot)
{
    tl_value names = tl_list();
    TL_EACH_LINKED (tl_presence, presence, sensor->presences, in_sensor)
        if (!tl_is_area(sensor) || presence->focused)
            tl_list_add(page->arena, &names, tl_text(presence->entity->name));
    add_footprint(page, map, sensor->area, rot, false);
    add_if_any(page->arena, map, tl_is_area(sensor) ? "focused" : "inside", names);
}

static tl_value describe_component(survey_page *page, const tl_component_state *state, tl_quat rot)
{
    tl_component component = state->spec->component;
    tl_value map = TL_MAP_OF(page->arena, {"on", tl_bool(tl_is_on(state))});
    if (component == TL_TRIGGER || component == TL_INTERACTOR)
        add_sensor(page, &map, (const tl_sensor *)state, rot);
    if (component == TL_INTERACTABLE)
        tl_map_add(page->arena, &map, "used", tl_bool(((const tl_interactable *)state)->used));
    return map;
}

static void add_hierarchy(tl_arena *arena, tl_value *map, const tl_entity *entity)
{
    if (!entity->hierarchy)
        return;
    tl_map_add_text(arena, map, "parent", tl_name_of(tl_parent_of(entity)));
    if (entity->object != entity)
        tl_map_add(arena, map, "object", tl_text(entity->object->name));
    tl_value children = tl_list();
    TL_EACH_LINKED (tl_hierarchy_node, child, entity->hierarchy->children, as_child)
        tl_list_add(arena, &children, tl_text(child->entity->name));
    add_if_any(arena, map, "children", children);
}

static tl_value triggered_gates(tl_arena *arena, const tl_graph_state *state)
{
    tl_value names = tl_list();
    for (uint32_t i = 0; i < state->graph->def.gates.count; i++)
        if (state->nodes[i].on)
            tl_list_add(arena, &names, tl_text(state->graph->def.gates.items[i].name));
    return names;
}

static void add_tags_and_gates(tl_arena *arena, tl_value *map, const tl_entity_extras *extras)
{
    tl_value gates = tl_map();
    for (const tl_graph_state *state = extras->graph_states; state; state = state->next_of_object)
        if (state->is_member)
            tl_map_add(arena, &gates, state->graph->def.name, triggered_gates(arena, state));
    add_if_any(arena, map, "tags", tl_atom_set_to_value(arena, &extras->tags));
    add_if_any(arena, map, "triggered", gates);
}

static void add_flag(tl_arena *arena, tl_value *map, const char *key, bool is_set)
{
    if (is_set)
        tl_map_add(arena, map, key, tl_bool(true));
}

static void add_path(survey_page *page, tl_value *map, const tl_entity *entity,
                     const tl_motion_def *def)
{
    const tl_entity *parent = tl_parent_of(entity);
    tl_pose frame = parent ? tl_pose_now(page->world, parent) : (tl_pose){.rot.w = 1};
    tl_value points = tl_list();
    for (uint32_t i = 0; i < def->path.count && i < MAX_PATH_POINTS; i++) {
        tl_pose local = {def->path.items[i], TL_QUAT_IDENTITY};
        tl_list_add(
            page->arena, &points,
            point_in_metres(page->arena, tl_pose_to_world(frame, tl_scale_of(parent), local).pos));
    }
    page->corners += points.size;
    add_if_any(page->arena, map, "path", points);
    add_flag(page->arena, map, "loops",
             points.size > 0 && points.size == def->path.count && def->repeat == TL_REPEAT_LOOP);
}

static void add_motion(survey_page *page, tl_value *map, const tl_entity *entity)
{
    bool is_moving = false, is_deforming = false;
    for (const tl_entity *each = entity; each; each = tl_pose_parent_of(each)) {
        const tl_mover *mover = tl_mover_of(page->world, each);
        bool is_active = mover && tl_mover_is_active(mover);
        is_moving |= is_active;
        is_deforming |= is_active && (mover->is_scaling || each->object != each);
    }
    add_flag(page->arena, map, "movable", !entity->is_static);
    add_flag(page->arena, map, "moving", is_moving);
    add_flag(page->arena, map, "deforming", is_deforming);
    const tl_mover *own = tl_mover_of(page->world, entity);
    if (own)
        add_path(page, map, entity, &own->def);
}

/* Adds what a tool needs to steer the entity towards a place in the world. */
static void add_steering(survey_page *page, tl_value *map, const tl_entity *entity)
{
    if (entity->epoch > 0)
        tl_map_add(page->arena, map, "epoch", tl_int(entity->epoch));
    tl_speed_limit limit;
    if (tl_is_player(entity) && tl_speed_limit_of(page->world, entity, &limit))
        tl_map_add(page->arena, map, "max_speed", tl_float(limit.max_speed));
    tl_add_ride(page->world, entity, page->arena, map);
    if (!tl_rides_as(entity, TL_RIDE_WALK))
        return;
    const tl_entity *carrier = tl_carrier_of(entity);
    tl_pose frame = {.rot = tl_pose_now(page->world, carrier).rot};
    const tl_vec3 units[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    tl_value steps = tl_list();
    for (size_t i = 0; i < TL_COUNT(units); i++) {
        tl_pose step =
            tl_pose_to_local(frame, tl_scale_of(carrier), (tl_pose){units[i], TL_QUAT_IDENTITY});
        tl_list_add(page->arena, &steps, tl_vector(page->arena, step.pos));
    }
    tl_map_add(page->arena, map, "local_axes", steps);
}

static void add_action_names(tl_arena *arena, tl_value *map, const tl_value *keys)
{
    tl_value names = tl_list();
    EACH_MEMBER (action, tl_get(keys, "actions"))
        if (action->value.kind != TL_NULL)
            tl_list_add(arena, &names, tl_text(action->key.text));
    add_if_any(arena, map, "actions", names);
}

/* Returns whether the key is set. */
static bool copy_key(tl_arena *arena, tl_value *map, const tl_value *keys, const char *key)
{
    const tl_value *value = tl_get(keys, key);
    if (tl_is_set(value))
        tl_map_add(arena, map, key, *value);
    return tl_is_set(value);
}

static tl_value describe_entity(survey_page *page, const tl_entity *entity)
{
    tl_pose pose = tl_pose_now(page->world, entity);
    tl_value map =
        TL_MAP_OF(page->arena, {"entity", tl_text(entity->name)}, {"on", tl_bool(entity->live)});
    if (entity->placed)
        tl_map_add(page->arena, &map, "pos", tl_vector(page->arena, pose.pos));
    tl_map_add(page->arena, &map, "yaw", tl_float(tl_quat_yaw(pose.rot, page->world->settings.up)));
    tl_value keys = tl_value_unpack(page->arena, entity->keys);
    bool is_solid = copy_key(page->arena, &map, &keys, "solid");
    copy_key(page->arena, &map, &keys, "spawn_point");
    copy_key(page->arena, &map, &keys, "audience");
    tl_map_add_text(page->arena, &map, "team", tl_team_of(page->world, entity));
    tl_audience audience = tl_audience_of(page->world, entity);
    add_flag(page->arena, &map, "restricted", !(audience & TL_AUDIENCE_ALL));
    add_flag(page->arena, &map, "by_range",
             (audience & (TL_AUDIENCE_ALL | TL_AUDIENCE_NEAR)) == TL_AUDIENCE_NEAR);
    add_flag(page->arena, &map, "player", entity->object == entity && tl_extras_of(entity)->player);
    add_footprint(page, &map, &entity->shape, pose.rot, is_solid);
    add_hierarchy(page->arena, &map, entity);
    add_motion(page, &map, entity);
    add_steering(page, &map, entity);
    add_action_names(page->arena, &map, &keys);
    add_tags_and_gates(page->arena, &map, tl_extras_of(entity));
    for (tl_component component = 0; component < TL_COMPONENT_COUNT; component++)
        if (tl_component_of(entity, component))
            tl_map_add(page->arena, &map, tl_component_names[component],
                       describe_component(page, entity->components[component], pose.rot));
    return map;
}

static tl_value describe_graph(tl_arena *arena, const tl_graph *graph)
{
    tl_value map = TL_MAP_OF(arena, {"name", tl_text(graph->def.name)});
    tl_value gates = tl_list(), roots = tl_list();
    TL_EACH (gate, graph->def.gates)
        tl_list_add(arena, &gates,
                    TL_MAP_OF(arena, {"name", tl_text(gate->name)},
                              {"when", tl_texts_to_list(arena, gate->when)},
                              {"reset_when", tl_texts_to_list(arena, gate->reset_when)},
                              {"auto_reset", tl_bool(gate->auto_reset)}));
    TL_EACH (root, graph->def.roots)
        tl_list_add(arena, &roots,
                    TL_MAP_OF(arena, {"name", tl_text(root->name)},
                              {"gates", tl_texts_to_list(arena, root->gates)}));
    tl_map_add_text(arena, &map, "per", graph->def.per);
    if (graph->shared)
        tl_map_add(arena, &map, "triggered", triggered_gates(arena, graph->shared));
    tl_map_add(arena, &map, "gates", gates);
    tl_map_add(arena, &map, "roots", roots);
    return map;
}

static void add_room(const tl_world *world, tl_arena *arena, tl_value *answer)
{
    tl_value graphs = tl_list(), joinable = tl_list();
    TL_EACH (graph, world->rules.graphs)
        tl_list_add(arena, &graphs, describe_graph(arena, graph));
    EACH_MEMBER (prefab, &world->prefabs)
        if (tl_get_flag(&prefab->value, "joinable") ||
            strcmp(prefab->key.text, TL_PLAYER_PREFAB) == 0)
            tl_list_add(arena, &joinable, tl_text(prefab->key.text));
    tl_map_add(arena, answer, "up", tl_text(world->settings.up == TL_UP_Y ? "y" : "z"));
    tl_map_add(arena, answer, "tick_rate", tl_float(world->settings.tick_rate));
    tl_map_add(arena, answer, "near_radius", tl_float(world->settings.near_radius));
    if (world->settings.has_bounds)
        tl_map_add(arena, answer, "bounds",
                   TL_MAP_OF(arena, {"min", tl_vector(arena, world->settings.bounds.min)},
                             {"max", tl_vector(arena, world->settings.bounds.max)}));
    tl_map_add(arena, answer, "joinable", joinable);
    tl_map_add(arena, answer, "graphs", graphs);
}

/* The cursor indexes `names` if given. Otherwise it is a slot, which is stable across pages. */
static const tl_entity *entity_at(const tl_world *world, const tl_value *names, uint32_t cursor)
{
    const tl_entity *entity =
        names ? tl_peek_named(world, names->items[cursor].text) : tl_entity_at(world, cursor);
    return entity && entity->ref_count > 0 && !entity->despawned ? entity : NULL;
}

tl_value tl_answer_survey(tl_world *world, const tl_command *command)
{
    survey_page page = {world, world->scratch, 0};
    const tl_value *names = command->names;
    uint32_t cursor = command->cursor, end = names ? names->size : world->entities.motions.count;
    tl_value answer = tl_map(), entities = tl_list();
    if (cursor == 0 && !names)
        add_room(world, page.arena, &answer);
    for (; cursor < end && entities.size < PAGE_ENTITIES && page.corners < PAGE_CORNERS; cursor++) {
        const tl_entity *entity = entity_at(world, names, cursor);
        if (entity)
            tl_list_add(page.arena, &entities, describe_entity(&page, entity));
    }
    tl_map_add(page.arena, &answer, "entities", entities);
    if (cursor < end)
        tl_map_add(page.arena, &answer, "cursor", tl_int(cursor));
    return answer;
}
