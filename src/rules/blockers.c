/* Finds what blocks a line of sight or a shot. */
#include "rules/rules.h"

#define SLIT_SEARCH_METRES 0.001

/* A seat is often one part of a vehicle, and a vehicle one part of a static level. */
static const tl_entity *vehicle_of(const tl_entity *carrier)
{
    while (carrier != carrier->object && !tl_parent_of(carrier)->is_static)
        carrier = tl_parent_of(carrier);
    return carrier;
}

bool tl_travels_with(const tl_entity *entity, const tl_entity *actor)
{
    const tl_entity *object = actor->object;
    bool sits = tl_carrier_of(object) && !tl_rides_as(object, TL_RIDE_WALK);
    return entity->object == object || tl_follows(entity, object) ||
           (sits && tl_is_part_of(entity, vehicle_of(tl_carrier_of(object))));
}

/* Sorting keeps the indexes' order from affecting the result. */
tl_entities tl_possible_blockers(tl_world *world, const tl_view *view, tl_ball_move around)
{
    if (view->near)
        return *view->near;
    tl_entities near = {0};
    if (view->solids != TL_NO_SOLIDS)
        tl_add_solids_near(world, around, &near);
    if (view->layers) {
        tl_add_entities_near(world, tl_updated_grid(world, TL_VOLUME_COLLIDER), around, &near);
        tl_add_entities_near(world, tl_updated_grid(world, TL_VOLUME_TRIGGER_COLLIDER), around,
                             &near);
    }
    tl_add_rewound_near(world, view->rewind, around, &near);
    tl_sort_unique(world, &near);
    return near;
}

bool tl_view_ignores(const tl_view *view, const tl_entity *other)
{
    bool is_same_object = other->object == view->viewer->object;
    return (is_same_object && tl_is_part_of(other, view->viewer)) || other == view->ignored ||
           tl_is_part_of(other, view->target) || !other->live || !other->placed ||
           other->shape.kind == TL_SHAPE_NONE ||
           (view->is_shot && tl_travels_with(other, view->viewer));
}

static tl_body solid_body(const tl_world *world, const tl_view *view, const tl_entity *solid)
{
    return view->rewind ? tl_seen_body(world, view->rewind, solid)
                        : (tl_body){&solid->shape, tl_pose_after_moves(world, solid)};
}

static bool is_open(tl_world *world, const tl_view *view, tl_entity *solid)
{
    return solid->extras->solid.conditional &&
           tl_solid_effect_on(world, solid, view->object).cause == TL_CAUSE_CONDITION;
}

static bool blocks(tl_world *world, const tl_view *view, tl_sight_line *line, tl_entity *other)
{
    if (tl_view_ignores(view, other))
        return false;
    if (view->layers && other->object != view->viewer->object &&
        tl_has_layer(view->layers, other)) {
        const tl_body body = tl_seen_body(world, tl_is_solid(other) ? view->rewind : NULL, other);
        return tl_sight_line_test(line, &body);
    }
    if (view->solids == TL_NO_SOLIDS || !tl_is_solid(other) ||
        (view->solids == TL_OPAQUE_SOLIDS && other->extras->solid.transparent))
        return false;

    /* The conditions are tested last, and only for a solid that matters to this line. */
    uint32_t near_misses = line->near_miss_count;
    const tl_body body = solid_body(world, view, other);
    bool hides = tl_sight_line_test(line, &body);
    if ((!hides && line->near_miss_count == near_misses) || !is_open(world, view, other))
        return hides;
    line->near_miss_count = near_misses;
    return false;
}

const tl_entity *tl_find_blocker(tl_world *world, const tl_view *view, tl_vec3 eye, tl_vec3 point,
                                 bool has_volume)
{
    tl_sight_line line;
    if (!tl_sight_line_init(&line, eye, point, has_volume))
        return NULL;
    tl_arena_mark mark = tl_arena_save(world->scratch);
    tl_entities near =
        tl_possible_blockers(world, view, (tl_ball_move){line.from, line.to, TL_SIGHT_SLIT_METRES});
    const tl_entity *blocker = NULL;
    for (uint32_t i = 0; i < near.count && !blocker; i++)
        if (blocks(world, view, &line, near.items[i]))
            blocker = near.items[i];
    tl_arena_rewind(world->scratch, mark);
    return blocker;
}

static tl_line_stop first_solid_on(tl_world *world, const tl_view *view, tl_ball_move line)
{
    tl_line_stop stop = {.fraction = 1};
    tl_entities near = tl_possible_blockers(world, view, line);
    TL_EACH (solid, near) {
        if (!tl_is_solid(*solid) || tl_view_ignores(view, *solid))
            continue;
        const tl_body body = solid_body(world, view, *solid);
        double time = tl_ball_stop_time(&body, line);
        if (time < stop.fraction && !is_open(world, view, *solid))
            stop = (tl_line_stop){*solid, time};
    }
    return stop;
}

tl_line_stop tl_find_line_stop(tl_world *world, const tl_view *view, tl_vec3 from, tl_vec3 to)
{
    tl_line_stop stop = first_solid_on(world, view, (tl_ball_move){from, to, 0});

    /* Seldom, a slit comes before that. A line of sight tells only whether it does, not where. */
    double length = tl_length(tl_sub(to, from)), clear = 0;
    double end = tl_max(stop.fraction - TL_SIGHT_SLIT_METRES / tl_max(length, 1e-9), 0);
    for (double tried = end; (end - clear) * length > SLIT_SEARCH_METRES;
         tried = (clear + end) / 2) {
        const tl_entity *side = tl_find_blocker(world, view, from, tl_lerp(from, to, tried), false);
        if (side)
            stop = (tl_line_stop){(tl_entity *)side, tried};
        *(side ? &end : &clear) = tried;
    }
    return stop;
}
