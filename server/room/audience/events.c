/* Hands a tick's events to their hearers. Only `all` passes over the room's players: the other
 * audiences cost in proportion to those who hear. */
#include "room/audience/delivery.h"

#include "room/audience/subscription.h"
#include "room/audience/visibility.h"

typedef struct telling {
    tl_room *room;
    bool players_indexed;

    const tl_event *event;
    uint32_t encoded; /* TL_NOT_ENCODED until the first hearer */
} telling;

static void give(tl_room_member *member, uint32_t event)
{
    if (member->share.count == 0)
        TL_PUSH(member->room->venue->told, member);
    tl_share_add(member, event);
}

static uint32_t encode(telling *self)
{
    if (self->encoded == TL_NOT_ENCODED)
        self->encoded = tl_worker_context_encode(self->room->venue, self->event);
    return self->encoded;
}

static void offer(void *context, void *hearer)
{
    telling *self = context;
    tl_room_member *member = hearer;
    if (!member)
        return;
    /* Replies have no seq, and cannot be unsubscribed from. */
    const tl_event *event = self->event;
    if (event->seq == 0 ||
        (event->seq > member->joined_seq && tl_subscription_covers(&member->wants, event)))
        give(member, encode(self));
}

static void offer_to_all(telling *self, const tl_members *members)
{
    for (size_t i = 0; i < members->count; i++)
        offer(self, members->items[i]);
}

static void offer_to_object(void *context, tl_entity_id object)
{
    telling *self = context;
    offer(self, tl_roster_member_of(self->room, object));
}

static const tl_proximity_grid *player_index(telling *self)
{
    const tl_room *room = self->room;
    tl_proximity_grid *index = &room->venue->vicinity;
    if (self->players_indexed)
        return index;
    self->players_indexed = true;
    tl_proximity_grid_reset(index, tl_world_settings(room->world)->near_radius,
                            room->players.count);
    for (size_t i = 0; i < room->players.count; i++) {
        tl_entity_location found;
        if (tl_world_locate(room->world, room->players.items[i]->entity, &found) && found.placed)
            tl_proximity_grid_add(index, found.pos, room->players.items[i]);
    }
    return index;
}

static void offer_to_players(telling *self, const tl_route *route)
{
    tl_room *room = self->room;
    if (self->event->seq && !(room->player_events & TL_EVENT_BIT(self->event->kind)))
        return;
    tl_reach reach = tl_reach_of(room, self->event, route);
    if (reach.audience == TL_AUDIENCE_BACKEND)
        return;

    offer_to_object(self, reach.actor);
    if (reach.audience == TL_AUDIENCE_ALL)
        offer_to_all(self, &room->players);
    else if (reach.audience == TL_AUDIENCE_NEAR)
        tl_proximity_grid_each(player_index(self), reach.where, offer, self);
    else if (reach.audience == TL_AUDIENCE_INSIDE)
        tl_world_each_inside(room->world, reach.trigger, offer_to_object, self);
}

/* `once` and `reset` release visitors without exits. The `disabled` or `empty` that says so must
 * reach them, though they are neither its actor nor inside any more. */
static void release_visitors(telling *self, const tl_route *route)
{
    const tl_members *players = &self->room->players;
    for (size_t i = 0; i < players->count && tl_roster_has_visitors(self->room, route->subject);
         i++)
        if (self->event->seq > players->items[i]->joined_seq &&
            tl_roster_end_visit(players->items[i], route->subject) &&
            route->audience != TL_AUDIENCE_BACKEND)
            offer(self, players->items[i]);
}

static void keep_roster(telling *self, const tl_route *route)
{
    const tl_event *event = self->event;
    tl_room_member *member = event->kind == TL_EVENT_SPAWNED
                                 ? tl_name_map_get(&self->room->by_name, event->entity)
                                 : tl_roster_member_of(self->room, route->actor);
    bool is_news = member && event->seq > member->joined_seq;

    if (event->kind == TL_EVENT_SPAWNED && is_news)
        tl_roster_bind(member, route->subject, false);
    else if (event->kind == TL_EVENT_ENTER && is_news)
        tl_roster_begin_visit(member, (tl_visit){route->subject, route->audience});
    else if (event->kind == TL_EVENT_EXIT && is_news)
        tl_roster_end_visit(member, route->subject);
    else if (event->kind == TL_EVENT_EMPTY ||
             (event->kind == TL_EVENT_DISABLED &&
              (!event->component || strcmp(event->component, tl_component_names[TL_TRIGGER]) == 0)))
        release_visitors(self, route);
}

static void deliver(telling *self, const tl_route *route)
{
    tl_room *room = self->room;
    const tl_event *event = self->event;
    if (event->seq == 0 && route->sender) {
        offer(self, tl_worker_context_member(room->venue, route->sender));
        return;
    }
    if (event->kind == TL_EVENT_ERROR)
        tl_log_rate_limited(&room->venue->world_errors, "room %s: %s: %s",
                            tl_quote(room->name).text, tl_status_name(event->code), event->message);
    offer_to_all(self, &room->backends);
    if (room->players.count > 0) {
        keep_roster(self, route);
        offer_to_players(self, route);
    }
}

static void remember(telling *self, uint64_t now)
{
    tl_worker_context *venue = self->room->venue;
    tl_history *history = &self->room->history;
    tl_history_event past = {.seq = self->event->seq, .kind = self->event->kind, .time = now};
    if (tl_history_keeps(history, past.kind)) {
        uint32_t event = encode(self);
        tl_event_batch batch = tl_worker_context_batch(venue);
        past.bytes = batch.bytes + batch.offsets[event];
        past.size = tl_batch_event_size(batch, event);
    }
    tl_history_add(history, past);
}

static void deliver_answers(tl_room *room)
{
    const uint8_t *bytes = room->answer_bytes.bytes;
    for (size_t i = 0; i < room->answers.count; i++) {
        tl_answer answer = room->answers.items[i];
        tl_room_member *member = tl_worker_context_member(room->venue, answer.session);
        if (member)
            give(member, tl_worker_context_add_encoded(room->venue, bytes, answer.size));
        bytes += answer.size;
    }
    room->answers.count = 0;
    tl_buffer_recycle(&room->answer_bytes);
}

void tl_deliver_events(tl_room *room)
{
    tl_worker_context_begin_batch(room->venue);
    telling self = {.room = room};
    uint64_t now = tl_now();
    for (size_t i = 0; (self.event = tl_world_event(room->world, i)); i++) {
        self.encoded = TL_NOT_ENCODED;
        deliver(&self, tl_world_route(room->world, i));
        if (self.event->seq)
            remember(&self, now);
    }
    deliver_answers(room);
    tl_shares_send(room);
}
