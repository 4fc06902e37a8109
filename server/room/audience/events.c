/* Finds the recipients of each event of a tick (interest management). Only `audience: all` loops
 * over all of the room's players. The other audiences cost in proportion to their recipients. */
#include "room/audience/delivery.h"

#include "room/audience/selection.h"
#include "room/audience/subscription.h"
#include "room/audience/visibility.h"
#include "room/core/roster.h"

typedef struct event_router {
    tl_room *room;
    bool players_indexed; /* the proximity grid holds the players' positions */

    /* The current event. */
    const tl_event *event;
    size_t number;        /* its index for tl_world_event */
    uint32_t event_index; /* in the encoder; TL_NOT_ENCODED until it has a recipient */
} event_router;

static void select_event(tl_room_member *member, uint32_t event_index)
{
    if (member->selection.count == 0)
        TL_PUSH(member->room->context->recipients, member);
    tl_selection_add(member, event_index);
}

/* Selects the current event for a room member (or NULL), if the member has subscribed to it. */
static void offer_to_member(void *data, void *item)
{
    event_router *router = data;
    tl_room_member *member = item;
    if (!member)
        return;
    /* Replies have no seq, and a client cannot unsubscribe from them. */
    const tl_event *event = router->event;
    if (event->seq &&
        (event->seq <= member->joined_seq || !tl_subscription_covers(&member->subscription, event)))
        return;
    if (router->event_index == TL_NOT_ENCODED)
        router->event_index =
            tl_event_encoder_encode_once(&router->room->context->encoder, router->number, event);
    select_event(member, router->event_index);
}

static void offer_to_all(event_router *router, const tl_room_member_list *members)
{
    for (size_t i = 0; i < members->count; i++)
        offer_to_member(router, members->items[i]);
}

static void offer_to_player_of(void *data, tl_entity_id object)
{
    event_router *router = data;
    offer_to_member(router, tl_roster_member_of(router->room, object));
}

static const tl_proximity_grid *index_players(event_router *router)
{
    const tl_room *room = router->room;
    tl_proximity_grid *grid = &room->context->proximity_grid;
    if (router->players_indexed)
        return grid;
    router->players_indexed = true;
    tl_proximity_grid_reset(grid, tl_world_settings(room->world)->near_radius, room->players.count);
    for (size_t i = 0; i < room->players.count; i++) {
        tl_room_member *player = room->players.items[i];
        tl_entity_location location;
        if (tl_world_locate(room->world, player->entity, &location) && location.placed)
            tl_proximity_grid_add(grid, location.pos, player);
    }
    return grid;
}

static void offer_to_players(event_router *router, const tl_route *route)
{
    tl_room *room = router->room;
    if (router->event->seq && !(room->player_event_kinds & TL_EVENT_BIT(router->event->kind)))
        return;
    tl_visibility visibility = tl_visibility_of(room, router->event, route);
    if (visibility.audience == TL_AUDIENCE_BACKEND)
        return;
    offer_to_player_of(router, visibility.actor);
    if (visibility.audience == TL_AUDIENCE_ALL)
        offer_to_all(router, &room->players);
    else if (visibility.audience == TL_AUDIENCE_NEAR)
        tl_proximity_grid_each(index_players(router), visibility.centre, offer_to_member, router);
    else if (visibility.audience == TL_AUDIENCE_INSIDE)
        tl_world_each_inside(room->world, visibility.trigger, offer_to_player_of, router);
}

/* `once` and `reset` clear a trigger without `exit` events. The players who were inside must still
 * get its `disabled` or `empty` event, although they are not the actor and are no longer inside. */
static void exit_all_players(event_router *router, const tl_route *route)
{
    tl_room *room = router->room;
    for (size_t i = 0;
         i < room->players.count && tl_roster_has_members_inside(room, route->subject); i++) {
        tl_room_member *player = room->players.items[i];
        if (router->event->seq > player->joined_seq &&
            tl_roster_exit_trigger(player, route->subject) &&
            route->audience != TL_AUDIENCE_BACKEND)
            offer_to_member(router, player);
    }
}

static void update_roster(event_router *router, const tl_route *route)
{
    const tl_event *event = router->event;
    tl_room_member *member = event->kind == TL_EVENT_SPAWNED
                                 ? tl_name_map_get(&router->room->members_by_name, event->entity)
                                 : tl_roster_member_of(router->room, route->actor);
    bool is_after_snapshot = member && event->seq > member->joined_seq;
    if (event->kind == TL_EVENT_SPAWNED && is_after_snapshot)
        tl_roster_bind_entity(member, route->subject, false);
    else if (event->kind == TL_EVENT_ENTER && is_after_snapshot)
        tl_roster_enter_trigger(member, route);
    else if (event->kind == TL_EVENT_EXIT && is_after_snapshot)
        tl_roster_exit_trigger(member, route->subject);
    else if (event->kind == TL_EVENT_EMPTY ||
             (event->kind == TL_EVENT_DISABLED &&
              (!event->component || strcmp(event->component, tl_component_names[TL_TRIGGER]) == 0)))
        exit_all_players(router, route);
}

static void route_event(event_router *router, const tl_route *route)
{
    tl_room *room = router->room;
    const tl_event *event = router->event;
    if (event->seq == 0 && route->sender) {
        offer_to_member(router, tl_worker_context_member(room->context, route->sender));
        return;
    }
    if (event->kind == TL_EVENT_ERROR)
        tl_log_rate_limited(&room->context->world_errors, "room %s: %s: %s",
                            tl_quote(room->name).text, tl_status_name(event->code), event->message);
    offer_to_all(router, &room->backends);
    if (room->players.count > 0) {
        update_roster(router, route);
        offer_to_players(router, route);
    }
}

static void add_to_history(event_router *router, uint64_t now)
{
    tl_room *room = router->room;
    tl_stored_event past = {router->event->seq, .kind = router->event->kind};
    if (tl_history_keeps(&room->history, past.kind))
        past =
            tl_event_encoder_encode_stored(&room->context->encoder, router->number, router->event);
    tl_history_add(&room->history, past, now);
}

static void select_queued_replies(tl_room *room)
{
    tl_event_encoder *encoder = &room->context->encoder;
    const uint8_t *bytes = room->reply_bytes.bytes;
    for (size_t i = 0; i < room->replies.count; i++) {
        tl_queued_reply reply = room->replies.items[i];
        tl_room_member *member = tl_worker_context_member(room->context, reply.session);
        if (member)
            select_event(member,
                         tl_event_encoder_add_bytes(encoder, (tl_bytes){bytes, reply.size}));
        bytes += reply.size;
    }
    room->replies.count = 0;
    tl_buffer_recycle(&room->reply_bytes);
}

void tl_deliver_events(tl_room *room)
{
    tl_event_encoder_reset(&room->context->encoder);
    event_router router = {.room = room};
    uint64_t now = tl_now();
    for (; (router.event = tl_world_event(room->world, router.number)); router.number++) {
        router.event_index = TL_NOT_ENCODED;
        route_event(&router, tl_world_route(room->world, router.number));
        if (router.event->seq)
            add_to_history(&router, now);
    }
    select_queued_replies(room);
    tl_selections_send(room);
}
