#include "room/audience/visibility.h"

#include "room/core/roster.h"

static const tl_visibility no_players = {.audience = TL_AUDIENCE_BACKEND};
static const tl_visibility all_players = {.audience = TL_AUDIENCE_ALL};

static tl_visibility only_player_of(tl_entity_id object)
{
    return (tl_visibility){.audience = TL_AUDIENCE_ACTOR, .actor = object};
}

static tl_visibility visibility_of_var(const tl_room *room, const char *var, const tl_route *route)
{
    const tl_settings *settings = tl_world_settings(room->world);
    if (tl_texts_have(settings->public_vars, var))
        return all_players;
    return tl_texts_have(settings->actor_vars, var) ? only_player_of(route->owner) : no_players;
}

static tl_visibility visibility_by_audience(const tl_room *room, const tl_event *event,
                                            const tl_route *route)
{
    tl_visibility visibility = {route->audience, route->actor, route->subject, route->where};
    if (visibility.audience == TL_AUDIENCE_NEAR && !route->placed)
        return only_player_of(route->actor);
    /* The subject of a controller's event is the controller, but `inside` refers to the trigger. */
    if (visibility.audience == TL_AUDIENCE_INSIDE && event->controller && event->trigger)
        visibility.trigger = tl_world_find(room->world, event->trigger);
    return visibility;
}

/* All players see a change to a non-player entity. A change to a player's follows the audience. */
static tl_visibility visibility_of_change(const tl_room *room, const tl_event *event,
                                          const tl_route *route)
{
    const tl_roster_slot *player = tl_roster_player_slot(room, route->owner);
    if (!player)
        return all_players;
    /* Clients that know of the entity would keep it for ever if they missed its despawn. */
    if (player->announced_to_all && event->kind == TL_EVENT_DESPAWNED &&
        tl_same_entity(route->subject, route->owner))
        return all_players;
    return visibility_by_audience(room, event, route);
}

tl_visibility tl_visibility_of(const tl_room *room, const tl_event *event, const tl_route *route)
{
    switch (event->kind) {
    case TL_EVENT_GATE:
    case TL_EVENT_RUN:
    case TL_EVENT_LEFT:
    case TL_EVENT_EVICTED:
    case TL_EVENT_OK:
    case TL_EVENT_RESULT:
    case TL_EVENT_ERROR:
        return no_players;
    case TL_EVENT_DENIED:
        return only_player_of(route->actor);
    case TL_EVENT_TELEPORTED:
        return only_player_of(route->owner);
    case TL_EVENT_STAY:
    case TL_EVENT_COLLIDER_STAY:
        return route->audience == TL_AUDIENCE_BACKEND ? no_players : only_player_of(route->actor);
    case TL_EVENT_CHANGED:
        return visibility_of_var(room, event->name, route);
    case TL_EVENT_SPAWNED:
    case TL_EVENT_DESPAWNED:
    case TL_EVENT_ENABLED:
    case TL_EVENT_DISABLED:
    case TL_EVENT_CONFIGURED:
    case TL_EVENT_RESTARTED:
        return visibility_of_change(room, event, route);
    default:
        return route->uses_up ? visibility_of_change(room, event, route)
                              : visibility_by_audience(room, event, route);
    }
}

bool tl_visibility_includes(tl_visibility visibility, const tl_room_member *player,
                            const tl_vec3 *pos)
{
    const tl_world *world = player->room->world;
    double near_radius = tl_world_settings(world)->near_radius;
    bool is_actor =
        tl_is_entity(player->entity) && tl_same_entity(visibility.actor, player->entity);
    switch (visibility.audience) {
    case TL_AUDIENCE_ALL:
        return true;
    case TL_AUDIENCE_NEAR:
        return is_actor || (pos && tl_within_radius(*pos, visibility.centre, near_radius));
    case TL_AUDIENCE_INSIDE:
        return is_actor || tl_world_is_inside(world, visibility.trigger, player->entity);
    case TL_AUDIENCE_ACTOR:
        return is_actor;
    default:
        return false;
    }
}
