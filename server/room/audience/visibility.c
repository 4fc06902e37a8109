#include "room/audience/visibility.h"

static const tl_reach nobody = {.audience = TL_AUDIENCE_BACKEND};
static const tl_reach everybody = {.audience = TL_AUDIENCE_ALL};

static tl_reach only(tl_entity_id object)
{
    return (tl_reach){.audience = TL_AUDIENCE_ACTOR, .actor = object};
}

static tl_reach reach_of_var(const tl_room *room, const char *var, const tl_route *route)
{
    const tl_settings *settings = tl_world_settings(room->world);
    if (tl_texts_have(settings->public_vars, var))
        return everybody;
    return tl_texts_have(settings->actor_vars, var) ? only(route->owner) : nobody;
}

static tl_reach by_audience(const tl_room *room, const tl_event *event, const tl_route *route)
{
    tl_reach reach = {route->audience, route->actor, route->subject, route->where};
    if (reach.audience == TL_AUDIENCE_NEAR && !route->placed)
        return only(route->actor);
    /* The subject of these is the controller. */
    if (reach.audience == TL_AUDIENCE_INSIDE && event->controller && event->trigger)
        reach.trigger = tl_world_find(room->world, event->trigger);
    return reach;
}

static tl_reach reach_of_world_change(const tl_room *room, const tl_event *event,
                                      const tl_route *route)
{
    const tl_figure *player = tl_roster_figure(room, route->owner);
    if (!player)
        return everybody;
    bool leaves_a_ghost = player->announced && event->kind == TL_EVENT_DESPAWNED &&
                          tl_same_entity(route->subject, route->owner);
    return leaves_a_ghost ? everybody : by_audience(room, event, route);
}

tl_reach tl_reach_of(const tl_room *room, const tl_event *event, const tl_route *route)
{
    switch (event->kind) {
    case TL_EVENT_GATE:
    case TL_EVENT_RUN:
    case TL_EVENT_LEFT:
    case TL_EVENT_EVICTED:
    case TL_EVENT_OK:
    case TL_EVENT_RESULT:
    case TL_EVENT_ERROR:
        return nobody;
    case TL_EVENT_DENIED:
        return only(route->actor);
    case TL_EVENT_TELEPORTED:
        return only(route->owner);
    case TL_EVENT_STAY:
    case TL_EVENT_COLLIDER_STAY:
        return route->audience == TL_AUDIENCE_BACKEND ? nobody : only(route->actor);
    case TL_EVENT_CHANGED:
        return reach_of_var(room, event->name, route);
    case TL_EVENT_SPAWNED:
    case TL_EVENT_DESPAWNED:
    case TL_EVENT_ENABLED:
    case TL_EVENT_DISABLED:
    case TL_EVENT_CONFIGURED:
    case TL_EVENT_RESTARTED:
        return reach_of_world_change(room, event, route);
    default:
        return route->uses_up ? reach_of_world_change(room, event, route)
                              : by_audience(room, event, route);
    }
}

bool tl_reach_includes(tl_reach reach, const tl_room_member *player, const tl_vec3 *pos)
{
    const tl_world *world = player->room->world;
    bool is_actor = tl_is_entity(player->entity) && tl_same_entity(reach.actor, player->entity);
    switch (reach.audience) {
    case TL_AUDIENCE_ALL:
        return true;
    case TL_AUDIENCE_NEAR:
        return is_actor ||
               (pos && tl_within(*pos, reach.where, tl_world_settings(world)->near_radius));
    case TL_AUDIENCE_INSIDE:
        return is_actor || tl_world_is_inside(world, reach.trigger, player->entity);
    case TL_AUDIENCE_ACTOR:
        return is_actor;
    default:
        return false;
    }
}
