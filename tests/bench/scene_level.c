/* Describes a scene as a world file. */
#include "bench/scene.h"

#include "bench/walls.h"
#include "geometry/vector.h"
#include <string.h>

static tl_value map_of(tl_arena *arena, const char *key, tl_value value)
{
    tl_value map = tl_map();
    tl_map_add(arena, &map, key, value);
    return map;
}

static tl_value list_of(tl_arena *arena, tl_value item)
{
    tl_value list = tl_list();
    tl_list_add(arena, &list, item);
    return list;
}

static tl_value interactor_keys(const bench_scene *scene, tl_arena *arena)
{
    tl_value area = map_of(arena, "shape", tl_text("sphere"));
    tl_map_add(arena, &area, "radius", tl_float(scene->kind->reach));
    if (bench_scene_has(scene, BENCH_OFFSET_AREA))
        tl_map_add(arena, &area, "offset", tl_vector(arena, (tl_vec3){0, 0, 1}));
    tl_value keys = map_of(arena, "area", area);
    if (bench_scene_has(scene, BENCH_ANGLE_LIMIT))
        tl_map_add(arena, &keys, "max_angle", tl_float(BENCH_MAX_ANGLE));
    return keys;
}

static tl_value child_at(tl_arena *arena, const char *name, tl_vec3 pos)
{
    tl_value child = map_of(arena, "name", tl_text(name));
    tl_map_add(arena, &child, "pos", tl_vector(arena, pos));
    return child;
}

static tl_value player_children(const bench_scene *scene, tl_arena *arena)
{
    tl_value children = tl_list();
    if (bench_scene_has(scene, BENCH_SHAPELESS_CHILD))
        tl_list_add(arena, &children, child_at(arena, "label", (tl_vec3){0, 1.2, 0}));
    if (bench_scene_has(scene, BENCH_CHILD_COLLIDERS)) {
        tl_value hand = child_at(arena, "hand", (tl_vec3){BENCH_HAND_POS});
        tl_map_add(arena, &hand, "shape", tl_text("sphere"));
        tl_map_add(arena, &hand, "radius", tl_float(BENCH_HAND_RADIUS));
        tl_list_add(arena, &children, hand);
        tl_value pack = child_at(arena, "pack", (tl_vec3){BENCH_PACK_POS});
        tl_map_add(arena, &pack, "shape", tl_text("box"));
        tl_map_add(arena, &pack, "size", tl_vector(arena, (tl_vec3){BENCH_PACK_SIZE}));
        tl_list_add(arena, &children, pack);
    }
    return children;
}

static tl_value player_keys(const bench_scene *scene, tl_arena *arena)
{
    tl_value keys = map_of(arena, "shape", tl_text("capsule"));
    tl_map_add(arena, &keys, "radius", tl_float(BENCH_PLAYER_RADIUS));
    tl_map_add(arena, &keys, "height", tl_float(BENCH_PLAYER_HEIGHT));
    if (scene->kind->reach > 0)
        tl_map_add(arena, &keys, "interactor", interactor_keys(scene, arena));
    if (bench_scene_has(scene, BENCH_ACTIONS))
        tl_map_add(arena, &keys, "actions", map_of(arena, "wave", tl_map()));
    if (scene->kind->gate) {
        tl_map_add(arena, &keys, "tags", list_of(arena, tl_text("gated")));
        tl_map_add(arena, &keys, "vars", map_of(arena, "score", tl_int(0)));
    }
    tl_value children = player_children(scene, arena);
    if (children.size > 0)
        tl_map_add(arena, &keys, "children", children);
    return keys;
}

static void add_shape(tl_arena *arena, tl_value *keys, const bench_volume *volume)
{
    static const char *const names[] = {"sphere", "box", "cylinder"};
    tl_vec3 size = tl_scale((tl_vec3){volume->half[0], volume->half[1], volume->half[2]}, 2);
    tl_map_add(arena, keys, "shape", tl_text(names[volume->shape]));
    if (volume->shape == BENCH_BOX) {
        tl_map_add(arena, keys, "size", tl_vector(arena, size));
        tl_map_add(arena, keys, "yaw", tl_float(volume->yaw));
    } else {
        tl_map_add(arena, keys, "radius", tl_float(volume->half[0]));
    }
    if (volume->shape == BENCH_CYLINDER)
        tl_map_add(arena, keys, "height", tl_float(size.y));
}

tl_value bench_scene_entity(const bench_scene *scene, uint32_t body, tl_arena *arena)
{
    bench_name name = bench_scene_name(scene, body);
    const float *pos = scene->positions[body];
    tl_value keys =
        map_of(arena, "name", tl_text(tl_arena_text(arena, name.text, strlen(name.text))));
    tl_map_add(arena, &keys, "pos", tl_vector(arena, (tl_vec3){pos[0], pos[1], pos[2]}));
    tl_map_add(arena, &keys, "static", tl_bool(body < scene->first_mover));
    if (body >= scene->first_player) {
        tl_map_add(arena, &keys, "prefab", tl_text("player"));
    } else {
        add_shape(arena, &keys, &scene->volumes[body]);
        tl_map_add(arena, &keys, body < scene->first_chest ? "trigger" : "interactable", tl_map());
    }
    return keys;
}

static tl_value wall_entity(const bench_scene *scene, uint32_t cell, tl_arena *arena)
{
    bench_name name = bench_number(cell);
    bench_wall wall = bench_wall_of(scene, cell);
    tl_value keys =
        map_of(arena, "name", tl_text(tl_arena_text(arena, name.text, strlen(name.text))));
    tl_map_add(arena, &keys, "pos", tl_vector(arena, wall.pos));
    tl_map_add(arena, &keys, "solid", tl_bool(true));
    add_shape(arena, &keys, &wall.box);
    return keys;
}

static tl_value graph_of_gate(const char *condition, tl_arena *arena)
{
    tl_value gate = map_of(arena, "name", tl_text("gate"));
    tl_map_add(arena, &gate, "when", tl_text(condition));
    tl_value graph = map_of(arena, "name", tl_text("graph"));
    tl_map_add(arena, &graph, "per", tl_text("gated"));
    tl_map_add(arena, &graph, "gates", list_of(arena, gate));
    return graph;
}

tl_value bench_scene_level(const bench_scene *scene, uint32_t bodies, tl_arena *arena)
{
    tl_value entities = tl_list();
    for (uint32_t body = 0; body < bodies; body++)
        tl_list_add(arena, &entities, bench_scene_entity(scene, body, arena));
    for (uint32_t cell = 0; cell < scene->walls; cell++)
        tl_list_add(arena, &entities, wall_entity(scene, cell, arena));
    tl_value settings = map_of(arena, "tick_rate", tl_float(BENCH_TICK_RATE / scene->slowdown));
    if (scene->audience)
        tl_map_add(arena, &settings, "audience", tl_text(scene->audience));
    tl_value level = map_of(arena, "settings", settings);
    tl_map_add(arena, &level, "prefabs", map_of(arena, "player", player_keys(scene, arena)));
    tl_map_add(arena, &level, "entities", entities);
    if (scene->kind->gate)
        tl_map_add(arena, &level, "graphs",
                   list_of(arena, graph_of_gate(scene->kind->gate, arena)));
    return level;
}
