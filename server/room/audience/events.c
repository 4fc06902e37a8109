/* Hands each event of a tick to its recipients. The world chooses the players who hear it, and
 * backends hear everything. */
#include "room/audience/delivery.h"

#include "room/audience/selection.h"
#include "room/audience/subscription.h"
#include "room/limits/budget.h"

enum { LOOK_AHEAD = 8 };

typedef struct event_router {
    tl_room *room;
    const tl_event *event; /* the world's event that is being routed; NULL after the last */
    size_t number;         /* its index for tl_world_event */
} event_router;

static void select_event(tl_room_member *member, uint32_t event_index)
{
    if (member->selection.count == 0)
        TL_PUSH(member->room->context->recipients, member);
    tl_selection_add(member, event_index);
}

static uint32_t encode(const event_router *router, const tl_event *event)
{
    tl_event_encoder *encoder = &router->room->context->encoder;
    return event == router->event ? tl_event_encoder_encode_once(encoder, router->number, event)
                                  : tl_event_encoder_add(encoder, event);
}

static uint32_t encode_for_players(const event_router *router, const tl_event *event)
{
    tl_event_encoder *encoder = &router->room->context->encoder;
    return event == router->event
               ? tl_event_encoder_encode_for_players(encoder, router->number, event)
               : tl_event_encoder_add_for_players(encoder, event);
}

/* A client cannot unsubscribe from a reply. */
static bool wants(const tl_room_member *member, const tl_event *event)
{
    return (tl_is_reply(event->kind) && !event->seq) ||
           tl_subscription_covers(&member->subscription, event);
}

static void send_to_viewers(void *data, const tl_event *event, tl_viewer *const *viewers,
                            uint32_t count)
{
    uint32_t event_index = TL_NOT_ENCODED;
    for (uint32_t i = 0; i < count; i++) {
        tl_room_member *member = tl_viewer_owner(viewers[i]);
        if (event->kind == TL_EVENT_APPEARED)
            tl_budget_charge_appearance(member,
                                        1 + tl_container_size(tl_get(event->details, "children")));
        if (!wants(member, event))
            continue;
        if (member->role == TL_ROLE_BACKEND) {
            select_event(member, encode(data, event));
            continue;
        }
        if (event_index == TL_NOT_ENCODED)
            event_index = encode_for_players(data, event);
        select_event(member, event_index);
    }
}

static bool hears_as_backend(const tl_room_member *member, const tl_event *event)
{
    return !member->viewer && (!event->seq || event->seq > member->joined_seq) &&
           wants(member, event);
}

static void send_to_backends(const event_router *router)
{
    TL_EACH (backend, router->room->backends)
        if (hears_as_backend(*backend, router->event))
            select_event(*backend, encode(router, router->event));
}

/* The backends' copy goes first, because a reply follows its command's effects. A sender that gets
 * the copy needs the reply only for its `ref`. */
static void send_denial(const event_router *router, tl_room_member *sender)
{
    const tl_event *denial = router->event;
    if (denial->seq)
        send_to_backends(router);
    if (!sender || (denial->seq && !denial->ref && sender->role == TL_ROLE_BACKEND &&
                    hears_as_backend(sender, denial)))
        return;
    tl_event reply = tl_denial_reply(denial);
    select_event(sender, encode(router, &reply));
}

static void add_to_history(tl_room *room)
{
    uint64_t now = tl_now();
    const tl_event *event;
    for (size_t i = 0; (event = tl_world_event(room->world, i)); i++) {
        if (!event->seq)
            continue;
        tl_stored_event past = {event->seq, .kind = event->kind};
        if (tl_history_keeps(&room->history, past.kind))
            past = tl_event_encoder_encode_stored(&room->context->encoder, i, event);
        tl_history_add(&room->history, past, now);
    }
}

/* A client plays whichever entity was last spawned under its name. */
static void bind_entity(const event_router *router, const tl_route *route)
{
    tl_room_member *member = tl_name_map_get(&router->room->members_by_name, router->event->entity);
    if (member && router->event->seq > member->joined_seq)
        member->entity = route->subject;
}

/* The simulation does not read the names in its events, so they are seldom in the cache. */
TL_PREFETCHER void prefetch_names(const tl_event *event)
{
    if (!event)
        return;
    __builtin_prefetch(event->entity);
    __builtin_prefetch(event->object);
    __builtin_prefetch(event->collider);
    __builtin_prefetch(event->trigger);
    __builtin_prefetch(event->interactor);
    __builtin_prefetch(event->target);
}

static void finish_event(void *data, size_t number)
{
    event_router *router = data;
    tl_room *room = router->room;
    const tl_event *event = router->event;
    const tl_route *route = tl_world_route(room->world, number);
    prefetch_names(tl_world_event(room->world, number + LOOK_AHEAD));
    tl_room_member *sender =
        route->sender ? tl_worker_context_member(room->context, route->sender) : NULL;
    if (event->kind == TL_EVENT_DENIED) {
        send_denial(router, sender);
    } else if (event->seq == 0 && route->sender) {
        if (sender)
            select_event(sender, encode(router, event));
    } else {
        if (event->kind == TL_EVENT_ERROR)
            tl_log_rate_limited(&room->context->world_errors, "room %s: %s: %s",
                                tl_quote(room->name).text, tl_status_name(event->code),
                                event->message);
        if (event->kind == TL_EVENT_SPAWNED)
            bind_entity(router, route);
        send_to_backends(router);
    }
    router->event = tl_world_event(room->world, ++router->number);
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

tl_status tl_deliver_events(tl_room *room)
{
    tl_event_encoder_reset(&room->context->encoder);
    event_router router = {room, .event = tl_world_event(room->world, 0)};
    tl_event_sink sink = {send_to_viewers, finish_event, &router,
                          room->player_event_kinds | TL_EVENT_BIT(TL_EVENT_DENIED)};
    tl_status status = tl_world_route_events(room->world, &sink);
    if (status != TL_OK) {
        tl_selections_discard(room);
        return status;
    }
    select_queued_replies(room);
    tl_selections_send(room);
    add_to_history(room); /* last, so that the batch for clients holds only what they get */
    return TL_OK;
}
