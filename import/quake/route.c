#include "import/quake/route.h"

#include "base/limits.h"

static bool is_corner(const tl_quake_node *node)
{
    return strcmp(tl_quake_text(node->entity, "classname"), "path_corner") == 0;
}

/* Returns the corner that `from` targets, or NULL. */
static const tl_quake_node *find_next_corner(tl_quake_reader *self, const tl_quake_node *train,
                                             const tl_quake_node *from)
{
    const tl_value *target = tl_get(&from->entity->keys, "target");
    const tl_quake_name *name = tl_quake_named_by(self, from, "target");
    tl_quoted train_name = tl_quote(train->object->name);
    if (!target || !target->text[0]) {
        if (from == train)
            tl_import_warn(self->ctx, &train->draft.at, "%s does not move: it has no target",
                           train_name.text);
        return NULL;
    }
    const tl_quake_node *first = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; name && i < name->members.count; i++)
        if (is_corner(name->members.items[i]) && count++ == 0)
            first = name->members.items[i];
    tl_import_add_work(self->ctx, target, name ? 1 + name->members.count / 16 : 1);
    if (count == 0)
        tl_import_warn(self->ctx, target, "%s %s: no path_corner has the targetname %s",
                       train_name.text, from == train ? "does not move" : "stops here",
                       tl_quote(target->text).text);
    if (count > 1)
        tl_import_warn(self->ctx, target, "%s goes to the first of %u corners that are named %s",
                       train_name.text, count, tl_quote(target->text).text);
    return first;
}

/* Returns the point of the train, as it is drawn, that is put on the corners. */
static tl_vec3 guide_point(tl_quake_reader *self, const tl_quake_node *train)
{
    return self->game == TL_HALF_LIFE || train->has_pivot ? tl_quake_position(self, train)
                                                          : train->bounds.min;
}

static const tl_import_object *find_fired(tl_quake_reader *self, const tl_quake_node *corner)
{
    if (self->game != TL_QUAKE_2 && self->game != TL_HALF_LIFE)
        return NULL;
    const char *key = self->game == TL_QUAKE_2 ? "pathtarget" : "message";
    const tl_quake_name *name = tl_quake_named_by(self, corner, key);
    const tl_value *given = tl_get(&corner->entity->keys, key);
    if (!name && given && given->text[0])
        tl_import_warn(self->ctx, given, "%s %s is skipped: no entity has that targetname", key,
                       tl_quote(given->text).text);
    return name ? name->controller : NULL;
}

/* `arrival_speed` is in metres a second. Only in Half-Life does it last beyond the next corner. */
static tl_quake_stop read_stop(tl_quake_reader *self, const tl_quake_node *train,
                               const tl_quake_node *corner, double arrival_speed)
{
    enum { QUAKE_2_TELEPORTS = 1, HALF_LIFE_AWAITS_USE = 1, HALF_LIFE_TELEPORTS = 2 };
    const tl_quake_entity *entity = corner->entity;
    tl_quake_game game = self->game;
    tl_vec3 offset = tl_sub(tl_quake_position(self, train), guide_point(self, train));
    double wait = tl_quake_number(entity, "wait", 0);
    double own_speed = game >= TL_QUAKE_3 ? fabs(tl_quake_number(entity, "speed", 0)) : 0;
    bool can_go_on = (game == TL_QUAKE_2 || game == TL_HALF_LIFE) && train->controller;
    bool halts =
        wait < 0 || (game == TL_HALF_LIFE && tl_quake_has_flag(entity, HALF_LIFE_AWAITS_USE));
    return (tl_quake_stop){
        corner,
        tl_round_point(tl_add(tl_quake_position(self, corner), offset)),
        .wait = halts ? 0 : wait,
        .speed =
            tl_round_length(own_speed > 0          ? own_speed * self->metres_per_unit
                            : game == TL_HALF_LIFE ? arrival_speed
                                                   : train->does.speed * self->metres_per_unit),
        .awaits_use = halts && can_go_on,
        .is_final = halts && !can_go_on,
        .is_jump = (game == TL_QUAKE_2 && tl_quake_has_flag(entity, QUAKE_2_TELEPORTS)) ||
                   (game == TL_HALF_LIFE && tl_quake_has_flag(entity, HALF_LIFE_TELEPORTS)),
        .fires = find_fired(self, corner)};
}

/* A second lap may differ from the first in its speed, and is then part of the route. */
static bool find_earlier_visit(tl_import_ctx *ctx, tl_quake_route *route, const tl_quake_stop *stop)
{
    enum { STOPS_PER_WORK = 64 };
    tl_import_add_work(ctx, &stop->corner->draft.at, route->stops.count / STOPS_PER_WORK);
    for (route->loop_start = 0; route->loop_start < route->stops.count; route->loop_start++) {
        const tl_quake_stop *earlier = &route->stops.items[route->loop_start];
        if (earlier->corner == stop->corner && earlier->speed == stop->speed)
            return true;
    }
    return false;
}

/* A world refuses a motion that arrives too often, as on corners that are all in one place. */
static bool is_loop_too_short(const tl_quake_route *route)
{
    double seconds = 0;
    for (uint32_t i = route->loop_start + 1; i < route->stops.count; i++) {
        const tl_quake_stop *stop = &route->stops.items[i];
        if (stop->awaits_use || stop->is_jump)
            return false;
        seconds += stop->wait + tl_length(tl_sub(stop->pos, stop[-1].pos)) / stop[-1].speed;
    }
    return seconds * TL_MAX_ARRIVALS < route->stops.count - 1 - route->loop_start;
}

tl_quake_route tl_quake_find_route(tl_quake_reader *self, const tl_quake_node *train)
{
    tl_import_ctx *ctx = self->ctx;
    tl_quake_route route = {0};
    tl_quake_stop stop = {train, .speed = train->does.speed * self->metres_per_unit};
    /* A train does not arrive at the corner where it starts, so that one cannot stop it. */
    while (!route.loops && !(stop.is_final && route.stops.count > 1)) {
        const tl_quake_node *corner = find_next_corner(self, train, stop.corner);
        if (!corner || corner == stop.corner)
            break;
        stop = read_stop(self, train, corner, stop.speed);
        route.loops = !stop.is_final && find_earlier_visit(ctx, &route, &stop);
        if (!route.loops && route.stops.count == TL_MAX_ROUTE_STOPS)
            tl_import_fail(ctx, &train->draft.at,
                           "the path of %s has more than the limit of %d corners",
                           tl_quote(train->object->name).text, TL_MAX_ROUTE_STOPS);
        TL_APPEND_IN(ctx->arena, route.stops) = stop;
    }
    if (route.loops && is_loop_too_short(&route)) {
        tl_import_warn(ctx, &stop.corner->draft.at,
                       "%s stops here: the loop from this corner has almost no length and no wait",
                       tl_quote(train->object->name).text);
        route.loops = false;
        route.stops.count = route.loop_start + 1;
    }
    return route;
}
